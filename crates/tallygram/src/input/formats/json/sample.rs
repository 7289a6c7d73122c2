//! Finds the columns of JSON rows. A nested field is the column `outer.inner`, also where `outer`
//! is a list of objects.

use hashbrown::HashMap;
use serde_json::Value;

use super::lenient::standard_json;
use super::paths::without_indexes;
use crate::input::columns::{
    COLUMN_LIMIT, InputColumns, SAMPLE_ROWS, SampledColumn, shortened_sample,
};

/// Beyond so many columns no nested field is added. Objects keyed by ids would otherwise make a
/// column of every id.
const NESTED_COLUMN_LIMIT: usize = 1000;

/// The columns that some rows show.
#[derive(Default)]
pub(crate) struct JsonSample {
    fields: FieldSet,
    fields_in_lists: FieldSet,
    row_count: usize,
}

#[derive(Default)]
struct FieldSet {
    fields: Vec<SampledField>,
    /// The fields that have each path, in lower case.
    by_path: HashMap<String, Vec<usize>>,
}

struct SampledField {
    column: SampledColumn,
    has_lists: bool,
    /// The last row that had it.
    row: usize,
}

impl JsonSample {
    pub fn is_empty(&self) -> bool {
        self.fields.fields.is_empty()
    }

    /// Adds a row's fields, unless the row is not JSON.
    pub fn add_row(&mut self, row: &[u8]) {
        let json = String::from_utf8_lossy(row);
        let standard = || serde_json::from_str(&standard_json(&json)?).ok();
        if let Some(row) = serde_json::from_str(&json).ok().or_else(standard) {
            self.add_parsed_row(&row);
        }
    }

    /// A sample that starts with the fields of `row`, and none of its values.
    #[cfg(feature = "parquet")]
    pub fn with_fields_of(row: &Value) -> Self {
        let mut sample = Self::default();
        sample.add_parsed_row(row);
        let fields = sample.fields.fields.iter_mut();
        for field in fields.chain(&mut sample.fields_in_lists.fields) {
            field.column.samples.clear();
        }
        sample
    }

    fn add_parsed_row(&mut self, row: &Value) {
        self.row_count += 1;
        if row.is_object() {
            self.add_value("", row, false);
        }
    }

    /// The columns so far. Any number could pick an item of a list, so such paths are columns only
    /// if they are among those `asked_for`.
    pub fn columns(&self, asked_for: &[String]) -> InputColumns {
        let column_of = |field: &SampledField| field.column.clone();
        let mut columns: Vec<_> = self.fields.fields.iter().map(column_of).collect();
        let outer_count = columns.len();
        for field in &self.fields_in_lists.fields {
            if self.fields.get(field.path()).is_none() {
                columns.push(field.column.clone());
            }
        }
        for path in asked_for {
            let crossing = without_indexes(path);
            let list = self.fields.get(&crossing).filter(|field| field.has_lists);
            let is_at_path = |column: &SampledColumn| {
                let name = column.name.as_deref().unwrap_or_default();
                name.eq_ignore_ascii_case(path)
            };
            if let Some(field) = list.or(self.fields_in_lists.get(&crossing))
                && !columns.iter().any(is_at_path)
            {
                let mut column = field.column.clone();
                column.name = Some(path.clone());
                columns.push(column);
            }
        }
        InputColumns {
            in_lists: outer_count..columns.len(),
            ..InputColumns::found(columns)
        }
    }

    fn add_value(&mut self, path: &str, value: &Value, is_in_list: bool) {
        if let Value::Object(members) = value {
            let dot = if path.is_empty() { "" } else { "." };
            for (key, member) in members {
                self.add_value(&format!("{path}{dot}{key}"), member, is_in_list);
            }
            return;
        }
        if path.is_empty() {
            return;
        }
        let set = if is_in_list {
            &mut self.fields_in_lists
        } else {
            &mut self.fields
        };
        if let Some(field) = set.find_or_add(path, self.row_count) {
            field.add(value);
        }
        if let Value::Array(items) = value {
            self.add_items(path, items);
        }
    }

    fn add_items(&mut self, path: &str, items: &[Value]) {
        for item in items {
            match item {
                Value::Object(_) => self.add_value(path, item, true),
                Value::Array(inner) => self.add_items(path, inner),
                _ => {}
            }
        }
    }
}

impl FieldSet {
    fn get(&self, path: &str) -> Option<&SampledField> {
        let alike = self.by_path.get(&path.to_ascii_lowercase())?;
        Some(&self.fields[alike[0]])
    }

    /// The field at `path`; `None` if it is new and there is no room for it. Paths that differ in
    /// letter case are one field, unless a row has both.
    fn find_or_add(&mut self, path: &str, row: usize) -> Option<&mut SampledField> {
        let lower = path.to_ascii_lowercase();
        let alike = self.by_path.get(&lower).map_or(&[][..], Vec::as_slice);
        let exact = alike.iter().find(|&&at| self.fields[at].path() == path);
        let unused = || alike.iter().find(|&&at| self.fields[at].row != row);
        if let Some(&index) = exact.or_else(unused) {
            self.fields[index].row = row;
            return Some(&mut self.fields[index]);
        }
        let limit = if path.contains('.') {
            NESTED_COLUMN_LIMIT
        } else {
            COLUMN_LIMIT
        };
        if self.fields.len() >= limit {
            return None;
        }
        let index = self.fields.len();
        self.by_path.entry(lower).or_default().push(index);
        self.fields.push(SampledField {
            column: SampledColumn::named(path),
            has_lists: false,
            row,
        });
        self.fields.last_mut()
    }
}

impl SampledField {
    fn path(&self) -> &str {
        self.column.name.as_deref().unwrap_or_default()
    }

    fn add(&mut self, value: &Value) {
        self.has_lists |= value.is_array();
        let sample = match value {
            _ if self.column.samples.len() >= SAMPLE_ROWS => return,
            Value::Null => return,
            Value::String(text) => shortened_sample(text),
            other => other.to_string(),
        };
        if !sample.is_empty() {
            self.column.samples.push(sample);
        }
    }
}

//! Finds the columns of JSON rows. A nested field is the column `outer.inner`.

use serde_json::Value;

use crate::input::columns::{COLUMN_LIMIT, SampledColumn, shortened_sample};

/// Beyond so many columns no nested field is added. Objects keyed by ids would otherwise make a
/// column of every id.
const NESTED_COLUMN_LIMIT: usize = 1000;

/// Adds a row's fields to `columns`, unless the row is not JSON.
pub(crate) fn sample_json_row(row: &[u8], columns: &mut Vec<SampledColumn>) {
    if let Ok(row) = serde_json::from_str(&String::from_utf8_lossy(row)) {
        sample_value("", &row, columns);
    }
}

fn sample_value(path: &str, value: &Value, columns: &mut Vec<SampledColumn>) {
    let sample = match value {
        Value::Object(members) => {
            let dot = if path.is_empty() { "" } else { "." };
            for (key, member) in members {
                sample_value(&format!("{path}{dot}{key}"), member, columns);
            }
            return;
        }
        _ if path.is_empty() => return,
        Value::Null => String::new(),
        Value::String(text) => shortened_sample(text),
        other => other.to_string(),
    };
    if let Some(column) = find_or_add(path, columns)
        && !sample.is_empty()
    {
        column.samples.push(sample);
    }
}

/// The column at `path` in any letter case; `None` if it is new and there is no room for it.
fn find_or_add<'a>(
    path: &str,
    columns: &'a mut Vec<SampledColumn>,
) -> Option<&'a mut SampledColumn> {
    let is_at_path = |column: &SampledColumn| {
        let name = column.name.as_deref();
        name.is_some_and(|name| name.eq_ignore_ascii_case(path))
    };
    if let Some(index) = columns.iter().position(is_at_path) {
        return Some(&mut columns[index]);
    }
    let limit = if path.contains('.') {
        NESTED_COLUMN_LIMIT
    } else {
        COLUMN_LIMIT
    };
    if columns.len() >= limit {
        return None;
    }
    columns.push(SampledColumn::named(path));
    columns.last_mut()
}

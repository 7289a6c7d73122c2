//! Takes the wanted fields out of one JSON object, without building a tree.

use std::fmt::{self, Write};
use std::ops::Range;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::lenient::standard_json;
use super::paths::{follow, gathered, path_after};
use super::syntax_error::describe;
use crate::Place;
use crate::input::rows::{Cell, RowPlan, Rows};

/// Stands in the path for an array's items, where no wanted path leads through it.
const ARRAY_MARK: char = '\0';

/// A cell whose characters are in the parser's store.
type StoredCell = Cell<Range<usize>>;

pub(crate) struct JsonRowParser {
    wanted: Vec<WantedField>,
    /// Whether any of them has a path of several steps.
    wants_inner_fields: bool,
    /// The content of this row's cells.
    store: String,
    /// The keys that lead to the current value, joined by dots.
    path: String,
}

struct WantedField {
    column: usize,
    path: String,
    /// Whether it may be spelled in any letter case, since no other column is called so.
    ignores_case: bool,
    is_text: bool,
    /// Its value in this row.
    cell: StoredCell,
}

impl JsonRowParser {
    pub fn new(plan: &RowPlan) -> Self {
        let mut wanted = Vec::new();
        for column in plan.wanted() {
            let path = &plan.names[column].unique;
            let names = plan.names.iter();
            let alike = names.filter(|name| name.unique.eq_ignore_ascii_case(path));
            wanted.push(WantedField {
                column,
                path: path.clone(),
                ignores_case: alike.count() == 1,
                is_text: plan.is_text(column),
                cell: Cell::Missing,
            });
        }
        Self {
            wants_inner_fields: wanted.iter().any(|field| field.path.contains('.')),
            wanted,
            store: String::new(),
            path: String::new(),
        }
    }

    /// Takes a line of JSON Lines. A blank one is no row, unless every line is to be answered.
    #[inline]
    pub fn add_line(&mut self, line: &str, place: Place, rows: &mut Rows) {
        if !line.trim_ascii().is_empty() {
            self.add(line, place, rows);
        } else if rows.plan().answers_bad_rows {
            rows.reject(place, "the line is blank");
        }
    }

    /// Rejects a line that has no text: for `problem`, unless it is not even an object.
    pub fn refuse(&mut self, line: &str, place: Place, problem: &str, rows: &mut Rows) {
        if line.trim_ascii().starts_with('{') && self.parse(line).is_ok() {
            rows.reject_cells(place, |column| self.cell(column), problem);
        } else {
            self.add_line(line, place, rows);
        }
    }

    /// Adds the row that `json` holds, or rejects it.
    pub fn add(&mut self, json: &str, place: Place, rows: &mut Rows) {
        // Files joined end to end bring their byte order mark along.
        let json = json.trim_ascii().trim_start_matches('\u{FEFF}');
        if let Err(error) = self.parse(json) {
            self.add_nonstandard(json, &error, place, rows);
        } else if !json.starts_with('{') {
            rows.reject(
                place,
                r#"a row must be a JSON object, such as {"text": "..."}"#,
            );
        } else {
            rows.push_json(place, |column| self.cell(column), json);
        }
    }

    #[cold]
    fn add_nonstandard(
        &mut self,
        json: &str,
        error: &serde_json::Error,
        place: Place,
        rows: &mut Rows,
    ) {
        match standard_json(json) {
            Some(standard) => match self.parse(&standard) {
                Ok(()) => self.add(&standard, place, rows),
                Err(remaining) => rows.reject(place, describe(&remaining, json.as_bytes())),
            },
            None => rows.reject(place, describe(error, json.as_bytes())),
        }
    }

    #[inline]
    fn parse(&mut self, json: &str) -> serde_json::Result<()> {
        self.store.clear();
        self.path.clear();
        for field in &mut self.wanted {
            field.cell = Cell::Missing;
        }
        let mut input = serde_json::Deserializer::from_str(json);
        ValueVisitor::unwanted(self).deserialize(&mut input)?;
        input.end()
    }

    #[inline]
    fn cell(&self, column: usize) -> Cell<&str> {
        match self.wanted.iter().find(|field| field.column == column) {
            Some(field) => field.cell.map(|span| &self.store[span.clone()]),
            None => Cell::Missing,
        }
    }

    /// Which of the wanted fields is at the current path. One that is spelled exactly so wins over
    /// one in another letter case.
    #[inline]
    fn wanted_here(&self) -> Option<usize> {
        self.wanted.iter().position(|field| {
            field.path == self.path
                || field.cell == Cell::Missing
                    && field.path.eq_ignore_ascii_case(&self.path)
                    && field.ignores_case
        })
    }

    /// Whether a wanted field is within the value at the current path.
    #[inline]
    fn is_wanted_within(&self) -> bool {
        let is_within = |field: &WantedField| path_after(&field.path, &self.path).is_some();
        self.wants_inner_fields && self.wanted.iter().any(is_within)
    }

    /// Keeps the wanted fields that are within `value`, which is at the current path.
    fn keep_within(&mut self, value: &Value) {
        for field in &mut self.wanted {
            let rest = path_after(&field.path, &self.path);
            let Some(rest) = rest.filter(|rest| !rest.is_empty()) else {
                continue;
            };
            let mut found = Vec::new();
            follow(value, rest, &mut found);
            let cell = match gathered(&found, field.is_text) {
                Value::Null => continue,
                Value::String(text) => Cell::Text(text),
                nested @ (Value::Array(_) | Value::Object(_)) => Cell::Nested(nested.to_string()),
                scalar => Cell::Scalar(scalar.to_string()),
            };
            let start = self.store.len();
            self.store.push_str(cell.borrowed().content());
            field.cell = cell.map(|_| start..self.store.len());
        }
    }
}

/// Visits one value, and keeps it if it is wanted. Unwanted values are walked too, so that the
/// limit on nesting holds for all of a row.
struct ValueVisitor<'a> {
    parser: &'a mut JsonRowParser,
    /// Which of the parser's wanted fields this value is.
    wanted: Option<usize>,
}

impl<'a> ValueVisitor<'a> {
    fn unwanted(parser: &'a mut JsonRowParser) -> Self {
        Self {
            parser,
            wanted: None,
        }
    }

    fn keep<E>(
        self,
        kind: fn(Range<usize>) -> StoredCell,
        value: impl fmt::Display,
    ) -> Result<(), E> {
        if let Some(index) = self.wanted {
            let store = &mut self.parser.store;
            let start = store.len();
            // Writing to a string cannot fail.
            let _ = write!(store, "{value}");
            self.parser.wanted[index].cell = kind(start..store.len());
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for ValueVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ValueVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.keep(Cell::Scalar, value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.keep(Cell::Scalar, value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.keep(Cell::Scalar, value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.keep(Cell::Scalar, value)
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.keep(Cell::Text, value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if self.wanted.is_some() || self.parser.is_wanted_within() {
            let array = Value::deserialize(SeqAccessDeserializer::new(items))?;
            self.parser.keep_within(&array);
            return self.keep(Cell::Nested, array);
        }
        // The object around the array takes the mark off again, together with the key.
        self.parser.path.push(ARRAY_MARK);
        while items
            .next_element_seed(ValueVisitor::unwanted(self.parser))?
            .is_some()
        {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        if self.wanted.is_some() {
            let object = Value::deserialize(MapAccessDeserializer::new(members))?;
            self.parser.keep_within(&object);
            return self.keep(Cell::Nested, object);
        }
        let parser = self.parser;
        let outer_length = parser.path.len();
        while members
            .next_key_seed(KeyVisitor {
                path: &mut parser.path,
            })?
            .is_some()
        {
            let wanted = parser.wanted_here();
            members.next_value_seed(ValueVisitor { parser, wanted })?;
            parser.path.truncate(outer_length);
        }
        Ok(())
    }
}

/// Appends an object's key to the path.
struct KeyVisitor<'a> {
    path: &'a mut String,
}

impl<'de> DeserializeSeed<'de> for KeyVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<(), E> {
        if !self.path.is_empty() {
            self.path.push('.');
        }
        self.path.push_str(key);
        Ok(())
    }
}

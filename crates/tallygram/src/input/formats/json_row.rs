//! Takes the wanted fields out of one JSON object, without building a tree.

use std::fmt::{self, Write};
use std::ops::Range;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::Place;
use crate::input::cell::Cell;
use crate::input::rows::{Plan, Rows};

pub(crate) struct RowParser {
    wanted: Vec<Wanted>,
    /// The content of this row's cells.
    store: String,
    /// The keys that lead to the current value, joined by dots.
    path: String,
}

struct Wanted {
    column: usize,
    path: String,
    cell: Cell<Range<usize>>,
}

impl RowParser {
    pub fn new(plan: &Plan) -> Self {
        let wanted = |column: usize| Wanted {
            column,
            path: plan.names[column].0.clone(),
            cell: Cell::Missing,
        };
        Self {
            wanted: plan.wanted().map(wanted).collect(),
            store: String::new(),
            path: String::new(),
        }
    }

    pub fn add(&mut self, json: &str, place: Place, rows: &mut Rows) {
        let json = json.trim_ascii().trim_start_matches('\u{FEFF}');
        self.store.clear();
        self.path.clear();
        self.wanted
            .iter_mut()
            .for_each(|wanted| wanted.cell = Cell::Missing);
        let mut input = serde_json::Deserializer::from_str(json);
        let row = Node {
            parser: self,
            slot: None,
        };
        if let Err(error) = row.deserialize(&mut input).and_then(|()| input.end()) {
            return rows.reject(place, describe(&error));
        }
        if !json.starts_with('{') {
            return rows.reject(
                place,
                r#"a row must be a JSON object, such as {"text": "..."}"#,
            );
        }
        let cell = |column| {
            let wanted = self.wanted.iter().find(|wanted| wanted.column == column);
            wanted.map_or(Cell::Missing, |wanted| {
                wanted.cell.map(|span| &self.store[span.clone()])
            })
        };
        rows.push_json(place, cell, json);
    }
}

/// A syntax error, without the line number, which counts from the row's start.
pub(crate) fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause)
    {
        "recursion limit exceeded" => {
            "the JSON is nested more than 127 deep, which is the limit".into()
        }
        cause => format!(
            "this is not valid JSON: {cause} at character {}",
            error.column()
        ),
    }
}

/// One value, and the wanted field that it is, if any. Unwanted values are walked too, so that the
/// limit on nesting holds for all of a row.
struct Node<'a> {
    parser: &'a mut RowParser,
    slot: Option<usize>,
}

impl Node<'_> {
    fn keep<E>(
        self,
        kind: fn(Range<usize>) -> Cell<Range<usize>>,
        value: impl fmt::Display,
    ) -> Result<(), E> {
        if let Some(slot) = self.slot {
            let start = self.parser.store.len();
            let _ = write!(self.parser.store, "{value}");
            self.parser.wanted[slot].cell = kind(start..self.parser.store.len());
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_> {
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
        if self.slot.is_some() {
            return self.keep(
                Cell::Nested,
                Value::deserialize(SeqAccessDeserializer::new(items))?,
            );
        }
        // No wanted path leads through an array.
        self.parser.path.push('\0');
        while items
            .next_element_seed(Node {
                parser: self.parser,
                slot: None,
            })?
            .is_some()
        {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        if self.slot.is_some() {
            return self.keep(
                Cell::Nested,
                Value::deserialize(MapAccessDeserializer::new(fields))?,
            );
        }
        let (outer, parser) = (self.parser.path.len(), self.parser);
        while fields.next_key_seed(Key(&mut parser.path))?.is_some() {
            // A field spelled exactly so wins over one in another letter case.
            let slot = parser.wanted.iter().position(|wanted| {
                wanted.path == parser.path
                    || wanted.cell == Cell::Missing
                        && wanted.path.eq_ignore_ascii_case(&parser.path)
            });
            fields.next_value_seed(Node { parser, slot })?;
            parser.path.truncate(outer);
        }
        Ok(())
    }
}

/// Appends an object's key to the path.
struct Key<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<(), E> {
        if !self.0.is_empty() {
            self.0.push('.');
        }
        self.0.push_str(key);
        Ok(())
    }
}

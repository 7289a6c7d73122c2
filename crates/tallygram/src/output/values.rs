//! The columns of an output, and their values as JSON.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::input::{NumberFormat, standard_json};

/// A 64-bit float holds every whole number up to this one exactly.
const LARGEST_EXACT_INTEGER: u64 = 1 << f64::MANTISSA_DIGITS;

/// A row's value in each of the new columns, or `None` for a row that is left out.
pub(crate) type RowResults = Option<Vec<Value>>;

/// The narrowest type that holds all of a column's values exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ColumnType {
    /// Nothing but nulls.
    Empty,
    Boolean,
    Integer,
    /// A whole number that a float would round.
    LargeInteger,
    Float,
    /// The text `inf` or `-inf`, which among numbers is one of them.
    Infinite,
    /// Text such as `2024-03-01`, for what the input has typed as a date.
    Date,
    /// The same with a time of day, and without a time zone.
    DateAndTime,
    TextList,
    FloatList,
    /// Strings, and anything else as JSON.
    Text,
}

impl ColumnType {
    /// The type of a column that holds only this valid JSON value.
    pub(super) fn of(json: &str) -> Self {
        let is_text_list = || serde_json::from_str::<Vec<Cow<'_, str>>>(json).is_ok();
        match json.as_bytes()[0] {
            b'n' => Self::Empty,
            b't' | b'f' => Self::Boolean,
            b'[' if is_text_list() => Self::TextList,
            b'"' if is_infinity(json.trim_matches('"')) => Self::Infinite,
            b'"' | b'[' | b'{' => Self::Text,
            _ => Self::of_number(json),
        }
    }

    fn of_number(json: &str) -> Self {
        match json.parse::<i64>() {
            Ok(number) if number.unsigned_abs() <= LARGEST_EXACT_INTEGER => Self::Integer,
            Ok(_) => Self::LargeInteger,
            Err(_) if json.contains(['.', 'e', 'E']) => Self::Float,
            // Only text keeps all the digits of a whole number of more than 64 bits.
            Err(_) => Self::Text,
        }
    }

    /// The narrowest type that holds the values of both.
    pub(super) fn widen(self, other: Self) -> Self {
        match (self, other) {
            (Self::Empty, wider) | (wider, Self::Empty) => wider,
            (Self::Integer, wider @ (Self::Float | Self::LargeInteger))
            | (wider @ (Self::Float | Self::LargeInteger), Self::Integer) => wider,
            (Self::Infinite, Self::Integer | Self::Float)
            | (Self::Integer | Self::Float, Self::Infinite) => Self::Float,
            (Self::Date, Self::DateAndTime) | (Self::DateAndTime, Self::Date) => Self::DateAndTime,
            _ if self == other => self,
            _ => Self::Text,
        }
    }
}

/// JSON has no number for an infinity, so rows hold it as this text.
pub(super) fn is_infinity(text: &str) -> bool {
    matches!(text, "inf" | "-inf")
}

/// How a workbook had a cell of a row.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct FormattedCell<'a> {
    pub column: Cow<'a, str>,
    pub number: Option<f64>,
    pub format: Cow<'a, NumberFormat>,
}

#[derive(Clone, Debug)]
pub(crate) struct OutputColumn {
    pub name: String,
    #[cfg_attr(not(any(feature = "parquet", feature = "xlsx")), allow(dead_code))]
    pub(super) column_type: ColumnType,
}

impl OutputColumn {
    pub fn new(name: impl Into<String>, column_type: ColumnType) -> Self {
        Self {
            name: name.into(),
            column_type,
        }
    }
}

/// A cell's value as JSON, spelled as the input spelled it.
#[derive(Clone, Copy)]
pub(super) struct JsonCell<'a> {
    pub json: &'a str,
}

impl<'a> JsonCell<'a> {
    pub const NULL: Self = Self { json: "null" };

    pub fn new(value: &'a RawValue) -> Self {
        Self { json: value.get() }
    }

    /// A string's content, any other value's JSON, and `None` for null.
    pub fn text(self) -> Option<Cow<'a, str>> {
        if self.json == "null" {
            None
        } else if self.json.starts_with('"') {
            serde_json::from_str(self.json).ok().map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(self.json))
        }
    }
}

/// The fields of a JSON object, in their order. Anything but an object has none.
pub(super) fn fields_of(object: &str) -> IndexMap<String, &RawValue> {
    serde_json::from_str(object).unwrap_or_default()
}

/// Whether a row of JSON Lines, as it stood in its file, has this field.
pub(super) fn has_field(line: &str, name: &str) -> bool {
    let fields = fields_of(line);
    if !fields.is_empty() {
        return fields.contains_key(name);
    }
    standard_json(line).is_some_and(|standard| fields_of(&standard).contains_key(name))
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is not taken.
pub(crate) fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}

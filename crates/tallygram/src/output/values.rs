//! The columns of an output, and their values as JSON.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::value::RawValue;

/// The narrowest type that holds all of a column's values exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Empty,
    Boolean,
    Integer,
    /// A whole number that a float would round.
    LargeInteger,
    Float,
    Texts,
    Floats,
    /// Strings, and anything else as JSON.
    Text,
}

impl Kind {
    pub fn of(json: &str) -> Self {
        match json.as_bytes()[0] {
            b'n' => Self::Empty,
            b't' | b'f' => Self::Boolean,
            b'[' if serde_json::from_str::<Vec<Cow<'_, str>>>(json).is_ok() => Self::Texts,
            b'"' | b'[' | b'{' => Self::Text,
            _ => match json.parse::<i64>() {
                Ok(number) if number.unsigned_abs() <= 1 << 53 => Self::Integer,
                Ok(_) => Self::LargeInteger,
                Err(_) if json.contains(['.', 'e', 'E']) => Self::Float,
                Err(_) => Self::Text,
            },
        }
    }

    pub fn widen(self, other: Self) -> Self {
        match (self, other) {
            (Self::Empty, kind) | (kind, Self::Empty) => kind,
            (Self::Integer, kind @ (Self::Float | Self::LargeInteger))
            | (kind @ (Self::Float | Self::LargeInteger), Self::Integer) => kind,
            _ if self == other => self,
            _ => Self::Text,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub kind: Kind,
}

impl Column {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind,
        }
    }
}

/// A value as JSON, as the input spelled it.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(pub &'a str);

impl<'a> Json<'a> {
    #[cfg(feature = "xlsx")]
    pub fn is_number(self) -> bool {
        self.0
            .starts_with(|first: char| first == '-' || first.is_ascii_digit())
    }

    /// A string's content, any other value's JSON, and `None` for null.
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self.0 {
            "null" => None,
            json if json.starts_with('"') => {
                serde_json::from_str::<String>(json).ok().map(Cow::Owned)
            }
            json => Some(json.into()),
        }
    }
}

pub(crate) fn fields(object: &str) -> IndexMap<String, &RawValue> {
    serde_json::from_str(object).unwrap_or_default()
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is not taken.
pub(crate) fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    [name.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

//! One value of a row, in any format.

/// `S` is the value's characters, or says where they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<S> {
    Missing,
    Text(S),
    /// A number or a boolean, spelled as in JSON.
    Scalar(S),
    /// An array or an object, as JSON.
    Nested(S),
}

impl<S> Cell<S> {
    pub fn map<'a, T>(&'a self, convert: impl FnOnce(&'a S) -> T) -> Cell<T> {
        match self {
            Self::Missing => Cell::Missing,
            Self::Text(text) => Cell::Text(convert(text)),
            Self::Scalar(text) => Cell::Scalar(convert(text)),
            Self::Nested(text) => Cell::Nested(convert(text)),
        }
    }
}

impl<'a> Cell<&'a str> {
    pub fn of_optional_text(text: Option<&'a str>) -> Self {
        text.map_or(Self::Missing, Self::Text)
    }

    /// Its characters, whatever its kind. A missing value has none.
    pub fn content(self) -> &'a str {
        match self {
            Self::Missing => "",
            Self::Text(text) | Self::Scalar(text) | Self::Nested(text) => text,
        }
    }
}

impl Cell<String> {
    /// JSON has no infinity or NaN, so those are text.
    pub fn of_number(number: f64) -> Self {
        if number.is_finite() {
            Self::Scalar(number.to_string())
        } else {
            Self::Text(number.to_string())
        }
    }

    pub fn borrowed(&self) -> Cell<&str> {
        self.map(String::as_str)
    }
}

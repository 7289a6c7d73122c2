//! One value of a row, in any format.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<S> {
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

    pub fn content(&self) -> Option<&S> {
        match self {
            Self::Missing => None,
            Self::Text(text) | Self::Scalar(text) | Self::Nested(text) => Some(text),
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
}

//! Single strings, and the errors for what is not valid text.

use std::fmt::Display;

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::DataError;

/// How many characters of a wrong value a message shows.
const EXCERPT_CHARS: usize = 60;

/// The argument of a call that takes one text.
pub fn one_text<'a>(text: &'a Bound<'_, PyString>) -> PyResult<&'a str> {
    text.to_str().map_err(|_| lone_surrogate("the text"))
}

pub(super) fn utf8_text(position: usize, bytes: &[u8]) -> PyResult<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| {
        DataError::new_err(format!(
            "the text at position {position} is not valid UTF-8; decode it with its own encoding first"
        ))
    })
}

pub(super) fn not_text(position: usize, found: impl Display) -> PyErr {
    DataError::new_err(format!(
        "the text at position {position} is {found}, not a string; drop or fill it"
    ))
}

/// Why `item` gave no string.
pub(super) fn bad_string(position: usize, item: &Bound<'_, PyAny>) -> PyErr {
    if item.is_instance_of::<PyString>() {
        return lone_surrogate(format!("the text at position {position}"));
    }
    let excerpt: String = format!("{item:?}").chars().take(EXCERPT_CHARS).collect();
    not_text(position, excerpt)
}

fn lone_surrogate(subject: impl Display) -> PyErr {
    DataError::new_err(format!(
        "{subject} has a lone surrogate, so it is not valid Unicode"
    ))
}

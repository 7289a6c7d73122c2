//! Texts from Python, borrowed and not copied.

use arrow_array::{Array, ArrayRef};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;

use super::arrow;
use super::strings::bad_string;

pub enum Texts {
    Strings(Vec<PyBackedStr>),
    Arrow(Vec<ArrayRef>),
}

impl Texts {
    /// From a list of strings, or a tuple of Arrow arrays.
    pub fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(list) = source.cast::<PyList>() {
            let mut strings = Vec::with_capacity(list.len());
            for (position, item) in list.iter().enumerate() {
                strings.push(item.extract().map_err(|_| bad_string(position, &item))?);
            }
            return Ok(Self::Strings(strings));
        }
        let mut arrays = Vec::new();
        let mut position = 0;
        for chunk in source.try_iter()? {
            if let Some(array) = arrow::import(&chunk?, position)? {
                position += array.len();
                arrays.push(array);
            }
        }
        Ok(Self::Arrow(arrays))
    }

    pub fn borrowed(&self) -> PyResult<Vec<&str>> {
        match self {
            Self::Strings(strings) => Ok(strings.iter().map(|text| &**text).collect()),
            Self::Arrow(arrays) => {
                let mut texts = Vec::new();
                for array in arrays {
                    arrow::append(&mut texts, array)?;
                }
                Ok(texts)
            }
        }
    }
}

//! Texts from Python, borrowed and not copied.

use std::fmt::Display;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::{Array, ArrayRef, make_array};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyCapsule, PyList, PyString};

use crate::errors::DataError;

/// How many characters of a wrong value a message shows.
const EXCERPT_CHARS: usize = 60;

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
        for array in source.try_iter()? {
            arrays.push(import_arrow(&array?)?);
        }
        Ok(Self::Arrow(arrays))
    }

    pub fn borrowed(&self) -> PyResult<Vec<&str>> {
        match self {
            Self::Strings(strings) => Ok(strings.iter().map(|text| &**text).collect()),
            Self::Arrow(arrays) => {
                let mut texts = Vec::new();
                for array in arrays.iter().filter(|array| !array.is_empty()) {
                    append_arrow(&mut texts, array)?;
                }
                Ok(texts)
            }
        }
    }
}

fn not_text(position: usize, found: impl Display) -> PyErr {
    DataError::new_err(format!(
        "the text at position {position} is {found}, not a string; drop or fill it"
    ))
}

/// Why `item` gave no string.
pub(super) fn bad_string(position: usize, item: &Bound<'_, PyAny>) -> PyErr {
    if item.is_instance_of::<PyString>() {
        return DataError::new_err(format!(
            "the text at position {position} has a lone surrogate, so it is not valid Unicode"
        ));
    }
    let excerpt: String = format!("{item:?}").chars().take(EXCERPT_CHARS).collect();
    not_text(position, excerpt)
}

#[allow(unsafe_code)]
fn import_arrow(array: &Bound<'_, PyAny>) -> PyResult<ArrayRef> {
    let (schema_capsule, array_capsule): (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
        array.call_method0("__arrow_c_array__")?.extract()?;
    let schema = schema_capsule.pointer_checked(Some(c"arrow_schema"))?;
    let array = array_capsule.pointer_checked(Some(c"arrow_array"))?;
    // SAFETY: by Arrow's protocol, capsules of these names hold these structures, and are alive here.
    // `from_raw` moves the array out and leaves one that needs no release; the schema is only borrowed.
    let data = unsafe {
        from_ffi(
            FFI_ArrowArray::from_raw(array.cast().as_ptr()),
            schema.cast::<FFI_ArrowSchema>().as_ref(),
        )
    };
    data.map(make_array)
        .map_err(|cause| DataError::new_err(format!("this Arrow array cannot be read: {cause}")))
}

fn append_arrow<'a>(texts: &mut Vec<&'a str>, array: &'a ArrayRef) -> PyResult<()> {
    if let Some(nulls) = array.logical_nulls()
        && let Some(missing) = nulls.iter().position(|is_there| !is_there)
    {
        return Err(not_text(texts.len() + missing, "null"));
    }
    if let Some(strings) = array.as_string_opt::<i32>() {
        texts.extend(strings.iter().flatten());
    } else if let Some(strings) = array.as_string_opt::<i64>() {
        texts.extend(strings.iter().flatten());
    } else if let Some(strings) = array.as_string_view_opt() {
        texts.extend(strings.iter().flatten());
    } else {
        let found = format!("of the type {}", array.data_type());
        return Err(not_text(texts.len(), found));
    }
    Ok(())
}

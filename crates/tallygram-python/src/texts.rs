//! Texts from Python, borrowed and not copied.

use std::path::PathBuf;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::{Array, ArrayRef, make_array};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyCapsule, PyList, PyString};
use tallygram::input::Dataset;

use crate::errors::DataError;
use crate::keywords::Keywords;
use crate::runner;

/// From a path, a list of strings, or a tuple of Arrow arrays.
pub enum Texts {
    File(PathBuf),
    Strings(Vec<PyBackedStr>),
    Arrow(Vec<ArrayRef>),
}

fn not_text(position: usize, found: impl std::fmt::Display) -> PyErr {
    DataError::new_err(format!(
        "the text at position {position} is {found}, not a string; drop or fill it"
    ))
}

fn string(position: usize, item: Bound<'_, PyAny>) -> PyResult<PyBackedStr> {
    let shown = || format!("{item:?}").chars().take(60).collect::<String>();
    item.extract()
        .map_err(|_| match item.is_instance_of::<PyString>() {
            true => DataError::new_err(format!(
                "the text at position {position} has a lone surrogate, so it is not valid Unicode"
            )),
            false => not_text(position, shown()),
        })
}

#[allow(unsafe_code)]
fn import(array: &Bound<'_, PyAny>) -> PyResult<ArrayRef> {
    let (schema, array): (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
        array.call_method0("__arrow_c_array__")?.extract()?;
    let (schema, array) = (
        schema.pointer_checked(Some(c"arrow_schema"))?,
        array.pointer_checked(Some(c"arrow_array"))?,
    );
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

impl Texts {
    pub fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(list) = source.cast::<PyList>() {
            return list
                .iter()
                .enumerate()
                .map(|(position, item)| string(position, item))
                .collect::<PyResult<_>>()
                .map(Self::Strings);
        }
        match source.extract() {
            Ok(path) => Ok(Self::File(path)),
            Err(_) => source
                .try_iter()?
                .map(|array| import(&array?))
                .collect::<PyResult<_>>()
                .map(Self::Arrow),
        }
    }

    /// Those in memory.
    pub fn borrowed(&self) -> PyResult<Vec<&str>> {
        let arrays = match self {
            Self::File(_) => return Ok(Vec::new()),
            Self::Strings(strings) => return Ok(strings.iter().map(|text| &**text).collect()),
            Self::Arrow(arrays) => arrays,
        };
        let mut texts = Vec::new();
        for array in arrays.iter().filter(|array| !array.is_empty()) {
            if let Some(missing) = array
                .logical_nulls()
                .and_then(|nulls| nulls.iter().position(|is_there| !is_there))
            {
                return Err(not_text(texts.len() + missing, "null"));
            }
            match (
                array.as_string_opt::<i32>(),
                array.as_string_opt::<i64>(),
                array.as_string_view_opt(),
            ) {
                (Some(array), ..) => texts.extend(array.iter().flatten()),
                (_, Some(array), _) => texts.extend(array.iter().flatten()),
                (.., Some(array)) => texts.extend(array.iter().flatten()),
                _ => {
                    return Err(not_text(
                        texts.len(),
                        format!("of the type {}", array.data_type()),
                    ));
                }
            }
        }
        Ok(texts)
    }

    /// `keywords` say how to read a file.
    pub fn dataset(&self, keywords: &Keywords<'_>) -> PyResult<Dataset> {
        match self {
            Self::File(path) => keywords.dataset(path.clone()),
            _ => Ok(Dataset::from_texts(self.borrowed()?)),
        }
    }
}

/// The text of each row of a file.
#[pyfunction]
pub fn read_texts(py: Python<'_>, path: PathBuf, keywords: Keywords<'_>) -> PyResult<Vec<String>> {
    let dataset = keywords.dataset(path)?;
    runner::run(py, None, |monitor| {
        dataset.with_monitor(monitor.clone()).texts()
    })
}

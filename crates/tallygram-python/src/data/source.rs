//! Where a call's rows are.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use tallygram::input::{Dataset, Table};

use super::frame;
use super::texts::Texts;
use crate::errors::Raise;
use crate::keywords::Keywords;

pub enum Source {
    File(PathBuf),
    Frame(Table),
    Texts(Texts),
}

impl Source {
    /// From a list or tuple that [`Texts`] takes, a dictionary of columns, or a path.
    pub fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        if source.is_instance_of::<PyList>() || source.is_instance_of::<PyTuple>() {
            Ok(Self::Texts(Texts::new(source)?))
        } else if let Ok(columns) = source.cast::<PyDict>() {
            Ok(Self::Frame(frame::table(columns)?))
        } else {
            Ok(Self::File(source.extract()?))
        }
    }

    /// `keywords` say how to read a file or a frame. Texts are copied.
    pub fn into_dataset(self, keywords: &Keywords<'_>) -> PyResult<Dataset> {
        match self {
            Self::File(path) => Dataset::open([path], keywords.read_options()?).raise(),
            Self::Frame(table) => Dataset::from_table(table, keywords.read_options()?).raise(),
            Self::Texts(texts) => Ok(Dataset::from_texts(texts.borrowed()?)),
        }
    }
}

/// The text of each row of a file.
#[pyfunction]
pub fn read_texts(py: Python<'_>, path: PathBuf, keywords: Keywords<'_>) -> PyResult<Vec<String>> {
    let dataset = Source::File(path).into_dataset(&keywords)?;
    keywords.runner()?.run(py, |job| dataset.texts_in(job))
}

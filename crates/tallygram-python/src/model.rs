//! Opens a model of any kind. Both functions return it with the name of its file's format.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use tallygram::Model;

use crate::classifier::Classifier;
use crate::index::Index;
use crate::keywords::Keywords;
use crate::language_model::LanguageModel;

type Opened = (Py<PyAny>, &'static str);

#[pyfunction]
pub fn open(py: Python<'_>, path: PathBuf, keywords: Keywords<'_>) -> PyResult<Opened> {
    let options = keywords.open_options()?;
    let model = keywords
        .runner()?
        .run(py, |job| Model::open_in(&path, &options, job))?;
    wrap(py, model)
}

#[pyfunction]
pub fn from_bytes(py: Python<'_>, content: &[u8], keywords: Keywords<'_>) -> PyResult<Opened> {
    let options = keywords.open_options()?;
    let model = keywords
        .runner()?
        .run(py, |job| Model::from_bytes_in(content, &options, job))?;
    wrap(py, model)
}

fn wrap(py: Python<'_>, model: Model) -> PyResult<Opened> {
    let format = model.format();
    let object = model.into_kind(
        |model| LanguageModel { model }.into_py_any(py),
        |model| Classifier::new(model).into_py_any(py),
        |index| Index { index }.into_py_any(py),
    )?;
    Ok((object, format))
}

//! `tallygram._native`: the library's calls in the plainest Python types. The package in `python/`
//! builds its API on these, and `_native.pyi` there declares them.

mod errors;

mod keywords;
mod runner;
mod texts;

mod classifier;
mod language_model;

mod counting;
mod kenlm;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use tallygram::Model;
use tallygram::evaluate::Evaluation;

use crate::errors::Raise;
use crate::keywords::Keywords;

/// Opens a model of any kind.
#[pyfunction]
fn open(
    py: Python<'_>,
    path: PathBuf,
    keywords: Keywords<'_>,
) -> PyResult<(Py<PyAny>, &'static str)> {
    let mut options = keywords.opening()?;
    let model = runner::run(py, None, |monitor| {
        options.monitor = monitor.clone();
        Model::open_with(&path, &options)
    })?;
    let format = model.format();
    let model = match model {
        Model::Language(model) => Py::new(py, language_model::LanguageModel(*model))?.into_any(),
        Model::Classifier(model) => Py::new(py, classifier::Classifier::new(*model))?.into_any(),
        _ => py.None(),
    };
    Ok((model, format))
}

/// The figures as JSON. Without `multi_label`, each row has one label.
#[pyfunction]
fn evaluate(
    truth: Vec<Vec<String>>,
    predicted: Vec<Vec<String>>,
    multi_label: bool,
) -> PyResult<String> {
    let evaluation = match multi_label {
        true => Evaluation::of_label_sets(truth.iter().zip(&predicted)),
        false => Evaluation::of_labels(truth.iter().flatten().zip(predicted.iter().flatten())),
    };
    Ok(serde_json::json!(evaluation.raise()?).to_string())
}

/// Runs the command, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| tallygram_cli::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::classifier::Classifier;
    #[pymodule_export]
    use super::counting::CountStream;
    #[pymodule_export]
    use super::kenlm::{KenlmModel, State};
    #[pymodule_export]
    use super::language_model::LanguageModel;
    #[pymodule_export]
    use super::texts::read_texts;
    #[pymodule_export]
    use super::{evaluate, main, open};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

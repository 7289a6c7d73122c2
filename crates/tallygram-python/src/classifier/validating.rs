//! Cross-validation.

use pyo3::prelude::*;
use serde_json::json;
use tallygram::evaluate::{CvOptions, Evaluation};

use crate::data::Source;
use crate::keywords::Keywords;

/// The figures as JSON. `source` is a file or a frame, which has the labels in its columns.
#[pyfunction]
pub fn cv(py: Python<'_>, source: &Bound<'_, PyAny>, keywords: Keywords<'_>) -> PyResult<String> {
    let dataset = Source::new(source)?.into_dataset(&keywords)?;
    let dataset = super::with_unlabelled(dataset, &keywords)?;
    let training = keywords.classifier_options()?;
    let mut options = CvOptions::default();
    options.folds = keywords.get("folds")?.unwrap_or(options.folds);
    options.group = keywords.get("group")?;
    options.time = keywords.get("time")?;
    options.date_order = keywords.choice("date_order")?;
    options.learning_curve = keywords.get("learning_curve")? == Some(true);
    options.output = keywords.get("output")?;
    options.writing.escape_formulas = keywords.get("no_escape")? != Some(true);
    options.evaluating.min_probability = keywords.get("min_probability")?;
    let mut evaluation = keywords
        .runner()?
        .run(py, |job| Evaluation::cv(&dataset, &training, &options, job))?;
    shape_confusion(
        &mut evaluation,
        keywords.get("sparse_confusion")? == Some(true),
    );
    Ok(json!(evaluation).to_string())
}

pub fn shape_confusion(evaluation: &mut Evaluation, is_sparse: bool) {
    if is_sparse && let Some(confusion) = &mut evaluation.confusion {
        confusion.make_sparse();
    }
}

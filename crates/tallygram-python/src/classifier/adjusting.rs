//! Changing a finished classifier, and measuring it on labelled rows.

use pyo3::prelude::*;
use serde_json::json;
use tallygram::classify::AdjustOptions;
use tallygram::evaluate::{Comparison, EvaluateOptions, Evaluation, Threshold};

use super::validating::shape_confusion;
use super::{Classifier, Labels, examples};
use crate::errors::Raise;
use crate::keywords::Keywords;

/// The classifier with just this threshold, or none, and with any `rename` and `note` of the keywords.
#[pyfunction]
pub fn adjust(classifier: &Classifier, keywords: Keywords<'_>) -> PyResult<Classifier> {
    let mut options = AdjustOptions::default();
    options.no_min_probability = true;
    options.min_probability = keywords.get("min_probability")?;
    options.rename = keywords.get("rename")?.unwrap_or_default();
    options.note = keywords.get("note")?;
    classifier
        .model
        .adjust(&options)
        .map(Classifier::new)
        .raise()
}

#[pyfunction]
pub fn restrict(classifier: &Classifier, labels: Vec<String>) -> PyResult<Classifier> {
    classifier.model.only(labels).map(Classifier::new).raise()
}

#[pyfunction]
pub fn find_threshold(
    py: Python<'_>,
    classifier: &Classifier,
    precision: f64,
    source: &Bound<'_, PyAny>,
    labels: Option<Labels>,
    keywords: Keywords<'_>,
) -> PyResult<f64> {
    let dataset = examples(source, labels, None, &keywords)?;
    let threshold = keywords.runner()?.run(py, |job| {
        Threshold::for_precision_in(&classifier.model, &dataset, precision, job)
    })?;
    Ok(threshold.min_probability)
}

/// The figures as JSON. Each classifier goes by its own threshold.
#[pyfunction]
pub fn evaluate_classifier(
    py: Python<'_>,
    classifier: &Classifier,
    against: Option<&Classifier>,
    source: &Bound<'_, PyAny>,
    labels: Option<Labels>,
    keywords: Keywords<'_>,
) -> PyResult<String> {
    let dataset = examples(source, labels, None, &keywords)?;
    let options = EvaluateOptions::default();
    let is_sparse = keywords.get("sparse_confusion")? == Some(true);
    let this = &classifier.model;
    keywords.runner()?.run(py, |job| {
        let figures = match against {
            Some(other) => {
                let mut comparison =
                    Comparison::of_classifiers_in(this, &other.model, &dataset, options, job)?;
                shape_confusion(&mut comparison.evaluation, is_sparse);
                json!(comparison)
            }
            None => {
                let mut evaluation = Evaluation::of_classifier_in(this, &dataset, options, job)?;
                shape_confusion(&mut evaluation, is_sparse);
                json!(evaluation)
            }
        };
        Ok(figures.to_string())
    })
}

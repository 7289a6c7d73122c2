//! `suggest` and `audit`, whose results go back as JSON.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::json;
use tallygram::input::Dataset;
use tallygram::labelling::{self, AuditOptions, SuggestOptions};

use crate::cleaning::write_options;
use crate::data::Source;
use crate::errors::Raise;
use crate::keywords::Keywords;

/// From a list of paths, or a dictionary of columns.
fn dataset(rows: &Bound<'_, PyAny>, keywords: &Keywords<'_>) -> PyResult<Dataset> {
    if rows.is_instance_of::<PyList>() {
        let paths: Vec<PathBuf> = rows.extract()?;
        return Dataset::open(paths, keywords.read_options()?).raise();
    }
    Source::new(rows)?.into_dataset(keywords)
}

/// The pool and the labelled rows each come with the keywords that say how to read them.
#[pyfunction]
pub fn suggest(
    py: Python<'_>,
    pool: &Bound<'_, PyAny>,
    labelled: Option<(Bound<'_, PyAny>, Keywords<'_>)>,
    keywords: Keywords<'_>,
) -> PyResult<String> {
    let pool = dataset(pool, &keywords)?;
    let labelled = labelled.map(|(rows, reading)| dataset(&rows, &reading));
    let labelled = labelled.transpose()?;
    let mut options = SuggestOptions::default();
    options.count = keywords.get("count")?.unwrap_or(options.count);
    options.multi_label = keywords.get("multi_label")?.unwrap_or_default();
    options.output = keywords.get("output")?;
    options.write = write_options(&keywords)?;
    options.seed = keywords.get("seed")?.unwrap_or_default();
    let chosen = keywords.runner()?.run(py, |job| {
        labelling::suggest(&pool, labelled.as_ref(), &options, job)
    })?;
    Ok(json!(chosen).to_string())
}

#[pyfunction]
pub fn audit(py: Python<'_>, rows: &Bound<'_, PyAny>, keywords: Keywords<'_>) -> PyResult<String> {
    let rows = dataset(rows, &keywords)?;
    let mut options = AuditOptions::default();
    options.top = keywords.get("top")?;
    options.multi_label = keywords.get("multi_label")?.unwrap_or_default();
    options.output = keywords.get("output")?;
    options.write = write_options(&keywords)?;
    options.seed = keywords.get("seed")?.unwrap_or_default();
    let runner = keywords.runner()?;
    let findings = runner.run(py, |job| labelling::audit(&rows, &options, job))?;
    Ok(json!(findings).to_string())
}

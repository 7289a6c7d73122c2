//! A result for every row of a file, with its id.

use pyo3::prelude::*;
use serde_json::{Value, json};
use tallygram::classify::{Answer, AnswerOptions};

use super::Classifier;
use crate::data::Source;
use crate::keywords::Keywords;
use crate::spelling::respell;

/// A JSON list with the objects that `tallygram predict --json` prints.
#[pyfunction]
pub fn answer_rows(
    py: Python<'_>,
    classifier: &Classifier,
    source: &Bound<'_, PyAny>,
    keywords: Keywords<'_>,
) -> PyResult<String> {
    let dataset = Source::new(source)?.into_dataset(&keywords)?;
    let mut options = AnswerOptions::default();
    options.id = keywords.get("id")?;
    options.answer_bad_rows = keywords.get("answer_bad_rows")?.unwrap_or_default();
    let model = &classifier.model;
    let mut rows = Vec::new();
    let keep = |answers: &[Answer<'_>]| {
        for answer in answers {
            rows.push(as_json(answer, model.is_multi_label()).to_string());
        }
        Ok(())
    };
    let runner = keywords.runner()?;
    runner.run(py, |job| model.answer_rows(&dataset, &options, keep, job))?;
    Ok(format!("[{}]", rows.join(",")))
}

fn as_json(answer: &Answer<'_>, is_multi_label: bool) -> Value {
    let mut row = json!({});
    if let Some(id) = &answer.id {
        row["id"] = id.clone();
    }
    match &answer.outcome {
        Ok(prediction) if is_multi_label => {
            let chosen = prediction.chosen();
            row["labels"] = chosen.iter().map(|scored| scored.label).collect();
            row["probabilities"] = chosen.iter().map(|scored| scored.probability).collect();
        }
        Ok(prediction) => {
            row["label"] = prediction.label().into();
            row["probability"] = prediction.probability().into();
        }
        Err(error) => row["error"] = respell(error).into(),
    }
    row
}

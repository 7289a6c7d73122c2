//! Text as a model sees it.

use std::path::PathBuf;

use pyo3::prelude::*;
use tallygram::corpus::{self, PrepareOptions};
use tallygram::{Alphabet, Model};

use crate::data::Source;
use crate::errors::Raise;
use crate::keywords::Keywords;
use crate::language_model::LanguageModel;

/// The characters of an alphabet's file.
#[pyfunction]
pub fn read_alphabet(path: PathBuf) -> PyResult<String> {
    Ok(Alphabet::open(path).raise()?.characters())
}

/// The sentences of `source`, as `model` prepares them, or else as the keywords say.
#[pyfunction]
pub fn prepare(
    source: &Bound<'_, PyAny>,
    model: Option<&LanguageModel>,
    keywords: Keywords<'_>,
) -> PyResult<Vec<String>> {
    let mut options = match model {
        Some(given) => PrepareOptions::of_model(&Model::Language(given.model.clone().into())),
        None => PrepareOptions::default(),
    };
    options.tokenizer = keywords.open_options()?.applied_to(&options.tokenizer);
    let dataset = Source::new(source)?.into_dataset(&keywords)?;
    let mut sentences = Vec::new();
    let keep = |lines: &str| {
        sentences.extend(lines.lines().map(str::to_owned));
        Ok(())
    };
    let runner = keywords.runner()?;
    runner.run(source.py(), |job| {
        corpus::prepare(&dataset, &options, keep, job)
    })?;
    Ok(sentences)
}

//! A text's n-grams with their counts, which are spelled only when they are asked for.

use std::path::PathBuf;

use pyo3::prelude::*;
use tallygram::corpus::{self, CountOptions, WriteOptions};

use crate::data::Source;
use crate::keywords::Keywords;
use crate::runner::Runner;

#[pyclass(frozen, module = "tallygram._native")]
pub struct NgramCounts {
    counts: corpus::NgramCounts,
    runner: Runner,
}

/// An n-gram, its count, its score and its group.
type Fields<'a> = (String, u64, Option<f64>, Option<&'a str>);

#[pymethods]
impl NgramCounts {
    #[new]
    fn new(py: Python<'_>, source: &Bound<'_, PyAny>, keywords: Keywords<'_>) -> PyResult<Self> {
        let dataset = Source::new(source)?.into_dataset(&keywords)?;
        let options = count_options(&keywords)?;
        let runner = keywords.runner()?;
        let counts = runner.run(py, |job| corpus::count(&dataset, &options, job))?;
        Ok(Self { counts, runner })
    }

    fn __len__(&self) -> usize {
        self.counts.len()
    }

    fn between(&self, start: usize, end: usize) -> Vec<Fields<'_>> {
        let ngrams = (start..end).map_while(|index| self.counts.get(index));
        let fields = ngrams.map(|found| (found.ngram, found.count, found.score, found.group));
        fields.collect()
    }

    fn save(&self, py: Python<'_>, path: PathBuf, escape_formulas: bool) -> PyResult<()> {
        let mut options = WriteOptions::default();
        options.escape_formulas = escape_formulas;
        self.runner
            .run(py, |job| self.counts.save(path, &options, job))
    }
}

fn count_options(keywords: &Keywords<'_>) -> PyResult<CountOptions> {
    let mut options = CountOptions::default();
    options.orders = keywords.get("orders")?.map(|(low, high)| low..=high);
    options.min_count = keywords.get("min_count")?.unwrap_or(options.min_count);
    options.top = keywords.get("top")?;
    options.boundaries = keywords.get("boundaries")?.unwrap_or(options.boundaries);
    options.rank = keywords.choice("rank")?;
    options.by = keywords.get("by")?;
    options.weight = keywords.get("weight")?;
    options.tokenizer = keywords.open_options()?.applied_to(&options.tokenizer);
    Ok(options)
}

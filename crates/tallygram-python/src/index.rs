//! An index. Its results of several fields come as JSON, in the form that the command prints.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyString};
use serde_json::json;
use tallygram::index::{
    self, ChainOptions, Found, IndexOptions, Overlap, OverlapOptions, SearchOptions,
};

use crate::data::{Source, number_array, one_text};
use crate::errors::Raise;
use crate::keywords::Keywords;
use crate::runner::Runner;

#[pyclass(frozen, module = "tallygram._native")]
pub struct Index {
    pub index: index::Index,
}

#[pymethods]
impl Index {
    #[staticmethod]
    fn build(py: Python<'_>, source: &Bound<'_, PyAny>, keywords: Keywords<'_>) -> PyResult<Self> {
        let dataset = Source::new(source)?.into_dataset(&keywords)?;
        let mut options = IndexOptions::default();
        options.tokenizer = keywords.open_options()?.applied_to(&options.tokenizer);
        if let Some(tokens) = keywords.get("shard_tokens")? {
            options.shard_tokens = tokens;
        }
        let index = keywords
            .runner()?
            .run(py, |job| index::Index::build(&dataset, &options, job))?;
        Ok(Self { index })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        Runner::default().run(py, |job| self.index.save(path, job))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        Runner::default().run(py, |_| self.index.to_bytes())
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        Runner::default().run(py, |_| self.index.verify())
    }

    /// The library's description as JSON.
    fn facts(&self) -> String {
        json!(self.index.describe()).to_string()
    }

    fn id(&self) -> String {
        self.index.id()
    }

    fn words(&self) -> Vec<&str> {
        self.index.words().collect()
    }

    fn count(&self, phrase: &Bound<'_, PyString>) -> PyResult<u64> {
        Ok(self.index.count(one_text(phrase)?))
    }

    fn count_batch<'py>(
        &self,
        py: Python<'py>,
        source: &Bound<'py, PyAny>,
        keywords: Keywords<'_>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let source = Source::new(source)?;
        let mut options = SearchOptions::default();
        options.top = 0;
        let runner = keywords.runner()?;
        let mut counts = Vec::new();
        let keep = |block: &[Found]| {
            counts.extend(block.iter().map(|found| found.count));
            Ok(())
        };
        if let Source::Texts(texts) = &source {
            let texts = texts.borrowed()?;
            runner.run_batch(py, &texts, |job| {
                self.index.search_texts(&texts, options, keep, job)
            })?;
        } else {
            let dataset = source.into_dataset(&keywords)?;
            runner.run(py, |job| {
                self.index.search_rows(&dataset, options, keep, job)
            })?;
        }
        Ok(number_array(py, &counts))
    }

    fn search(&self, phrase: &Bound<'_, PyString>, keywords: Keywords<'_>) -> PyResult<String> {
        let mut options = SearchOptions::default();
        options.top = keywords.get("top")?.unwrap_or(options.top);
        options.context = keywords.get("context")?.unwrap_or(options.context);
        Ok(json!(self.index.search(one_text(phrase)?, options)).to_string())
    }

    /// The fields of the package's `Overlap` for each text.
    fn overlap(
        &self,
        py: Python<'_>,
        source: &Bound<'_, PyAny>,
        keywords: Keywords<'_>,
    ) -> PyResult<Vec<OverlapFields>> {
        let dataset = Source::new(source)?.into_dataset(&keywords)?;
        let mut options = OverlapOptions::default();
        options.order = keywords.get("order")?.unwrap_or(options.order);
        let mut rows = Vec::new();
        let keep = |block: &[Overlap]| {
            rows.extend(block.iter().map(OverlapFields::of));
            Ok(())
        };
        let runner = keywords.runner()?;
        runner.run(py, |job| {
            self.index.overlap_rows(&dataset, options, keep, job)
        })?;
        Ok(rows)
    }

    fn explain(&self, text: &Bound<'_, PyString>, keywords: Keywords<'_>) -> PyResult<String> {
        let factors = self
            .index
            .explain(one_text(text)?, chain_options(&keywords)?);
        Ok(json!(factors.raise()?).to_string())
    }

    fn next_words(&self, text: &Bound<'_, PyString>, keywords: Keywords<'_>) -> PyResult<String> {
        let top = keywords.get("top")?.unwrap_or(usize::MAX);
        let options = chain_options(&keywords)?;
        let prefix: String = keywords.get("prefix")?.unwrap_or_default();
        let counts = self
            .index
            .completions(one_text(text)?, &prefix, top, options);
        Ok(json!(counts.raise()?).to_string())
    }

    fn generate(
        &self,
        py: Python<'_>,
        prompt: &Bound<'_, PyString>,
        count: usize,
        keywords: Keywords<'_>,
    ) -> PyResult<Vec<String>> {
        let mut options = keywords.generate_options()?;
        options.prompt = one_text(prompt)?.to_owned();
        let chain = chain_options(&keywords)?;
        keywords.runner()?.run(py, |job| {
            let sentences = self.index.generate(&options, chain, job)?;
            sentences.take(count).collect()
        })
    }
}

#[derive(IntoPyObject)]
struct OverlapFields {
    tokens: u64,
    longest_match: u64,
    covered: f64,
    match_file: Option<String>,
    match_row: Option<u64>,
}

impl OverlapFields {
    fn of(overlap: &Overlap) -> Self {
        Self {
            tokens: overlap.tokens,
            longest_match: overlap.longest_match,
            covered: overlap.covered,
            match_file: overlap.match_file.clone(),
            match_row: overlap.match_row,
        }
    }
}

fn chain_options(keywords: &Keywords<'_>) -> PyResult<ChainOptions> {
    let mut options = ChainOptions::default();
    options.order = keywords.get("order")?;
    options.boundaries = keywords.get("boundaries")?.unwrap_or(options.boundaries);
    Ok(options)
}

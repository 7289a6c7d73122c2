//! A language model whose results are plain numbers.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::json;
use tallygram::lm::{self, Pruning, SaveOptions, Score, ScoreOptions, Scorer};

use crate::errors::Raise;
use crate::keywords::Keywords;
use crate::runner::{self, array};
use crate::texts::Texts;

#[pyclass(frozen, module = "tallygram._native")]
pub struct LanguageModel(pub lm::LanguageModel);

/// A factor's word, context and whether it is unknown, and then its three logarithms.
type Factor = (String, Vec<String>, bool, f64, f64, f64);

fn scoring(boundaries: Option<bool>) -> ScoreOptions {
    let mut options = ScoreOptions::default();
    options.boundaries = boundaries;
    options
}

fn figures(score: &Score) -> [f64; 4] {
    [
        score.log10_probability,
        score.tokens as f64,
        score.oovs as f64,
        score.perplexity(),
    ]
}

#[pymethods]
impl LanguageModel {
    #[staticmethod]
    fn train(texts: &Bound<'_, PyAny>, keywords: Keywords<'_>) -> PyResult<Self> {
        let (dataset, options) = (
            Texts::new(texts)?.dataset(&keywords)?,
            keywords.modelling()?,
        );
        runner::run(texts.py(), keywords.get("threads")?, |monitor| {
            lm::LanguageModel::train(&dataset.with_monitor(monitor.clone()), &options)
        })
        .map(Self)
    }

    /// The mix and its weights, which are learned if there is a `valid`.
    #[staticmethod]
    fn mix(
        py: Python<'_>,
        models: Vec<Bound<'_, Self>>,
        weights: Vec<f64>,
        valid: Option<Bound<'_, PyAny>>,
        keywords: Keywords<'_>,
    ) -> PyResult<(Self, Vec<f64>)> {
        let models: Vec<_> = models.iter().map(|model| model.get().0.clone()).collect();
        let valid = valid
            .map(|texts| Texts::new(&texts)?.dataset(&keywords))
            .transpose()?;
        runner::run(py, None, |monitor| {
            let weights = valid.map_or(Ok(weights), |valid| {
                lm::LanguageModel::mixing_weights(&models, &valid.with_monitor(monitor.clone()))
            })?;
            Ok((
                Self(lm::LanguageModel::mix(&models, &weights, monitor)?),
                weights,
            ))
        })
    }

    fn prune(&self, py: Python<'_>, entropy: f64, max_ngrams: Option<u64>) -> PyResult<Self> {
        runner::run(py, None, |monitor| {
            self.0.prune(
                max_ngrams.map_or(Pruning::Entropy(entropy), Pruning::MaxNgrams),
                monitor,
            )
        })
        .map(Self)
    }

    fn compact(&self, py: Python<'_>) -> PyResult<Self> {
        runner::run(py, None, |monitor| self.0.to_compact(monitor)).map(Self)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, keywords: Keywords<'_>) -> PyResult<()> {
        let mut options = SaveOptions::default();
        options.format = keywords.named("format")?;
        runner::run(py, None, |monitor| {
            options.monitor = monitor.clone();
            self.0.save_with(path, &options)
        })
    }

    /// What is known of it, as JSON.
    fn facts(&self) -> String {
        json!({"ngram_counts": self.0.ngram_counts(), "smoothing": self.0.smoothing()}).to_string()
    }

    fn order(&self) -> usize {
        self.0.order()
    }

    fn words(&self) -> PyResult<Vec<&str>> {
        Ok(self.0.words().raise()?.collect())
    }

    fn score(&self, text: &str, boundaries: Option<bool>) -> f64 {
        self.0
            .scorer(scoring(boundaries))
            .score(text)
            .log10_probability
    }

    /// For each text: its log10 probability, tokens, unknown words and perplexity.
    fn score_batch<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        keywords: Keywords<'_>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let (py, source) = (texts.py(), Texts::new(texts)?);
        let (options, threads, mut all) = (
            scoring(keywords.get("boundaries")?),
            keywords.get("threads")?,
            Vec::new(),
        );
        if let Texts::File(_) = source {
            let dataset = source.dataset(&keywords)?;
            runner::run(py, threads, |monitor| {
                self.0
                    .score_rows(&dataset.with_monitor(monitor.clone()), options, |scores| {
                        all.extend(scores.iter().map(figures));
                        Ok(())
                    })
            })?;
        } else {
            let work = |scorer: &mut Scorer<'_>, texts: &[&str]| {
                scorer
                    .score_batch(texts)
                    .iter()
                    .map(figures)
                    .collect::<Vec<_>>()
            };
            all = runner::map(
                py,
                &source.borrowed()?,
                threads,
                || self.0.scorer(options),
                work,
            )?
            .concat();
        }
        Ok(array(py, &all))
    }

    fn perplexity(&self, texts: &Bound<'_, PyAny>, keywords: Keywords<'_>) -> PyResult<f64> {
        let (dataset, options) = (
            Texts::new(texts)?.dataset(&keywords)?,
            scoring(keywords.get("boundaries")?),
        );
        let total = runner::run(texts.py(), keywords.get("threads")?, |monitor| {
            tallygram::evaluate::perplexity(
                &self.0,
                &dataset.with_monitor(monitor.clone()),
                options,
            )
        })?;
        Ok(total.perplexity())
    }

    fn next_words(&self, text: &str, top: usize) -> PyResult<Vec<(&str, f64)>> {
        Ok(self
            .0
            .next_words(text, top)
            .raise()?
            .iter()
            .map(|next| (next.word, next.probability))
            .collect())
    }

    fn generate(
        &self,
        py: Python<'_>,
        count: usize,
        keywords: Keywords<'_>,
    ) -> PyResult<Vec<String>> {
        let sentences = self.0.generate(&keywords.generating()?).raise()?;
        sentences
            .take(count)
            .map(|sentence| py.check_signals().map(|()| sentence))
            .collect()
    }

    fn explain(&self, text: &str, boundaries: Option<bool>) -> Vec<Factor> {
        let plain = |own: lm::Factor| {
            (
                own.word,
                own.context,
                own.oov,
                own.log10_probability,
                own.log10_backoff,
                own.log10_product,
            )
        };
        self.0
            .explain(text, scoring(boundaries))
            .into_iter()
            .map(plain)
            .collect()
    }
}

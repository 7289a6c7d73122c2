//! A classifier whose labels are strings and whose results are numbers.

pub mod adjusting;
pub mod answering;
pub mod validating;

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyString};
use self_cell::self_cell;
use serde_json::json;
use tallygram::classify::{self, PredictOptions, Prediction, Predictor, ScoredLabel};
use tallygram::input::Dataset;

use crate::data::{Source, Texts, number_array, one_text};
use crate::errors::{DataError, Raise};
use crate::keywords::Keywords;
use crate::runner::{Runner, lock};

self_cell!(
    /// A predictor together with the classifier that it borrows.
    struct OwnedPredictor {
        owner: classify::Classifier,
        #[not_covariant]
        dependent: Predictor,
    }
);

#[pyclass(frozen, module = "tallygram._native")]
pub struct Classifier {
    pub model: classify::Classifier,
    /// Made by the first `predict_one`. It keeps its cache from one text to the next.
    predictor: Mutex<Option<OwnedPredictor>>,
}

impl Classifier {
    pub fn new(model: classify::Classifier) -> Self {
        Self {
            model,
            predictor: Mutex::new(None),
        }
    }
}

#[pymethods]
impl Classifier {
    #[staticmethod]
    fn train(
        py: Python<'_>,
        source: &Bound<'_, PyAny>,
        labels: Option<Labels>,
        weights: Option<Vec<f64>>,
        keywords: Keywords<'_>,
    ) -> PyResult<Self> {
        let dataset = examples(source, labels, weights, &keywords)?;
        let dataset = with_unlabelled(dataset, &keywords)?;
        let options = keywords.classifier_options()?;
        let runner = keywords.runner()?;
        let model = runner.run(py, |job| {
            classify::Classifier::train_in(&dataset, &options, job)
        })?;
        Ok(Self::new(model))
    }

    fn with_rows(
        &self,
        py: Python<'_>,
        source: &Bound<'_, PyAny>,
        labels: Option<Labels>,
        weights: Option<Vec<f64>>,
        keywords: Keywords<'_>,
    ) -> PyResult<Self> {
        let dataset = examples(source, labels, weights, &keywords)?;
        let runner = keywords.runner()?;
        let model = runner.run(py, |job| self.model.with_rows_in(&dataset, job))?;
        Ok(Self::new(model))
    }

    #[staticmethod]
    fn merge(py: Python<'_>, parts: Vec<Bound<'_, Self>>) -> PyResult<Self> {
        let models: Vec<_> = parts.iter().map(|part| part.get().model.clone()).collect();
        let model =
            Runner::default().run(py, |job| classify::Classifier::merge_in(&models, job))?;
        Ok(Self::new(model))
    }

    fn with_remark(&self, py: Python<'_>, remark: &str) -> PyResult<Self> {
        let model = Runner::default().run(py, |_| self.model.with_remark(remark))?;
        Ok(Self::new(model))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        Runner::default().run(py, |job| self.model.save_in(path, job))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        Runner::default().run(py, |_| self.model.to_bytes())
    }

    /// The library's description as JSON. Pickles hold it, so its keys must stay.
    fn facts(&self) -> String {
        let description = self.model.describe();
        let classifier = description
            .classifier
            .expect("a classifier's description has this part");
        let facts = json!({
            "labels": classifier.labels,
            "label_rows": classifier.label_documents,
            "none_label_rows": self.model.none_label_rows(),
            "multi_label": classifier.multi_label,
            "remark": classifier.remark,
            "note": description.note,
            "min_probability": classifier.min_probability,
            "renamed": classifier.renamed,
            "settings": classifier.settings,
            "preparation": {
                "tokenizer": description.tokenizer,
                "case": description.case,
                "normalize": description.normalize,
            },
            "columns": classifier.columns,
        });
        facts.to_string()
    }

    fn id(&self, py: Python<'_>) -> String {
        py.detach(|| self.model.id())
    }

    fn features(&self) -> Option<Vec<String>> {
        self.model.features()
    }

    /// The three arrays of [`PredictionArrays`]. `places` has an `i64` for each label, and of those
    /// with the best score, the one with the lowest place comes first.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        source: &Bound<'py, PyAny>,
        top: usize,
        places: &[u8],
        keywords: Keywords<'_>,
    ) -> PyResult<[Bound<'py, PyByteArray>; 3]> {
        let source = Source::new(source)?;
        let runner = keywords.runner()?;
        let mut options = listing_top(top);
        options.min_probability = keywords.get("min_probability")?;
        options.find_ties = true;
        let mut arrays = PredictionArrays::default();
        let keep = |block: &[Prediction<'_>]| {
            arrays.extend(block, top > 0, places.as_chunks().0);
            Ok(())
        };
        if let Source::Texts(texts) = &source {
            let texts = texts.borrowed()?;
            runner.run_batch(py, &texts, |job| {
                self.model.predict_texts_in(&texts, options, keep, job)
            })?;
        } else {
            let dataset = source.into_dataset(&keywords)?;
            runner.run(py, |job| {
                self.model.predict_rows_in(&dataset, options, keep, job)
            })?;
        }
        Ok([
            number_array(py, &arrays.label_counts),
            number_array(py, &arrays.labels),
            number_array(py, &arrays.probabilities),
        ])
    }

    /// The indices and probabilities of the `top` likeliest labels, as far as those are at least `least`.
    fn predict_one(
        &self,
        text: &Bound<'_, PyString>,
        top: usize,
        least: f64,
        has_line_end: bool,
    ) -> PyResult<(Vec<usize>, Vec<f64>)> {
        let text = one_text(text)?;
        let mut options = listing_top(top);
        if !has_line_end {
            options.omit_line_end = true;
            // Then no label is chosen for a text of which nothing is known, and fastText gives none.
            options.min_probability = Some(0.0);
        }
        let mut kept = lock(&self.predictor);
        let owned = kept.get_or_insert_with(|| {
            OwnedPredictor::new(self.model.clone(), |model| {
                model.predictor(PredictOptions::default())
            })
        });
        Ok(owned.with_dependent_mut(|_, predictor| {
            predictor.set_options(options);
            let prediction = predictor.predict(text);
            if !has_line_end && prediction.chosen().is_empty() {
                return Default::default();
            }
            let likely = prediction
                .top()
                .iter()
                .filter(|label| label.probability >= least);
            likely.map(|label| (label.index, label.probability)).unzip()
        }))
    }

    /// As JSON.
    fn explain(
        &self,
        text: &Bound<'_, PyString>,
        top: usize,
        columns: Vec<(Bound<'_, PyString>, Bound<'_, PyString>)>,
    ) -> PyResult<String> {
        let mut predictor = self.model.predictor(listing_top(top));
        let mut cells = Vec::new();
        for (name, value) in &columns {
            cells.push((one_text(name)?, one_text(value)?));
        }
        predictor.set_columns(cells).raise()?;
        Ok(json!(predictor.explain(one_text(text)?)).to_string())
    }
}

/// Whether classifiers trained with these keywords can be merged and updated exactly.
#[pyfunction]
pub fn can_merge(keywords: Keywords<'_>) -> PyResult<bool> {
    Ok(keywords.classifier_options()?.can_merge())
}

fn listing_top(top: usize) -> PredictOptions {
    let mut options = PredictOptions::default();
    options.top = top;
    options
}

/// One label for each row, or any number.
#[derive(FromPyObject)]
pub enum Labels {
    Single(Vec<String>),
    Multiple(Vec<Vec<String>>),
}

/// The rows to learn. Texts come with `labels` and perhaps `weights`, while a file or a frame has
/// those in its columns.
fn examples(
    source: &Bound<'_, PyAny>,
    labels: Option<Labels>,
    weights: Option<Vec<f64>>,
    keywords: &Keywords<'_>,
) -> PyResult<Dataset> {
    let Some(labels) = labels else {
        return Source::new(source)?.into_dataset(keywords);
    };
    let texts = Texts::new(source)?;
    let texts = texts.borrowed()?;
    let label_count = match &labels {
        Labels::Single(labels) => labels.len(),
        Labels::Multiple(labels) => labels.len(),
    };
    if label_count != texts.len() {
        let problem = format!("there are {} texts and {label_count} labels", texts.len());
        return Err(DataError::new_err(problem));
    }
    let dataset = match labels {
        Labels::Single(labels) => Dataset::from_labelled(texts.into_iter().zip(labels)),
        Labels::Multiple(labels) => Dataset::from_multi_labelled(texts.into_iter().zip(labels)),
    };
    match weights {
        Some(weights) => dataset.with_weights(weights).raise(),
        None => Ok(dataset),
    }
}

/// Many predictions, in flat arrays for NumPy.
#[derive(Default)]
struct PredictionArrays {
    /// How many labels each row has.
    label_counts: Vec<i64>,
    /// The indices of all rows' labels, one row after another.
    labels: Vec<i64>,
    probabilities: Vec<f64>,
}

impl PredictionArrays {
    /// With `takes_top`, the likeliest labels stand in for the chosen ones.
    fn extend(&mut self, predictions: &[Prediction<'_>], takes_top: bool, places: &[[u8; 8]]) {
        let place = |label: &&ScoredLabel<'_>| i64::from_ne_bytes(places[label.index]);
        for prediction in predictions {
            let labels = if takes_top {
                prediction.top()
            } else {
                prediction.chosen()
            };
            self.label_counts.push(labels.len() as i64);
            let first = self.labels.len();
            for label in labels {
                self.labels.push(label.index as i64);
                self.probabilities.push(label.probability);
            }
            if let Some(preferred) = prediction.tied().iter().min_by_key(place) {
                put_first(&mut self.labels[first..], preferred.index as i64);
            }
        }
    }
}

/// Puts `preferred` in the place of the first label, with which it ties.
fn put_first(labels: &mut [i64], preferred: i64) {
    match labels.iter().position(|&label| label == preferred) {
        Some(listed) => labels.swap(0, listed),
        None if labels.is_empty() => {}
        None => labels[0] = preferred,
    }
}

/// The keyword `unlabelled` is the source of those rows, and how to read it.
fn with_unlabelled(dataset: Dataset, keywords: &Keywords<'_>) -> PyResult<Dataset> {
    let Some((source, reading)) = keywords.get::<(Bound<'_, PyAny>, Keywords<'_>)>("unlabelled")?
    else {
        return Ok(dataset);
    };
    Ok(dataset.with_unlabelled(Source::new(&source)?.into_dataset(&reading)?))
}

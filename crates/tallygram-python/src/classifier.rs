//! A classifier whose labels are strings and whose results are numbers.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use self_cell::self_cell;
use serde_json::json;
use tallygram::classify::{self, PredictOptions, Prediction, Predictor};
use tallygram::input::Dataset;

use crate::errors::{DataError, Raise};
use crate::keywords::Keywords;
use crate::runner::{self, array, lock};
use crate::texts::Texts;

self_cell!(
    struct Worker {
        owner: classify::Classifier,
        #[not_covariant]
        dependent: Predictor,
    }
);

#[pyclass(frozen, module = "tallygram._native")]
pub struct Classifier {
    model: classify::Classifier,
    /// A predictor that keeps its cache from one single text to the next.
    spare: Mutex<Option<Worker>>,
}

/// One label for each row, or any number.
#[derive(FromPyObject)]
enum Labels {
    One(Vec<String>),
    Any(Vec<Vec<String>>),
}

/// The number of each row's labels, and then all rows' labels and their probabilities.
#[derive(Default)]
struct Chosen(Vec<i64>, Vec<i64>, Vec<f64>);

impl Chosen {
    /// With `top`, the likeliest labels stand in for the chosen ones.
    fn add(&mut self, prediction: &Prediction<'_>, top: usize) {
        let labels = if top > 0 {
            prediction.top()
        } else {
            prediction.chosen()
        };
        self.0.push(labels.len() as i64);
        self.1.extend(labels.iter().map(|label| label.index as i64));
        self.2.extend(labels.iter().map(|label| label.probability));
    }
}

fn dataset(
    texts: &Bound<'_, PyAny>,
    labels: Option<Labels>,
    weights: Option<Vec<f64>>,
    keywords: &Keywords<'_>,
) -> PyResult<Dataset> {
    let source = Texts::new(texts)?;
    let texts = source.borrowed()?;
    let (rows, dataset) = match labels {
        None => return source.dataset(keywords),
        Some(Labels::One(labels)) => (
            labels.len(),
            Dataset::from_labelled(texts.iter().copied().zip(labels)),
        ),
        Some(Labels::Any(labels)) => (
            labels.len(),
            Dataset::from_multi_labelled(texts.iter().copied().zip(labels)),
        ),
    };
    if rows != texts.len() {
        return Err(DataError::new_err(format!(
            "there are {} texts and {rows} labels",
            texts.len()
        )));
    }
    match weights {
        Some(weights) => dataset.with_weights(weights).raise(),
        None => Ok(dataset),
    }
}

fn options(top: usize, min_probability: Option<f64>) -> PredictOptions {
    let mut options = PredictOptions::default();
    (options.top, options.min_probability) = (top, min_probability);
    options
}

impl Classifier {
    pub fn new(model: classify::Classifier) -> Self {
        Self {
            model,
            spare: Mutex::new(None),
        }
    }
}

#[pymethods]
impl Classifier {
    #[staticmethod]
    fn train(
        texts: &Bound<'_, PyAny>,
        labels: Option<Labels>,
        weights: Option<Vec<f64>>,
        keywords: Keywords<'_>,
    ) -> PyResult<Self> {
        let (dataset, options) = (
            dataset(texts, labels, weights, &keywords)?,
            keywords.classifying()?,
        );
        runner::run(texts.py(), keywords.get("threads")?, |monitor| {
            classify::Classifier::train(&dataset.with_monitor(monitor.clone()), &options)
        })
        .map(Self::new)
    }

    fn with_rows(
        &self,
        texts: &Bound<'_, PyAny>,
        labels: Option<Labels>,
        weights: Option<Vec<f64>>,
        keywords: Keywords<'_>,
    ) -> PyResult<Self> {
        let dataset = dataset(texts, labels, weights, &keywords)?;
        runner::run(texts.py(), keywords.get("threads")?, |monitor| {
            self.model.with_rows(&dataset.with_monitor(monitor.clone()))
        })
        .map(Self::new)
    }

    #[staticmethod]
    fn merge(py: Python<'_>, models: Vec<Bound<'_, Self>>) -> PyResult<Self> {
        let models: Vec<_> = models
            .iter()
            .map(|model| model.get().model.clone())
            .collect();
        runner::run(py, None, |_| classify::Classifier::merge(&models)).map(Self::new)
    }

    fn with_remark(&self, py: Python<'_>, remark: &str) -> PyResult<Self> {
        runner::run(py, None, |_| self.model.with_remark(remark)).map(Self::new)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        runner::run(py, None, |_| self.model.save(path))
    }

    /// What is known of it, as JSON.
    fn facts(&self) -> String {
        let (model, tokenizer) = (&self.model, self.model.tokenizer());
        let preparation = json!({"tokenizer": tokenizer.splitting().to_string(), "case": tokenizer.case(), "normalize": tokenizer.normalization()});
        json!({
            "labels": model.labels(),
            "label_rows": model.label_rows(),
            "multi_label": model.is_multi_label(),
            "remark": model.remark(),
            "settings": model.settings(),
            "preparation": preparation,
            "columns": model.columns(),
        })
        .to_string()
    }

    fn features(&self) -> Option<Vec<String>> {
        self.model.features()
    }

    /// The arrays of [`Chosen`].
    fn predict<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        top: usize,
        keywords: Keywords<'_>,
    ) -> PyResult<[Bound<'py, PyByteArray>; 3]> {
        let (py, source, threads) = (texts.py(), Texts::new(texts)?, keywords.get("threads")?);
        let (options, mut all) = (
            options(top, keywords.get("min_probability")?),
            Chosen::default(),
        );
        if let Texts::File(_) = source {
            let dataset = source.dataset(&keywords)?;
            runner::run(py, threads, |monitor| {
                self.model
                    .predict_rows(&dataset.with_monitor(monitor.clone()), options, |block| {
                        block.iter().for_each(|prediction| all.add(prediction, top));
                        Ok(())
                    })
            })?;
        } else {
            let work = |predictor: &mut Predictor<'_>, texts: &[&str]| {
                let mut chosen = Chosen::default();
                texts
                    .iter()
                    .for_each(|text| chosen.add(&predictor.predict(text), top));
                chosen
            };
            for part in runner::map(
                py,
                &source.borrowed()?,
                threads,
                || self.model.predictor(options),
                work,
            )? {
                all.0.extend(part.0);
                all.1.extend(part.1);
                all.2.extend(part.2);
            }
        }
        Ok([array(py, &all.0), array(py, &all.1), array(py, &all.2)])
    }

    /// The `top` likeliest labels' places and probabilities, as far as those are at least `least`.
    fn predict_one(&self, text: &str, top: usize, least: f64) -> (Vec<usize>, Vec<f64>) {
        let mut spare = lock(&self.spare);
        let worker = spare.get_or_insert_with(|| {
            Worker::new(self.model.clone(), |model| {
                model.predictor(PredictOptions::default())
            })
        });
        worker.with_dependent_mut(|_, predictor| {
            predictor.set_options(options(top, None));
            predictor
                .predict(text)
                .top()
                .iter()
                .filter(|label| label.probability >= least)
                .map(|label| (label.index, label.probability))
                .unzip()
        })
    }

    /// As JSON.
    fn explain(&self, text: &str, top: usize, columns: Vec<(String, String)>) -> PyResult<String> {
        let mut predictor = self.model.predictor(options(top, None));
        predictor
            .set_columns(
                columns
                    .iter()
                    .map(|(name, value)| (name.as_str(), value.as_str())),
            )
            .raise()?;
        Ok(json!(predictor.explain(text)).to_string())
    }
}

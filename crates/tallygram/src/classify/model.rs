//! A finished classifier.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::bayes;
use super::counts::Counts;
use super::options::{Method, PredictOptions, TrainOptions};
use super::prediction::Prediction;
use super::predictor::{Buffers, Predictor};
use super::tally::tally;
use super::weights::Weights;
use crate::input::{Columns, Dataset, Request, Role, Rows};
use crate::store::{Container, Kind, StoredWords};
use crate::text::Tokenizer;
use crate::{Error, Monitor, Result};

/// A trained classifier. It is immutable, cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
pub struct Classifier {
    container: Container,
    settings: Arc<Settings>,
    tokenizer: Tokenizer,
    features: StoredWords,
    counts: Counts,
    /// Derived from the counts when they are first needed.
    weights: Arc<OnceLock<Weights>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Settings {
    method: Method,
    alpha: f64,
    multi_label: bool,
    columns: Columns,
    rows: u64,
    labels: Vec<String>,
    label_rows: Vec<u64>,
}

fn is_usable_alpha(alpha: f64) -> bool {
    (1e-100..=1e100).contains(&alpha)
}

impl Classifier {
    /// Learns from the texts and labels of `dataset`. Rows that lack either are counted in a warning.
    pub fn train(dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        if !is_usable_alpha(options.alpha) {
            return Err(Error::Setting(format!(
                "alpha must be a number above 0, such as 1 or 0.1, not {}",
                options.alpha
            )));
        }
        let (features, counts, classes, columns) = tally(dataset, options)?;
        let (labels, label_rows) = classes.labels.into_iter().unzip();
        let settings = Settings {
            method: options.method,
            alpha: options.alpha,
            multi_label: classes.multi_label,
            columns,
            rows: classes.rows,
            labels,
            label_rows,
        };
        let mut container = Container::new(Kind::Classifier);
        container.describe("settings", &settings);
        container.add_tokenizer(&options.tokenizer);
        StoredWords::store(features.view(), true, &mut container);
        counts.store(&mut container);
        Self::of_container(container)
    }

    pub(crate) fn of_container(container: Container) -> Result<Self> {
        let settings: Settings = container.description("settings")?;
        let rows_fit = settings.label_rows.iter().all(|rows| (1..=settings.rows).contains(rows));
        if settings.labels.is_empty()
            || settings.labels.len() != settings.label_rows.len()
            || !rows_fit
            || !is_usable_alpha(settings.alpha)
        {
            return Err(container.damaged("its settings are inconsistent"));
        }
        let features = StoredWords::load(&container)?;
        let counts = Counts::load(&container, features.view().len(), settings.labels.len())?;
        Ok(Self {
            tokenizer: container.tokenizer()?,
            container,
            settings: Arc::new(settings),
            features,
            counts,
            weights: Arc::default(),
        })
    }

    /// Writes the classifier, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.container.save(path.as_ref(), &Monitor::default())
    }

    /// The prediction for a text. For many texts, use a [`Predictor`].
    pub fn predict(&self, text: &str) -> Prediction<'_> {
        self.predictor(PredictOptions::default()).predict(text)
    }

    /// A predictor for one thread.
    pub fn predictor(&self, options: PredictOptions) -> Predictor<'_> {
        let Settings { labels, label_rows, rows, alpha, multi_label, .. } = &*self.settings;
        let weights = self
            .weights
            .get_or_init(|| bayes::multinomial(&self.counts, label_rows, *rows, *alpha, *multi_label));
        let vocabulary = self.features.view();
        Predictor {
            labels,
            multi_label: *multi_label,
            tokenizer: &self.tokenizer,
            vocabulary,
            weights,
            options,
            buffers: Buffers::default(),
        }
    }

    /// Predicts every row of `dataset` on all threads, and hands the predictions to `consume` in
    /// order, a block at a time.
    pub fn predict_rows<'a>(
        &'a self,
        dataset: &Dataset,
        options: PredictOptions,
        mut consume: impl FnMut(&[Prediction<'a>]) -> Result<()> + Send,
    ) -> Result<()> {
        let work = |predictor: &mut Predictor<'a>, rows: &Rows| {
            Ok(rows.texts().map(|text| predictor.predict(text)).collect::<Vec<_>>())
        };
        dataset
            .read(self.request(&[Role::Text]), |_| self.predictor(options), work, |block| consume(&block))
            .map(drop)
    }

    /// What the classifier needs from a dataset.
    pub(crate) fn request<'a>(&'a self, roles: &'a [Role]) -> Request<'a> {
        Request {
            documents: true,
            multi_label: self.is_multi_label(),
            ..Request::new(roles, Some(&self.settings.columns))
        }
    }

    /// The labels, the commonest first.
    pub fn labels(&self) -> &[String] {
        &self.settings.labels
    }

    /// How many training rows had each of the [`labels`](Self::labels).
    pub fn label_rows(&self) -> &[u64] {
        &self.settings.label_rows
    }

    /// How many rows it was trained on.
    pub fn training_rows(&self) -> u64 {
        self.settings.rows
    }

    /// Whether a text may get any number of labels, and not exactly one.
    pub fn is_multi_label(&self) -> bool {
        self.settings.multi_label
    }

    /// How it learned.
    pub fn method(&self) -> Method {
        self.settings.method
    }

    /// What was added to every count, for the methods that have such a setting.
    pub fn alpha(&self) -> Option<f64> {
        Some(self.settings.alpha)
    }

    /// The words that it knows, the most frequent first.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        let words = self.features.view();
        (0..words.len() as u32).map(move |number| words.word(number))
    }

    /// The columns that it was trained on, which it looks for first in other tables.
    pub fn columns(&self) -> &Columns {
        &self.settings.columns
    }

    /// How text is prepared.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        self.container.verify()
    }
}

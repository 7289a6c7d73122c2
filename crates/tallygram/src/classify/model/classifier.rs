//! The classifier, and what it tells of itself.

use std::sync::Arc;

use crate::classify::calibrate::head::Head;
use crate::classify::data::classes::Classes;
use crate::classify::methods::engine::Engine;
use crate::classify::methods::family::Family;
use crate::classify::options::{Method, PredictOptions};
use crate::classify::predict::explanation::Explanation;
use crate::classify::predict::prediction::Prediction;
use crate::classify::predict::predictor::Predictor;
use crate::classify::settings::ClassifierSettings;
use crate::input::Columns;
use crate::job::WatchedFile;
use crate::lm::LanguageModel;
use crate::store::{Container, Section};
use crate::text::Tokenizer;
use crate::{Error, ErrorKind, JobContext, Result};

/// A trained classifier. It is immutable, cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
pub struct Classifier {
    pub(super) parts: Arc<ClassifierParts>,
}

#[derive(Clone, Debug)]
pub(super) struct ClassifierParts {
    pub classes: Classes,
    pub columns: Columns,
    pub tokenizer: Tokenizer,
    pub head: Head,
    pub engine: Arc<dyn Engine>,
    pub origin: ClassifierOrigin,
}

/// What a classifier was made from.
#[derive(Clone, Debug)]
pub(super) enum ClassifierOrigin {
    Trained(Box<TrainedModel>),
    /// The bytes of a fastText file.
    FastText(Section),
    LanguageModels(Vec<LanguageModel>),
}

/// What only a classifier that tallygram trained has.
#[derive(Clone, Debug)]
pub(crate) struct TrainedModel {
    pub container: Container,
    pub settings: ClassifierSettings,
}

impl Classifier {
    pub(super) fn of_parts(parts: ClassifierParts) -> Self {
        Self {
            parts: Arc::new(parts),
        }
    }

    /// The prediction for a text. For many texts, use a [`Predictor`].
    pub fn predict(&self, text: &str) -> Prediction<'_> {
        self.predictor(PredictOptions::default()).predict(text)
    }

    /// What the scores of a text's two likeliest labels are made of.
    pub fn explain(&self, text: &str) -> Explanation {
        self.predictor(PredictOptions::default()).explain(text)
    }

    /// A predictor for one thread.
    pub fn predictor(&self, options: PredictOptions) -> Predictor<'_> {
        let parts = &*self.parts;
        let weigher = parts.engine.weigher(&parts.tokenizer);
        Predictor::new(
            &parts.classes,
            &parts.columns,
            &parts.head,
            weigher,
            options,
        )
    }

    /// The labels, the commonest first.
    pub fn labels(&self) -> &[String] {
        &self.parts.classes.labels
    }

    /// How many training rows had each of the [`labels`](Self::labels), after any resampling; empty
    /// if that is not known.
    pub fn label_rows(&self) -> &[u64] {
        &self.parts.classes.label_rows
    }

    /// How many rows it was trained on, likewise; 0 if that is not known.
    pub fn training_rows(&self) -> u64 {
        self.parts.classes.rows
    }

    /// Whether a text may get any number of labels, and not exactly one.
    pub fn is_multi_label(&self) -> bool {
        self.parts.classes.multi_label
    }

    /// How it learned, if tallygram trained it.
    pub fn method(&self) -> Option<Method> {
        Some(self.trained()?.settings.method)
    }

    /// The settings that its method used, under the names of `train`'s flags.
    pub fn settings(&self) -> serde_json::Map<String, serde_json::Value> {
        let Some(TrainedModel { settings, .. }) = self.trained() else {
            return serde_json::Map::new();
        };
        let rules = Family::of(settings.method).rules(settings.smoothing);
        let mut used = settings.to_json(&rules);
        if self.is_multi_label() {
            // The option may have left this to the method.
            used["at_least_one"] = self.parts.head.calibration.at_least_one.into();
        } else {
            used.shift_remove("at_least_one");
        }
        used
    }

    /// How many features it knows.
    pub fn feature_count(&self) -> usize {
        self.parts.engine.features()
    }

    /// Those features, the most frequent first; `None` if it keeps only their hashes, as `auto` and `svm` do.
    pub fn features(&self) -> Option<Vec<String>> {
        self.parts.engine.names()
    }

    /// For each of the [`labels`](Self::labels), up to ten features that speak most for it; empty if
    /// tallygram did not train it.
    pub fn strongest_features(&self) -> Vec<Vec<String>> {
        self.parts.engine.strongest()
    }

    /// Ends a job of predicting, with any warning about its rows as a whole.
    pub(crate) fn report(&self, job: &JobContext) {
        self.parts.engine.report(job);
    }

    /// The columns that it was trained on, which it looks for first in other tables.
    pub fn columns(&self) -> &Columns {
        &self.parts.columns
    }

    /// How text is prepared.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.parts.tokenizer
    }

    /// The bytes of its file: what [`save`](Self::save) writes, or a fastText model as it was opened.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if let ClassifierOrigin::FastText(bytes) = &self.parts.origin {
            return Ok(bytes.to_vec());
        }
        self.trained_to_be("saved")?.container.to_bytes()
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        match self.trained() {
            Some(trained) => trained.container.verify(),
            None => Ok(()),
        }
    }

    /// Its files that are mapped, and so could change under it.
    pub(crate) fn mapped_files(&self) -> Vec<Arc<WatchedFile>> {
        match &self.parts.origin {
            ClassifierOrigin::Trained(trained) => trained.container.mapped_files(),
            ClassifierOrigin::FastText(bytes) => bytes.mapped_files(),
            ClassifierOrigin::LanguageModels(models) => models
                .iter()
                .flat_map(LanguageModel::mapped_files)
                .collect(),
        }
    }

    pub(crate) fn format(&self) -> &'static str {
        match self.parts.origin {
            ClassifierOrigin::Trained(_) => "tallygram",
            ClassifierOrigin::FastText(_) => "fasttext",
            ClassifierOrigin::LanguageModels(_) => "composite",
        }
    }

    pub(in crate::classify) fn classes(&self) -> &Classes {
        &self.parts.classes
    }

    pub(super) fn trained(&self) -> Option<&TrainedModel> {
        match &self.parts.origin {
            ClassifierOrigin::Trained(trained) => Some(trained),
            ClassifierOrigin::FastText(_) | ClassifierOrigin::LanguageModels(_) => None,
        }
    }

    /// Its container and settings, without which it cannot be `what`, such as "saved".
    pub(in crate::classify) fn trained_to_be(&self, what: &str) -> Result<&TrainedModel> {
        self.trained().ok_or_else(|| {
            let problem = format!(
                "only a classifier that tallygram trained can be {what}, and this is a {} one",
                self.format()
            );
            Error::refused(ErrorKind::Unsupported, problem)
        })
    }
}

//! The classifier, and what it tells of itself.

use std::sync::Arc;

use super::renames::{Relabelling, Renames};
use crate::classify::calibrate::head::Head;
use crate::classify::calibrate::refine::Refinement;
use crate::classify::data::classes::Classes;
use crate::classify::methods::engine::{Engine, STRONGEST};
use crate::classify::methods::family::Family;
use crate::classify::options::{Method, PredictOptions};
use crate::classify::predict::explanation::Explanation;
use crate::classify::predict::prediction::Prediction;
use crate::classify::predict::predictor::Predictor;
use crate::classify::settings::ClassifierSettings;
use crate::input::Columns;
use crate::job::WatchedFile;
use crate::lm::LanguageModel;
use crate::store::schema::held_out::StoredProfile;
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
    /// As they were learned, which is how the head and the engine number them.
    pub classes: Classes,
    pub columns: Columns,
    pub tokenizer: Tokenizer,
    pub head: Head,
    pub refinement: Option<Refinement>,
    /// What its held-out rows were like, if it is linear and had any.
    pub profile: Option<StoredProfile>,
    pub engine: Arc<dyn Engine>,
    pub origin: ClassifierOrigin,
    pub min_probability: Option<f64>,
    pub renames: Renames,
    /// Absent if the labels are just the classes.
    pub relabelling: Option<Relabelling>,
}

impl ClassifierParts {
    pub fn none_label(&self) -> Option<&String> {
        match &self.origin {
            ClassifierOrigin::Trained(trained) => trained.settings.none_label.as_ref(),
            _ => None,
        }
    }

    /// Makes the labels those that the renamings give, as far as they are `wanted`.
    pub fn relabel(&mut self, wanted: impl Fn(&str) -> bool) {
        let are_exclusive = !self.classes.multi_label && !self.engine.has_independent_classes();
        let relabelling = Relabelling::new(
            &self.classes,
            &self.renames,
            self.none_label().map(String::as_str),
            are_exclusive,
            wanted,
        );
        self.relabelling = Some(relabelling);
    }
}

/// What a classifier was made from.
#[derive(Clone, Debug)]
pub(super) enum ClassifierOrigin {
    Trained(Box<TrainedModel>),
    /// The bytes of a fastText file.
    FastText(Section),
    /// A container that holds such a file, so that it can be adjusted.
    WrappedFastText(Box<Container>),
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
        let merging = parts
            .relabelling
            .as_ref()
            .and_then(Relabelling::needed_merging);
        Predictor::new(
            self.given_classes(),
            &parts.columns,
            &parts.head,
            weigher,
            options,
        )
        .refined(parts.refinement.as_ref(), parts.none_label())
        .adjusted(merging, parts.min_probability)
    }

    /// The labels, the commonest first.
    pub fn labels(&self) -> &[String] {
        &self.given_classes().labels
    }

    /// The label of the training rows that [belong to no class](crate::classify::TrainOptions::none_label).
    pub fn none_label(&self) -> Option<&str> {
        self.parts.none_label().map(String::as_str)
    }

    /// How many training rows had the [none-label](Self::none_label).
    pub fn none_label_rows(&self) -> u64 {
        let learned = &self.parts.classes;
        let is_none = |label: &String| Some(label) == self.parts.none_label();
        let class = learned.labels.iter().position(is_none);
        class.map_or(0, |class| learned.label_rows[class])
    }

    /// The threshold that it was [given](Self::adjust), which holds unless [`PredictOptions`] has another.
    pub fn min_probability(&self) -> Option<f64> {
        self.parts.min_probability
    }

    /// Each name that a label had before it was [renamed](Self::adjust), and the name that it has.
    /// A name that some label has is not among the former ones.
    pub fn former_names(&self) -> impl Iterator<Item = (&str, &str)> {
        let relabelling = self.parts.relabelling.iter();
        let names = relabelling.flat_map(|relabelling| &relabelling.former_names);
        names.map(|(old, new)| (old.as_str(), new.as_str()))
    }

    /// What it calls a label that data may still have under a former name.
    pub(crate) fn current_name<'a>(&'a self, name: &'a str) -> &'a str {
        let relabelling = self.parts.relabelling.as_ref();
        let renamed = relabelling.and_then(|relabelling| relabelling.former_names.get(name));
        renamed.map_or(name, String::as_str)
    }

    /// Its labels, and their former names.
    pub(crate) fn known_names(&self) -> &[String] {
        match &self.parts.relabelling {
            Some(relabelling) => &relabelling.all_names,
            None => self.labels(),
        }
    }

    /// How many training rows had each of the [`labels`](Self::labels), after any resampling; empty
    /// if that is not known. A merged label has the sum of its parts'.
    pub fn label_rows(&self) -> &[u64] {
        &self.given_classes().label_rows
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
        let by_class = self.parts.engine.strongest();
        match &self.parts.relabelling {
            Some(relabelling) => relabelling.interleaved(&by_class, STRONGEST),
            None => by_class,
        }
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
        if let ClassifierOrigin::FastText(bytes) = &self.parts.origin
            && !self.is_restricted()
        {
            return Ok(bytes.to_vec());
        }
        self.container_to_be("saved")?.to_bytes()
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        match self.container() {
            Some(container) => container.verify(),
            None => Ok(()),
        }
    }

    /// Its files that are mapped, and so could change under it.
    pub(crate) fn mapped_files(&self) -> Vec<Arc<WatchedFile>> {
        match &self.parts.origin {
            ClassifierOrigin::Trained(trained) => trained.container.mapped_files(),
            ClassifierOrigin::FastText(bytes) => bytes.mapped_files(),
            ClassifierOrigin::WrappedFastText(container) => container.mapped_files(),
            ClassifierOrigin::LanguageModels(models) => models
                .iter()
                .flat_map(LanguageModel::mapped_files)
                .collect(),
        }
    }

    pub(crate) fn format(&self) -> &'static str {
        match self.parts.origin {
            ClassifierOrigin::Trained(_) | ClassifierOrigin::WrappedFastText(_) => "tallygram",
            ClassifierOrigin::FastText(_) => "fasttext",
            ClassifierOrigin::LanguageModels(_) => "composite",
        }
    }

    pub(in crate::classify) fn renames(&self) -> &Renames {
        &self.parts.renames
    }

    /// Whether [`only`](Self::only) has left out some of its labels.
    pub(super) fn is_restricted(&self) -> bool {
        let relabelling = self.parts.relabelling.as_ref();
        relabelling.is_some_and(|relabelling| relabelling.merging.is_partial)
    }

    /// The labels that it gives.
    fn given_classes(&self) -> &Classes {
        match &self.parts.relabelling {
            Some(relabelling) => &relabelling.labels,
            None => &self.parts.classes,
        }
    }

    /// The classes that it learned.
    pub(in crate::classify) fn classes(&self) -> &Classes {
        &self.parts.classes
    }

    pub(super) fn trained(&self) -> Option<&TrainedModel> {
        match &self.parts.origin {
            ClassifierOrigin::Trained(trained) => Some(trained),
            ClassifierOrigin::FastText(_)
            | ClassifierOrigin::WrappedFastText(_)
            | ClassifierOrigin::LanguageModels(_) => None,
        }
    }

    pub(super) fn container(&self) -> Option<&Container> {
        match &self.parts.origin {
            ClassifierOrigin::Trained(trained) => Some(&trained.container),
            ClassifierOrigin::WrappedFastText(container) => Some(container),
            ClassifierOrigin::FastText(_) | ClassifierOrigin::LanguageModels(_) => None,
        }
    }

    /// The same classifier in `container`, which is its own with other metadata.
    pub(super) fn with_container(&self, container: Container) -> Self {
        let mut parts = ClassifierParts::clone(&self.parts);
        match &mut parts.origin {
            ClassifierOrigin::Trained(trained) => trained.container = container,
            other => *other = ClassifierOrigin::WrappedFastText(Box::new(container)),
        }
        Self::of_parts(parts)
    }

    /// Its container, without which it cannot be `what`, such as "saved".
    pub(super) fn container_to_be(&self, what: &str) -> Result<&Container> {
        let container = self.container().filter(|_| !self.is_restricted());
        container.ok_or_else(|| self.cannot_be(what))
    }

    /// Its container and settings, likewise.
    pub(in crate::classify) fn trained_to_be(&self, what: &str) -> Result<&TrainedModel> {
        let trained = self.trained().filter(|_| !self.is_restricted());
        trained.ok_or_else(|| self.cannot_be(what))
    }

    fn cannot_be(&self, what: &str) -> Error {
        let maker = match self.parts.origin {
            ClassifierOrigin::WrappedFastText(_) => "fasttext",
            _ => self.format(),
        };
        let problem = if self.is_restricted() {
            format!("a classifier that is restricted to some of its labels cannot be {what}")
        } else {
            format!(
                "only a classifier that tallygram trained can be {what}, and this is a {maker} one"
            )
        };
        Error::refused(ErrorKind::Unsupported, problem)
    }
}

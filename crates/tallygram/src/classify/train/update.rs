//! What counts make exact: learning more rows, forgetting rows, and adding models.

use super::trainer::Trainer;
use crate::classify::data::register::training_request;
use crate::classify::methods::counts::Counts;
use crate::classify::methods::family::{Family, Learning};
use crate::classify::model::{Classifier, TrainedModel};
use crate::classify::options::TrainOptions;
use crate::classify::settings::ClassifierSettings;
use crate::input::Dataset;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

impl TrainOptions {
    /// Whether models trained with these settings can be [merged](Classifier::merge) and
    /// [updated](Classifier::with_rows) exactly: they must be count-based, and not calibrated,
    /// trimmed or resampled.
    pub fn can_merge(&self) -> bool {
        let family = Family::of(self.method);
        let settings = ClassifierSettings::new(self.clone(), &family.rules(self.smoothing));
        family.obstacle_to_adding(&settings).is_none()
    }
}

impl Classifier {
    /// The very model that training on its rows and those of `dataset` gives. Only a count-based
    /// model that is not calibrated, trimmed or resampled can do this.
    pub fn with_rows(&self, dataset: &Dataset) -> Result<Self> {
        self.with_rows_in(dataset, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`with_rows`](Self::with_rows) in a job's context.
    pub fn with_rows_in(&self, dataset: &Dataset, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let model = AddableModel::new(self, "updated")?;
            let added = model.count(dataset, job)?;
            model.with_counts(&Counts::sum(&[model.counts.clone(), added])?, job)
        })
    }

    /// Likewise without the rows of `dataset`, which must be among those that it learned.
    pub fn without_rows(&self, dataset: &Dataset) -> Result<Self> {
        self.without_rows_in(dataset, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`without_rows`](Self::without_rows) in a job's context.
    pub fn without_rows_in(&self, dataset: &Dataset, job: &JobContext) -> Result<Self> {
        job.run(|| AddableModel::new(self, "updated")?.forget(dataset, job))
    }

    /// The model that training on the rows of all of `models` gives. They must have the same settings.
    ///
    /// ```
    /// use tallygram::classify::{Classifier, Method, TrainOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let mut options = TrainOptions::default();
    /// options.method = Method::Multinomial;
    /// assert!(options.can_merge());
    /// let animals = Classifier::train(&Dataset::from_labelled([("red fox", "animal")]), &options)?;
    /// let trees = Classifier::train(&Dataset::from_labelled([("tall oak", "tree")]), &options)?;
    /// let both = Classifier::merge(&[animals, trees])?;
    /// assert_eq!(both.predict("an oak").label(), Some("tree"));
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn merge(models: &[Self]) -> Result<Self> {
        Self::merge_in(models, &JobContext::new()).map_err(Error::plain)
    }

    /// [`merge`](Self::merge) in a job's context.
    pub fn merge_in(models: &[Self], job: &JobContext) -> Result<Self> {
        job.run(|| add_models(models, job))
    }
}

fn add_models(models: &[Classifier], job: &JobContext) -> Result<Classifier> {
    let Some((first, others)) = models.split_first() else {
        return Err(Error::Setting("there is no model to merge".into()));
    };
    let first = AddableModel::new(first, "merged")?;
    let mut parts = vec![first.counts.clone()];
    for other in others {
        job.check_cancelled()?;
        let other = AddableModel::new(other, "merged")?;
        if let Some(difference) = other.difference_from(&first) {
            let problem = format!(
                "it differs from {} in its {difference}, so their counts cannot be added",
                first.name
            );
            return Err(Error::in_file(ErrorKind::Mismatch, other.name, problem));
        }
        parts.push(first.aligned(other)?);
    }
    first.with_counts(&Counts::sum(&parts)?, job)
}

/// A classifier that is nothing but the sum of its rows' counts.
struct AddableModel<'a> {
    classifier: &'a Classifier,
    name: &'a str,
    settings: &'a ClassifierSettings,
    counts: Counts,
}

impl<'a> AddableModel<'a> {
    /// Any other classifier is refused, because it cannot be `what`, such as "merged".
    fn new(classifier: &'a Classifier, what: &str) -> Result<Self> {
        let TrainedModel {
            container,
            settings,
        } = classifier.trained_to_be(what)?;
        if let Some(obstacle) = Family::of(settings.method).obstacle_to_adding(settings) {
            let problem = format!(
                "this model {obstacle}, so it cannot be {what}; train again on all rows, or use a \
                 plain count-based model such as {} multinomial",
                Setting::Method
            );
            return Err(Error::in_file(
                ErrorKind::Unsupported,
                &container.name,
                problem,
            ));
        }
        // Otherwise the new model's fresh checksums would vouch for damaged counts.
        container.verify()?;
        Ok(Self {
            classifier,
            name: &container.name,
            settings,
            counts: Counts::load(container, classifier.classes().clone())?,
        })
    }

    /// Counts the rows of `dataset` as the model's own were counted.
    fn count(&self, dataset: &Dataset, job: &JobContext) -> Result<Counts> {
        let Learning::Counting(rule) = Family::of(self.settings.method).learning(self.settings)?
        else {
            unreachable!("only a count-based model is addable")
        };
        let classifier = self.classifier;
        let mut request = training_request(Some(classifier.columns()), classifier.is_multi_label());
        request.known_labels = classifier.known_names();
        let (mut counts, _) =
            Counts::of_dataset(dataset, request, &*rule, classifier.tokenizer(), job)?;
        if counts.classes.rows == 0 {
            job.warn(format!(
                "{}: there is no row with both a text and a label",
                dataset.name()
            ));
        }
        self.name_as_learned(&mut counts);
        Ok(counts)
    }

    /// Gives other counts' labels, old or new, the names that the model's own counts have for them.
    fn name_as_learned(&self, counts: &mut Counts) {
        for label in &mut counts.classes.labels {
            *label = self.classifier.class_name(label).to_owned();
        }
    }

    /// The counts of a model that is to be added to this one, under this one's names.
    fn aligned(&self, other: Self) -> Result<Counts> {
        let renames = other.classifier.renames();
        let mut counts = other.counts;
        if renames.steps.is_empty() {
            self.name_as_learned(&mut counts);
        } else if renames != self.classifier.renames() {
            let problem = format!(
                "its labels were renamed otherwise than those of {}; of the models to merge, the first may be \
                 renamed, and each other must be renamed just like it or not at all",
                self.name
            );
            return Err(Error::in_file(ErrorKind::Mismatch, other.name, problem));
        }
        Ok(counts)
    }

    fn forget(&self, dataset: &Dataset, job: &JobContext) -> Result<Classifier> {
        let not_learned = |cause: Error| {
            let problem = format!(
                "{}: the model did not learn all of these rows, so it cannot forget them",
                dataset.name()
            );
            Error::refused(ErrorKind::Mismatch, problem).caused_by(cause)
        };
        let forgotten = self.count(dataset, job)?;
        let rest = self.counts.minus(&forgotten).map_err(not_learned)?;
        if rest.classes.is_empty() {
            let problem = format!(
                "{}: without these rows, nothing would be left of the model",
                dataset.name()
            );
            return Err(Error::refused(ErrorKind::NoData, problem));
        }
        self.with_counts(&rest, job).map_err(|error| match error {
            // No count went below zero, but no rows could have given what is left.
            Error::Damaged { .. } => not_learned(error),
            other => other,
        })
    }

    /// The same model, with its remark and adjustments, on other counts.
    fn with_counts(&self, counts: &Counts, job: &JobContext) -> Result<Classifier> {
        let trainer = Trainer {
            settings: self.settings,
            tokenizer: self.classifier.tokenizer(),
            columns: self.classifier.columns(),
            // Nothing is drawn at random from counts.
            seed: 0,
            unlabelled: &[],
            // Any names are among the counts already.
            uses_label_names: false,
        };
        let mut model = trainer.on_counts(counts, job)?;
        if let Some(remark) = self.classifier.remark() {
            model = model.with_remark(&remark)?;
        }
        if self.classifier.min_probability().is_some() {
            job.note(
                "the model keeps its threshold; if that was found for a precision, find it again",
            );
        }
        model.adjusted_like(self.classifier)
    }

    /// The first thing in which its rows were counted otherwise than those of `first`.
    fn difference_from(&self, first: &Self) -> Option<String> {
        let shown_settings = self.classifier.settings();
        for (name, expected) in first.classifier.settings() {
            if let Some(found) = shown_settings.get(&name)
                && *found != expected
            {
                return Some(format!("{name} ({found}, not {expected})"));
            }
        }
        if self.settings.none_label != first.settings.none_label {
            return Some(Setting::NoneLabel.to_string());
        }
        // The settings that are shown only name the dictionaries.
        if self.settings != first.settings {
            return Some("dictionaries".into());
        }
        let tokenizer = self.classifier.tokenizer();
        if tokenizer != first.classifier.tokenizer() {
            return Some(format!("tokeniser ({})", tokenizer.flags()));
        }
        let columns = self.classifier.columns();
        let expected = first.classifier.columns();
        if columns.categories != expected.categories || columns.numbers != expected.numbers {
            return Some("categories or numbers".into());
        }
        None
    }
}

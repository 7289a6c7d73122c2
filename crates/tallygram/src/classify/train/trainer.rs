//! From rows or counts to a container, by whichever method.

use std::cell::LazyCell;

use super::calibration::Calibrator;
use super::size::{TrimmedModel, largest_within};
use crate::classify::calibrate::head::Calibration;
use crate::classify::data::classes::Classes;
use crate::classify::data::examples::{Examples, Selection};
use crate::classify::data::unlabelled::UnlabelledRow;
use crate::classify::methods::counts::{CountingRule, Counts};
use crate::classify::methods::family::{Family, Learning};
use crate::classify::methods::linear::{FurtherTexts, Learned, Learner};
use crate::classify::model::{Classifier, new_container};
use crate::classify::options::TrainOptions;
use crate::classify::settings::ClassifierSettings;
use crate::input::Columns;
use crate::store::Container;
use crate::store::schema::classifier::UNLABELLED_ROWS;
use crate::text::Tokenizer;
use crate::{JobContext, Result};

/// When a trimmed linear model is trained again, the features that remain make up for the others, and
/// their rows grow somewhat. One more feature in so many is dropped to leave room for that.
const DROPPED_FOR_GROWTH: usize = 32;

/// All that decides a model, beside its rows.
pub(super) struct Trainer<'a> {
    pub settings: &'a ClassifierSettings,
    pub tokenizer: &'a Tokenizer,
    pub columns: &'a Columns,
    pub seed: u64,
    /// Only a method that can use them gets any.
    pub unlabelled: &'a [UnlabelledRow],
    pub uses_label_names: bool,
}

impl<'a> Trainer<'a> {
    pub fn new(
        settings: &'a ClassifierSettings,
        options: &'a TrainOptions,
        columns: &'a Columns,
    ) -> Self {
        Self {
            settings,
            tokenizer: &options.tokenizer,
            columns,
            seed: options.seed,
            unlabelled: &[],
            uses_label_names: options.use_label_names,
        }
    }

    pub fn with_unlabelled(self, unlabelled: &'a [UnlabelledRow]) -> Self {
        Self { unlabelled, ..self }
    }

    pub fn on_rows(&self, rows: &Selection<'_>, job: &JobContext) -> Result<Classifier> {
        let rows = rows.resampled(self.settings.balance, self.seed)?;
        match Family::of(self.settings.method).learning(self.settings)? {
            Learning::Counting(rule) => self.by_counting(&rows, &*rule, job),
            Learning::Linear => self.linear(&rows, job),
        }
    }

    pub fn on_counts(&self, counts: &Counts, job: &JobContext) -> Result<Classifier> {
        self.on_calibrated_counts(counts, None, job)
    }

    fn by_counting(
        &self,
        rows: &Selection<'_>,
        rule: &dyn CountingRule,
        job: &JobContext,
    ) -> Result<Classifier> {
        let counts = Counts::of_rows(rows, rule, self.tokenizer, job)?;
        if !self.settings.calibrate {
            return self.on_counts(&counts, job);
        }
        let mut calibrator = Calibrator::new(rows, self.settings);
        let folds = rows.held_out(self.seed, job)?;
        job.stage("calibrating", Some(folds.len() as u64));
        for mut fold in folds {
            fold.sort_unstable();
            let fold_rows = rows.subset(|row| fold.binary_search(&row).is_ok())?;
            let rest = counts.minus(&Counts::of_rows(&fold_rows, rule, self.tokenizer, job)?)?;
            if rest.classes.is_empty() {
                continue;
            }
            calibrator.add_fold(&fold, &self.on_counts(&rest, job)?, job)?;
            job.advance(1);
        }
        let calibration = calibrator.fit(job)?;
        self.on_calibrated_counts(&counts, calibration.as_ref(), job)
    }

    fn on_calibrated_counts(
        &self,
        counts: &Counts,
        calibration: Option<&Calibration>,
        job: &JobContext,
    ) -> Result<Classifier> {
        let with_names = self.with_label_names(counts, job)?;
        let counts = with_names.as_ref().unwrap_or(counts);
        let ranked = LazyCell::new(|| counts.by_strength());
        let store = |features: usize| {
            let mut container = self.container(&counts.classes, calibration);
            if features < counts.features() {
                counts.only(&ranked[..features]).store(&mut container);
            } else {
                counts.clone().store(&mut container);
            }
            Ok(container)
        };
        let model = largest_within(self.settings.max_size, counts.features(), store, job)?;
        Classifier::of_container_in(model.container, job)
    }

    /// `counts` with one more row for each label, if names are to be used. The classes keep their order.
    fn with_label_names(&self, counts: &Counts, job: &JobContext) -> Result<Option<Counts>> {
        if self.uses_label_names
            && let Learning::Counting(rule) =
                Family::of(self.settings.method).learning(self.settings)?
        {
            let names = Examples::of_label_names(&counts.classes)?;
            let of_names = Counts::of_rows(&names.all(), &*rule, self.tokenizer, &job.silent())?;
            return Counts::sum(&[counts.clone(), of_names]).map(Some);
        }
        Ok(None)
    }

    /// A linear model of the rows of `sample` and of the `batches`.
    pub fn on_batches(
        &self,
        sample: &Selection<'_>,
        batches: &mut (dyn ExactSizeIterator<Item = Examples> + Send),
        job: &JobContext,
    ) -> Result<Classifier> {
        let learned = self
            .learner(sample, job)?
            .learn_with(batches, self.tokenizer, job)?;
        let model = self.store_linear(&learned, &sample.classes, job)?;
        Classifier::of_container_in(model.container, job)
    }

    fn learner<'r>(&'r self, rows: &'r Selection<'r>, job: &JobContext) -> Result<Learner<'r>> {
        let further = FurtherTexts {
            has_label_names: self.uses_label_names,
            unlabelled: self.unlabelled,
        };
        let folds = rows.held_out(self.seed, job)?;
        Learner::new(
            rows,
            further,
            folds,
            self.settings,
            self.tokenizer,
            self.seed,
            job,
        )
    }

    fn linear(&self, rows: &Selection<'_>, job: &JobContext) -> Result<Classifier> {
        let mut learner = self.learner(rows, job)?;
        let learned = learner.learn(job)?;
        let mut model = self.store_linear(&learned, &rows.classes, job)?;
        if model.features < learned.len() {
            learner.keep(
                &learned,
                model.features - model.features / DROPPED_FOR_GROWTH,
            );
            model = self.store_linear(&learner.learn(job)?, &rows.classes, job)?;
        }
        Classifier::of_container_in(model.container, job)
    }

    fn store_linear(
        &self,
        learned: &Learned,
        classes: &Classes,
        job: &JobContext,
    ) -> Result<TrimmedModel> {
        let store = |features: usize| {
            let mut container = self.container(classes, Some(&learned.calibration));
            learned.store(features, &mut container)?;
            if !self.unlabelled.is_empty() {
                container.set_metadata(UNLABELLED_ROWS, &self.unlabelled.len());
            }
            Ok(container)
        };
        largest_within(self.settings.max_size, learned.len(), store, job)
    }

    fn container(&self, classes: &Classes, calibration: Option<&Calibration>) -> Container {
        new_container(
            self.settings,
            self.columns,
            classes,
            calibration,
            self.tokenizer,
        )
    }
}

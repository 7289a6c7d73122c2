//! The models of cross-validation, each trained on some rows of one dataset.

use super::trainer::Trainer;
use crate::classify::data::examples::{Examples, Selection, Sources};
use crate::classify::data::register::training_request;
use crate::classify::data::unlabelled::{UnlabelledRow, unlabelled_rows};
use crate::classify::methods::counts::Counts;
use crate::classify::methods::family::{Family, Learning, settings_for, with_default_splitting};
use crate::classify::model::Classifier;
use crate::classify::options::TrainOptions;
use crate::classify::settings::ClassifierSettings;
use crate::error::counted;
use crate::input::{Dataset, NamedColumn, RowRequest};
use crate::{JobContext, Result};

/// A dataset's rows, and how they are to be learned.
pub(crate) struct FoldData {
    options: TrainOptions,
    settings: ClassifierSettings,
    examples: Examples,
    unlabelled: Vec<UnlabelledRow>,
}

impl FoldData {
    /// Also gives the input's rows, if `named` columns or `whole` rows are wanted. Fails if the labels
    /// cannot be learned.
    pub fn read(
        dataset: &Dataset,
        options: &TrainOptions,
        named: &[NamedColumn<'_>],
        whole: bool,
        job: &JobContext,
    ) -> Result<(Self, Sources)> {
        let options = with_default_splitting(options);
        let settings = settings_for(&options, job)?;
        let request = RowRequest {
            named,
            whole,
            ..training_request(None, options.multi_label)
        };
        let (examples, sources) = Examples::read_with_sources(dataset, request, job)?;
        let rows = examples.all();
        rows.classes.review(dataset, &options, job)?;
        rows.review_spelling(&options.tokenizer, job);
        let unlabelled = unlabelled_rows(dataset, &examples, &options, job)?;
        if !unlabelled.is_empty() {
            let rows = counted(unlabelled.len() as u64, "unlabelled row");
            job.note(format!("each fold also learns from {rows}"));
        }
        let data = Self {
            options,
            settings,
            examples,
            unlabelled,
        };
        Ok((data, sources))
    }

    pub fn trainer(&self) -> FoldTrainer<'_> {
        let trainer = Trainer::new(&self.settings, &self.options, &self.examples.columns);
        FoldTrainer {
            rows: self.examples.all(),
            trainer: trainer.with_unlabelled(&self.unlabelled),
        }
    }
}

/// It gives no model for rows of which none has a label.
pub(crate) struct FoldTrainer<'a> {
    pub rows: Selection<'a>,
    trainer: Trainer<'a>,
}

/// Where counts are all there is, each row is counted once, and a fold's model is a subtraction.
pub(crate) struct FoldCounts {
    by_fold: Vec<Counts>,
    all: Counts,
}

impl FoldTrainer<'_> {
    /// The model of the rows for which `is_used` holds.
    pub fn train(
        &self,
        is_used: impl Fn(usize) -> bool,
        job: &JobContext,
    ) -> Result<Option<Classifier>> {
        let rows = self.rows.subset(is_used)?;
        if rows.classes.is_empty() {
            return Ok(None);
        }
        self.trainer.on_rows(&rows, &job.silent()).map(Some)
    }

    /// `None` if each model must be [trained](Self::train) on its rows.
    pub fn count_folds(
        &self,
        fold_of: &[usize],
        folds: usize,
        job: &JobContext,
    ) -> Result<Option<FoldCounts>> {
        let settings = self.trainer.settings;
        let family = Family::of(settings.method);
        if family.obstacle_to_adding(settings).is_some() {
            return Ok(None);
        }
        let Learning::Counting(rule) = family.learning(settings)? else {
            return Ok(None);
        };
        let mut by_fold = Vec::new();
        for fold in 0..folds {
            let rows = self.rows.subset(|row| fold_of[row] == fold)?;
            by_fold.push(Counts::of_rows(&rows, &*rule, self.trainer.tokenizer, job)?);
        }
        let all = Counts::sum(&by_fold)?;
        Ok(Some(FoldCounts { by_fold, all }))
    }

    /// The model of all rows but those of `fold`.
    pub fn subtract_fold(
        &self,
        counts: &FoldCounts,
        fold: usize,
        job: &JobContext,
    ) -> Result<Option<Classifier>> {
        let rest = counts.all.minus(&counts.by_fold[fold])?;
        if rest.classes.is_empty() {
            return Ok(None);
        }
        self.trainer.on_counts(&rest, job).map(Some)
    }
}

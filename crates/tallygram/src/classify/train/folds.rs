//! The models of cross-validation, each with the rows that it has not seen.

use hashbrown::HashMap;

use super::trainer::Trainer;
use crate::classify::data::document::Document;
use crate::classify::data::examples::{Examples, Selection};
use crate::classify::data::unlabelled::unlabelled_rows;
use crate::classify::methods::counts::Counts;
use crate::classify::methods::family::{Family, Learning, settings_for, with_default_splitting};
use crate::classify::model::Classifier;
use crate::classify::options::TrainOptions;
use crate::error::counted;
use crate::input::Dataset;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

pub(crate) struct HeldOutRow<'a> {
    pub document: Document<'a>,
    pub labels: Vec<String>,
}

/// Reads `dataset` once, and calls `test` for each of its stratified folds.
pub(crate) fn for_each_fold(
    dataset: &Dataset,
    options: &TrainOptions,
    folds: usize,
    mut test: impl FnMut(&Classifier, Vec<HeldOutRow<'_>>) -> Result<()>,
    job: &JobContext,
) -> Result<()> {
    if folds < 2 {
        return Err(Error::Setting(
            "cross-validation needs at least 2 folds".into(),
        ));
    }
    let options = &with_default_splitting(options);
    let settings = settings_for(options, job)?;
    let examples = Examples::read(dataset, options.multi_label, job)?;
    let rows = examples.all();
    rows.classes.review(dataset, options, job)?;
    rows.review_spelling(&options.tokenizer, job);
    let partition = FoldedRows::new(rows, folds, options.seed, dataset)?;
    partition.warn_of_leaks(job);

    let unlabelled = unlabelled_rows(dataset, &examples, options, job)?;
    if !unlabelled.is_empty() {
        let rows = counted(unlabelled.len() as u64, "unlabelled row");
        job.note(format!("each fold also learns from {rows}"));
    }
    job.stage("validating", Some(folds as u64));
    let trainer = Trainer::new(&settings, options, &examples.columns).with_unlabelled(&unlabelled);
    let counts = FoldCounts::new(&partition, &trainer, job)?;
    for fold in 0..folds {
        let training_rows = partition.all_but(fold, dataset)?;
        let model = match &counts {
            Some(counts) => trainer.on_counts(&counts.all.minus(&counts.by_fold[fold])?, job)?,
            None => trainer.on_rows(&training_rows, &job.silent())?,
        };
        test(&model, partition.held_out(fold))?;
        job.advance(1);
    }
    Ok(())
}

/// Rows that have been dealt into folds.
struct FoldedRows<'a> {
    rows: Selection<'a>,
    folds: usize,
    fold_of: Vec<usize>,
}

/// The rows that have one text, whatever its case and the space around it.
struct SameText {
    first_fold: usize,
    is_in_several_folds: bool,
    rows: usize,
}

impl<'a> FoldedRows<'a> {
    fn new(rows: Selection<'a>, folds: usize, seed: u64, dataset: &Dataset) -> Result<Self> {
        if rows.len() < folds {
            let problem = format!(
                "{}: {} rows cannot make {folds} folds; lower {}",
                dataset.name(),
                rows.len(),
                Setting::Folds
            );
            return Err(Error::refused(ErrorKind::NoData, problem));
        }
        let fold_of = rows.folds(folds, seed);
        Ok(Self {
            rows,
            folds,
            fold_of,
        })
    }

    fn only(&self, fold: usize) -> Result<Selection<'a>> {
        self.rows.subset(|row| self.fold_of[row] == fold)
    }

    fn all_but(&self, fold: usize, dataset: &Dataset) -> Result<Selection<'a>> {
        let rest = self.rows.subset(|row| self.fold_of[row] != fold)?;
        if rest.classes.is_empty() {
            let problem = format!("{}: too few rows have a label", dataset.name());
            return Err(Error::refused(ErrorKind::NoData, problem));
        }
        Ok(rest)
    }

    fn held_out(&self, fold: usize) -> Vec<HeldOutRow<'_>> {
        let name_of = |&class: &u32| self.rows.classes.labels[class as usize].clone();
        let rows = (0..self.rows.len()).filter(|&row| self.fold_of[row] == fold);
        let held_out = rows.map(|row| HeldOutRow {
            document: self.rows.document(row),
            labels: self.rows.labels(row).iter().map(name_of).collect(),
        });
        held_out.collect()
    }

    fn warn_of_leaks(&self, job: &JobContext) {
        let mut texts = HashMap::<String, SameText>::new();
        for (row, &fold) in self.fold_of.iter().enumerate() {
            let text = self.rows.document(row).text.trim().to_lowercase();
            let same_text = texts.entry(text).or_insert(SameText {
                first_fold: fold,
                is_in_several_folds: false,
                rows: 0,
            });
            same_text.is_in_several_folds |= fold != same_text.first_fold;
            same_text.rows += 1;
        }
        let leaked_texts = texts.values().filter(|text| text.is_in_several_folds);
        let leaked_rows: usize = leaked_texts.map(|text| text.rows).sum();
        if leaked_rows > 0 {
            job.warn(format!(
                "{leaked_rows} of the {} test texts also occur in rows used for training, so the \
                 figures may be higher than on new text; remove the duplicates to be sure",
                self.rows.len()
            ));
        }
    }
}

/// Where counts are all there is, each row is counted once, and a fold's model is a subtraction.
struct FoldCounts {
    by_fold: Vec<Counts>,
    all: Counts,
}

impl FoldCounts {
    /// `None` if each model must be trained on its rows.
    fn new(
        partition: &FoldedRows<'_>,
        trainer: &Trainer<'_>,
        job: &JobContext,
    ) -> Result<Option<Self>> {
        let family = Family::of(trainer.settings.method);
        if family.obstacle_to_adding(trainer.settings).is_some() {
            return Ok(None);
        }
        let Learning::Counting(rule) = family.learning(trainer.settings)? else {
            return Ok(None);
        };
        let mut by_fold = Vec::new();
        for fold in 0..partition.folds {
            let rows = partition.only(fold)?;
            by_fold.push(Counts::of_rows(&rows, &*rule, trainer.tokenizer, job)?);
        }
        let all = Counts::sum(&by_fold)?;
        Ok(Some(Self { by_fold, all }))
    }
}

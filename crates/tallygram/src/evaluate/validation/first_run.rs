//! The run over the folds that gives the main figures.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::folds::{FoldKind, Folds, Split};
use super::output::RowOutput;
use super::tester::{Tester, Verdict, accuracy_of};
use crate::classify::Classifier;
use crate::error::{counted, excerpt, some_of};
use crate::evaluate::classifier::{EvaluateOptions, PredictionRecord};
use crate::evaluate::figures::Evaluation;
use crate::input::Dataset;
use crate::{Error, ErrorKind, JobContext, Result};

/// How many labels a message lists.
const LISTED_LABELS: usize = 5;

pub(super) struct FirstRun<'a> {
    tester: &'a Tester<'a>,
    /// For each row, the first with the very same text.
    copy_of: Vec<u32>,
    record: PredictionRecord,
    fold_accuracies: Vec<f64>,
    new_texts: Vec<Verdict>,
    /// How many rows were tested by a model that was trained on their very text.
    leaked_rows: usize,
    /// How many by one that had no row of any of their labels, and those labels.
    unjudged_rows: u64,
    unjudged_labels: BTreeSet<String>,
}

impl<'a> FirstRun<'a> {
    /// The figures, and the verdicts on the new texts.
    pub fn run(
        tester: &'a Tester<'a>,
        folds: &Folds,
        options: EvaluateOptions,
        mut output: Option<&mut RowOutput<'_>>,
        dataset: &Dataset,
        job: &JobContext,
    ) -> Result<(Evaluation, Vec<Verdict>)> {
        let mut run = Self {
            tester,
            copy_of: copies_among_twins(tester),
            record: PredictionRecord::new(options),
            fold_accuracies: Vec::new(),
            new_texts: Vec::new(),
            leaked_rows: 0,
            unjudged_rows: 0,
            unjudged_labels: BTreeSet::new(),
        };
        job.stage("validating", Some(folds.count as u64));
        let trainer = tester.trainer;
        let counts = match folds.kind {
            FoldKind::Random | FoldKind::Grouped => {
                trainer.count_folds(&folds.fold_of, folds.count, job)?
            }
            FoldKind::Periods => None,
        };
        for fold in 0..folds.count {
            let split = folds.split(fold);
            let model = match &counts {
                Some(counts) => trainer.subtract_fold(counts, fold, job)?,
                None => trainer.train(|row| split.is_trained_on[row], job)?,
            };
            let Some(model) = model else {
                let problem = format!("{}: too few rows have a label", dataset.name());
                return Err(Error::refused(ErrorKind::NoData, problem));
            };
            run.add_fold(fold, &split, &model, output.as_deref_mut(), job)?;
            job.advance(1);
        }
        run.finish(dataset, job)
    }

    fn add_fold(
        &mut self,
        fold: usize,
        split: &Split,
        model: &Classifier,
        mut output: Option<&mut RowOutput<'_>>,
        job: &JobContext,
    ) -> Result<()> {
        let Tester { rows, twin_of, .. } = *self.tester;
        let has_trained_twin = split.trained_groups(twin_of);
        let has_trained_copy = split.trained_groups(&self.copy_of);
        let mut is_learned = vec![false; rows.classes.len()];
        for row in (0..rows.len()).filter(|&row| split.is_trained_on[row]) {
            for &class in rows.labels(row) {
                is_learned[class as usize] = true;
            }
        }
        if let Some(output) = &mut output {
            output.start_fold(model);
        }

        self.record.outcomes.is_multi_label = model.is_multi_label();

        let predictions = self.tester.predict(model, &split.tested, job)?;
        let mut verdicts = Vec::with_capacity(predictions.len());
        for (&row, prediction) in split.tested.iter().zip(&predictions) {
            let truth = self.tester.truth(row);
            self.record.count(&truth, prediction)?;
            let mut classes = rows.labels(row).iter();
            if truth.is_empty() || classes.any(|&class| is_learned[class as usize]) {
                self.record
                    .mistakes
                    .add(rows.document(row), &truth, prediction);
            } else {
                // The model could not but be wrong, which says nothing against the row's label.
                self.unjudged_rows += 1;
                self.unjudged_labels.extend(truth);
            }

            let verdict = self.tester.verdict(row, prediction);
            verdicts.push(verdict);
            let is_new = !has_trained_twin[twin_of[row] as usize];
            self.new_texts.extend(is_new.then_some(verdict));
            self.leaked_rows += usize::from(has_trained_copy[self.copy_of[row] as usize]);
            if let Some(output) = &mut output {
                output.add(row, prediction, fold, is_new);
            }
        }
        self.fold_accuracies.extend(accuracy_of(&verdicts));
        self.record.mistakes.weigh_words(model, job)
    }

    fn finish(self, dataset: &Dataset, job: &JobContext) -> Result<(Evaluation, Vec<Verdict>)> {
        let mut evaluation = self.record.finish(dataset, job)?;
        if self.leaked_rows > 0 {
            job.warn(format!(
                "{} of the {} test texts also occur in rows used for training, so the figures may be \
                 higher than on new text; the accuracy on new texts allows for that",
                self.leaked_rows, evaluation.documents
            ));
        }
        if self.unjudged_rows > 0 {
            let labels = self.unjudged_labels.iter().map(|label| excerpt(label));
            job.note(format!(
                "{} cannot be judged, for lack of other rows to learn these labels from: {}; such a row \
                 counts as wrong",
                counted(self.unjudged_rows, "row"),
                some_of(labels, LISTED_LABELS)
            ));
        }
        evaluation.folds = self.fold_accuracies;
        evaluation.unjudged_labels = self.unjudged_labels.into_iter().collect();
        Ok((evaluation, self.new_texts))
    }
}

/// For each row, the first with the same text, whatever its case and the space around it.
fn copies_among_twins(tester: &Tester<'_>) -> Vec<u32> {
    let mut twins = vec![0; tester.twin_of.len()];
    for &first in tester.twin_of {
        twins[first as usize] += 1;
    }
    let mut first_rows = HashMap::new();
    let mut copy_of = Vec::with_capacity(twins.len());
    for (row, &first) in (0..).zip(tester.twin_of) {
        if twins[first as usize] == 1 {
            copy_of.push(row);
        } else {
            let text = tester
                .rows
                .document(row as usize)
                .text
                .trim()
                .to_lowercase();
            copy_of.push(*first_rows.entry(text).or_insert(row));
        }
    }
    copy_of
}

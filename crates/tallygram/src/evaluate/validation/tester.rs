//! Trains a model for one split, and tests it.

use super::folds::Split;
use crate::classify::{Classifier, FoldTrainer, PredictOptions, Prediction, Selection};
use crate::evaluate::classifier::has_exactly;
use crate::{JobContext, Result};

/// How many rows a thread predicts at a time.
const ROWS_PER_TASK: usize = 64;

/// A row that was tested.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub row: usize,
    pub is_right: bool,
}

/// `None` if there are none.
pub(super) fn accuracy_of(verdicts: &[Verdict]) -> Option<f64> {
    let right = verdicts.iter().filter(|verdict| verdict.is_right).count();
    (!verdicts.is_empty()).then(|| right as f64 / verdicts.len() as f64)
}

/// What all runs over the folds share.
pub(super) struct Tester<'a> {
    pub rows: &'a Selection<'a>,
    pub trainer: &'a FoldTrainer<'a>,
    /// For each row, the first of its twins.
    pub twin_of: &'a [u32],
    pub predicting: PredictOptions,
    pub seed: u64,
}

impl Tester<'_> {
    pub fn truth(&self, row: usize) -> Vec<String> {
        let name_of = |&class: &u32| self.rows.classes.labels[class as usize].clone();
        self.rows.labels(row).iter().map(name_of).collect()
    }

    pub fn predict<'m>(
        &self,
        model: &'m Classifier,
        tested: &[usize],
        job: &JobContext,
    ) -> Result<Vec<Prediction<'m>>> {
        let (predictions, _) = job.map(
            tested.chunks(ROWS_PER_TASK),
            || model.predictor(self.predicting),
            |predictor, rows| {
                let predict = |&row: &usize| predictor.predict_document(self.rows.document(row));
                rows.iter().map(predict).collect::<Vec<_>>()
            },
        )?;
        Ok(predictions.into_iter().flatten().collect())
    }

    pub fn verdict(&self, row: usize, prediction: &Prediction<'_>) -> Verdict {
        let is_right = has_exactly(prediction, &self.truth(row));
        Verdict { row, is_right }
    }

    /// One for each tested row, unless no training row has a label.
    pub fn test(&self, split: &Split, job: &JobContext) -> Result<Option<Vec<Verdict>>> {
        if split.tested.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let Some(model) = self.trainer.train(|row| split.is_trained_on[row], job)? else {
            return Ok(None);
        };
        let predictions = self.predict(&model, &split.tested, job)?;
        let predicted = split.tested.iter().zip(&predictions);
        let verdicts = predicted.map(|(&row, prediction)| self.verdict(row, prediction));
        Ok(Some(verdicts.collect()))
    }
}

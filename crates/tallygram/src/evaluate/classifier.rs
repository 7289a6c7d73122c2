//! Evaluating a classifier on a test set.

use hashbrown::HashSet;

use super::figures::Evaluation;
use super::mistakes::{OwnedDocument, WorstMistakes};
use super::outcomes::{CellLabels, OutcomeCounts, list_labels};
use crate::classify::{Classifier, Document, PredictOptions, Prediction, Predictor};
use crate::input::{Dataset, Rows};
use crate::{Error, JobContext, Result};

/// The true labels are in the first, and only, column of labels that a classifier asks for.
const TRUTH_COLUMN: usize = 0;

/// Settings for evaluating a classifier.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EvaluateOptions {
    /// As in [`PredictOptions`]. A row without a label counts as wrong.
    pub min_probability: Option<f64>,
    /// How many [`mistakes`](Evaluation::mistakes) to list.
    pub mistakes: usize,
}

impl EvaluateOptions {
    pub(super) fn for_predicting(self) -> PredictOptions {
        PredictOptions {
            min_probability: self.min_probability,
            top: 0,
            ..PredictOptions::default()
        }
    }
}

impl Evaluation {
    /// Compares a classifier's predictions with the labels of `dataset`, which may still have their
    /// [former names](Classifier::former_names).
    ///
    /// ```
    /// use tallygram::classify::{Classifier, Method, TrainOptions};
    /// use tallygram::evaluate::{EvaluateOptions, Evaluation};
    /// use tallygram::input::Dataset;
    ///
    /// let rows = [("hot tea", "drink"), ("iced tea", "drink"), ("hot soup", "food"), ("pea soup", "food")];
    /// let mut options = TrainOptions::default();
    /// options.method = Method::Multinomial;
    /// let classifier = Classifier::train(&Dataset::from_labelled(rows), &options)?;
    ///
    /// let test = Dataset::from_labelled([("green tea", "drink"), ("tea cake", "food")]);
    /// let evaluation = Evaluation::of_classifier(&classifier, &test, EvaluateOptions::default())?;
    /// assert_eq!(evaluation.accuracy, 0.5);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn of_classifier(
        classifier: &Classifier,
        dataset: &Dataset,
        options: EvaluateOptions,
    ) -> Result<Self> {
        Self::of_classifier_in(classifier, dataset, options, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`of_classifier`](Self::of_classifier) in a job's context.
    pub fn of_classifier_in(
        classifier: &Classifier,
        dataset: &Dataset,
        options: EvaluateOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let job = &*job.watching(classifier.mapped_files());
        job.run(|| {
            let mut record = PredictionRecord::new(options);
            record.add_test_set(classifier, dataset, job)?;
            let evaluation = record.finish(dataset, job)?;
            warn_of_untrained_labels(&evaluation, classifier, job);
            Ok(evaluation)
        })
    }
}

/// What is kept of the predictions of one classifier, or of one for each fold.
pub(super) struct PredictionRecord {
    options: EvaluateOptions,
    pub outcomes: OutcomeCounts,
    pub mistakes: WorstMistakes,
}

/// A row of a test set, on its way from the thread that predicted it to the record.
pub(super) struct PredictedRow<'a> {
    /// Its place in its block.
    pub index: usize,
    /// Under the names that the classifier has for them.
    pub truth: Option<CellLabels>,
    pub prediction: Prediction<'a>,
    /// Empty unless mistakes are to be listed.
    document: OwnedDocument,
}

impl PredictedRow<'_> {
    /// Whether it counts towards the accuracy.
    pub fn is_right(&self) -> bool {
        let truth = self.truth.as_ref();
        truth.is_some_and(|truth| has_exactly(&self.prediction, &truth.labels))
    }
}

impl PredictionRecord {
    pub fn new(options: EvaluateOptions) -> Self {
        Self {
            options,
            outcomes: OutcomeCounts::default(),
            mistakes: WorstMistakes::new(options.mistakes),
        }
    }

    fn add_test_set(
        &mut self,
        classifier: &Classifier,
        dataset: &Dataset,
        job: &JobContext,
    ) -> Result<()> {
        let options = self.options;
        self.outcomes.is_multi_label = classifier.is_multi_label();
        dataset.read(
            job,
            classifier.request(true),
            |_| classifier.predictor(options.for_predicting()),
            |predictor, rows| {
                Ok(predict_rows(
                    classifier,
                    predictor,
                    rows,
                    0,
                    options.mistakes > 0,
                ))
            },
            |rows| self.add_predicted_rows(rows),
        )?;
        self.mistakes.weigh_words(classifier, job)
    }

    pub fn add_predicted_rows(&mut self, rows: Vec<PredictedRow<'_>>) -> Result<()> {
        for row in rows {
            if let Some(truth) = self.outcomes.admit(row.truth) {
                self.mistakes
                    .add(row.document.borrowed(), &truth, &row.prediction);
                self.count(&truth, &row.prediction)?;
            }
        }
        Ok(())
    }

    /// Counts a row towards the figures. It is not yet among the mistakes.
    pub fn count(&mut self, truth: &[String], prediction: &Prediction<'_>) -> Result<()> {
        let best = prediction.best();
        let is_right = truth.iter().any(|label| label == best.label);
        self.outcomes.confidence.add(best.probability, is_right);
        if self.outcomes.is_multi_label {
            for chosen in prediction.chosen() {
                let is_right = truth.iter().any(|label| label == chosen.label);
                self.outcomes
                    .confidence_of_labels
                    .add(chosen.probability, is_right);
            }
        }
        if let Some(none_label) = prediction.implied_label()
            && !truth.is_empty()
        {
            return self.outcomes.add_abstention(truth, none_label);
        }
        let predicted = prediction.chosen().iter().map(|chosen| chosen.label);
        self.outcomes.add(truth, predicted)
    }

    pub fn finish(self, dataset: &Dataset, job: &JobContext) -> Result<Evaluation> {
        let mut evaluation = self.outcomes.finish(&dataset.name(), job)?;
        evaluation.mistakes = self.mistakes.finish();
        Ok(evaluation)
    }
}

/// `view` says which of the models that asked for the rows this is, from 0.
pub(super) fn predict_rows<'a>(
    classifier: &Classifier,
    predictor: &mut Predictor<'a>,
    rows: &Rows,
    view: usize,
    keeps_documents: bool,
) -> Vec<PredictedRow<'a>> {
    let is_renamed = classifier.former_names().next().is_some();
    let mut predicted = Vec::new();
    for row in 0..rows.len() {
        if is_blank(rows, row) {
            continue;
        }
        let (text, fields) = rows.view(row, view);
        let mut document = OwnedDocument::default();
        if keeps_documents {
            document.text = text.to_owned();
            document.fields = fields.to_owned();
        }
        let mut truth = CellLabels::of(rows, row, TRUTH_COLUMN);
        if is_renamed && let Some(truth) = &mut truth {
            rename(&mut truth.labels, classifier);
        }
        predicted.push(PredictedRow {
            index: row,
            truth,
            prediction: predictor.predict_document(Document { text, fields }),
            document,
        });
    }
    predicted
}

/// Gives labels that still have their former names those of the classifier.
fn rename(labels: &mut Vec<String>, classifier: &Classifier) {
    for label in labels.iter_mut() {
        *label = classifier.current_name(label).to_owned();
    }
    labels.sort();
    labels.dedup();
}

/// A blank line of a fastText file is no row that lacks a label.
fn is_blank(rows: &Rows, row: usize) -> bool {
    if !rows.text(row).trim().is_empty() {
        return false;
    }
    let labels = rows.labels(row, TRUTH_COLUMN);
    labels.is_none_or(|labels| labels.iter().len() == 0)
}

/// Whether the chosen labels are just those of `truth`, for which the none-label is none.
pub(super) fn has_exactly(prediction: &Prediction<'_>, truth: &[String]) -> bool {
    if let Some(none_label) = prediction.implied_label() {
        return truth.iter().all(|label| label == none_label);
    }
    let chosen = prediction.chosen();
    let is_true = |label: &str| truth.iter().any(|other| other == label);
    chosen.len() == truth.len() && chosen.iter().all(|chosen| is_true(chosen.label))
}

pub(super) fn warn_of_untrained_labels(
    evaluation: &Evaluation,
    classifier: &Classifier,
    job: &JobContext,
) {
    let trained: HashSet<&String> = classifier.labels().iter().collect();
    let untrained = list_labels(&evaluation.labels, |figures| {
        !trained.contains(&figures.label) && classifier.none_label() != Some(&figures.label)
    });
    if let Some(list) = untrained {
        job.warn(format!(
            "the model was not trained on these labels, and can never predict them: {list}"
        ));
    }
}

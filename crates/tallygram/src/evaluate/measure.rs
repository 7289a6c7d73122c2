//! Runs an evaluation over a dataset.

use super::figures::Evaluation;
use super::tally::Tally;
use crate::classify::{Classifier, PredictOptions, Prediction, Predictor};
use crate::error::{excerpt, some_of};
use crate::input::{Dataset, Request, Role, Rows, canonical_label};
use crate::lm::{LanguageModel, Score, ScoreOptions};
use crate::{Error, Monitor, Result};

/// The score of a whole test set, from which [`Score::perplexity`] follows.
pub fn perplexity(model: &LanguageModel, dataset: &Dataset, options: ScoreOptions) -> Result<Score> {
    let mut total = Score::default();
    // Adding row by row keeps the rounding independent of where blocks end.
    model.read_scores(dataset, options, false, |scores| {
        scores.iter().for_each(|&score| total += score);
        Ok(())
    })?;
    if total.tokens == 0 {
        return Err(Error::Data(format!(
            "{}: there is no text to evaluate on; it is empty or has only blank lines",
            dataset.name()
        )));
    }
    Ok(total)
}

/// A cell's labels and whether they are a list, unless they are missing.
type OwnedLabels = Option<(Vec<String>, bool)>;

fn owned(rows: &Rows, row: usize, column: usize) -> OwnedLabels {
    rows.labels(row, column).map(|labels| (labels.iter().map(str::to_owned).collect(), labels.is_list))
}

impl Tally {
    /// Returns the true labels, unless they are missing and the row is passed over.
    fn admit(&mut self, truth: OwnedLabels) -> Option<Vec<String>> {
        self.without_truth += u64::from(truth.is_none());
        let (labels, is_list) = truth?;
        self.multi_label |= is_list;
        Some(labels)
    }

    fn add_prediction(&mut self, truth: &[String], prediction: &Prediction<'_>) -> Result<()> {
        let best = prediction.best();
        self.add_confidence(best.probability, truth.iter().any(|label| label == best.label));
        self.add(truth.iter().map(String::as_str), prediction.chosen().iter().map(|chosen| chosen.label))
    }
}

impl Evaluation {
    /// Compares a classifier's predictions with the labels of `dataset`.
    pub fn of_classifier<'a>(
        classifier: &'a Classifier,
        dataset: &Dataset,
        options: PredictOptions,
    ) -> Result<Self> {
        let mut tally = Tally::default();
        tally.multi_label = classifier.is_multi_label();
        let work = |predictor: &mut Predictor<'a>, rows: &Rows| {
            // A blank line of a fastText file is no row that lacks a label.
            let is_blank = |&row: &usize| {
                rows.text(row).trim().is_empty()
                    && rows.labels(row, 0).is_none_or(|labels| labels.iter().len() == 0)
            };
            let rest = (0..rows.len()).filter(|row| !is_blank(row));
            Ok(rest.map(|row| (owned(rows, row, 0), predictor.predict(rows.text(row)))).collect::<Vec<_>>())
        };
        dataset.read(
            classifier.request(&[Role::Text, Role::Label]),
            |_| classifier.predictor(options),
            work,
            |outcomes| {
                for (truth, prediction) in outcomes {
                    if let Some(truth) = tally.admit(truth) {
                        tally.add_prediction(&truth, &prediction)?;
                    }
                }
                Ok(())
            },
        )?;
        let evaluation = tally.finish(&dataset.name(), dataset.monitor())?;
        let known: hashbrown::HashSet<&String> = classifier.labels().iter().collect();
        let unknown = evaluation.labels.iter().filter(|figures| !known.contains(&figures.label));
        let unknown = some_of(unknown.map(|figures| excerpt(&figures.label)), 5);
        if !unknown.is_empty() {
            dataset.monitor().warn(format!(
                "the model was not trained on these labels, and can never predict them: {unknown}"
            ));
        }
        Ok(evaluation)
    }

    /// Compares two columns of a table: [`label`](crate::input::Columns::label) and
    /// [`predicted`](crate::input::Columns::predicted). An empty prediction counts as wrong.
    pub fn of_table(dataset: &Dataset) -> Result<Self> {
        let mut tally = Tally::default();
        let work = |(): &mut (), rows: &Rows| {
            Ok((0..rows.len()).map(|row| (owned(rows, row, 0), owned(rows, row, 1))).collect::<Vec<_>>())
        };
        dataset.read(
            Request::new(&[Role::Truth, Role::Predicted], None),
            |_| (),
            work,
            |outcomes| {
                for (truth, predicted) in outcomes {
                    if let Some(truth) = tally.admit(truth) {
                        let (predicted, is_list) = predicted.unwrap_or_default();
                        tally.multi_label |= is_list;
                        tally.add(truth.iter().map(String::as_str), predicted.iter().map(String::as_str))?;
                    }
                }
                Ok(())
            },
        )?;
        tally.finish(&dataset.name(), dataset.monitor())
    }

    /// Compares pairs of a true and a predicted label.
    pub fn of_labels(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Result<Self> {
        let mut tally = Tally::default();
        for (truth, predicted) in pairs {
            let (truth, predicted) = (canonical_label(truth.as_ref()), canonical_label(predicted.as_ref()));
            tally.add([&*truth].into_iter(), [&*predicted].into_iter())?;
        }
        tally.finish("the data", &Monitor::default())
    }
}

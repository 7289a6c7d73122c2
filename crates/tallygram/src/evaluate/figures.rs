//! The figures of an evaluation. Serialised, they are the JSON that the command prints.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

/// How well predicted labels match the true ones. An undefined ratio (0/0) is 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// How many rows were compared.
    pub documents: u64,
    /// The share of rows whose label, or whole set of labels, is right.
    pub accuracy: f64,
    /// Wilson's 95% confidence interval for the accuracy.
    pub accuracy_interval: [f64; 2],
    /// The share of rows that got a label, or at least one.
    pub answered: f64,
    /// The accuracy on those rows.
    pub accuracy_when_answered: f64,
    /// The accuracy of always answering the commonest true label, or set of labels.
    pub baseline: f64,
    /// The mean gap between the likeliest label's probability and how often it is right, over 15
    /// bins of probability; `None` without probabilities.
    pub calibration_error: Option<f64>,
    /// For a multi-label classifier, the same over all the labels that it gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration_error_of_labels: Option<f64>,
    /// The figures of all labels' decisions pooled, which common labels dominate.
    pub micro: Averages,
    /// The means of the labels' figures, each label with one vote.
    #[serde(rename = "macro")]
    pub macro_: Averages,
    /// Each label that occurs in the truth or the predictions, sorted, with numbers by their value.
    #[serde(serialize_with = "by_label")]
    pub labels: Vec<LabelFigures>,
    /// `None` for multi-label data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confusion: Option<Confusion>,
    /// The bins of the calibration error that have rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reliability: Vec<Reliability>,
    /// What declining to answer below some probability would give.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<Coverage>,
    /// In cross-validation, each fold's accuracy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<f64>,
    /// In cross-validation, the figures of the rows whose model was trained on no twin of theirs.
    #[serde(flatten)]
    pub new_texts: Option<NewTexts>,
    /// In cross-validation, the labels of rows whose model had no row to learn them from. Such a row
    /// counts as wrong, but is not among the [`mistakes`](Self::mistakes).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unjudged_labels: Vec<String>,
    /// If it was [asked for](super::CvOptions::learning_curve), and the rows are enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learning_curve: Option<LearningCurve>,
    /// The most confident mistakes, as many as were [asked for](super::EvaluateOptions::mistakes).
    #[serde(skip)]
    pub mistakes: Vec<Mistake>,
}

/// How a way of training does on new texts. *Twins* are texts that are equal or nearly so, such as
/// those of one template, and a text is new if its model was trained on no twin of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NewTexts {
    /// `None` if no text can be tested without its twins.
    #[serde(rename = "accuracy_on_new_texts")]
    pub accuracy: Option<f64>,
    /// How many of the evaluation's rows were new.
    #[serde(rename = "new_texts")]
    pub documents: u64,
    /// Whether those were too few, so that the accuracy is that of a second run, which kept twins in
    /// one fold.
    #[serde(rename = "second_run")]
    pub is_from_second_run: bool,
}

/// How the accuracy on new texts grows with the training rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LearningCurve {
    /// With about an eighth, a quarter, half and all of each fold's training rows.
    pub points: Vec<LearningPoint>,
    /// The last point's accuracy less that of the one before.
    pub last_gain: f64,
    /// The standard error of that gain.
    pub standard_error: f64,
}

/// One point of a [`LearningCurve`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LearningPoint {
    /// How many rows a fold's model learned from, on average.
    pub training_rows: u64,
    /// The accuracy on new texts.
    pub accuracy: f64,
}

/// The rows whose likeliest label has about the same probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reliability {
    /// The mean of those probabilities.
    pub probability: f64,
    /// How often that label is a true one.
    pub accuracy: f64,
    /// How many rows they are.
    pub documents: u64,
}

/// The rows whose likeliest label has at least some probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// That probability.
    pub min_probability: f64,
    /// Their share of all rows.
    pub coverage: f64,
    /// How often that label is a true one.
    pub accuracy: f64,
}

/// Precision, recall and their harmonic mean, over several labels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Averages {
    /// How many of the predictions are right.
    pub precision: f64,
    /// How many of the true labels are found.
    pub recall: f64,
    /// The F1 score.
    pub f1: f64,
}

/// One label against all others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelFigures {
    /// The label.
    #[serde(skip)]
    pub label: String,
    /// `tp / (tp + fp)`.
    pub precision: f64,
    /// `tp / (tp + fn)`.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// How many rows truly have the label.
    pub support: u64,
    /// Rows that have it and got it.
    #[serde(rename = "tp")]
    pub true_positives: u64,
    /// Rows that got it wrongly.
    #[serde(rename = "fp")]
    pub false_positives: u64,
    /// Rows that have it and did not get it.
    #[serde(rename = "fn")]
    pub false_negatives: u64,
    /// Rows that neither have it nor got it.
    #[serde(rename = "tn")]
    pub true_negatives: u64,
}

fn by_label<S: Serializer>(labels: &[LabelFigures], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(labels.iter().map(|figures| (&figures.label, figures)))
}

/// A row whose likeliest label is none of its true ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mistake {
    /// The true labels.
    pub truth: Vec<String>,
    /// The likeliest label.
    pub predicted: String,
    /// Its probability.
    pub probability: f64,
    /// The start of the text, in pieces. Each has how much the wrong label's lead over the true one
    /// would shrink without that word, as a natural logarithm.
    pub pieces: Vec<(String, f64)>,
}

/// How often each label was taken for each. Rows without a prediction are in no cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion {
    pub(super) labels: Vec<String>,
    /// By the true label's index and the predicted one's. Cells that are zero are left out.
    pub(super) cells: BTreeMap<(usize, usize), u64>,
    pub(super) is_sparse: bool,
}

impl Confusion {
    /// The labels of the rows and of the columns, as in [`Evaluation::labels`].
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// From now on it is serialised with `cells` in place of `rows`: those that are not zero, each as
    /// the indexes of its true and its predicted label, and its count.
    pub fn make_sparse(&mut self) {
        self.is_sparse = true;
    }

    /// How many rows with the `truth`th label got the `predicted`th.
    pub fn count(&self, truth: usize, predicted: usize) -> u64 {
        self.cells.get(&(truth, predicted)).copied().unwrap_or(0)
    }

    /// The cells off the diagonal that are not zero, as (truth, predicted, count), the largest first.
    pub fn mistakes(&self) -> Vec<(usize, usize, u64)> {
        let mut mistakes = Vec::new();
        for (&(truth, predicted), &count) in &self.cells {
            if truth != predicted {
                mistakes.push((truth, predicted, count));
            }
        }
        mistakes.sort_by_key(|&(_, _, count)| Reverse(count));
        mistakes
    }

    fn row(&self, truth: usize) -> Vec<u64> {
        (0..self.labels.len())
            .map(|predicted| self.count(truth, predicted))
            .collect()
    }
}

impl Serialize for Confusion {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Confusion", 2)?;
        fields.serialize_field("labels", &self.labels)?;
        if self.is_sparse {
            let cells = self
                .cells
                .iter()
                .map(|(&(truth, predicted), &count)| (truth, predicted, count));
            fields.serialize_field("cells", &Vec::from_iter(cells))?;
        } else {
            fields.serialize_field("rows", &ConfusionRows { confusion: self })?;
        }
        fields.end()
    }
}

/// Serialised row by row, since the whole matrix may be very large.
struct ConfusionRows<'a> {
    confusion: &'a Confusion,
}

impl Serialize for ConfusionRows<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let truths = 0..self.confusion.labels.len();
        out.collect_seq(truths.map(|truth| self.confusion.row(truth)))
    }
}

/// `part / whole`, with 0/0 as 0.
pub(super) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 {
        0.0
    } else {
        part as f64 / whole as f64
    }
}

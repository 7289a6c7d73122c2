//! Two classifiers on the same rows: where they differ, and whether that is more than chance.

use std::collections::BTreeMap;

use serde::Serialize;

use super::binomial::lower_tail;
use crate::classify::{Classifier, Prediction, Predictor};
use crate::evaluate::classifier::{
    EvaluateOptions, PredictedRow, PredictionRecord, predict_rows, warn_of_untrained_labels,
};
use crate::evaluate::figures::{Evaluation, ratio};
use crate::evaluate::mistakes::shown_part;
use crate::input::{Dataset, RowRequest, Rows};
use crate::{JobContext, Result};

/// A classifier's evaluation, and how another does on the same rows. Serialised, it is what
/// `tallygram eval --against --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// That of the first classifier, called *this* one.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// It against the *other*.
    pub against: PairedTest,
}

/// The rows that only one of two classifiers gets right.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairedTest {
    /// The other classifier's.
    pub accuracy: f64,
    /// How many rows only this classifier gets right.
    pub only_this_right: u64,
    /// How many only the other does.
    pub only_other_right: u64,
    /// How often two equally good classifiers would split those rows at least as unevenly: McNemar's
    /// exact test, two-sided.
    pub p_value: f64,
    /// The true labels of those rows, from the greatest net gain to the greatest loss.
    pub labels: Vec<LabelChange>,
    /// The rows, in their order.
    pub rows: Vec<ChangedRow>,
}

/// How the rows that truly have one label fare.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelChange {
    /// The label.
    pub label: String,
    /// How many of them only this classifier gets right.
    pub only_this_right: u64,
    /// How many only the other does.
    pub only_other_right: u64,
}

impl LabelChange {
    /// How many more of them this classifier gets right.
    pub fn net_gain(&self) -> i64 {
        self.only_this_right as i64 - self.only_other_right as i64
    }
}

/// A row that only one of two classifiers gets right.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChangedRow {
    /// What messages call its input.
    pub file: String,
    /// Its number among the data rows of that, from 1.
    pub row: u64,
    /// The start of its text.
    pub text: String,
    /// The true labels.
    pub truth: Vec<String>,
    /// The labels that this classifier gives.
    pub this: Vec<String>,
    /// Those that the other gives.
    pub other: Vec<String>,
    /// Whether it is this classifier that is right.
    pub this_is_right: bool,
}

impl Comparison {
    /// Evaluates `this` and `other` in one pass over `dataset`. Each is judged as it would be alone:
    /// on its own columns, by its own names for the labels, and with its own threshold unless
    /// `options` has one. But in the paired test, a row with the none-label of either is right for
    /// whichever gives it no label.
    pub fn of_classifiers_in(
        this: &Classifier,
        other: &Classifier,
        dataset: &Dataset,
        options: EvaluateOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let job = &*job.watching([this.mapped_files(), other.mapped_files()].concat());
        job.run(|| compare([this, other], dataset, options, job))
    }
}

fn compare(
    classifiers: [&Classifier; 2],
    dataset: &Dataset,
    options: EvaluateOptions,
    job: &JobContext,
) -> Result<Comparison> {
    let [this, other] = classifiers;
    let known_labels = [this.known_names(), other.known_names()].concat();
    let request = RowRequest {
        further: std::slice::from_ref(other.columns()),
        known_labels: &known_labels,
        ..this.request(true)
    };
    let mut record = PredictionRecord::new(options);
    record.outcomes.is_multi_label = this.is_multi_label();
    let mut other_right_rows = 0;
    let mut credited_rows = 0;
    let mut changed_rows = Vec::new();
    let mut file = String::new();
    let mut rows_before = 0;
    dataset.read(
        job,
        request,
        |_| classifiers.map(|classifier| classifier.predictor(options.for_predicting())),
        |predictors, rows| Ok(compare_block(classifiers, predictors, rows, options)),
        |block| {
            other_right_rows += block.other_right_rows;
            credited_rows += block.credited_rows;
            if block.file != file {
                file = block.file;
                rows_before = 0;
            }
            for mut changed in block.changed_rows {
                changed.row += rows_before;
                changed_rows.push(changed);
            }
            rows_before += block.row_count;
            record.add_predicted_rows(block.predicted_rows)
        },
    )?;
    record.mistakes.weigh_words(this, job)?;
    let evaluation = record.finish(dataset, job)?;
    warn_of_untrained_labels(&evaluation, this, job);
    if sorted_labels(this) != sorted_labels(other) {
        job.note("the two models have different labels, so a gain or a loss may be due to that");
    }
    if credited_rows > 0 {
        job.note(format!(
            "one model's none-label is not the other's; where the other gives such a row no label \
             ({credited_rows} in all), that is wrong in its accuracy, but right in the gains, losses and p-value"
        ));
    }

    let only_this_right = changed_rows.iter().filter(|row| row.this_is_right).count() as u64;
    let only_other_right = changed_rows.len() as u64 - only_this_right;
    let against = PairedTest {
        accuracy: ratio(other_right_rows, evaluation.documents),
        only_this_right,
        only_other_right,
        p_value: mcnemar(only_this_right, only_other_right),
        labels: label_changes(&changed_rows),
        rows: changed_rows,
    };
    Ok(Comparison {
        evaluation,
        against,
    })
}

struct ComparedBlock<'a> {
    file: String,
    row_count: u64,
    /// By this classifier.
    predicted_rows: Vec<PredictedRow<'a>>,
    other_right_rows: u64,
    /// On how many rows a classifier is right only by the other's none-label.
    credited_rows: u64,
    /// Numbered within the block.
    changed_rows: Vec<ChangedRow>,
}

fn compare_block<'a>(
    [this, other]: [&Classifier; 2],
    [this_predictor, other_predictor]: &mut [Predictor<'a>; 2],
    rows: &Rows,
    options: EvaluateOptions,
) -> ComparedBlock<'a> {
    let predicted_rows = predict_rows(this, this_predictor, rows, 0, options.mistakes > 0);
    let other_rows = predict_rows(other, other_predictor, rows, 1, false);
    let mut other_right_rows = 0;
    let mut credited_rows = 0;
    let mut changed_rows = Vec::new();
    for (by_this, by_other) in predicted_rows.iter().zip(&other_rows) {
        let Some(truth) = &by_this.truth else {
            continue;
        };
        other_right_rows += u64::from(by_other.is_right());
        // Or else a none-label alone would win the rows on which both give no label.
        let is_stranger = has_none_label(by_this, this) || has_none_label(by_other, other);
        let is_credited = |row: &PredictedRow<'_>| {
            is_stranger && row.prediction.chosen().is_empty() && !row.is_right()
        };
        credited_rows += u64::from(is_credited(by_this) || is_credited(by_other));
        let this_is_right = by_this.is_right() || is_credited(by_this);
        let other_is_right = by_other.is_right() || is_credited(by_other);
        if this_is_right != other_is_right {
            changed_rows.push(ChangedRow {
                file: rows.file().to_owned(),
                row: by_this.index as u64 + 1,
                text: shown_part(rows.text(by_this.index)),
                truth: truth.labels.clone(),
                this: chosen_labels(&by_this.prediction),
                other: chosen_labels(&by_other.prediction),
                this_is_right,
            });
        }
    }
    ComparedBlock {
        file: rows.file().to_owned(),
        row_count: rows.len() as u64,
        predicted_rows,
        other_right_rows,
        credited_rows,
        changed_rows,
    }
}

/// Whether the classifier's none-label is all of the row's truth.
fn has_none_label(row: &PredictedRow<'_>, classifier: &Classifier) -> bool {
    match (&row.truth, classifier.none_label()) {
        (Some(truth), Some(none_label)) => truth.labels == [none_label],
        _ => false,
    }
}

fn chosen_labels(prediction: &Prediction<'_>) -> Vec<String> {
    let chosen = prediction.chosen().iter();
    chosen.map(|scored| scored.label.to_owned()).collect()
}

fn sorted_labels(classifier: &Classifier) -> Vec<&String> {
    let mut labels: Vec<_> = classifier.labels().iter().collect();
    labels.sort();
    labels
}

/// If the classifiers are equally good, each row that only one gets right is a toss of a coin.
fn mcnemar(only_this_right: u64, only_other_right: u64) -> f64 {
    // Then the two tails are all that can happen.
    if only_this_right.abs_diff(only_other_right) <= 1 {
        return 1.0;
    }
    let fewer = only_this_right.min(only_other_right);
    2.0 * lower_tail(fewer, only_this_right + only_other_right, 0.5)
}

fn label_changes(rows: &[ChangedRow]) -> Vec<LabelChange> {
    let mut by_label = BTreeMap::new();
    for row in rows {
        for label in &row.truth {
            let change = by_label.entry(label).or_insert_with(|| LabelChange {
                label: label.clone(),
                ..LabelChange::default()
            });
            change.only_this_right += u64::from(row.this_is_right);
            change.only_other_right += u64::from(!row.this_is_right);
        }
    }
    let mut changes: Vec<LabelChange> = by_label.into_values().collect();
    changes.sort_by_key(|change| -change.net_gain());
    changes
}

//! Counts true and predicted labels row by row, and turns the counts into figures.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::confidence::ConfidenceCounts;
use super::figures::{Averages, Confusion, Evaluation, LabelFigures, ratio};
use crate::error::{counted, excerpt, some_of};
use crate::input::{LabelSet, Rows, warn_of_lookalikes};
use crate::{Error, ErrorKind, JobContext, Result};

/// How many labels a message lists.
const LISTED_LABELS: usize = 5;

/// The quantile of the normal distribution that leaves 2.5% on either side.
const Z_95: f64 = 1.959_963_984_540_054;

/// The labels of one cell, copied so that they outlive their block of rows.
#[derive(Default)]
pub(super) struct CellLabels {
    pub labels: Vec<String>,
    pub is_list: bool,
}

impl CellLabels {
    /// `None` if they are missing.
    pub fn of(rows: &Rows, row: usize, column: usize) -> Option<Self> {
        let labels = rows.labels(row, column)?;
        Some(Self {
            labels: labels.iter().map(str::to_owned).collect(),
            is_list: labels.is_list,
        })
    }
}

/// A row's true and predicted labels, as sorted numbers.
#[derive(PartialEq, Eq, Hash)]
struct LabelOutcome {
    truth: Vec<u32>,
    predicted: Vec<u32>,
}

#[derive(Default)]
pub(super) struct OutcomeCounts {
    pub is_multi_label: bool,
    pub confidence: ConfidenceCounts,
    /// Of each label that a multi-label classifier chose.
    pub confidence_of_labels: ConfidenceCounts,
    /// The number of the none-label, once it has stood for an abstention.
    none_label: Option<u32>,
    labels: LabelSet,
    rows_by_outcome: HashMap<LabelOutcome, u64>,
    rows_without_truth: u64,
}

impl OutcomeCounts {
    /// Returns the true labels, unless they are missing and the row is passed over.
    pub fn admit(&mut self, truth: Option<CellLabels>) -> Option<Vec<String>> {
        let Some(truth) = truth else {
            self.rows_without_truth += 1;
            return None;
        };
        self.is_multi_label |= truth.is_list;
        Some(truth.labels)
    }

    /// Counts one row.
    pub fn add(
        &mut self,
        truth: impl IntoIterator<Item = impl AsRef<str>>,
        predicted: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        let outcome = LabelOutcome {
            truth: self.sorted_numbers(truth)?,
            predicted: self.sorted_numbers(predicted)?,
        };
        *self.rows_by_outcome.entry(outcome).or_default() += 1;
        Ok(())
    }

    /// Counts a row that got no label from a classifier with a none-label, as if it had got that.
    pub fn add_abstention(&mut self, truth: &[String], none_label: &str) -> Result<()> {
        self.none_label = Some(self.labels.number(none_label)?);
        self.add(truth, [none_label])
    }

    fn is_answered(&self, outcome: &LabelOutcome) -> bool {
        let mut labels = outcome.predicted.iter();
        labels.any(|&label| Some(label) != self.none_label)
    }

    fn sorted_numbers(
        &mut self,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<u32>> {
        let mut numbers = Vec::new();
        for label in labels {
            numbers.push(self.labels.number(label.as_ref())?);
        }
        numbers.sort_unstable();
        numbers.dedup();
        Ok(numbers)
    }

    /// `name` is what messages call the data.
    pub fn finish(self, name: &str, job: &JobContext) -> Result<Evaluation> {
        if self.rows_without_truth > 0 {
            let rows = counted(self.rows_without_truth, "row");
            job.warn(format!("passing over {rows} with a missing label"));
        }
        let documents = self.rows_where(|_| true);
        if documents == 0 {
            let problem = format!("{name}: there is no row with a label to evaluate on");
            return Err(Error::refused(ErrorKind::NoData, problem));
        }

        let decisions = self.decisions_by_label();
        let listed = self.listing_order();
        let labels: Vec<LabelFigures> = listed
            .iter()
            .map(|&label| decisions[label].figures(&self.labels.names[label], documents))
            .collect();
        self.explain_gaps(&labels, job);

        let right_rows = self.rows_where(|outcome| outcome.truth == outcome.predicted);
        let answered_rows = self.rows_where(|outcome| self.is_answered(outcome));
        let right_answers = self
            .rows_where(|outcome| self.is_answered(outcome) && outcome.truth == outcome.predicted);
        Ok(Evaluation {
            documents,
            accuracy: ratio(right_rows, documents),
            accuracy_interval: wilson_interval(right_rows, documents),
            answered: ratio(answered_rows, documents),
            accuracy_when_answered: ratio(right_answers, answered_rows),
            baseline: ratio(self.rows_of_commonest_truth(), documents),
            calibration_error: self.confidence.calibration_error(),
            calibration_error_of_labels: self.confidence_of_labels.calibration_error(),
            micro: LabelDecisions::pooled(&decisions).averages(),
            macro_: macro_averages(&labels),
            labels,
            confusion: (!self.is_multi_label).then(|| self.confusion(&listed)),
            reliability: self.confidence.reliability(),
            coverage: self.confidence.coverage(documents),
            folds: Vec::new(),
            new_texts: None,
            unjudged_labels: Vec::new(),
            learning_curve: None,
            mistakes: Vec::new(),
        })
    }

    fn rows_where(&self, is_counted: impl Fn(&LabelOutcome) -> bool) -> u64 {
        let mut sum = 0;
        for (outcome, rows) in &self.rows_by_outcome {
            if is_counted(outcome) {
                sum += rows;
            }
        }
        sum
    }

    fn rows_of_commonest_truth(&self) -> u64 {
        let mut rows_by_truth = HashMap::<&[u32], u64>::new();
        for (outcome, rows) in &self.rows_by_outcome {
            *rows_by_truth.entry(&outcome.truth).or_default() += rows;
        }
        rows_by_truth.into_values().max().unwrap_or(0)
    }

    /// The labels' numbers: first those that are integers, by their value, and then the rest by name.
    fn listing_order(&self) -> Vec<usize> {
        let names = &self.labels.names;
        let mut labels: Vec<usize> = (0..names.len()).collect();
        labels.sort_by_key(|&label| {
            let value = names[label].parse::<i64>().ok();
            (value.is_none(), value, &names[label])
        });
        labels
    }

    fn decisions_by_label(&self) -> Vec<LabelDecisions> {
        let mut decisions = vec![LabelDecisions::default(); self.labels.names.len()];
        for (outcome, rows) in &self.rows_by_outcome {
            for &label in &outcome.predicted {
                if outcome.truth.binary_search(&label).is_ok() {
                    decisions[label as usize].true_positives += rows;
                } else {
                    decisions[label as usize].false_positives += rows;
                }
            }
            for &label in &outcome.truth {
                if outcome.predicted.binary_search(&label).is_err() {
                    decisions[label as usize].false_negatives += rows;
                }
            }
        }
        decisions
    }

    /// With the labels in the order of `listed`.
    fn confusion(&self, listed: &[usize]) -> Confusion {
        let mut labels = Vec::new();
        let mut index_of = vec![0; listed.len()];
        for (index, &label) in listed.iter().enumerate() {
            labels.push(self.labels.names[label].clone());
            index_of[label] = index;
        }
        let mut cells = BTreeMap::new();
        for (outcome, &rows) in &self.rows_by_outcome {
            if let [truth] = outcome.truth[..]
                && let [predicted] = outcome.predicted[..]
            {
                cells.insert(
                    (index_of[truth as usize], index_of[predicted as usize]),
                    rows,
                );
            }
        }
        Confusion {
            labels,
            cells,
            is_sparse: false,
        }
    }

    /// Tells why some figures may be lower than the user expects.
    fn explain_gaps(&self, labels: &[LabelFigures], job: &JobContext) {
        warn_of_lookalikes(labels.iter().map(|figures| figures.label.as_str()), job);
        let is_never_predicted =
            |figures: &LabelFigures| figures.true_positives + figures.false_positives == 0;
        if let Some(list) = list_labels(labels, is_never_predicted) {
            job.note(format!(
                "precision is undefined (0/0) and counts as 0 for labels that are never predicted: {list}"
            ));
        }
        if let Some(list) = list_labels(labels, |figures| figures.support == 0) {
            job.note(format!(
                "recall is undefined (0/0) and counts as 0 for labels that are never true: {list}"
            ));
        }
        // With several labels to a row, to predict none is an answer like any other.
        let unanswered = self.rows_where(|outcome| outcome.predicted.is_empty());
        if unanswered > 0 && !self.is_multi_label {
            job.note(format!(
                "counting {} without a prediction as wrong, outside the confusion matrix",
                counted(unanswered, "row")
            ));
        }
    }
}

/// The first few of the labels that are `wanted`, for a message, unless there are none.
pub(super) fn list_labels(
    labels: &[LabelFigures],
    wanted: impl Fn(&LabelFigures) -> bool,
) -> Option<String> {
    let listed = labels.iter().filter(|figures| wanted(figures));
    let list = some_of(listed.map(|figures| excerpt(&figures.label)), LISTED_LABELS);
    (!list.is_empty()).then_some(list)
}

/// The decisions on one label, or on all labels together.
#[derive(Clone, Copy, Default)]
struct LabelDecisions {
    true_positives: u64,
    false_positives: u64,
    false_negatives: u64,
}

impl LabelDecisions {
    fn pooled(labels: &[Self]) -> Self {
        let mut all = Self::default();
        for label in labels {
            all.true_positives += label.true_positives;
            all.false_positives += label.false_positives;
            all.false_negatives += label.false_negatives;
        }
        all
    }

    fn averages(self) -> Averages {
        let predicted = self.true_positives + self.false_positives;
        let support = self.true_positives + self.false_negatives;
        Averages {
            precision: ratio(self.true_positives, predicted),
            recall: ratio(self.true_positives, support),
            f1: ratio(2 * self.true_positives, predicted + support),
        }
    }

    fn figures(self, label: &str, documents: u64) -> LabelFigures {
        let averages = self.averages();
        let support = self.true_positives + self.false_negatives;
        LabelFigures {
            label: label.to_owned(),
            precision: averages.precision,
            recall: averages.recall,
            f1: averages.f1,
            support,
            true_positives: self.true_positives,
            false_positives: self.false_positives,
            false_negatives: self.false_negatives,
            true_negatives: documents - support - self.false_positives,
        }
    }
}

fn macro_averages(labels: &[LabelFigures]) -> Averages {
    let mean = |figure: fn(&LabelFigures) -> f64| {
        // `sum` would give -0 for no labels.
        let sum = labels.iter().fold(0.0, |sum, label| sum + figure(label));
        sum / labels.len().max(1) as f64
    };
    Averages {
        precision: mean(|label| label.precision),
        recall: mean(|label| label.recall),
        f1: mean(|label| label.f1),
    }
}

/// Wilson's interval for a share p of n rows: (p + z²/2n ± z √(p(1 - p)/n + z²/4n²)) / (1 + z²/n).
fn wilson_interval(right_rows: u64, rows: u64) -> [f64; 2] {
    let share = ratio(right_rows, rows);
    let rows = rows as f64;
    let z_squared = Z_95 * Z_95;
    let centre = share + z_squared / (2.0 * rows);
    let spread = Z_95 * (share * (1.0 - share) / rows + z_squared / (4.0 * rows * rows)).sqrt();
    let scale = 1.0 + z_squared / rows;
    [centre - spread, centre + spread].map(|bound| (bound / scale).clamp(0.0, 1.0))
}

//! Counts outcomes row by row, and turns the counts into figures.

use hashbrown::HashMap;

use super::figures::{Averages, Confusion, Coverage, Evaluation, LabelFigures, Reliability};
use crate::error::{counted, excerpt, some_of};
use crate::input::{LabelSet, warn_of_lookalikes};
use crate::{Error, JobContext, Result};

/// Rows are counted in steps of probability, which make up both the bins and whole percentages.
const STEPS: usize = 300;
const BINS: usize = 15;

#[derive(Default)]
pub(super) struct Tally {
    pub multi_label: bool,
    labels: LabelSet,
    /// How many rows have each pair of true and predicted labels, both sorted.
    outcomes: HashMap<(Vec<u32>, Vec<u32>), u64>,
    /// For each step: the rows, their summed probability, and how many were right. Empty without probabilities.
    steps: Vec<(u64, f64, u64)>,
    pub without_truth: u64,
}

fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 {
        0.0
    } else {
        part as f64 / whole as f64
    }
}

fn averages([right, extra, missed]: [u64; 3]) -> Averages {
    Averages {
        precision: ratio(right, right + extra),
        recall: ratio(right, right + missed),
        f1: ratio(2 * right, 2 * right + extra + missed),
    }
}

impl Tally {
    pub fn add<'a>(
        &mut self,
        truth: impl Iterator<Item = &'a str>,
        predicted: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let mut numbers = |labels: &mut dyn Iterator<Item = &'a str>| -> Result<Vec<u32>> {
            let mut numbers = labels
                .map(|label| self.labels.number(label))
                .collect::<Result<Vec<_>>>()?;
            numbers.sort_unstable();
            numbers.dedup();
            Ok(numbers)
        };
        let outcome = (numbers(&mut { truth })?, numbers(&mut { predicted })?);
        *self.outcomes.entry(outcome).or_default() += 1;
        Ok(())
    }

    /// Records the likeliest label's probability, and whether that label is true.
    pub fn add_confidence(&mut self, probability: f64, right: bool) {
        self.steps.resize(STEPS, (0, 0.0, 0));
        let step = &mut self.steps[((probability * STEPS as f64) as usize).min(STEPS - 1)];
        *step = (step.0 + 1, step.1 + probability, step.2 + u64::from(right));
    }

    pub fn finish(self, name: &str, job: &JobContext) -> Result<Evaluation> {
        if self.without_truth > 0 {
            job.warn(format!(
                "passing over {} with a missing label",
                counted(self.without_truth, "row")
            ));
        }
        let documents: u64 = self.outcomes.values().sum();
        if documents == 0 {
            return Err(Error::Data(format!(
                "{name}: there is no row with a label to evaluate on"
            )));
        }
        let names = &self.labels.names;
        let mut sorted: Vec<usize> = (0..names.len()).collect();
        sorted.sort_by_key(|&label| (names[label].parse::<i64>().map_err(drop), &names[label]));
        let mut rank = vec![0; sorted.len()];
        sorted
            .iter()
            .enumerate()
            .for_each(|(new, &old)| rank[old] = new);

        let mut decisions = vec![[0; 3]; names.len()];
        let mut confusion = Confusion {
            labels: sorted.iter().map(|&label| names[label].clone()).collect(),
            cells: Default::default(),
        };
        let (mut exact, mut unanswered, mut truths) = (0, 0, HashMap::<&[u32], u64>::new());
        for ((truth, predicted), &rows) in &self.outcomes {
            exact += if truth == predicted { rows } else { 0 };
            unanswered += if predicted.is_empty() { rows } else { 0 };
            *truths.entry(truth).or_default() += rows;
            for label in predicted {
                decisions[rank[*label as usize]]
                    [usize::from(truth.binary_search(label).is_err())] += rows;
            }
            for label in truth
                .iter()
                .filter(|label| predicted.binary_search(label).is_err())
            {
                decisions[rank[*label as usize]][2] += rows;
            }
            if let ([truth], [predicted]) = (&truth[..], &predicted[..]) {
                confusion
                    .cells
                    .insert((rank[*truth as usize], rank[*predicted as usize]), rows);
            }
        }
        let figures = |(label, &[right, extra, missed]): (&String, &[u64; 3])| {
            let Averages {
                precision,
                recall,
                f1,
            } = averages([right, extra, missed]);
            LabelFigures {
                label: label.clone(),
                precision,
                recall,
                f1,
                support: right + missed,
                true_positives: right,
                false_positives: extra,
                false_negatives: missed,
                true_negatives: documents - right - extra - missed,
            }
        };
        let labels: Vec<LabelFigures> = confusion
            .labels
            .iter()
            .zip(&decisions)
            .map(figures)
            .collect();
        explain_gaps(&labels, if self.multi_label { 0 } else { unanswered }, job);

        let mean = |figure: fn(&LabelFigures) -> f64| {
            labels
                .iter()
                .map(figure)
                .fold(0.0, |sum, value| sum + value)
                / labels.len().max(1) as f64
        };
        let reliability: Vec<_> = self.steps.chunks(STEPS / BINS).filter_map(pooled).collect();
        let gaps = reliability
            .iter()
            .map(|bin| (bin.probability - bin.accuracy).abs() * ratio(bin.documents, documents));
        let covered = |percent: usize| {
            let kept = pooled(self.steps.get(percent * STEPS / 100..)?)?;
            Some(Coverage {
                min_probability: percent as f64 / 100.0,
                coverage: ratio(kept.documents, documents),
                accuracy: kept.accuracy,
            })
        };
        Ok(Evaluation {
            documents,
            accuracy: ratio(exact, documents),
            accuracy_interval: wilson(exact, documents),
            baseline: ratio(truths.values().copied().max().unwrap_or(0), documents),
            calibration_error: gaps.reduce(|a, b| a + b),
            micro: averages(
                [0, 1, 2].map(|kind| decisions.iter().map(|counts| counts[kind]).sum()),
            ),
            macro_: Averages {
                precision: mean(|label| label.precision),
                recall: mean(|label| label.recall),
                f1: mean(|label| label.f1),
            },
            labels,
            confusion: (!self.multi_label).then_some(confusion),
            reliability,
            coverage: (0..100)
                .step_by(5)
                .chain([98, 99])
                .filter_map(covered)
                .collect(),
            folds: Vec::new(),
            mistakes: Vec::new(),
        })
    }
}

fn pooled(steps: &[(u64, f64, u64)]) -> Option<Reliability> {
    let (documents, sum, right) = steps
        .iter()
        .fold((0, 0.0, 0), |a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2));
    (documents > 0).then(|| Reliability {
        probability: sum / documents as f64,
        accuracy: ratio(right, documents),
        documents,
    })
}

fn explain_gaps(labels: &[LabelFigures], unanswered: u64, job: &JobContext) {
    warn_of_lookalikes(labels.iter().map(|figures| figures.label.as_str()), job);
    let list = |undefined: fn(&&LabelFigures) -> bool| {
        some_of(
            labels
                .iter()
                .filter(undefined)
                .map(|figures| excerpt(&figures.label)),
            5,
        )
    };
    let never_predicted = list(|figures| figures.true_positives + figures.false_positives == 0);
    for (figure, cause, labels) in [
        ("precision", "predicted", never_predicted),
        ("recall", "true", list(|figures| figures.support == 0)),
    ] {
        if !labels.is_empty() {
            job.note(format!(
                "{figure} is undefined (0/0) and counts as 0 for labels that are never {cause}: {labels}"
            ));
        }
    }
    if unanswered > 0 {
        job.note(format!(
            "counting {} without a prediction as wrong, outside the confusion matrix",
            counted(unanswered, "row")
        ));
    }
}

fn wilson(right: u64, rows: u64) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let (share, rows) = (ratio(right, rows), rows as f64);
    let spread = Z * (share * (1.0 - share) / rows + Z * Z / (4.0 * rows * rows)).sqrt();
    [-spread, spread].map(|spread| {
        ((share + Z * Z / (2.0 * rows) + spread) / (1.0 + Z * Z / rows)).clamp(0.0, 1.0)
    })
}

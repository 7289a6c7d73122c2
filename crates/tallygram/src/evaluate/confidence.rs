//! How often the likeliest label is right, by its probability.

use super::figures::{Coverage, Reliability, ratio};

/// Rows are counted in steps of probability, which make up both the bins and whole percentages.
const STEPS: usize = 300;
const BINS: usize = 15;

/// The probabilities, in percent, at which the coverage is given.
const COVERAGE_PERCENTS: [usize; 22] = [
    0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 98, 99,
];

#[derive(Default)]
pub(super) struct ConfidenceCounts {
    /// Empty if no row had a probability.
    steps: Vec<ProbabilityStep>,
}

/// The rows whose likeliest label has a probability within one step.
#[derive(Clone, Copy, Default)]
struct ProbabilityStep {
    rows: u64,
    right_rows: u64,
    probability_sum: f64,
}

impl ConfidenceCounts {
    /// Records the likeliest label's probability, and whether that label is true.
    pub fn add(&mut self, probability: f64, is_right: bool) {
        self.steps.resize(STEPS, ProbabilityStep::default());
        let index = ((probability * STEPS as f64) as usize).min(STEPS - 1);
        let step = &mut self.steps[index];
        step.rows += 1;
        step.right_rows += u64::from(is_right);
        step.probability_sum += probability;
    }

    /// The bins that have rows.
    pub fn reliability(&self) -> Vec<Reliability> {
        self.steps.chunks(STEPS / BINS).filter_map(pooled).collect()
    }

    /// The mean gap between probability and accuracy, in which each bin weighs as much as its share
    /// of all that was recorded.
    pub fn calibration_error(&self) -> Option<f64> {
        let bins = self.reliability();
        let documents = bins.iter().map(|bin| bin.documents).sum();
        let mut error = 0.0;
        for bin in &bins {
            error += (bin.probability - bin.accuracy).abs() * ratio(bin.documents, documents);
        }
        (!bins.is_empty()).then_some(error)
    }

    /// At each of [`COVERAGE_PERCENTS`] that some row reaches.
    pub fn coverage(&self, documents: u64) -> Vec<Coverage> {
        let mut coverage = Vec::new();
        for percent in COVERAGE_PERCENTS {
            let steps_above = self.steps.get(percent * STEPS / 100..);
            if let Some(answered) = steps_above.and_then(pooled) {
                coverage.push(Coverage {
                    min_probability: percent as f64 / 100.0,
                    coverage: ratio(answered.documents, documents),
                    accuracy: answered.accuracy,
                });
            }
        }
        coverage
    }
}

/// The rows of `steps` together, unless there are none.
fn pooled(steps: &[ProbabilityStep]) -> Option<Reliability> {
    let mut all = ProbabilityStep::default();
    for step in steps {
        all.rows += step.rows;
        all.right_rows += step.right_rows;
        all.probability_sum += step.probability_sum;
    }
    (all.rows > 0).then(|| Reliability {
        probability: all.probability_sum / all.rows as f64,
        accuracy: ratio(all.right_rows, all.rows),
        documents: all.rows,
    })
}

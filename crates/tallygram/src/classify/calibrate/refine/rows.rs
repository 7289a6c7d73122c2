//! Held-out rows with their calibrated scores.

use super::familiarity::WordCounts;
use crate::classify::calibrate::blend::{Blend, HeldOutLabels, WeightedLabels};
use crate::{JobContext, Result};

pub(crate) struct HeldOutScores<'a> {
    pub truth: HeldOutLabels<'a>,
    /// One for each class, row after row.
    pub scores: Vec<f32>,
    /// One for each row, as if it were a new text.
    pub words: Vec<WordCounts>,
}

impl HeldOutScores<'_> {
    /// Calls `visit` with each row's number, and a copy of its scores that it may change.
    pub fn for_each_row(&self, mut visit: impl FnMut(usize, &mut [f64])) {
        let mut copy = Vec::new();
        for (row, scores) in self.scores.chunks(self.truth.classes).enumerate() {
            copy.clear();
            copy.extend(scores.iter().copied().map(f64::from));
            visit(row, &mut copy);
        }
    }
}

/// Questions of yes or no, each with `N` signals, to which a logistic regression is fitted.
pub(super) struct Decisions<const N: usize> {
    truth: HeldOutLabels<'static>,
    signals: [Vec<f32>; N],
}

impl<const N: usize> Decisions<N> {
    pub fn new() -> Self {
        Self {
            truth: HeldOutLabels {
                classes: 1,
                is_multi_label: true,
                rows: Vec::new(),
            },
            signals: std::array::from_fn(|_| Vec::new()),
        }
    }

    pub fn add(&mut self, signals: [f64; N], is_yes: bool, weight: f32) {
        let labels: &[u32] = if is_yes { &[0] } else { &[] };
        self.truth.rows.push(WeightedLabels { labels, weight });
        for (list, signal) in self.signals.iter_mut().zip(signals) {
            list.push(signal as f32);
        }
    }

    /// Fits as many of the signals as `start` has weights. None of those becomes negative.
    pub fn fit(&self, start: &[f64], job: &JobContext) -> Result<Blend> {
        let used = self.signals[..start.len()].iter();
        let signals: Vec<&[f32]> = used.map(Vec::as_slice).collect();
        self.truth.fit(&signals, start, job)
    }
}

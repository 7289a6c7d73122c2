//! Sums over rows. They are whole numbers, so the order in which threads add them never matters.

use crate::classify::calibrate::refine::WordCounts;
use crate::store::schema::held_out::{StoredProfile, StoredSpread};

/// Shares and probabilities are counted in so many steps.
const STEPS: f64 = 10_000.0;

#[derive(Clone, Default)]
pub(crate) struct RowFigures {
    rows: u64,
    unknown: Moments,
    confidence: Moments,
    /// For each label, in how many rows it was the likeliest.
    likeliest: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Moments {
    sum: u64,
    sum_of_squares: u64,
}

impl Moments {
    fn add(&mut self, share: f64) {
        let steps = u64::from((share * STEPS + 0.5) as u16);
        self.sum += steps;
        self.sum_of_squares += steps * steps;
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.sum_of_squares += other.sum_of_squares;
    }

    fn spread(self, rows: u64) -> StoredSpread {
        let rows = rows.max(1) as f64;
        let mean = self.sum as f64 / rows / STEPS;
        let mean_square = self.sum_of_squares as f64 / rows / (STEPS * STEPS);
        StoredSpread {
            mean,
            variance: (mean_square - mean * mean).max(0.0),
        }
    }
}

impl RowFigures {
    pub fn new(labels: usize) -> Self {
        Self {
            likeliest: vec![0; labels],
            ..Self::default()
        }
    }

    /// Counts a row whose likeliest `label` has this `probability`, unless it has no words.
    pub fn add(&mut self, words: WordCounts, label: usize, probability: f64) {
        if words.all > 0 {
            self.rows += 1;
            self.unknown.add(words.unknown_share());
            self.confidence.add(probability);
            self.likeliest[label] += 1;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.unknown.merge(other.unknown);
        self.confidence.merge(other.confidence);
        for (rows, more) in self.likeliest.iter_mut().zip(&other.likeliest) {
            *rows += more;
        }
    }

    pub fn into_profile(self) -> StoredProfile {
        StoredProfile {
            rows: self.rows,
            unknown: self.unknown.spread(self.rows),
            confidence: self.confidence.spread(self.rows),
            likeliest: self.likeliest,
        }
    }
}

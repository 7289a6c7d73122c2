//! The ways in which a batch clearly differs from a model's held-out rows.
//!
//! A difference counts if it is large enough to matter even after several standard errors are taken
//! from it. So a small batch needs a gross change, and a huge one is not flagged for a trifle.

use crate::error::excerpt;
use crate::store::schema::held_out::{StoredProfile, StoredSpread};

/// Nothing is said of fewer rows than this.
const LEAST_ROWS: u64 = 20;

const STANDARD_ERRORS: f64 = 3.0;

// The changes that matter.
const UNKNOWN_RISE: f64 = 0.05;
const CONFIDENCE_FALL: f64 = 0.1;
const LABEL_SHIFT: f64 = 0.15;

/// In how many rows of each set a label was the likeliest.
pub(crate) struct LabelShare<'a> {
    pub label: &'a str,
    pub usual_rows: u64,
    pub batch_rows: u64,
}

pub(crate) struct Departures<'a> {
    pub usual: &'a StoredProfile,
    pub batch: &'a StoredProfile,
}

impl Departures<'_> {
    /// A phrase for each.
    pub fn list(&self, labels: &[LabelShare<'_>]) -> Vec<String> {
        let Self { usual, batch } = self;
        let mut phrases = Vec::new();
        if batch.rows < LEAST_ROWS || usual.rows < LEAST_ROWS {
            return phrases;
        }
        if self.has_new_words() {
            phrases.push(format!(
                "{} of a text's words are unknown (usually {})",
                percent(batch.unknown.mean),
                percent(usual.unknown.mean)
            ));
        }
        if self.sure_part(usual.confidence, batch.confidence) > CONFIDENCE_FALL {
            phrases.push(format!(
                "the likeliest label's mean probability is {:.2} (usually {:.2})",
                batch.confidence.mean, usual.confidence.mean
            ));
        }
        phrases.extend(self.largest_shift(labels));
        phrases
    }

    pub fn has_new_words(&self) -> bool {
        self.sure_part(self.batch.unknown, self.usual.unknown) > UNKNOWN_RISE
    }

    /// By how much the mean of `higher` surely passes that of `lower`. The larger variance stands for
    /// both, since a few rows may well show none.
    fn sure_part(&self, higher: StoredSpread, lower: StoredSpread) -> f64 {
        let variance = higher.variance.max(lower.variance);
        let inverse_rows = 1.0 / self.usual.rows as f64 + 1.0 / self.batch.rows as f64;
        higher.mean - lower.mean - STANDARD_ERRORS * (variance * inverse_rows).sqrt()
    }

    fn largest_shift(&self, labels: &[LabelShare<'_>]) -> Option<String> {
        let share = |rows: u64, all: u64| {
            let mean = rows as f64 / all as f64;
            let variance = mean * (1.0 - mean);
            StoredSpread { mean, variance }
        };
        let mut largest = LABEL_SHIFT;
        let mut phrase = None;
        for label in labels {
            let usual = share(label.usual_rows, self.usual.rows);
            let batch = share(label.batch_rows, self.batch.rows);
            let shift = self
                .sure_part(batch, usual)
                .max(self.sure_part(usual, batch));
            if shift > largest {
                largest = shift;
                phrase = Some(format!(
                    "{} is the likeliest label of {} (usually {})",
                    excerpt(label.label),
                    percent(batch.mean),
                    percent(usual.mean)
                ));
            }
        }
        phrase
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile(rows: u64, unknown: f64) -> StoredProfile {
        let spread = |mean| StoredSpread {
            mean,
            variance: 0.04,
        };
        StoredProfile {
            rows,
            unknown: spread(unknown),
            confidence: spread(0.9),
            likeliest: Vec::new(),
        }
    }

    #[test]
    fn a_small_batch_needs_a_larger_change() {
        // Three standard errors are 0.6 · √(1/10,000 + 1/rows): 0.120 for 25 rows, and 0.031 for 400.
        let usual = &profile(10_000, 0.1);
        for (rows, unknown, departs) in [
            (19, 1.0, false),
            (25, 0.26, false),
            (25, 0.28, true),
            (400, 0.175, false),
            (400, 0.185, true),
            (400, 0.0, false),
        ] {
            let batch = &profile(rows, unknown);
            let phrases = Departures { usual, batch }.list(&[]);
            assert_eq!(phrases.len(), usize::from(departs), "{rows} {unknown}");
        }
    }
}

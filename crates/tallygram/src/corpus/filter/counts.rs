//! The figures of a filter, which add up over threads and over shards.
//!
//! They are stored with each finished shard, so their JSON must stay readable.

use serde::{Deserialize, Serialize};

use super::quantiles::ScoreHistogram;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FilterCounts {
    /// How many rows were read.
    pub rows: u64,
    pub conditions: Vec<ConditionCounts>,
}

/// What one condition did. It is stored as a pair.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "(u64, ScoreHistogram)", into = "(u64, ScoreHistogram)")]
pub(super) struct ConditionCounts {
    pub removed: u64,
    /// Those of the rows that reached it.
    pub scores: ScoreHistogram,
}

impl FilterCounts {
    pub fn new(condition_count: usize) -> Self {
        Self {
            rows: 0,
            conditions: vec![ConditionCounts::default(); condition_count],
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        for (total, added) in self.conditions.iter_mut().zip(&other.conditions) {
            total.removed += added.removed;
            total.scores.merge(&added.scores);
        }
    }

    /// How many rows failed any condition.
    pub fn removed(&self) -> u64 {
        self.conditions.iter().map(|counts| counts.removed).sum()
    }
}

impl From<(u64, ScoreHistogram)> for ConditionCounts {
    fn from((removed, scores): (u64, ScoreHistogram)) -> Self {
        Self { removed, scores }
    }
}

impl From<ConditionCounts> for (u64, ScoreHistogram) {
    fn from(counts: ConditionCounts) -> Self {
        (counts.removed, counts.scores)
    }
}

//! The distribution of any number of scores, in bounded room and to three digits.
//!
//! The bits of a float that is not negative sort as its value does. So its high bits name a bin,
//! whose width is a fixed share of the values in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// So many low bits of an `f32` are dropped. That leaves 10 bits of its mantissa, or three digits.
const DROPPED_BITS: u32 = 13;

/// Added before the low bits are dropped, this rounds to the nearest bin.
const HALF_A_BIN: u32 = 1 << (DROPPED_BITS - 1);

/// For scores that are not negative.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct ScoreHistogram {
    counts_by_bin: BTreeMap<u32, u64>,
}

impl ScoreHistogram {
    pub fn add(&mut self, score: f64) {
        let bits = (score as f32).abs().to_bits();
        let bin = (bits + HALF_A_BIN) >> DROPPED_BITS;
        *self.counts_by_bin.entry(bin).or_default() += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        for (&bin, count) in &other.counts_by_bin {
            *self.counts_by_bin.entry(bin).or_default() += count;
        }
    }

    /// How many scores were added.
    pub fn len(&self) -> u64 {
        self.counts_by_bin.values().sum()
    }

    /// The least score that this share of all are at or below.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let wanted = share * self.len() as f64;
        let mut seen = 0;
        for (bin, count) in &self.counts_by_bin {
            seen += count;
            if seen as f64 >= wanted {
                let score = f32::from_bits(bin << DROPPED_BITS);
                // Rounding in decimal leaves out the digits that only reflect the bin's edge.
                return format!("{score:.3e}").parse().ok();
            }
        }
        None
    }
}

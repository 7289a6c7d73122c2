//! The distribution of any number of scores, in bounded room and to three digits.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// So many of a float's low bits are dropped.
const DROPPED: u32 = 13;

/// For scores that are not negative.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Histogram(BTreeMap<u32, u64>);

impl Histogram {
    pub fn add(&mut self, score: f64) {
        *self
            .0
            .entry(((score as f32).abs().to_bits() + (1 << (DROPPED - 1))) >> DROPPED)
            .or_default() += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        other
            .0
            .iter()
            .for_each(|(&bin, count)| *self.0.entry(bin).or_default() += count);
    }

    pub fn len(&self) -> u64 {
        self.0.values().sum()
    }

    /// The least score that this share of all are at or below.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let (wanted, mut seen) = (share * self.len() as f64, 0);
        let (bin, _) = self.0.iter().find(|&(_, count)| {
            seen += count;
            seen as f64 >= wanted
        })?;
        format!("{:.3e}", f32::from_bits(bin << DROPPED))
            .parse()
            .ok()
    }
}

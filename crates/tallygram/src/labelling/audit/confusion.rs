//! Pairs of labels that are confused so often that they may be one.
//!
//! Take the rows of two labels that a classifier gives one of the two, and for each label the share
//! of those that get the other. If the texts do not tell the labels apart, the two shares add up to 1,
//! however unequal the labels' numbers of rows are. If they do, the sum is near 0.

use std::collections::BTreeMap;

use super::findings::ConfusedLabels;
use crate::classify::UnseenRow;
use crate::labelling::labels::LabelledRows;

const LEAST_SUM_OF_SHARES: f64 = 0.7;

/// Fewer confused rows than this are chance.
const LEAST_CONFUSED_ROWS: u64 = 5;

/// Labels that are taken for all kinds of others are merely hard, so the confused rows must be at
/// least one for every so many of the rarer label's.
const MOST_ROWS_PER_CONFUSED: u64 = 2;

/// For a class and another, or the same one, how many rows of the first are taken for the second.
#[derive(Default)]
pub(super) struct Confusions(BTreeMap<(u32, u32), u64>);

impl Confusions {
    /// A label is taken for the likeliest of itself and those that the row lacks.
    pub fn add(&mut self, own: &[u32], unseen: &UnseenRow<'_>) {
        let probability = |class: u32| unseen.probabilities[class as usize];
        let others = (0..unseen.probabilities.len() as u32).filter(|class| !own.contains(class));
        let rival = others.max_by(|&a, &b| probability(a).total_cmp(&probability(b)));
        for &class in own {
            if unseen.is_learned[class as usize] {
                let winner = rival.filter(|&rival| probability(rival) > probability(class));
                *self.0.entry((class, winner.unwrap_or(class))).or_default() += 1;
            }
        }
    }

    fn rows(&self, class: u32, taken_for: u32) -> u64 {
        self.0.get(&(class, taken_for)).copied().unwrap_or(0)
    }

    /// Of the rows of `class` that get it or `other`, the share that get `other`.
    fn share(&self, class: u32, other: u32) -> f64 {
        let confused = self.rows(class, other);
        confused as f64 / (confused + self.rows(class, class)).max(1) as f64
    }

    pub fn findings(&self, labelled: &LabelledRows<'_>) -> Vec<ConfusedLabels> {
        let class_rows = labelled.class_rows();
        let mut pairs: Vec<_> = self.0.keys().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        pairs.retain(|(commoner, rarer)| commoner != rarer);
        pairs.sort_unstable();
        pairs.dedup();

        let mut findings = Vec::new();
        for (commoner, rarer) in pairs {
            let confused_rows = self.rows(commoner, rarer) + self.rows(rarer, commoner);
            let is_often = confused_rows >= LEAST_CONFUSED_ROWS
                && MOST_ROWS_PER_CONFUSED * confused_rows >= class_rows[rarer as usize];
            let sum_of_shares = self.share(commoner, rarer) + self.share(rarer, commoner);
            if is_often && sum_of_shares >= LEAST_SUM_OF_SHARES {
                findings.push(ConfusedLabels {
                    labels: [commoner, rarer].map(|class| labelled.names[class as usize].clone()),
                    rows: class_rows[commoner as usize] + class_rows[rarer as usize],
                    confused_rows,
                });
            }
        }
        findings.sort_by_key(|pair| std::cmp::Reverse(pair.confused_rows));
        findings
    }
}

//! Equal texts with different labels, and what their rows say of each other.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::findings::TextConflict;
use crate::labelling::labels::LabelledRows;

/// Each other row with the same text is taken to be right so many times for each time that it is wrong.
const ODDS_OF_A_VOTE: f64 = 10.0;

/// Keeps the logarithms of probabilities finite, so that enough votes outweigh any.
const LEAST_PROBABILITY: f64 = 1e-9;

/// The rows with one text.
pub(super) struct Conflict<'a> {
    first_row: usize,
    /// How many have each set of classes. There are at least two.
    votes: IndexMap<&'a [u32], u64>,
}

pub(super) struct Conflicts<'a> {
    all: Vec<Conflict<'a>>,
    /// For each row, the place of its conflict.
    of_row: Vec<Option<usize>>,
}

impl<'a> Conflicts<'a> {
    pub fn find(labelled: &'a LabelledRows<'_>) -> Self {
        let mut rows_by_text = IndexMap::<String, Vec<usize>>::new();
        for (row, held) in labelled.rows.iter().enumerate() {
            let rows = rows_by_text.entry(compared(held.text())).or_default();
            rows.push(row);
        }
        let mut all = Vec::new();
        let mut of_row = vec![None; labelled.rows.len()];
        for rows in rows_by_text.into_values().filter(|rows| rows.len() > 1) {
            let mut votes = IndexMap::new();
            for &row in &rows {
                *votes.entry(&labelled.classes_of[row][..]).or_default() += 1;
            }
            if votes.len() > 1 {
                for &row in &rows {
                    of_row[row] = Some(all.len());
                }
                votes.sort_by_key(|_, &rows| Reverse(rows));
                let first_row = rows[0];
                all.push(Conflict { first_row, votes });
            }
        }
        Self { all, of_row }
    }

    pub fn of_row(&self, row: usize) -> Option<&Conflict<'a>> {
        self.of_row[row].map(|place| &self.all[place])
    }

    pub fn findings(&self, labelled: &LabelledRows<'_>) -> Vec<TextConflict> {
        let mut findings = Vec::new();
        for conflict in &self.all {
            let votes = conflict.votes.iter();
            let labels = votes.map(|(classes, &rows)| (labelled.labels_of(classes), rows));
            findings.push(TextConflict {
                text: labelled.rows[conflict.first_row].text().to_owned(),
                labels: labels.collect(),
            });
        }
        findings
    }
}

/// A text without what typing varies, and without the `'` that keeps a spreadsheet from running it.
fn compared(text: &str) -> String {
    let words: Vec<&str> = text.trim_start_matches('\'').split_whitespace().collect();
    words.join(" ").to_lowercase()
}

impl Conflict<'_> {
    /// Whether more rows have the classes `own` than any others.
    pub fn is_won_by(&self, own: &[u32]) -> bool {
        self.votes.get_index_of(own) == Some(0) && self.votes[0] > self.votes[1]
    }

    /// The `probabilities` of a row with the classes `own`, given the other rows' labels too. That is
    /// Bayes's rule, if a wrong label is equally likely to be any other.
    pub fn weigh(&self, own: &[u32], probabilities: &[f64], is_multi_label: bool) -> Vec<f64> {
        let mut votes = vec![0.0; probabilities.len()];
        let mut voters = 0.0;
        for (&classes, &rows) in &self.votes {
            let other_rows = (rows - u64::from(classes == own)) as f64;
            voters += other_rows;
            for &class in classes {
                votes[class as usize] += other_rows;
            }
        }
        let ln = |probability: f64| probability.max(LEAST_PROBABILITY).ln();
        let pairs = probabilities.iter().zip(votes);
        if is_multi_label {
            let weighed = pairs.map(|(&probability, votes)| {
                let lead = votes - (voters - votes);
                let ln_odds = ln(probability) - ln(1.0 - probability) + lead * ODDS_OF_A_VOTE.ln();
                1.0 / (1.0 + (-ln_odds).exp())
            });
            return weighed.collect();
        }
        let ln_vote = (ODDS_OF_A_VOTE * (probabilities.len() - 1) as f64).ln();
        let scores = pairs.map(|(&probability, votes)| ln(probability) + votes * ln_vote);
        let scores: Vec<f64> = scores.collect();
        let highest = scores.iter().copied().fold(f64::MIN, f64::max);
        let powers = scores.iter().map(|score| (score - highest).exp());
        let sum: f64 = powers.clone().sum();
        powers.map(|power| power / sum).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_other_row_multiplies_the_odds_by_ten() {
        let conflict = Conflict {
            first_row: 0,
            votes: IndexMap::from([(&[0][..], 2), (&[1][..], 1)]),
        };
        for is_multi_label in [false, true] {
            // Odds of 1 to 4 become 100 to 4 for the row that is outvoted, and stay for the others.
            let outvoted = conflict.weigh(&[1], &[0.2, 0.8], is_multi_label);
            assert!((outvoted[1] - 4.0 / 104.0).abs() < 1e-12);
            let others = conflict.weigh(&[0], &[0.2, 0.8], is_multi_label);
            assert!((others[0] - 0.2).abs() < 1e-12);
        }
        assert!(conflict.is_won_by(&[0]) && !conflict.is_won_by(&[1]));
    }
}

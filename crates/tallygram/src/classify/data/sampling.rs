//! Seeded choices among rows: folds, and the balancing of classes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::examples::Selection;
use crate::Result;
use crate::classify::options::Balance;
use crate::random::Random;

impl Selection<'_> {
    /// The rows of each class in random order. A row with several labels goes with its rarest, and
    /// those with none come first.
    pub(super) fn strata(&self, seed: u64) -> Vec<Vec<usize>> {
        let mut strata = vec![Vec::new(); self.classes.len() + 1];
        for row in 0..self.len() {
            let stratum = match self.labels(row).iter().max() {
                Some(&rarest) => rarest as usize + 1,
                None => 0,
            };
            strata[stratum].push(row);
        }
        let mut random = Random::new(seed);
        for rows in &mut strata {
            random.shuffle(rows);
        }
        strata.retain(|rows| !rows.is_empty());
        strata
    }

    /// Each row's fold. Every class is spread evenly.
    pub fn folds(&self, folds: usize, seed: u64) -> Vec<usize> {
        let mut fold_of = vec![0; self.len()];
        for (turn, row) in self.strata(seed).into_iter().flatten().enumerate() {
            fold_of[row] = turn % folds;
        }
        fold_of
    }

    /// Each row's fold, where rows with the same number in `group_of` stay together. The numbers
    /// are less than the number of rows. Every class is spread as evenly as the groups allow, and
    /// no fold is empty unless there are fewer groups than folds. If every row is a group of its
    /// own, these are the plain [`folds`](Self::folds).
    pub fn grouped_folds(&self, group_of: &[u32], folds: usize, seed: u64) -> Vec<usize> {
        deal_strata(&self.strata(seed), group_of, folds)
    }

    /// With rows left out or repeated, if `balance` asks for that.
    pub fn resampled(&self, balance: Balance, seed: u64) -> Result<Self> {
        // The seed is inverted so that this order has nothing to do with that of the folds.
        let strata = self.strata(!seed);
        let sizes = strata.iter().map(Vec::len);
        let rows_per_class = match balance {
            Balance::Undersample => sizes.min().unwrap_or(0),
            Balance::Oversample => sizes.max().unwrap_or(0),
            Balance::None | Balance::Weights => return self.repeated(|_| 1),
        };
        let mut copies = vec![0; self.len()];
        for rows in &strata {
            for &row in rows.iter().cycle().take(rows_per_class) {
                copies[row] += 1;
            }
        }
        self.repeated(|row| copies[row])
    }

    /// Each row's weight, with a mean of 1.
    pub fn relative_weights(&self, balance: Balance) -> Vec<f32> {
        let is_balanced = balance == Balance::Weights && !self.classes.multi_label;
        let mut weights = Vec::with_capacity(self.len());
        for row in 0..self.len() {
            let mut weight = self.weight(row) as f64;
            if is_balanced {
                let class = self.labels(row)[0] as usize;
                weight /= self.classes.label_weights[class] as f64;
            }
            weights.push(weight);
        }
        let mean = weights.iter().sum::<f64>() / self.len() as f64;
        weights
            .iter()
            .map(|weight| (weight / mean) as f32)
            .collect()
    }
}

/// Each row's fold, as in [`Selection::grouped_folds`]. It means nothing for a row that is in none
/// of the `strata`.
pub(super) fn deal_strata(strata: &[Vec<usize>], group_of: &[u32], folds: usize) -> Vec<usize> {
    let mut strata = grouped_strata(strata, group_of);
    for groups in &mut strata {
        // The small groups come last, and fill the gaps.
        groups.sort_by_key(|group| Reverse(group.rows));
    }
    let fold_of_group = deal_groups(&strata, folds, group_of.len());
    let fold_of = |&group: &u32| fold_of_group[group as usize];
    group_of.iter().map(fold_of).collect()
}

/// Rows that must be in one fold.
#[derive(Clone, Copy, Default)]
struct RowGroup {
    number: usize,
    rows: usize,
    /// The stratum of which it has the largest share.
    stratum: usize,
    share_of_stratum: f32,
}

/// The groups of each stratum, in the order of their first rows there.
fn grouped_strata(strata: &[Vec<usize>], group_of: &[u32]) -> Vec<Vec<RowGroup>> {
    let mut groups = vec![RowGroup::default(); group_of.len()];
    let mut rows_in_stratum = vec![0; group_of.len()];
    let mut numbers_by_stratum = Vec::new();
    for (stratum, rows) in strata.iter().enumerate() {
        let mut numbers = Vec::new();
        for &row in rows {
            let number = group_of[row] as usize;
            if rows_in_stratum[number] == 0 {
                numbers.push(number);
            }
            rows_in_stratum[number] += 1;
        }
        for &number in &numbers {
            let rows_here = std::mem::take(&mut rows_in_stratum[number]);
            let share = rows_here as f32 / rows.len() as f32;
            let group = &mut groups[number];
            group.number = number;
            group.rows += rows_here;
            if share > group.share_of_stratum {
                group.stratum = stratum;
                group.share_of_stratum = share;
            }
        }
        numbers_by_stratum.push(numbers);
    }

    let mut grouped = Vec::new();
    for (stratum, numbers) in numbers_by_stratum.into_iter().enumerate() {
        let met = numbers.into_iter().map(|number| groups[number]);
        grouped.push(met.filter(|group| group.stratum == stratum).collect());
    }
    grouped
}

/// A fold while one stratum is dealt. The least, in the order of these fields, takes the next group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FoldLoad {
    rows_of_stratum: usize,
    rows: usize,
    fold: usize,
}

/// The fold of each group's number, all of which are less than `numbers`.
fn deal_groups(strata: &[Vec<RowGroup>], folds: usize, numbers: usize) -> Vec<usize> {
    let mut fold_of_group = vec![0; numbers];
    let mut rows_of_fold = vec![0; folds];
    for groups in strata {
        let load_of = |fold| FoldLoad {
            rows_of_stratum: 0,
            rows: rows_of_fold[fold],
            fold,
        };
        let mut loads: BinaryHeap<_> = (0..folds).map(load_of).map(Reverse).collect();
        for group in groups {
            if let Some(mut least) = loads.peek_mut() {
                let Reverse(load) = &mut *least;
                load.rows_of_stratum += group.rows;
                load.rows += group.rows;
                rows_of_fold[load.fold] = load.rows;
                fold_of_group[group.number] = load.fold;
            }
        }
    }
    fold_of_group
}

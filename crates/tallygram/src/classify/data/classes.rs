//! The labels of the training rows, in their canonical order, and how much each weighs.

use std::cmp::Reverse;

use crate::{Error, Result};

/// What a weight or a count of 1 is stored as. They are whole numbers of millionths, so that the
/// order of adding never matters.
pub(crate) const UNIT: u64 = 1_000_000;

pub(crate) const TOO_HEAVY: Error = Error::Limit {
    what: "weighted features",
    limit: u64::MAX / UNIT,
    remedy: "make the weights smaller",
};

/// Rows that have the same labels. Features are counted by group, so that a row with several labels
/// costs no more than a row with one.
#[derive(Clone)]
pub(crate) struct LabelGroup {
    pub labels: Vec<u32>,
    pub rows: u64,
    pub weight: u64,
}

impl LabelGroup {
    pub fn without_rows(labels: &[u32]) -> Self {
        Self {
            labels: labels.to_vec(),
            rows: 0,
            weight: 0,
        }
    }

    /// Adds so many copies of a row.
    pub fn add(&mut self, copies: u32, weight_of_each: u64) -> Result<()> {
        let weight = weight_of_each.checked_mul(copies.into()).ok_or(TOO_HEAVY)?;
        self.weight = self.weight.checked_add(weight).ok_or(TOO_HEAVY)?;
        self.rows += u64::from(copies);
        Ok(())
    }
}

/// A class's number is its place in `labels`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Classes {
    /// By falling number of rows, and then by their bytes.
    pub labels: Vec<String>,
    pub label_rows: Vec<u64>,
    pub label_weights: Vec<u64>,
    /// Of all rows. With several labels to a row, or none, these are not the sums over the classes.
    pub rows: u64,
    pub weight: u64,
    pub multi_label: bool,
}

impl Classes {
    /// The classes of `groups`, whose labels are indexes of `names`, and become the classes' numbers.
    pub fn of_groups(
        names: &[String],
        groups: &mut [LabelGroup],
        multi_label: bool,
    ) -> Result<Self> {
        let mut classes = Self {
            labels: names.to_vec(),
            label_rows: vec![0; names.len()],
            label_weights: vec![0; names.len()],
            rows: 0,
            weight: 0,
            multi_label,
        };
        for group in groups.iter() {
            classes.rows += group.rows;
            classes.weight = classes.weight.checked_add(group.weight).ok_or(TOO_HEAVY)?;
            for &label in &group.labels {
                classes.label_rows[label as usize] += group.rows;
                classes.label_weights[label as usize] += group.weight;
            }
        }
        let new_numbers = classes.rank();
        for group in groups {
            let labels = group.labels.iter();
            group.labels = labels
                .filter_map(|&label| new_numbers[label as usize])
                .collect();
        }
        Ok(classes)
    }

    /// Sorts the labels and drops those without rows. Returns each one's new number.
    pub fn rank(&mut self) -> Vec<Option<u32>> {
        let mut ranked: Vec<usize> = (0..self.len()).collect();
        ranked.retain(|&label| self.label_rows[label] > 0);
        ranked.sort_by_key(|&label| (Reverse(self.label_rows[label]), &self.labels[label]));

        let mut new_numbers = vec![None; self.len()];
        for (new, &old) in ranked.iter().enumerate() {
            new_numbers[old] = Some(new as u32);
        }
        self.labels = at_indexes(&self.labels, &ranked);
        self.label_rows = at_indexes(&self.label_rows, &ranked);
        self.label_weights = at_indexes(&self.label_weights, &ranked);
        new_numbers
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The class of `none_label`, if it has rows and is not the only one.
    pub fn none_class(&self, none_label: Option<&str>) -> Option<usize> {
        let none_label = none_label.filter(|_| self.len() > 1)?;
        self.labels.iter().position(|label| label == none_label)
    }

    /// Whether training could have given these.
    pub fn is_sound(&self) -> bool {
        let are_parts = |parts: &[u64], whole: u64| {
            parts.len() == self.len() && parts.iter().all(|part| (1..=whole).contains(part))
        };
        !self.is_empty()
            && are_parts(&self.label_rows, self.rows)
            && are_parts(&self.label_weights, self.weight)
    }

    /// Each class's share of the rows' weight.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        let weights = self.label_weights.iter();
        weights.map(|&weight| weight as f64 / self.weight as f64)
    }
}

fn at_indexes<T: Clone>(values: &[T], indexes: &[usize]) -> Vec<T> {
    indexes.iter().map(|&index| values[index].clone()).collect()
}

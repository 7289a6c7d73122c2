//! The labels of the training rows, in their canonical order, and how much each weighs.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::classify::options::{Balance, Prior, TrainOptions};
use crate::error::{excerpt, some_of};
use crate::input::{Dataset, warn_of_lookalikes};
use crate::{Error, JobContext, Result};

/// Weights and counts are whole numbers of millionths, so that the order of adding never matters.
pub(crate) const UNIT: u64 = 1_000_000;

pub(crate) const TOO_HEAVY: Error = Error::Limit {
    what: "weighted features",
    limit: u64::MAX / UNIT,
    remedy: "make the weights smaller",
};

/// Rows that have the same labels.
#[derive(Clone, Default)]
pub(crate) struct Group {
    pub labels: Vec<u32>,
    pub rows: u64,
    pub weight: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Classes {
    /// By falling number of rows, and then by their bytes.
    pub labels: Vec<String>,
    pub label_rows: Vec<u64>,
    pub label_weights: Vec<u64>,
    pub rows: u64,
    pub weight: u64,
    pub multi_label: bool,
}

impl Classes {
    /// The classes of `groups`, whose labels are indexes of `names`, and become the classes' numbers.
    pub fn of_groups(names: &[String], groups: &mut [Group], multi_label: bool) -> Result<Self> {
        let zeros = vec![0; names.len()];
        let mut classes = Self {
            labels: names.to_vec(),
            label_rows: zeros.clone(),
            label_weights: zeros,
            multi_label,
            ..Self::default()
        };
        for group in &*groups {
            classes.rows += group.rows;
            classes.weight = classes.weight.checked_add(group.weight).ok_or(TOO_HEAVY)?;
            for &label in &group.labels {
                classes.label_rows[label as usize] += group.rows;
                classes.label_weights[label as usize] += group.weight;
            }
        }
        let numbers = classes.rank();
        for group in groups {
            group.labels = group
                .labels
                .iter()
                .filter_map(|&label| numbers[label as usize])
                .collect();
        }
        Ok(classes)
    }

    /// Sorts the labels and drops those without rows. Returns each one's new number.
    pub fn rank(&mut self) -> Vec<Option<u32>> {
        let mut ranked: Vec<usize> = (0..self.len())
            .filter(|&label| self.label_rows[label] > 0)
            .collect();
        ranked.sort_by_key(|&label| (Reverse(self.label_rows[label]), &self.labels[label]));
        let mut numbers = vec![None; self.len()];
        (0..)
            .zip(&ranked)
            .for_each(|(new, &old)| numbers[old] = Some(new));
        self.labels = ranked
            .iter()
            .map(|&label| self.labels[label].clone())
            .collect();
        for figures in [&mut self.label_rows, &mut self.label_weights] {
            *figures = ranked.iter().map(|&label| figures[label]).collect();
        }
        numbers
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_sound(&self) -> bool {
        let fit = |figures: &[u64], all: u64| {
            figures.len() == self.len() && figures.iter().all(|own| (1..=all).contains(own))
        };
        !self.labels.is_empty()
            && fit(&self.label_rows, self.rows)
            && fit(&self.label_weights, self.weight)
    }

    /// Each class's share of the rows' weight.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        self.label_weights
            .iter()
            .map(|&weight| weight as f64 / self.weight as f64)
    }

    /// Refuses training data that cannot make a classifier, and points out what looks like a slip.
    pub fn review(
        &self,
        dataset: &Dataset,
        options: &TrainOptions,
        job: &JobContext,
    ) -> Result<()> {
        let names = || self.labels.iter().map(String::as_str);
        let unique = self.label_rows.iter().filter(|&&rows| rows == 1).count() as u64;
        if self.labels.is_empty() {
            return Err(Error::Data(format!(
                "{}: there is no row with both a text and a label to train on",
                dataset.name()
            )));
        } else if !options.allow_unique_labels
            && self.rows >= 20
            && 10 * unique >= 9 * self.rows.max(self.len() as u64)
        {
            return Err(Error::Data(format!(
                "{}: {unique} of the {} rows have a label that no other row has ({}), so the label column seems to hold unique ids or free text, \
                 not classes; choose another with --label, or pass --allow-unique-labels",
                dataset.name(),
                self.rows,
                some_of(names().take(3).map(excerpt), 3),
            )));
        }
        let (job, last) = (job, self.len() - 1);
        if last == 0 && !self.multi_label {
            job.warn(format!(
                "every row has the label {}, so the model will predict nothing else",
                excerpt(&self.labels[0])
            ));
        }
        let is_untreated = options.balance == Balance::None && options.prior == Prior::Empirical;
        if is_untreated && !self.multi_label && self.label_rows[0] >= 5 * self.label_rows[last] {
            let [most, fewest] = [0, last].map(|label| {
                format!(
                    "{} for {}",
                    self.label_rows[label],
                    excerpt(&self.labels[label])
                )
            });
            job.note(format!(
                "the classes are very unequal (rows: {most}, {fewest}); if the rare ones matter as much, try --balance weights"
            ));
        }
        warn_of_lookalikes(names(), job);
        let is_joined = |label: &str, separator: char| {
            label.contains(separator)
                && label
                    .split(separator)
                    .all(|part| names().any(|other| other == part.trim()))
        };
        let joined = names().take(200).find_map(|label| {
            Some((
                label,
                [',', ';', '|']
                    .into_iter()
                    .find(|&separator| is_joined(label, separator))?,
            ))
        });
        if let Some((label, separator)) = joined {
            job.warn(format!(
                "{} is taken as one label; if it is several, pass --label-separator '{separator}'",
                excerpt(label)
            ));
        }
        Ok(())
    }
}

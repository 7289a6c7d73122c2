//! Which rows are learned from, and their labels' numbers.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::options::TrainOptions;
use crate::error::{counted, excerpt, some_of};
use crate::input::{Dataset, LabelSet, Rows, warn_of_lookalikes};
use crate::{Error, Result};

/// One thread's record of labels. Rows with the same set of labels form a group.
#[derive(Default)]
pub(super) struct Groups {
    labels: LabelSet,
    numbers: HashMap<Vec<u32>, u32>,
    /// Each group's labels, and how many rows it has.
    groups: Vec<(Vec<u32>, u64)>,
    key: Vec<u32>,
    saw_list: bool,
    without_text: u64,
    without_label: u64,
}

impl Groups {
    /// A row's group, unless it lacks its text or its label.
    pub fn admit(&mut self, rows: &Rows, row: usize) -> Result<Option<u32>> {
        let (has_text, labels) = (!rows.text(row).trim().is_empty(), rows.labels(row, 0));
        let Some(labels) = labels.filter(|_| has_text) else {
            self.without_text += u64::from(labels.is_some());
            self.without_label += u64::from(has_text);
            return Ok(None);
        };
        self.saw_list |= labels.is_list;
        self.key.clear();
        for label in labels.iter() {
            self.key.push(self.labels.number(label)?);
        }
        let group = *self.numbers.entry_ref(&self.key[..]).or_insert_with(|| {
            self.groups.push((self.key.clone(), 0));
            self.groups.len() as u32 - 1
        });
        self.groups[group as usize].1 += 1;
        Ok(Some(group))
    }
}

/// The labels of all threads, numbered by falling count and then by their bytes.
pub(super) struct Classes {
    /// Each label, and how many rows have it.
    pub labels: Vec<(String, u64)>,
    pub rows: u64,
    pub multi_label: bool,
    /// For each thread, the labels of each of its groups.
    pub groups: Vec<Vec<Vec<u32>>>,
}

impl Classes {
    /// Joins the threads' records, and refuses data that cannot make a classifier.
    pub fn settle(shares: Vec<Groups>, dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        let (mut all, mut counts, mut groups) = (LabelSet::default(), Vec::new(), Vec::new());
        for share in &shares {
            let numbers =
                share.labels.names.iter().map(|label| all.number(label)).collect::<Result<Vec<_>>>()?;
            counts.resize(all.names.len(), 0);
            let renumber = |(labels, rows): &(Vec<u32>, u64)| -> Vec<u32> {
                labels
                    .iter()
                    .map(|&label| numbers[label as usize])
                    .inspect(|&label| counts[label as usize] += rows)
                    .collect()
            };
            groups.push(share.groups.iter().map(renumber).collect::<Vec<_>>());
        }
        let mut ranked: Vec<usize> = (0..counts.len()).collect();
        ranked.sort_by_key(|&label| (Reverse(counts[label]), &all.names[label]));
        let mut rank = vec![0; ranked.len()];
        (0..).zip(&ranked).for_each(|(new, &old)| rank[old] = new);
        groups.iter_mut().flatten().flatten().for_each(|label| *label = rank[*label as usize]);

        let sum = |count: fn(&Groups) -> u64| shares.iter().map(count).sum::<u64>();
        for (count, part) in
            [(sum(|share| share.without_text), "text"), (sum(|share| share.without_label), "label")]
        {
            if count > 0 {
                dataset
                    .monitor()
                    .warn(format!("passing over {} with a missing {part}", counted(count, "row")));
            }
        }
        let classes = Self {
            labels: ranked.iter().map(|&label| (all.names[label].clone(), counts[label])).collect(),
            rows: sum(|share| share.groups.iter().map(|(_, rows)| rows).sum()),
            multi_label: options.multi_label || shares.iter().any(|share| share.saw_list),
            groups,
        };
        classes.check(dataset, options)?;
        Ok(classes)
    }

    fn check(&self, dataset: &Dataset, options: &TrainOptions) -> Result<()> {
        let names = || self.labels.iter().map(|(label, _)| label.as_str());
        let unique = self.labels.iter().filter(|(_, rows)| *rows == 1).count() as u64;
        if self.labels.is_empty() {
            return Err(Error::Data(format!(
                "{}: there is no row with both a text and a label to train on",
                dataset.name()
            )));
        } else if !options.allow_unique_labels
            && self.rows >= 20
            && 10 * unique >= 9 * self.rows
            && 10 * unique >= 9 * self.labels.len() as u64
        {
            return Err(Error::Data(format!(
                "{}: {unique} of the {} rows have a label that no other row has ({}), so the label column seems to hold unique ids or free text, \
                 not classes; choose another with --label, or pass --allow-unique-labels",
                dataset.name(),
                self.rows,
                some_of(names().take(3).map(excerpt), 3),
            )));
        }
        let monitor = dataset.monitor();
        if self.labels.len() == 1 && !self.multi_label {
            monitor.warn(format!(
                "every row has the label {}, so the model will predict nothing else",
                excerpt(&self.labels[0].0)
            ));
        }
        warn_of_lookalikes(names(), monitor);
        let is_joined = |label: &str, separator: char| {
            label.contains(separator)
                && label.split(separator).all(|part| names().any(|other| other == part.trim()))
        };
        let joined = names().take(200).find_map(|label| {
            Some((label, [',', ';', '|'].into_iter().find(|&separator| is_joined(label, separator))?))
        });
        if let Some((label, separator)) = joined {
            monitor.warn(format!(
                "{} is taken as one label; if it is several, pass --label-separator '{separator}'",
                excerpt(label)
            ));
        }
        Ok(())
    }
}

//! The labels of some rows: as users see them, and as the numbers of classes.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use super::rows::HeldRow;
use crate::classify::TrainOptions;
use crate::error::{excerpt, some_of};
use crate::input::{Dataset, LabelSet, warn_of_lookalikes};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// The first rounds of labelling may well bring a new label with nearly every row. With so many
/// labels and hardly more rows, the column holds something else.
const LEAST_LABELS_OF_IDS: usize = 1000;
const LABELS_PER_HUNDRED_IDS: usize = 90;
const LABELS_SHOWN: usize = 3;

/// What a row is labelled with. In JSON it is a string, or a list of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum RowLabels {
    /// Its label, where each row has one.
    One(String),
    /// Its labels, where a row may have any number.
    Any(Vec<String>),
}

impl RowLabels {
    /// The labels, in either case.
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(label) => std::slice::from_ref(label),
            Self::Any(labels) => labels,
        }
    }
}

impl fmt::Display for RowLabels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_slice() {
            [] => f.write_str("(no label)"),
            labels => f.write_str(&labels.join(", ")),
        }
    }
}

/// Rows that have a text and labels.
pub(super) struct LabelledRows<'a> {
    pub rows: Vec<HeldRow<'a>>,
    /// A class's number is its place here. The commonest come first, as in a classifier.
    pub names: Vec<String>,
    /// Each row's classes, in rising order.
    pub classes_of: Vec<Vec<u32>>,
    pub is_multi_label: bool,
}

impl<'a> LabelledRows<'a> {
    /// Takes those of `rows` that are examples. A list of labels in any makes them `multi_label` too.
    pub fn new(rows: &[HeldRow<'a>], multi_label: bool, job: &JobContext) -> Result<Self> {
        let mut labelled = Self {
            rows: Vec::new(),
            names: Vec::new(),
            classes_of: Vec::new(),
            is_multi_label: multi_label,
        };
        let mut names = LabelSet::default();
        for &row in rows {
            let Some(labels) = row.labels().filter(|_| row.has_text()) else {
                continue;
            };
            let classes = labels.iter().map(|label| names.number(label));
            labelled.classes_of.push(classes.collect::<Result<_>>()?);
            labelled.rows.push(row);
            labelled.is_multi_label |= labels.is_list;
        }
        labelled.names = names.names;
        labelled.put_commonest_first();
        labelled.refuse_ids()?;
        warn_of_lookalikes(labelled.names.iter().map(String::as_str), job);
        Ok(labelled)
    }

    /// How many rows each class has.
    pub fn class_rows(&self) -> Vec<u64> {
        let mut class_rows = vec![0; self.names.len()];
        for &class in self.classes_of.iter().flatten() {
            class_rows[class as usize] += 1;
        }
        class_rows
    }

    fn put_commonest_first(&mut self) {
        let class_rows = self.class_rows();
        let mut ranked: Vec<usize> = (0..self.names.len()).collect();
        ranked.sort_by_key(|&class| (Reverse(class_rows[class]), &self.names[class]));
        let mut new_numbers = vec![0; ranked.len()];
        for (new, &old) in (0..).zip(&ranked) {
            new_numbers[old] = new;
        }
        for classes in &mut self.classes_of {
            for class in classes.iter_mut() {
                *class = new_numbers[*class as usize];
            }
            classes.sort_unstable();
        }
        self.names = ranked.iter().map(|&old| self.names[old].clone()).collect();
    }

    fn refuse_ids(&self) -> Result<()> {
        let labels = self.names.len();
        let given: usize = self.classes_of.iter().map(Vec::len).sum();
        if labels < LEAST_LABELS_OF_IDS || 100 * labels < LABELS_PER_HUNDRED_IDS * given {
            return Ok(());
        }
        let problem = format!(
            "{} rows have {labels} different labels ({}), so the label column seems to hold unique \
             ids or free text, not classes; choose another with {}",
            self.rows.len(),
            some_of(self.names.iter().map(|name| excerpt(name)), LABELS_SHOWN),
            Setting::Label,
        );
        let file = self.rows[0].file();
        Err(Error::in_file(ErrorKind::UnfitLabels, file, problem))
    }

    pub fn texts(&self) -> Vec<&'a str> {
        self.rows.iter().map(|row| row.text()).collect()
    }

    /// Whether there is anything for a classifier to tell apart.
    pub fn has_different_labels(&self) -> bool {
        let mut pairs = self.classes_of.windows(2);
        pairs.any(|pair| pair[0] != pair[1])
    }

    /// The rows as something to train on. A classifier's classes get the numbers that they have
    /// here, since the labels are those numbers, all of one length.
    pub fn as_dataset(&self) -> Dataset {
        let name = |class: &u32| format!("{class:010}");
        let rows = self.texts().into_iter().zip(&self.classes_of);
        if self.is_multi_label {
            Dataset::from_multi_labelled(rows.map(|(text, all)| (text, all.iter().map(name))))
        } else {
            Dataset::from_labelled(rows.map(|(text, only)| (text, name(&only[0]))))
        }
    }

    pub fn train_options(&self, seed: u64) -> TrainOptions {
        TrainOptions {
            multi_label: self.is_multi_label,
            allow_unique_labels: true,
            seed,
            ..TrainOptions::default()
        }
    }

    /// The labels of these classes, of which there must be one unless the rows are multi-label.
    pub fn labels_of(&self, classes: &[u32]) -> RowLabels {
        let name = |&class: &u32| self.names[class as usize].clone();
        if self.is_multi_label {
            RowLabels::Any(classes.iter().map(name).collect())
        } else {
            RowLabels::One(name(&classes[0]))
        }
    }
}

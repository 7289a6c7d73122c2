//! The different labels of a dataset.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::error::{excerpt, some_of};
use crate::{Error, JobContext, Result};

/// The most labels in a model or an evaluation.
const LABEL_LIMIT: usize = 50_000;

/// How many groups of alike labels a warning names.
const LOOKALIKES_NAMED: usize = 5;

/// Labels numbered in the order in which they were met.
#[derive(Clone, Debug, Default)]
pub(crate) struct LabelSet {
    numbers: HashMap<String, u32>,
    pub names: Vec<String>,
}

impl LabelSet {
    /// The number of `label`, which gets the next one if it is new.
    pub fn number(&mut self, label: &str) -> Result<u32> {
        if let Some(&number) = self.numbers.get(label) {
            return Ok(number);
        }
        if self.names.len() == LABEL_LIMIT {
            return Err(Error::Limit {
                what: "different labels",
                limit: LABEL_LIMIT as u64,
                remedy: "the label column seems to hold unique ids or free text, not classes; choose another column",
            });
        }
        let number = self.names.len() as u32;
        self.numbers.insert(label.to_owned(), number);
        self.names.push(label.to_owned());
        Ok(number)
    }
}

/// Warns of labels that differ only in how they were typed, which are likely to be slips.
pub(crate) fn warn_of_lookalikes<'a>(labels: impl Iterator<Item = &'a str>, job: &JobContext) {
    let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for label in labels {
        groups.entry(folded_label(label)).or_default().push(label);
    }
    let mut lookalikes = Vec::new();
    for mut group in groups.into_values() {
        if group.len() > 1 {
            group.sort_unstable();
            let quoted: Vec<String> = group.into_iter().map(excerpt).collect();
            lookalikes.push(quoted.join(" and "));
        }
    }
    if !lookalikes.is_empty() {
        job.warn(format!(
            "these labels differ only in letter case, width, spacing or a final stop, and are kept apart: {}",
            some_of(lookalikes, LOOKALIKES_NAMED)
        ));
    }
}

/// A label without what typing may vary: letter case, width, spacing and final punctuation.
pub(crate) fn folded_label(label: &str) -> String {
    let lower = label.nfkc().collect::<String>().to_lowercase();
    let unpunctuated = lower.trim_end_matches(['.', ',', ';', ':']);
    let is_space = |c: char| c <= ' ' || c.is_whitespace();
    let words: Vec<&str> = unpunctuated
        .split(is_space)
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ")
}

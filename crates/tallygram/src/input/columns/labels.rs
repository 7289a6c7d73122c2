//! Labels: their canonical spelling, lists of them in a cell, and their numbering.

use std::borrow::Cow;

use hashbrown::HashMap;
use serde_json::Value;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::{excerpt, some_of};
use crate::input::cell::Cell;
use crate::{Error, JobContext, Result};

/// The most labels in a model or an evaluation.
const LABEL_LIMIT: usize = 50_000;

/// A label without surrounding space, in NFC, and with `1.0` spelled `1`: programs that pass a
/// table along turn whole numbers into decimals at will.
pub(crate) fn canonical_label(label: &str) -> Cow<'_, str> {
    let label = label.trim();
    if let Some((whole, fraction)) = label.split_once('.')
        && !fraction.is_empty()
        && fraction.bytes().all(|digit| digit == b'0')
        && whole.parse::<i64>().is_ok()
    {
        return whole.into();
    }
    if label.is_ascii() || is_nfc(label) {
        label.into()
    } else {
        label.nfc().collect::<String>().into()
    }
}

/// Hands a cell's labels to `add`, and returns whether the cell is a list; `None` if it is
/// something that cannot hold labels.
pub(crate) fn split_labels(
    cell: Cell<&str>,
    separator: Option<&str>,
    mut add: impl FnMut(&str),
) -> Option<bool> {
    let mut add = |label: &str| {
        let label = canonical_label(label);
        if !label.is_empty() {
            add(&label);
        }
    };
    let list = match cell {
        Cell::Missing => return Some(false),
        Cell::Nested(json) => list_of(json)?,
        Cell::Text(text) | Cell::Scalar(text) => match (list_in_text(text.trim()), separator) {
            (Some(list), _) => list,
            (None, Some(separator)) => {
                text.split(separator).for_each(add);
                return Some(true);
            }
            (None, None) => {
                add(text);
                return Some(false);
            }
        },
    };
    list.iter().for_each(|label| add(label));
    Some(true)
}

fn list_of(json: &str) -> Option<Vec<String>> {
    let label = |value| match value {
        Value::String(label) => Some(label),
        Value::Null => Some(String::new()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    };
    serde_json::from_str::<Vec<Value>>(json)
        .ok()?
        .into_iter()
        .map(label)
        .collect()
}

/// A list as it lands in a CSV cell: `["a", "b"]` from JSON, or `['a', 'b']` from pandas.
fn list_in_text(text: &str) -> Option<Vec<String>> {
    if !text.starts_with('[') || !text.ends_with(']') {
        return None;
    }
    list_of(text).or_else(|| list_of(&text.replace('\'', "\"")))
}

/// Labels numbered in the order in which they were met.
#[derive(Clone, Debug, Default)]
pub(crate) struct LabelSet {
    numbers: HashMap<String, u32>,
    pub names: Vec<String>,
}

impl LabelSet {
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
    let plain = |label: &str| {
        let label = label.nfkc().collect::<String>().to_lowercase();
        let words = label
            .trim_end_matches(['.', ',', ';', ':'])
            .split(|c: char| c <= ' ' || c.is_whitespace());
        words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut labels: Vec<_> = labels.map(|label| (plain(label), label)).collect();
    labels.sort();
    let groups = labels
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|group| group.len() > 1);
    let spellings = |group: &[(String, &str)]| {
        group
            .iter()
            .map(|(_, label)| excerpt(label))
            .collect::<Vec<_>>()
            .join(" and ")
    };
    let list = some_of(groups.map(spellings), 5);
    if !list.is_empty() {
        job
            .warn(format!("these labels differ only in letter case, width, spacing or a final stop, and are kept apart: {list}"));
    }
}

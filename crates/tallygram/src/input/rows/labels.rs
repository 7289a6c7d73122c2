//! The labels in a cell, and their canonical spelling.

use std::borrow::Cow;

use serde_json::Value;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::cell::Cell;

/// A label without surrounding space, in NFC, and with `1.0` spelled `1`: programs that pass a
/// table along turn whole numbers into decimals at will.
pub(crate) fn canonical_label(label: &str) -> Cow<'_, str> {
    let label = label.trim();
    if let Some((whole, fraction)) = label.split_once('.')
        && !fraction.is_empty()
        && fraction.bytes().all(|digit| digit == b'0')
        && whole.parse::<i64>().is_ok()
    {
        return Cow::Borrowed(whole);
    }
    if label.is_ascii() || is_nfc(label) {
        Cow::Borrowed(label)
    } else {
        Cow::Owned(label.nfc().collect())
    }
}

/// How a cell holds its labels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LabelForm {
    /// One label, or none if the cell is empty.
    Single,
    /// Any number of labels.
    List,
}

/// Hands each of a cell's labels to `add`, in its canonical spelling. Returns `None` for a cell that
/// cannot hold labels.
pub(super) fn split_labels(
    cell: Cell<&str>,
    separator: Option<&str>,
    mut add: impl FnMut(&str),
) -> Option<LabelForm> {
    let mut add_canonical = |label: &str| {
        let label = canonical_label(label);
        if !label.is_empty() {
            add(&label);
        }
    };
    let list = match cell {
        Cell::Missing => return Some(LabelForm::Single),
        Cell::Nested(json) => Some(json_list(json)?),
        Cell::Text(text) | Cell::Scalar(text) => list_in_text(text.trim()),
    };
    if let Some(list) = list {
        for label in &list {
            add_canonical(label);
        }
        Some(LabelForm::List)
    } else if let Some(separator) = separator {
        for label in cell.content().split(separator) {
            add_canonical(label);
        }
        Some(LabelForm::List)
    } else {
        add_canonical(cell.content());
        Some(LabelForm::Single)
    }
}

/// The items of a JSON array, unless one of them is an array or an object.
fn json_list(json: &str) -> Option<Vec<String>> {
    let items: Vec<Value> = serde_json::from_str(json).ok()?;
    let label_of = |item| match item {
        Value::String(label) => Some(label),
        Value::Null => Some(String::new()),
        Value::Bool(_) | Value::Number(_) => Some(item.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    };
    items.into_iter().map(label_of).collect()
}

/// A list as it lands in a CSV cell: `["a", "b"]` from JSON, or `['a', 'b']` from pandas.
fn list_in_text(text: &str) -> Option<Vec<String>> {
    if !text.starts_with('[') || !text.ends_with(']') {
        return None;
    }
    json_list(text).or_else(|| json_list(&text.replace('\'', "\"")))
}

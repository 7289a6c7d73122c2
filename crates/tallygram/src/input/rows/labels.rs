//! The labels in a cell, and their canonical spelling.

use std::borrow::Cow;

use hashbrown::HashSet;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::cell::Cell;
use super::literal::{Literal, may_be_literal, parse_literal};
use crate::Setting;
use crate::error::excerpt;

/// What fastText puts before each label.
pub(crate) const LABEL_PREFIX: &str = "__label__";

/// What may stand between two labels that have the prefix, apart from space.
const PREFIXED_SEPARATORS: [char; 3] = [',', ';', '|'];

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

/// How the labels in an input's cells are written.
#[derive(Default)]
pub(crate) struct LabelSyntax {
    separator: Option<String>,
    /// The labels of a model that look like structure. They stand for themselves.
    verbatim: HashSet<String>,
    /// Whether someone is filling the labels in, so that a row with only blanks has yet to get any.
    pub is_partly_filled: bool,
}

impl LabelSyntax {
    /// `known_labels` are those of the model that reads the input, if one does.
    pub fn new(separator: Option<String>, known_labels: &[String]) -> Self {
        let looks_structured =
            |label: &&String| may_be_literal(label) || label.starts_with(LABEL_PREFIX);
        let verbatim = known_labels.iter().filter(looks_structured).cloned();
        Self {
            separator,
            verbatim: verbatim.collect(),
            is_partly_filled: false,
        }
    }

    pub(super) fn separator(&self) -> Option<&str> {
        self.separator.as_deref()
    }

    /// Hands each of a cell's labels to `add`, in its canonical spelling. An error says what the
    /// cell holds instead.
    #[inline]
    pub(super) fn split(
        &self,
        cell: Cell<&str>,
        add: &mut impl FnMut(&str),
    ) -> Result<LabelForm, String> {
        if cell == Cell::Missing {
            return Ok(LabelForm::Single);
        }
        let text = cell.content().trim();
        if may_be_literal(text) && !self.verbatim.contains(text) {
            return self.split_literal(text, add);
        }
        Ok(self.split_plain(text, add))
    }

    fn split_literal(&self, text: &str, add: &mut impl FnMut(&str)) -> Result<LabelForm, String> {
        match (parse_literal(text), &self.separator) {
            (Literal::List(labels), _) if is_indicator_row(&labels, text) => Err(format!(
                "{}, which marks labels with 1 and 0, or true and false; list their names, or give each a column",
                excerpt(text)
            )),
            (Literal::List(labels), _) => {
                for label in &labels {
                    self.add_label(label, add);
                }
                Ok(LabelForm::List)
            }
            (Literal::Label(label), _) => Ok(self.split_plain(&label, add)),
            (Literal::Unquoted(inner), Some(separator)) if is_comma(separator) => {
                for label in inner.split(separator) {
                    self.add_label(label.trim().trim_matches('"'), add);
                }
                Ok(LabelForm::List)
            }
            // Its brackets would be dropped here, and kept around a label that stands alone.
            (Literal::Unquoted(inner), Some(separator)) if inner.contains(separator) => {
                Err(format!(
                    "{}, but only a list with commas may stand in brackets; remove them",
                    excerpt(text)
                ))
            }
            (Literal::Unquoted(inner), None) if inner.contains(',') => Err(format!(
                "{}, which looks like a list without quotes; if it is one, pass {} ','",
                excerpt(text),
                Setting::LabelSeparator
            )),
            (Literal::Plain | Literal::Unquoted(_), _) => Ok(self.split_plain(text, add)),
            (Literal::Unfit, _) => Err(format!(
                "a list or an object, not a label or a list of labels: {}",
                excerpt(text)
            )),
        }
    }

    #[inline]
    fn split_plain(&self, text: &str, add: &mut impl FnMut(&str)) -> LabelForm {
        let Some(separator) = &self.separator else {
            return self.add_label(text, add);
        };
        for label in text.split(separator.as_str()) {
            let label = label.trim();
            if may_be_literal(label) && is_comma(separator) {
                self.add_label(self.without_brackets(label), add);
            } else {
                self.add_label(label, add);
            }
        }
        LabelForm::List
    }

    /// Where commas separate labels, `[a]` is a list of one, and so it is in `[a],[b]` too.
    #[cold]
    fn without_brackets<'a>(&self, label: &'a str) -> &'a str {
        match parse_literal(label) {
            Literal::Unquoted(inner) if !self.verbatim.contains(label) => inner,
            _ => label,
        }
    }

    /// One label, unless fastText's prefix shows that there are several.
    #[inline]
    fn add_label(&self, label: &str, add: &mut impl FnMut(&str)) -> LabelForm {
        let label = canonical_label(label);
        if label.starts_with(LABEL_PREFIX) && !self.verbatim.contains(label.as_ref()) {
            return add_prefixed(&label, add);
        }
        if !label.is_empty() {
            add(&label);
        }
        LabelForm::Single
    }
}

fn add_prefixed(text: &str, add: &mut impl FnMut(&str)) -> LabelForm {
    let mut count = 0;
    for part in text.split(LABEL_PREFIX) {
        let label = canonical_label(part.trim_end().trim_end_matches(PREFIXED_SEPARATORS));
        if !label.is_empty() {
            add(&label);
            count += 1;
        }
    }
    if count > 1 {
        LabelForm::List
    } else {
        LabelForm::Single
    }
}

/// Programs print lists with commas. With any other separator, brackets are part of a label.
fn is_comma(separator: &str) -> bool {
    separator.trim() == ","
}

/// Whether the list that is written as `text` holds truth values, or is too long to name the
/// classes 0 and 1, as `[0, 1, 0]` is.
fn is_indicator_row(labels: &[String], text: &str) -> bool {
    // In quotes, such a word is a label's name.
    let is_truth_value = |label: &String| {
        matches!(label.as_str(), "True" | "False" | "true" | "false")
            && text
                .split(label.as_str())
                .skip(1)
                .all(|after| !after.starts_with(['"', '\'']))
    };
    if !labels.is_empty() && labels.iter().all(is_truth_value) {
        return true;
    }
    let is_bit = |label: &String| matches!(canonical_label(label).as_ref(), "0" | "1");
    labels.len() > 2 && labels.iter().all(is_bit)
}

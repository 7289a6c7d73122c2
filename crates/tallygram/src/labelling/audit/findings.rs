//! What an audit finds, as plain data.

use serde::Serialize;

use crate::labelling::labels::RowLabels;
use crate::named::named_enum;

/// The result of [`audit`](crate::labelling::audit).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The rows that are worth a look, or else as many as [`top`](crate::labelling::AuditOptions::top)
    /// asks for. The likeliest to be wrong comes first. Rows that cannot be judged are never here.
    pub rows: Vec<AuditedRow>,
    /// How many rows have a text and a label.
    pub labelled_rows: u64,
    /// How many of those are worth a look: another label is likelier, or as many equal texts have another.
    pub doubted_rows: u64,
    /// How many cannot be judged, since no other text has their label.
    pub unjudged_rows: u64,
    /// Texts that occur with different labels, in the order of their first rows.
    pub conflicts: Vec<TextConflict>,
    /// Pairs of labels that may be one, the most confused first.
    pub confused_labels: Vec<ConfusedLabels>,
    /// Labels with too few different texts to learn from, the rarest first.
    pub rare_labels: Vec<RareLabel>,
}

named_enum! {
    /// What a row's place in an audit rests on.
    pub enum Reason ("reason") {
        /// How unlikely its label is, going by the other texts.
        Unlikely = "unlikely",
        /// That too, but rows with an equal text have another label.
        Conflict = "conflict",
        /// Its label seems to be a commoner one, typed differently.
        Spelling = "spelling",
    }
}

/// A labelled row, as the other rows judge it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuditedRow {
    /// The input that has it.
    pub file: String,
    /// Its place among the data rows there, counted from 1.
    pub row: u64,
    /// Its text.
    pub text: String,
    /// What it is labelled with.
    pub label: RowLabels,
    /// From 0 to 1. With several labels to a row, it is that of the least likely choice: to give a
    /// label, or to leave one out.
    pub label_probability: f64,
    /// What is likelier, if anything is.
    pub suggested_label: Option<RowLabels>,
    /// Why it is listed.
    pub reason: Reason,
    /// Its words that speak most for the suggested label, in small letters.
    pub words: Vec<String>,
}

/// A text that occurs with different labels, whatever its letter case and spacing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TextConflict {
    /// As its first row has it.
    pub text: String,
    /// Each way of labelling it, with its number of rows. The commonest comes first.
    pub labels: Vec<(RowLabels, u64)>,
}

/// Two labels that a classifier can hardly tell apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ConfusedLabels {
    /// The commoner comes first.
    pub labels: [String; 2],
    /// How many rows have either.
    pub rows: u64,
    /// How many of those are taken for the other.
    pub confused_rows: u64,
}

/// A label with too few different texts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RareLabel {
    /// The label.
    pub label: String,
    /// How many rows have it.
    pub rows: u64,
    /// The same, with twins counted once.
    pub texts: u64,
}

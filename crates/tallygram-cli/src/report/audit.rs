//! The page of `audit`.

use askama::Template;
use tallygram::labelling::{Audit, AuditedRow, Reason, TextConflict};

use super::provenance::Provenance;
use crate::terminal::labelling::{audit_facts, row_names, shortened};
use crate::terminal::numbers::percent;
use crate::terminal::printable;

/// How many rows, and how many conflicts, the page has room for.
const MOST_LISTED: usize = 500;

/// How many characters of a text are shown.
const TEXT_CHARS: usize = 1200;

#[derive(Template)]
#[template(path = "audit.html")]
pub struct AuditPage<'a> {
    audit: &'a Audit,
    provenance: Provenance,
    facts: Vec<(&'static str, String)>,
    /// Each with what it is called.
    rows: Vec<(String, &'a AuditedRow)>,
    conflicts: &'a [TextConflict],
}

impl<'a> AuditPage<'a> {
    pub fn new(audit: &'a Audit, provenance: Provenance, has_several_inputs: bool) -> Self {
        let names = row_names(
            audit.rows.iter().map(|row| (row.file.as_str(), row.row)),
            has_several_inputs,
        );
        let rows = names.into_iter().zip(&audit.rows);
        Self {
            audit,
            provenance,
            facts: audit_facts(audit),
            rows: rows.take(MOST_LISTED).collect(),
            conflicts: &audit.conflicts[..audit.conflicts.len().min(MOST_LISTED)],
        }
    }
}

// The template calls what follows.

/// The pieces of a row's text, each with whether it is one of the words that speak for another label.
fn marked(row: &AuditedRow) -> Vec<(String, bool)> {
    let chars: Vec<char> = shown_text(&row.text).chars().collect();
    let mut pieces = Vec::new();
    for piece in chars.chunk_by(|a, b| a.is_alphanumeric() == b.is_alphanumeric()) {
        let piece = String::from_iter(piece);
        let is_marked = row.words.contains(&piece.to_lowercase());
        pieces.push((piece, is_marked));
    }
    pieces
}

fn is_conflict(row: &AuditedRow) -> bool {
    row.reason == Reason::Conflict
}

fn shown_text(text: &str) -> String {
    shown(shortened(text, TEXT_CHARS))
}

fn shown(value: impl ToString) -> String {
    printable(&value.to_string()).into_owned()
}

fn label_probability(row: &AuditedRow) -> String {
    percent(row.label_probability)
}

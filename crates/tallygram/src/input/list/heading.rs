//! The title and the header above a list's entries.

use crate::Place;

/// A line of a list, and where it stands. Its cells have tabs between them.
pub(crate) type ListLine = (Place, String);

/// The words that people make a list's headings of. Each may also be a plural.
const HEADING_WORDS: [&str; 22] = [
    "boost",
    "character",
    "facteur",
    "factor",
    "faktor",
    "id",
    "index",
    "keyword",
    "label",
    "letter",
    "list",
    "name",
    "of",
    "phrase",
    "product",
    "pronunciation",
    "symbol",
    "term",
    "text",
    "token",
    "weight",
    "word",
];

/// How many lines a title and a header may take together.
const MOST_HEADING_LINES: usize = 5;

pub(crate) fn without_heading(mut lines: Vec<ListLine>) -> Vec<ListLine> {
    let first_lines = lines.iter().take(MOST_HEADING_LINES);
    let rows: Vec<Vec<&str>> = first_lines.map(|(_, line)| cells(line)).collect();
    let heading_lines = heading_rows(&rows);
    lines.drain(..heading_lines);
    lines
}

fn cells(line: &str) -> Vec<&str> {
    line.trim_end().split('\t').collect()
}

fn heading_rows(rows: &[Vec<&str>]) -> usize {
    // Only a title, which has one cell, may stand above a header of several.
    if let Some(index) = rows.iter().position(|row| row.len() > 1) {
        let row = &rows[index];
        let has_digit = |cell: &&str| cell.contains(|c: char| c.is_ascii_digit());
        if row.iter().any(|cell| is_heading(cell)) && !row.iter().any(has_digit) {
            return index + 1;
        }
    }
    let is_lone_heading = |row: &Vec<&str>| row.len() == 1 && is_heading(row[0]);
    usize::from(rows.len() > 1 && is_lone_heading(&rows[0]))
}

fn is_heading(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let mut words = cell
        .split([' ', '_', ':'])
        .filter(|word| !word.is_empty())
        .peekable();
    let is_listed = |word: &str| HEADING_WORDS.contains(&word.strip_suffix('s').unwrap_or(word));
    // "of" alone is a word like any other.
    words.peek().is_some_and(|&first| first != "of") && words.all(is_listed)
}

//! The title and the header above a list's entries.

use crate::Place;
use crate::input::rows::parse_number;

/// A line of a list, and where it stands. Its cells have tabs between them.
pub(crate) type ListLine = (Place, String);

/// The words that people make a list's headings of. Each may also be a plural.
const HEADING_WORDS: [&str; 16] = [
    "character",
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
    "symbol",
    "term",
    "text",
    "token",
    "word",
];

/// How many lines a title and a header may take together.
const MOST_HEADING_LINES: usize = 5;

pub(crate) fn without_heading(mut lines: Vec<ListLine>) -> Vec<ListLine> {
    let first_lines = lines.iter().take(MOST_HEADING_LINES + 1);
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
        let is_above_numbers = rows.get(index + 1).is_some_and(|next| has_number(next));
        if row.iter().all(|cell| may_be_name(cell)) && (is_above_numbers || is_heading(row[0])) {
            return index + 1;
        }
    }
    let is_lone_heading = |row: &Vec<&str>| row.len() == 1 && is_heading(row[0]);
    usize::from(rows.len() > 1 && is_lone_heading(&rows[0]))
}

fn has_number(row: &[&str]) -> bool {
    row.iter()
        .any(|cell| matches!(parse_number(cell), Ok(Some(_))))
}

/// A number that is spoilt or missing, such as `about 20`, `n/a` or `#DIV/0!`, is none.
fn may_be_name(cell: &str) -> bool {
    let is_spoilt = cell.contains(|c: char| c.is_ascii_digit() || c == '#');
    !is_spoilt && parse_number(cell).is_err() && cell.parse::<f64>().is_err()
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

//! Lists that go with the data: a vocabulary, a dictionary, an alphabet or some phrases.
//!
//! Each is read as lines. `tables` makes lines of a spreadsheet's rows, and `heading` finds what
//! stands above a list's entries.

mod heading;
mod tables;

use std::path::Path;

use self::heading::{ListLine, without_heading};
use self::tables::{csv_lines, without_row_numbers, worksheet_lines};
use super::dataset::Dataset;
use super::options::{Format, ReadOptions};
use crate::{Place, Result};

/// The lines of a text file, trimmed and without the blank ones: a vocabulary or a dictionary.
/// Of a CSV file or a workbook, they are the rows below any header, with tabs between their cells.
pub fn read_list(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let lines = read_lines(path.as_ref())?;
    let trimmed = lines.iter().map(|(_, line)| line.trim().to_owned());
    Ok(trimmed.collect())
}

/// The lines of a list that are not blank. Only a table is taken to have a heading.
fn read_lines(path: &Path) -> Result<Vec<ListLine>> {
    let (lines, is_table) = all_lines(path)?;
    Ok(if is_table {
        without_row_numbers(without_heading(lines))
    } else {
        lines
    })
}

/// The same for a list that may have a heading in any format, and comments after `# `.
pub(crate) fn read_commented_lines(path: &Path) -> Result<Vec<ListLine>> {
    let (mut lines, is_table) = all_lines(path)?;
    lines.retain(|(_, line)| !line.starts_with("# "));
    let entries = without_heading(lines);
    Ok(if is_table {
        without_row_numbers(entries)
    } else {
        entries
    })
}

/// The lines that are not blank, and whether they are a table's rows.
fn all_lines(path: &Path) -> Result<(Vec<ListLine>, bool)> {
    let (mut lines, is_table) = match Format::of_input(path) {
        Some(Format::Xlsx) => (worksheet_lines(path)?, true),
        Some(Format::Csv) => (csv_lines(&text_lines(path)?), true),
        _ => (
            (1..).map(Place::Line).zip(text_lines(path)?).collect(),
            false,
        ),
    };
    lines.retain(|(_, line)| !line.trim().is_empty());
    Ok((lines, is_table))
}

fn text_lines(path: &Path) -> Result<Vec<String>> {
    let options = ReadOptions {
        format: Some(Format::Text),
        ..ReadOptions::default()
    };
    let lines = Dataset::open([path], options).and_then(|list| list.texts());
    // The setting for an encoding is for the data, and does not reach a list.
    lines.map_err(|error| error.with_encoding_remedy("save the list as UTF-8"))
}

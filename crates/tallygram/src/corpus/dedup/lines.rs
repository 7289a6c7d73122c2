//! Cuts lines out of a row's text, in whatever form the row is held.

use crate::error::excerpt;
use crate::input::{Format, Rows, with_edited_cell, with_edited_strings};
use crate::output::RowFormat;
use crate::{Error, ErrorKind, Result};

/// The lines that are compared, as they are compared.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split('\n').map(str::trim);
    lines.filter(|line| !line.is_empty())
}

/// Goes through a row's text again, as the cells that it was joined from.
pub(super) struct LineCutter<'a> {
    /// Each of the [`filled_lines`] that is yet to come, and whether it is kept.
    lines: std::vec::IntoIter<(&'a str, bool)>,
}

impl<'a> LineCutter<'a> {
    pub fn new(text: &'a str, are_kept: &[bool]) -> Self {
        let lines: Vec<_> = filled_lines(text).zip(are_kept.iter().copied()).collect();
        Self {
            lines: lines.into_iter(),
        }
    }

    /// What is left of the next cell, if it loses any line.
    pub fn cut(&mut self, cell: &str) -> Option<String> {
        let mut left = String::new();
        for line in cell.split_inclusive('\n') {
            if self.keeps(line.trim()) {
                left.push_str(line);
            }
        }
        if left.len() == cell.len() {
            return None;
        }
        // A text whose last line goes does not gain a line end.
        if !cell.ends_with('\n') {
            left.truncate(left.trim_end_matches(['\r', '\n']).len());
        }
        Some(left)
    }

    /// Lines that come from no string, such as a number's, are passed over.
    fn keeps(&mut self, line: &str) -> bool {
        if line.is_empty() {
            return true;
        }
        let found = self.lines.find(|&(next, _)| next == line);
        found.is_none_or(|(_, is_kept)| is_kept)
    }
}

/// Cuts lines out of some of `rows`, for an output in `format`. Each comes with whether each of its
/// [`filled_lines`] is kept.
pub(super) fn cut_rows<'a>(
    rows: &mut Rows,
    cuts: impl Iterator<Item = (usize, &'a [bool])>,
    format: RowFormat,
) -> Result<()> {
    let columns = rows.text_columns().to_vec();
    // For each of those columns, the rows in which it changed, with their new texts.
    let mut changes = vec![Vec::new(); columns.len()];
    for (row, are_kept) in cuts {
        let mut cutter = LineCutter::new(rows.text(row), are_kept);
        let mut whole = rows.whole(row).to_owned();
        for (&column, changes) in columns.iter().zip(&mut changes) {
            let edit = |cell: &str| {
                let left = cutter.cut(cell)?;
                changes.push((row, left.clone()));
                Some(left)
            };
            whole = match rows.verbatim() {
                Some(syntax) if syntax.format != Some(Format::JsonLines) => {
                    with_edited_cell(&whole, syntax, column, edit)
                }
                _ => with_edited_strings(&whole, rows.column_name(column), edit),
            };
        }
        rows.replace_whole(row, &whole);
    }
    if RowFormat::of_input(Format::Parquet) == Some(format) {
        for (&column, changes) in columns.iter().zip(&changes) {
            if !changes.is_empty() && rows.replace_typed_texts(column, changes).is_none() {
                let problem = format!(
                    "lines cannot be cut out of the nested column {} in Parquet; end the output's name in .jsonl",
                    excerpt(rows.column_name(column))
                );
                return Err(Error::in_file(ErrorKind::WrongFormat, rows.file(), problem));
            }
        }
    }
    Ok(())
}

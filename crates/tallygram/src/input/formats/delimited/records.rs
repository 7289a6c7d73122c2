//! The records below the header: split in order, and then checked and added on any thread.

use std::borrow::Cow;
use std::ops::Range;

use super::dialect::{CellSpan, Dialect, RowSplit};
use crate::Place;
use crate::error::counted;
use crate::input::columns::SampledColumn;
use crate::input::files::{Chunk, count_lines, utf8};
use crate::input::rows::{Cell, Rows};

/// What all blocks of one file share.
pub(super) struct RecordParser {
    dialect: Dialect,
    pub columns: Vec<SampledColumn>,
    /// Every row must have this many cells: up to the last column that has a name, or, without a
    /// header, up to the last that has content.
    least_width: usize,
    has_header: bool,
}

/// The whole records at the start of some bytes.
#[derive(Default)]
pub(super) struct SplitRecords {
    /// How many bytes they take.
    pub length: usize,
    records: Vec<RecordSpan>,
    cells: Vec<CellSpan>,
}

struct RecordSpan {
    bytes: Range<usize>,
    /// Which of the cells are its own, or what is wrong with it.
    cells: Result<Range<usize>, &'static str>,
}

impl RecordParser {
    pub fn new(dialect: Dialect, columns: Vec<SampledColumn>, has_header: bool) -> Self {
        let last_needed = if has_header {
            columns.iter().rposition(|column| column.name.is_some())
        } else {
            columns
                .iter()
                .rposition(|column| !column.samples.is_empty())
        };
        Self {
            dialect,
            columns,
            least_width: last_needed.map_or(0, |last| last + 1),
            has_header,
        }
    }

    pub fn split(&self, bytes: &[u8], ended: bool) -> SplitRecords {
        let width = self.columns.len();
        let mut split = SplitRecords::default();
        while split.length < bytes.len() {
            let start = split.length;
            let first_cell = split.cells.len();
            let record = match self
                .dialect
                .split(bytes, start, ended, width, &mut split.cells)
            {
                RowSplit::Whole { end } => RecordSpan {
                    bytes: start..end,
                    cells: Ok(first_cell..split.cells.len()),
                },
                RowSplit::Malformed { end, problem } => RecordSpan {
                    bytes: start..end,
                    cells: Err(problem),
                },
                RowSplit::Unfinished => break,
            };
            split.length = record.bytes.end;
            split.records.push(record);
        }
        split
    }

    pub fn parse(&self, chunk: &Chunk, split: &SplitRecords, rows: &mut Rows) {
        let mut next_line = chunk.line;
        let mut cells: Vec<Cow<'_, str>> = Vec::new();
        for record in &split.records {
            let raw = &chunk.bytes[record.bytes.clone()];
            let line = next_line;
            next_line += count_lines(raw);
            let text = match utf8(raw, rows.file(), line) {
                Ok(text) => text,
                Err(error) => {
                    rows.reject_with(error);
                    continue;
                }
            };
            let spans = match &record.cells {
                Ok(indexes) => &split.cells[indexes.clone()],
                Err(problem) => {
                    rows.reject(Place::Line(line), self.with_quote_advice(problem, raw));
                    continue;
                }
            };
            let offset = record.bytes.start;
            cells.clear();
            cells.extend(spans.iter().map(|span| {
                let escaped = &text[span.bytes.start - offset..span.bytes.end - offset];
                self.dialect.unescape(escaped, span.is_quoted)
            }));
            // In a table of one column, only quotes tell an empty text from an empty row.
            let is_quoted_text = self.least_width == 1 && spans[0].is_quoted;
            rows.with_raw(raw, |rows| {
                self.add(&cells, raw, is_quoted_text, Place::Line(line), rows)
            });
        }
    }

    fn add(
        &self,
        cells: &[Cow<'_, str>],
        raw: &[u8],
        keeps_empty: bool,
        place: Place,
        rows: &mut Rows,
    ) {
        let last_filled = cells.iter().rposition(|cell| !cell.trim().is_empty());
        let used_width = last_filled.map_or(0, |last| last + 1);
        if used_width == 0 && !keeps_empty || self.repeats_header(cells, used_width) {
            return;
        }
        if used_width > self.columns.len() || cells.len() < self.least_width {
            let mut problem = format!(
                "this row has {} where the table has {}; a cell that holds {:?} or a line break must be in quotes",
                counted(cells.len() as u64, "cell"),
                self.least_width,
                char::from(self.dialect.separator),
            );
            if let Some(advice) = self.other_quoting_advice(raw) {
                problem += &format!("; {advice}");
            }
            rows.reject(place, problem);
            return;
        }
        let is_overlong = self.has_header && used_width > self.least_width;
        if is_overlong && rows.plan().wanted().all(|column| column < self.least_width) {
            rows.overlong_rows += 1;
        }
        rows.push(place, |column| match cells.get(column) {
            Some(cell) => Cell::Text(cell.as_ref()),
            None => Cell::Missing,
        });
    }

    /// Files joined end to end bring their header along.
    #[inline]
    fn repeats_header(&self, cells: &[Cow<'_, str>], used_width: usize) -> bool {
        if used_width <= 1 || used_width != self.least_width {
            return false;
        }
        cells.iter().zip(&self.columns).all(|(cell, column)| {
            let name = column.name.as_deref().unwrap_or_default();
            cell.trim().trim_start_matches('\u{FEFF}') == name
        })
    }

    fn with_quote_advice(&self, problem: &str, raw: &[u8]) -> String {
        let advice = self.other_quoting_advice(raw).unwrap_or_else(|| {
            let setting = self.dialect.without_quotes().quote_setting();
            format!("if quotes are ordinary text in this file, pass {setting}")
        });
        format!("{problem}; {advice}")
    }

    /// Names a quoting in which a malformed row would fit the table, if there is one.
    fn other_quoting_advice(&self, raw: &[u8]) -> Option<String> {
        let fits = |dialect: &Dialect| {
            let mut cells = Vec::new();
            let split = dialect.split_strictly(raw, 0, true, &mut cells);
            let widths = self.least_width..=self.columns.len();
            matches!(split, RowSplit::Whole { .. }) && widths.contains(&cells.len())
        };
        let mut others = self.dialect.with_other_quotes().into_iter();
        let other = others.find(|other| other.shows_in(raw) && fits(other))?;
        Some(format!(
            "if the whole file is quoted as this row is, pass {}",
            other.quote_setting()
        ))
    }
}

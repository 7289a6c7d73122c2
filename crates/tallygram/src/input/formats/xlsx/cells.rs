//! The rows of a sheet, and what its values mean as cells.

use calamine::{DataRef, ExcelDateTime};

use crate::input::rows::Cell;

/// About what a cell takes in memory beyond its text.
const BYTES_PER_CELL: usize = 32;

/// A row that has something in it.
pub(super) struct SheetRow {
    /// Counted from 1, as Excel shows it.
    pub number: u64,
    pub cells: Vec<FilledCell>,
}

pub(super) struct FilledCell {
    pub column: usize,
    pub value: Cell<String>,
}

impl SheetRow {
    pub fn cell(&self, column: usize) -> Cell<&str> {
        match self.cells.iter().find(|cell| cell.column == column) {
            Some(cell) => cell.value.borrowed(),
            None => Cell::Missing,
        }
    }

    /// How many columns there are up to its last filled cell.
    pub fn width(&self) -> usize {
        self.cells
            .iter()
            .map(|cell| cell.column + 1)
            .max()
            .unwrap_or(0)
    }

    /// The content of each of `width` columns, which must be no fewer than it has.
    pub fn texts(&self, width: usize) -> Vec<String> {
        let mut texts = vec![String::new(); width];
        for cell in &self.cells {
            texts[cell.column] = cell.value.borrowed().content().to_owned();
        }
        texts
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        let bytes_of = |cell: &FilledCell| BYTES_PER_CELL + cell.value.borrowed().content().len();
        self.cells.iter().map(bytes_of).sum()
    }
}

pub(super) fn cell_of(value: &DataRef<'_>) -> Cell<String> {
    match value {
        DataRef::Empty => Cell::Missing,
        DataRef::SharedString(text) => text_cell(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text_cell(text)
        }
        DataRef::Int(number) => Cell::Scalar(number.to_string()),
        DataRef::Float(number) => Cell::of_number(*number),
        DataRef::Bool(truth) => Cell::Scalar(truth.to_string()),
        DataRef::Error(error) => text_cell(&error.to_string()),
        DataRef::DateTime(time) => time_cell(time),
    }
}

fn text_cell(text: &str) -> Cell<String> {
    if text.trim().is_empty() {
        Cell::Missing
    } else {
        Cell::Text(text.to_owned())
    }
}

/// A date or a time of day is text, and a duration is its number of days.
fn time_cell(time: &ExcelDateTime) -> Cell<String> {
    let days = time.as_f64();
    let Some(moment) = time.as_datetime().filter(|_| time.is_datetime()) else {
        return Cell::of_number(days);
    };
    if days < 1.0 {
        text_cell(&moment.time().to_string())
    } else {
        text_cell(moment.to_string().trim_end_matches(" 00:00:00"))
    }
}

//! The rows of a sheet, and what its values mean as cells.

use std::sync::Arc;

use calamine::{DataRef, ExcelDateTime, Style};

use crate::input::rows::{Cell, NumberFormat, SheetKind, SheetValue};

/// The number formats from this id on are a workbook's own.
const FIRST_CUSTOM_FORMAT: u8 = 164;

/// From 1900 to 1904, where the dates of some workbooks start.
const DAYS_TO_1904: f64 = 1462.0;

/// A whole number from this one on would be taken for a long id, and written as text.
const LEAST_LONG_NUMBER: f64 = 1e15;

/// About what a cell takes in memory beyond its text.
const BYTES_PER_CELL: usize = 64;

/// A row that has something in it.
pub(super) struct SheetRow {
    /// Counted from 1, as Excel shows it.
    pub number: u64,
    pub cells: Vec<FilledCell>,
}

pub(super) struct FilledCell {
    pub column: usize,
    pub value: Cell<String>,
    /// Absent where `value` says it all.
    pub sheet_value: Option<SheetValue>,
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

pub(super) fn number_format_of(style: &Style) -> NumberFormat {
    let Some(format) = &style.number_format else {
        return NumberFormat::General;
    };
    // The library says this also of the built-in formats that only a locale defines.
    let is_general = format.format_code.eq_ignore_ascii_case("General");
    match format.format_id.and_then(|id| u8::try_from(id).ok()) {
        Some(0) => NumberFormat::General,
        // A workbook defines those with a currency itself.
        Some(id @ (1..=4 | 9..=22 | 37..=40 | 45..=49)) => NumberFormat::BuiltIn(id),
        Some(id @ ..FIRST_CUSTOM_FORMAT) if is_general => NumberFormat::BuiltIn(id),
        _ if is_general => NumberFormat::General,
        _ => NumberFormat::Code(format.format_code.clone()),
    }
}

pub(super) fn sheet_value_of(
    value: &DataRef<'_>,
    format: &Arc<NumberFormat>,
    starts_in_1904: bool,
) -> Option<SheetValue> {
    let mut kind = SheetKind::Other;
    let number = match value {
        DataRef::Int(number) => Some(*number as f64),
        DataRef::Float(number) => Some(*number),
        DataRef::DateTime(time) if time.is_datetime() && time.as_f64() >= 1.0 => {
            let days = time.as_f64();
            if time.as_datetime().is_some() {
                let has_time = days.fract() != 0.0;
                kind = if has_time {
                    SheetKind::DateAndTime
                } else {
                    SheetKind::Date
                };
            }
            Some(if starts_in_1904 {
                days + DAYS_TO_1904
            } else {
                days
            })
        }
        DataRef::DateTime(time) => Some(time.as_f64()),
        _ => None,
    };
    let is_long = number.is_some_and(|number| number.abs() >= LEAST_LONG_NUMBER);
    (is_long || **format != NumberFormat::General).then(|| SheetValue {
        number: number.filter(|number| number.is_finite()),
        kind,
        format: Arc::clone(format),
    })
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

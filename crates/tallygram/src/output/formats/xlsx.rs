//! Rows as an Excel workbook, in which text is typed as text and so is never a formula.

mod form;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use hashbrown::HashMap;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::error::{excerpt, folder_of};
use crate::input::NumberFormat;
use crate::output::table::OutputTable;
use crate::output::values::{ColumnType, FormattedCell, JsonCell};
use crate::{Error, ErrorKind, Result};

/// The most rows below the header of a worksheet.
const ROW_LIMIT: u64 = 1_048_575;

/// The most UTF-16 code units in a cell.
const CELL_LIMIT: usize = 32_767;

/// Excel keeps so many digits of a number.
const EXACT_DIGITS: usize = 15;

/// Excel shows `####` for a date that is wider than its column. In characters.
const DATE_WIDTH: u8 = 12;
const DATE_AND_TIME_WIDTH: u8 = 20;

pub(super) fn check_row_count(rows: u64) -> Result<()> {
    if rows > ROW_LIMIT {
        return Err(Error::Limit {
            what: "rows in a worksheet",
            limit: ROW_LIMIT,
            remedy: "write CSV or Parquet",
        });
    }
    Ok(())
}

pub(super) fn write(table: &mut OutputTable<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
    check_row_count(table.row_count)?;
    // The library panics when it cannot write to its own temporary file.
    match catch_unwind(AssertUnwindSafe(|| write_workbook(table, out))) {
        Ok(written) => written,
        Err(_) => Err(Error::write(table.path, io::ErrorKind::StorageFull)),
    }
}

fn write_workbook(table: &mut OutputTable<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
    let path = table.path;
    let failed = |cause| write_error(path, cause);
    let mut workbook = Workbook::new();
    workbook.set_tempdir(folder_of(path)).map_err(failed)?;
    let sheet = workbook
        .add_worksheet_with_constant_memory()
        .map_err(failed)?;
    sheet.set_freeze_panes(1, 0).map_err(failed)?;
    if let Some(form) = table.form {
        form::lay_out(form, table.row_count as u32, sheet).map_err(failed)?;
    }
    for (index, column) in (0..).zip(&table.columns) {
        sheet
            .write_string(0, index, table.heading(column))
            .map_err(failed)?;
        let width = match column.column_type {
            ColumnType::Date => DATE_WIDTH,
            ColumnType::DateAndTime => DATE_AND_TIME_WIDTH,
            _ => continue,
        };
        sheet.set_column_width(index, width).map_err(failed)?;
    }
    write_rows(table, sheet)?;
    if let Some(form) = table.form {
        form::add_choices(form, &mut workbook).map_err(failed)?;
    }
    workbook.save_to_writer(out).map_err(failed)
}

fn write_rows(table: &mut OutputTable<'_>, sheet: &mut Worksheet) -> Result<()> {
    let mut line = String::new();
    let mut row = 0;
    let mut writer = CellWriter::new(sheet);
    while let Some(object) = table.next_object(&mut line)? {
        row += 1;
        let formatted = formatted_by_column(table, object.formatted_cells);
        for (column, cell) in (0..).zip(table.cells_of(object)) {
            let Some(text) = cell.text() else { continue };
            // A text has no more code units than bytes, so few need to be counted.
            if text.len() > CELL_LIMIT && text.encode_utf16().count() > CELL_LIMIT {
                let name = excerpt(&table.columns[usize::from(column)].name);
                let problem = format!(
                    "{name} in row {row} is longer than the {CELL_LIMIT} characters that Excel allows in a cell; write CSV or Parquet"
                );
                return Err(Error::in_file(
                    ErrorKind::Limit,
                    table.path.display(),
                    problem,
                ));
            }
            let column_type = table.columns[usize::from(column)].column_type;
            let written = match formatted.get(&usize::from(column)) {
                Some(formatted) => writer.write_formatted(row, column, &text, cell, formatted),
                None => writer.write(row, column, &text, cell, column_type),
            };
            written.map_err(|cause| write_error(table.path, cause))?;
        }
    }
    Ok(())
}

fn formatted_by_column(
    table: &OutputTable<'_>,
    json: Option<&str>,
) -> HashMap<usize, FormattedCell<'static>> {
    let cells: Option<Vec<FormattedCell<'_>>> =
        json.and_then(|json| serde_json::from_str(json).ok());
    let mut by_column = HashMap::new();
    for cell in cells.into_iter().flatten() {
        if let Some(column) = table.input_names.get_index_of(&*cell.column) {
            by_column.insert(column, cell);
        }
    }
    by_column
}

struct CellWriter<'a> {
    sheet: &'a mut Worksheet,
    formats: HashMap<NumberFormat, Format>,
    date: Format,
    date_and_time: Format,
}

impl<'a> CellWriter<'a> {
    fn new(sheet: &'a mut Worksheet) -> Self {
        Self {
            sheet,
            formats: HashMap::new(),
            date: Format::new().set_num_format("yyyy-mm-dd"),
            date_and_time: Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"),
        }
    }

    /// `text` is that of `cell`.
    fn write(
        &mut self,
        row: u32,
        column: u16,
        text: &str,
        cell: JsonCell<'_>,
        column_type: ColumnType,
    ) -> Result<(), XlsxError> {
        let date_format = match column_type {
            ColumnType::Date => Some(&self.date),
            ColumnType::DateAndTime => Some(&self.date_and_time),
            _ => None,
        };
        // A date outside Excel's years stays text.
        if let Some(format) = date_format
            && !text.starts_with(['+', '-'])
            && let Ok(date) = ExcelDateTime::parse_from_str(text)
        {
            self.sheet
                .write_datetime_with_format(row, column, date, format)?;
        } else if let Some(number) = exact_number(cell) {
            self.sheet.write_number(row, column, number)?;
        } else if let Ok(boolean) = cell.json.parse::<bool>() {
            self.sheet.write_boolean(row, column, boolean)?;
        } else {
            self.sheet.write_string(row, column, text)?;
        }
        Ok(())
    }

    /// Writes a cell as its workbook had it.
    fn write_formatted(
        &mut self,
        row: u32,
        column: u16,
        text: &str,
        cell: JsonCell<'_>,
        formatted: &FormattedCell<'_>,
    ) -> Result<(), XlsxError> {
        let number_format = &*formatted.format;
        if !self.formats.contains_key(number_format) {
            let format = match number_format {
                NumberFormat::General => Format::new(),
                NumberFormat::BuiltIn(id) => Format::new().set_num_format_index(*id),
                NumberFormat::Code(code) => Format::new().set_num_format(code),
            };
            self.formats.insert(number_format.clone(), format);
        }
        let format = &self.formats[number_format];
        if let Some(number) = formatted.number {
            self.sheet
                .write_number_with_format(row, column, number, format)?;
        } else if let Ok(boolean) = cell.json.parse::<bool>() {
            self.sheet
                .write_boolean_with_format(row, column, boolean, format)?;
        } else {
            self.sheet
                .write_string_with_format(row, column, text, format)?;
        }
        Ok(())
    }
}

/// The number in a cell, unless Excel would round it, as it would a long id or decimal.
fn exact_number(cell: JsonCell<'_>) -> Option<f64> {
    let unsigned = cell.json.trim_start_matches('-');
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let is_whole = !unsigned.contains(['.', 'e', 'E']);
    if is_whole && unsigned.len() > EXACT_DIGITS {
        return None;
    }
    let number: f64 = cell.json.parse().ok()?;
    (number.is_finite() && is_spelled_by(number.abs(), unsigned)).then_some(number)
}

/// Whether the float `number` has all the digits of `spelling`.
fn is_spelled_by(number: f64, spelling: &str) -> bool {
    if spelling.len() <= EXACT_DIGITS {
        return true;
    }
    let digits = significant_digits(spelling);
    let decimals = digits.len().saturating_sub(1).min(usize::from(u8::MAX));
    digits == significant_digits(&format!("{number:e}"))
        || digits == significant_digits(&format!("{number:.decimals$e}"))
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace('.', "").trim_matches('0').to_owned()
}

fn write_error(path: &Path, cause: XlsxError) -> Error {
    match cause {
        XlsxError::IoError(cause) => Error::write(path, cause),
        other => Error::write(path, io::Error::other(other)),
    }
}

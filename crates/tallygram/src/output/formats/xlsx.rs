//! Rows as an Excel workbook, in which text is typed as text and so is never a formula.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use crate::error::{excerpt, folder_of};
use crate::output::table::OutputTable;
use crate::output::values::JsonCell;
use crate::{Error, ErrorKind, Result};

/// The most rows below the header of a worksheet.
const ROW_LIMIT: u64 = 1_048_575;

/// The most UTF-16 code units in a cell.
const CELL_LIMIT: usize = 32_767;

/// Excel keeps so many digits of a number.
const EXACT_DIGITS: usize = 15;

pub(super) fn write(table: &mut OutputTable<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
    if table.row_count > ROW_LIMIT {
        return Err(Error::Limit {
            what: "rows in a worksheet",
            limit: ROW_LIMIT,
            remedy: "write CSV or Parquet",
        });
    }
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
    for (index, column) in (0..).zip(&table.columns) {
        sheet.write_string(0, index, &column.name).map_err(failed)?;
    }
    write_rows(table, sheet)?;
    workbook.save_to_writer(out).map_err(failed)
}

fn write_rows(table: &mut OutputTable<'_>, sheet: &mut Worksheet) -> Result<()> {
    let mut line = String::new();
    let mut row = 0;
    while let Some(cells) = table.next_cells(&mut line)? {
        row += 1;
        for (column, cell) in (0..).zip(cells) {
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
            let written = if let Some(number) = exact_number(cell) {
                sheet.write_number(row, column, number)
            } else if let Ok(boolean) = cell.json.parse::<bool>() {
                sheet.write_boolean(row, column, boolean)
            } else {
                sheet.write_string(row, column, text.as_ref())
            };
            written.map_err(|cause| write_error(table.path, cause))?;
        }
    }
    Ok(())
}

/// The number in a cell, unless it is a whole one that Excel would round, such as a long id.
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
    number.is_finite().then_some(number)
}

fn write_error(path: &Path, cause: XlsxError) -> Error {
    match cause {
        XlsxError::IoError(cause) => Error::write(path, cause),
        other => Error::write(path, io::Error::other(other)),
    }
}

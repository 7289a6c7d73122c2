//! Rows as an Excel workbook, in which text is typed as text and so is never a formula.

use std::io::{self, Write};

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use super::spool::Table;
use super::values::Json;
use crate::error::{excerpt, folder_of};
use crate::{Error, Result};

const ROW_LIMIT: u64 = 1_048_575;
const CELL_LIMIT: usize = 32_767;

pub(crate) fn write(table: &mut Table, out: &mut (dyn Write + Send)) -> Result<()> {
    if table.rows > ROW_LIMIT {
        return Err(Error::Limit {
            what: "rows in a worksheet",
            limit: ROW_LIMIT,
            remedy: "write CSV or Parquet",
        });
    }
    let path = table.path.clone();
    let failed = |cause| match cause {
        XlsxError::IoError(cause) => Error::write(&path, cause),
        other => Error::write(&path, io::Error::other(other)),
    };
    let mut fill = || {
        let mut workbook = Workbook::new();
        workbook.set_tempdir(folder_of(&path)).map_err(failed)?;
        let sheet = workbook
            .add_worksheet_with_constant_memory()
            .map_err(failed)?;
        sheet.set_freeze_panes(1, 0).map_err(failed)?;
        for (index, column) in (0..).zip(&table.columns) {
            sheet.write_string(0, index, &column.name).map_err(failed)?;
        }
        let (mut line, mut row) = (String::new(), 0);
        while let Some(cells) = table.next_cells(&mut line)? {
            row += 1;
            for (column, cell) in (0..).zip(cells) {
                let Some(text) = cell.text() else { continue };
                if text.len() > CELL_LIMIT && text.encode_utf16().count() > CELL_LIMIT {
                    let name = excerpt(&table.columns[usize::from(column)].name);
                    let problem = format!(
                        "{name} in row {row} is longer than the {CELL_LIMIT} characters that Excel allows in a cell; write CSV or Parquet"
                    );
                    return Err(Error::unusable(path.display(), problem));
                }
                write_cell(sheet, row, column, cell, &text).map_err(failed)?;
            }
        }
        workbook.save_to_writer(&mut *out).map_err(failed)
    };
    // The library panics when it cannot write to its own temporary file.
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(&mut fill))
        .unwrap_or_else(|_| Err(Error::write(&path, io::ErrorKind::StorageFull)))
}

fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    cell: Json<'_>,
    text: &str,
) -> Result<(), XlsxError> {
    // Excel keeps 15 digits, so a longer whole number, such as an id, is written as text.
    let fits = cell.is_number()
        && (text.contains(['.', 'e', 'E']) || text.trim_start_matches('-').len() <= 15);
    match (text.parse::<f64>(), cell.0) {
        (Ok(number), _) if fits && number.is_finite() => sheet.write_number(row, column, number),
        (_, "true" | "false") => sheet.write_boolean(row, column, text == "true"),
        _ => sheet.write_string(row, column, text),
    }
    .map(drop)
}

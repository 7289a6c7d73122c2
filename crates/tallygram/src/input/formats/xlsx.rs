//! A sheet of an Excel workbook.
//!
//! `cells` says what a sheet's values mean, `workbook` opens the file and chooses the sheet, and
//! `batches` reads that sheet's rows.

mod batches;
mod cells;
mod workbook;

use self::batches::SheetBatches;
use self::cells::SheetRow;
use self::workbook::OpenWorkbook;
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::file::Stream;
use crate::input::columns::{InputColumns, SAMPLE_ROWS, SampledColumn, find_header};
use crate::input::files::CHUNK_BYTES;
use crate::input::rows::{RowPlan, Rows, SheetCell};
use crate::{Place, Result};

/// The rows in which the header is sought take at most about so many bytes, and so many cells
/// together with the empty ones.
const SAMPLE_BYTES: usize = 64 * CHUNK_BYTES;
const SAMPLE_CELLS: usize = 1 << 20;

/// A remark may stand beside the table further down than the sample reaches, so there are so many
/// columns more.
const SPARE_COLUMNS: usize = 26;

struct XlsxReader {
    columns: Vec<SampledColumn>,
    /// The cells of the header, if it has several.
    header: Option<Vec<String>>,
    /// The data rows that were read to find the header.
    first_rows: Vec<SheetRow>,
    later_rows: SheetBatches,
}

pub(super) fn open(stream: Stream, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let name = stream.name.clone();
    let mut workbook = OpenWorkbook::new(stream, setup.job)?;
    let sheet = match &setup.options.sheet {
        Some(wanted) => workbook.sheet_called(wanted)?,
        None => workbook.first_filled_sheet(&setup.known_names, setup.job)?,
    };
    let mut batches = SheetBatches::start(workbook, sheet)?;
    let mut first_rows = read_first_rows(&mut batches)?;

    let grid = as_grid(&first_rows[..first_rows.len().min(SAMPLE_ROWS)]);
    let head = find_header(
        &name,
        &grid,
        &setup.known_names,
        setup.options.header,
        setup.job,
    )?;
    let header = first_rows[..head.rows]
        .last()
        .filter(|row| row.cells.len() > 1);
    let header = header.map(|row| row.texts(row.width()));
    let mut columns = head.columns;
    if !first_rows.is_empty() {
        columns.resize_with(columns.len() + SPARE_COLUMNS, SampledColumn::default);
    }
    first_rows.drain(..head.rows);
    Ok(Box::new(XlsxReader {
        columns,
        header,
        first_rows,
        later_rows: batches,
    }))
}

fn read_first_rows(batches: &mut SheetBatches) -> Result<Vec<SheetRow>> {
    let mut rows = Vec::new();
    let mut bytes = 0;
    while rows.len() < SAMPLE_ROWS
        && bytes < SAMPLE_BYTES
        && let Some(batch) = batches.next()?
    {
        bytes += batch.iter().map(SheetRow::bytes).sum::<usize>();
        rows.extend(batch);
    }
    Ok(rows)
}

/// The rows with a text for every cell, and all of one width.
fn as_grid(rows: &[SheetRow]) -> Vec<Vec<String>> {
    let width = rows.iter().map(SheetRow::width).max().unwrap_or(0);
    let most_rows = SAMPLE_CELLS / width.max(1);
    rows.iter()
        .take(most_rows)
        .map(|row| row.texts(width))
        .collect()
}

impl FormatReader for XlsxReader {
    fn columns(&self) -> InputColumns {
        InputColumns::found(self.columns.clone())
    }

    fn next_block(&mut self, _: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let batch = if self.first_rows.is_empty() {
            self.later_rows.next()?
        } else {
            Some(std::mem::take(&mut self.first_rows))
        };
        let Some(mut batch) = batch else {
            return Ok(None);
        };
        if let Some(header) = &self.header {
            batch.retain(|row| !repeats_header(row, header));
        }
        Ok(Some(Box::new(move |rows| {
            for row in &batch {
                add_row(rows, row);
            }
        })))
    }
}

/// Tables that are pasted below one another bring their header along.
fn repeats_header(row: &SheetRow, header: &[String]) -> bool {
    let is_same =
        |(column, name): (usize, &String)| row.cell(column).content().trim() == name.trim();
    header.iter().enumerate().all(is_same) && row.width() == header.len()
}

fn add_row(rows: &mut Rows, row: &SheetRow) {
    let place = Place::Row(row.number);
    let plan = rows.plan();
    let would_lose_cell = plan.keeps_json && row.width() > plan.names.len();
    if would_lose_cell {
        rows.reject(
            place,
            "a cell lies far to the right of the table; give its column a name",
        );
        return;
    }
    let keeps_json = plan.keeps_json;
    let index = rows.len();
    rows.push(place, |column| row.cell(column));
    if !keeps_json || rows.len() == index {
        return;
    }
    for cell in &row.cells {
        if let Some(value) = &cell.sheet_value {
            rows.keep_sheet_cell(SheetCell {
                row: index,
                column: cell.column,
                value: value.clone(),
            });
        }
    }
}

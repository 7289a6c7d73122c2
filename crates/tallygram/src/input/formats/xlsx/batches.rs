//! The rows of one sheet, a batch at a time.
//!
//! The library's cell reader borrows the workbook, so the two cannot be kept in one value between
//! batches. They stay on the stack of a thread instead. That thread is not one of the job's, since
//! it mostly waits for them to take a batch, and a job may have only one.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use calamine::XlsxError;

use super::cells::{FilledCell, SheetRow, cell_of, number_format_of, sheet_value_of};
use super::workbook::{OpenWorkbook, unreadable, unreadable_because};
use crate::input::columns::COLUMN_LIMIT;
use crate::input::files::CHUNK_BYTES;
use crate::input::formats::guard::INCONSISTENT;
use crate::input::rows::Cell;
use crate::{Error, Result};

/// How many batches the thread may read ahead.
const BATCHES_AHEAD: usize = 2;

/// What the thread sends: some rows, `None` after the last, or why it gave up.
type SheetMessage = Result<Option<Vec<SheetRow>>>;

pub(super) struct SheetBatches {
    /// What messages call the file.
    name: String,
    /// Absent once the sheet has ended.
    receiver: Option<Receiver<SheetMessage>>,
}

impl SheetBatches {
    pub fn start(mut workbook: OpenWorkbook, sheet: String) -> Result<Self> {
        let name = workbook.name.clone();
        let (sender, receiver) = sync_channel(BATCHES_AHEAD);
        let read_sheet = move || {
            let last_message = match send_rows(&mut workbook, &sheet, &sender) {
                Ok(()) => Ok(None),
                Err(cause) => Err(unreadable(&workbook.name, cause)),
            };
            // Sending fails only if no more is wanted.
            let _ = sender.send(last_message);
        };
        let thread = std::thread::Builder::new().spawn(read_sheet);
        thread.map_err(|cause| Error::read(&name, cause))?;
        Ok(Self {
            name,
            receiver: Some(receiver),
        })
    }

    pub fn next(&mut self) -> Result<Option<Vec<SheetRow>>> {
        let Some(receiver) = &self.receiver else {
            return Ok(None);
        };
        // The thread leaves without a last message only if the library panics.
        let Ok(message) = receiver.recv() else {
            return Err(unreadable_because(&self.name, INCONSISTENT));
        };
        let batch = message?;
        if batch.is_none() {
            self.receiver = None;
        }
        Ok(batch)
    }
}

/// Sends batches until the sheet ends or no more are wanted.
fn send_rows(
    workbook: &mut OpenWorkbook,
    sheet: &str,
    sender: &SyncSender<SheetMessage>,
) -> Result<(), XlsxError> {
    let starts_in_1904 = workbook.sheets.has_1904_epoch();
    let mut cells = workbook.sheets.worksheet_cells_reader(sheet)?;
    let formats = cells.styles().iter().map(number_format_of);
    let formats: Vec<_> = formats.map(Arc::new).collect();
    let mut batch: Vec<SheetRow> = Vec::new();
    let mut batch_bytes = 0;
    while let Some((found, style)) = cells.next_cell_with_style_id()? {
        let value = cell_of(found.get_value());
        if value == Cell::Missing {
            continue;
        }
        let (row_index, column) = found.get_position();
        let number = u64::from(row_index) + 1;
        let cell = FilledCell {
            column: column as usize,
            value,
            sheet_value: formats
                .get(style)
                .and_then(|format| sheet_value_of(found.get_value(), format, starts_in_1904)),
        };

        let current_row = batch.last_mut().filter(|row| row.number == number);
        let is_row_full = current_row
            .as_ref()
            .is_some_and(|row| row.cells.len() == COLUMN_LIMIT);
        if cell.column >= COLUMN_LIMIT || is_row_full {
            return Err(XlsxError::Unexpected(
                "a row has more cells than Excel allows",
            ));
        }
        if let Some(row) = current_row {
            row.cells.push(cell);
            continue;
        }
        batch_bytes += batch.last().map_or(0, SheetRow::bytes);
        if batch_bytes > CHUNK_BYTES {
            batch_bytes = 0;
            if sender.send(Ok(Some(std::mem::take(&mut batch)))).is_err() {
                return Ok(());
            }
        }
        batch.push(SheetRow {
            number,
            cells: vec![cell],
        });
    }
    if !batch.is_empty() {
        let _ = sender.send(Ok(Some(batch)));
    }
    Ok(())
}

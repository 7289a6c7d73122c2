//! A sheet of an Excel workbook.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use calamine::{DataRef, Reader as _, SheetType, SheetVisible};

use super::dialect::COLUMN_LIMIT;
use crate::error::{excerpt, some_of};
use crate::file::Stream;
use crate::input::cell::Cell;
use crate::input::chunks::CHUNK_BYTES;
use crate::input::columns::header;
use crate::input::columns::roles::{KnownNames, plain};
use crate::input::options::ReadOptions;
use crate::input::reader::{Block, Column, Layout, Reader, SAMPLE_ROWS};
use crate::input::rows::Plan;
use crate::{Error, JobContext, Place, Result};

/// The most bytes that a workbook may unpack to. Its shared texts are held in memory.
const UNPACKED_LIMIT: u64 = 512 << 20;

type Workbook = calamine::Xlsx<BufReader<File>>;
/// A row's number and its filled cells with their columns.
type Row = (u64, Vec<(usize, Cell<String>)>);

pub(crate) struct Xlsx {
    name: String,
    layout: Layout,
    /// The data rows that were read to find the header.
    first_rows: Vec<Row>,
    /// The rest, from a thread, as the library's cell reader borrows the workbook. An empty batch
    /// marks the end.
    batches: Option<Receiver<Result<Vec<Row>>>>,
}

fn unreadable(name: &str, cause: impl Display) -> Error {
    Error::unusable(
        name,
        format!("this is not a readable xlsx workbook ({cause}); save it again as xlsx or CSV"),
    )
}

impl Xlsx {
    pub fn open(
        stream: Stream,
        options: &ReadOptions,
        known: &KnownNames,
        job: &JobContext,
    ) -> Result<Self> {
        let name = stream.name.clone();
        let mut file = stream.into_file()?;
        check_size(&name, &mut file)?;
        let mut workbook =
            Workbook::new(BufReader::new(file)).map_err(|cause| unreadable(&name, cause))?;
        let sheet = choose_sheet(&name, &mut workbook, options.sheet.as_deref(), job)?;
        let (sender, batches) = sync_channel(2);
        let file_name = name.clone();
        let produce = move || {
            let outcome = send_rows(&mut workbook, &sheet, &sender);
            let _ = sender.send(
                outcome
                    .map(|()| Vec::new())
                    .map_err(|cause| unreadable(&file_name, cause)),
            );
        };
        std::thread::Builder::new()
            .spawn(produce)
            .map_err(|cause| Error::read(&name, cause))?;

        let mut reader = Self {
            name,
            layout: Layout::default(),
            first_rows: Vec::new(),
            batches: Some(batches),
        };
        let mut bytes = 0;
        while reader.first_rows.len() < SAMPLE_ROWS && bytes < 64 * CHUNK_BYTES {
            let Some(rows) = reader.receive()? else { break };
            bytes += rows.iter().map(size).sum::<usize>();
            reader.first_rows.extend(rows);
        }
        let sample = &reader.first_rows[..reader.first_rows.len().min(SAMPLE_ROWS)];
        let width = sample
            .iter()
            .flat_map(|(_, cells)| cells)
            .map(|(column, _)| column + 1)
            .max()
            .unwrap_or(0);
        let dense = |(_, cells): &Row| {
            let mut row = vec![String::new(); width];
            for (column, cell) in cells {
                row[*column] = cell.content().cloned().unwrap_or_default();
            }
            row
        };
        let grid: Vec<_> = sample
            .iter()
            .take((1 << 20) / width.max(1))
            .map(dense)
            .collect();
        let heading = header::find(&reader.name, &grid, known, options.header, job)?;
        reader.first_rows.drain(..heading.rows);
        reader.layout = heading.layout;
        // A remark may stand beside the table further down than the sample reaches.
        let spare = std::iter::repeat_n(
            Column {
                name: None,
                samples: Vec::new(),
            },
            if width > 0 { 26 } else { 0 },
        );
        reader.layout.columns.extend(spare);
        Ok(reader)
    }

    fn receive(&mut self) -> Result<Option<Vec<Row>>> {
        let Some(batches) = &self.batches else {
            return Ok(None);
        };
        let rows = batches
            .recv()
            .map_err(|_| unreadable(&self.name, "its data is inconsistent"))??;
        if rows.is_empty() {
            self.batches = None;
        }
        Ok(Some(rows).filter(|rows| !rows.is_empty()))
    }
}

impl Reader for Xlsx {
    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn next_block(&mut self, _: &Plan) -> Result<Option<Block>> {
        let batch = if self.first_rows.is_empty() {
            self.receive()?
        } else {
            Some(std::mem::take(&mut self.first_rows))
        };
        let Some(batch) = batch else { return Ok(None) };
        Ok(Some(Box::new(move |rows| {
            for (number, cells) in &batch {
                if rows.plan.whole
                    && cells
                        .iter()
                        .any(|(column, _)| *column >= rows.plan.names.len())
                {
                    rows.reject(
                        Place::Row(*number),
                        "a cell lies far to the right of the table; give its column a name",
                    );
                    continue;
                }
                rows.push(Place::Row(*number), |column| {
                    let found = cells.iter().find(|(other, _)| *other == column);
                    found.map_or(Cell::Missing, |(_, cell)| cell.map(String::as_str))
                });
            }
        })))
    }
}

/// Refuses a workbook that unpacks to too much, whether or not its index admits it.
fn check_size(name: &str, file: &mut File) -> Result<()> {
    let mut archive =
        zip::ZipArchive::new(BufReader::new(&*file)).map_err(|cause| unreadable(name, cause))?;
    let mut unpacked = 0u64;
    for index in 0..archive.len() {
        let part = archive
            .by_index(index)
            .map_err(|cause| unreadable(name, cause))?;
        let declared = part.size();
        let room = if declared > UNPACKED_LIMIT - unpacked {
            0
        } else {
            UNPACKED_LIMIT - unpacked + 1
        };
        let found = io::copy(&mut part.take(room), &mut io::sink())
            .map_err(|cause| unreadable(name, cause))?;
        unpacked = unpacked.saturating_add(declared.max(found));
        if unpacked > UNPACKED_LIMIT {
            let problem = format!(
                "this workbook unpacks to more than {} MB, which is the limit; save the sheet as CSV",
                UNPACKED_LIMIT >> 20
            );
            return Err(Error::unusable(name, problem));
        }
    }
    file.rewind().map_err(|cause| Error::read(name, cause))
}

fn choose_sheet(
    name: &str,
    workbook: &mut Workbook,
    wanted: Option<&str>,
    job: &JobContext,
) -> Result<String> {
    let sheets = workbook.sheets_metadata().to_vec();
    if let Some(wanted) = wanted {
        let numbered = wanted
            .parse::<usize>()
            .ok()
            .and_then(|number| sheets.get(number.checked_sub(1)?));
        let found = sheets
            .iter()
            .find(|sheet| plain(&sheet.name) == plain(wanted))
            .or(numbered);
        return found.map(|sheet| sheet.name.clone()).ok_or_else(|| {
            let names = some_of(sheets.iter().map(|sheet| excerpt(&sheet.name)), 30);
            Error::unusable(
                name,
                format!("there is no sheet {wanted:?}; the sheets are {names}"),
            )
        });
    }
    let mut has_cells = |sheet: &str| -> Result<bool, calamine::XlsxError> {
        let mut cells = workbook.worksheet_cells_reader(sheet)?;
        while let Some(cell) = cells.next_cell()? {
            if convert(cell.get_value()) != Cell::Missing {
                return Ok(true);
            }
        }
        Ok(false)
    };
    let mut filled = Vec::new();
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
    {
        if has_cells(&sheet.name).map_err(|cause| unreadable(name, cause))? {
            filled.push(sheet.name.clone());
        }
    }
    let [first, others @ ..] = &filled[..] else {
        return Err(Error::unusable(
            name,
            "every visible sheet of this workbook is empty",
        ));
    };
    if !others.is_empty() {
        let others = some_of(others.iter().map(|sheet| excerpt(sheet)), 10);
        job.warn(format!(
            "{name}: reading only the sheet {}; choose another with --sheet: {others}",
            excerpt(first)
        ));
    }
    Ok(first.clone())
}

fn send_rows(
    workbook: &mut Workbook,
    sheet: &str,
    sender: &SyncSender<Result<Vec<Row>>>,
) -> Result<(), calamine::XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let (mut batch, mut bytes) = (Vec::<Row>::new(), 0);
    while let Some(cell) = cells.next_cell()? {
        let (number, column) = (
            u64::from(cell.get_position().0) + 1,
            cell.get_position().1 as usize,
        );
        let value = convert(cell.get_value());
        if value == Cell::Missing {
            continue;
        } else if column >= COLUMN_LIMIT
            || batch
                .last()
                .is_some_and(|(last, cells)| *last == number && cells.len() == COLUMN_LIMIT)
        {
            return Err(calamine::XlsxError::Unexpected(
                "a row has more cells than Excel allows",
            ));
        }
        match batch.last_mut() {
            Some((last, cells)) if *last == number => cells.push((column, value)),
            last => {
                bytes += last.map_or(0, |row| size(row));
                if bytes > CHUNK_BYTES {
                    bytes = 0;
                    if sender.send(Ok(std::mem::take(&mut batch))).is_err() {
                        return Ok(());
                    }
                }
                batch.push((number, vec![(column, value)]));
            }
        }
    }
    if !batch.is_empty() {
        let _ = sender.send(Ok(batch));
    }
    Ok(())
}

fn size((_, cells): &Row) -> usize {
    cells
        .iter()
        .map(|(_, cell)| 32 + cell.content().map_or(0, String::len))
        .sum()
}

fn convert(value: &DataRef<'_>) -> Cell<String> {
    let text = |text: &str| {
        if text.trim().is_empty() {
            Cell::Missing
        } else {
            Cell::Text(text.to_owned())
        }
    };
    match value {
        DataRef::Empty => Cell::Missing,
        DataRef::SharedString(shared) => text(shared),
        DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => text(own),
        DataRef::Int(number) => Cell::Scalar(number.to_string()),
        DataRef::Float(number) if number.is_finite() => Cell::Scalar(number.to_string()),
        DataRef::Float(number) => text(&number.to_string()),
        DataRef::Bool(truth) => Cell::Scalar(truth.to_string()),
        DataRef::Error(error) => text(&error.to_string()),
        DataRef::DateTime(time) => match time.as_datetime().filter(|_| time.is_datetime()) {
            Some(moment) if time.as_f64() < 1.0 => text(&moment.time().to_string()),
            Some(moment) => text(moment.to_string().trim_end_matches(" 00:00:00")),
            None => convert(&DataRef::Float(time.as_f64())),
        },
    }
}

//! Opens a workbook, and chooses its sheet.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use calamine::{Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::cells::cell_of;
use crate::error::{excerpt, some_of};
use crate::file::Stream;
use crate::input::columns::{KnownNames, NameEvidence, folded_name};
use crate::input::formats::guard::{INCONSISTENT, unless_panic};
use crate::input::rows::Cell;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// The most bytes that a workbook may unpack to. Its shared texts are held in memory.
const UNPACKED_LIMIT: u64 = 512 << 20;

/// How many sheets are named to a user who asked for one that is not there, and to one who asked
/// for none.
const SHEETS_IN_ERROR: usize = 30;
const SHEETS_IN_WARNING: usize = 10;

/// How many of a sheet's cells are looked at to tell what it holds.
const CELLS_GLANCED_AT: usize = 100;

/// A cover sheet has at most so many lines.
const MOST_COVER_LINES: usize = 5;

/// What the first cells of a sheet show it to be.
#[derive(Clone, Copy, PartialEq)]
enum SheetContent {
    Empty,
    /// A few lines in one column, without a column's name.
    Cover,
    /// A table with a known name for a column.
    NamedTable,
    Other,
}

pub(super) struct OpenWorkbook {
    /// What messages call the file.
    pub name: String,
    pub sheets: Xlsx<BufReader<File>>,
}

impl OpenWorkbook {
    pub fn new(stream: Stream, job: &JobContext) -> Result<Self> {
        let name = stream.name.clone();
        let mut file = stream.into_file()?;
        if file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            return Err(Error::in_file(
                ErrorKind::NoData,
                name,
                "this file is empty",
            ));
        }
        let checked = unless_panic(|| check_archive(&name, &file, job));
        checked.ok_or_else(|| unreadable_because(&name, INCONSISTENT))??;
        file.rewind().map_err(|cause| Error::read(&name, cause))?;
        let sheets = guarded(&name, || Xlsx::new(BufReader::new(file)))?;
        Ok(Self { name, sheets })
    }

    /// The exact name of the sheet with this name, or else with this number.
    pub fn sheet_called(&self, wanted: &str) -> Result<String> {
        let names = self.sheets.sheet_names();
        let named = names
            .iter()
            .find(|name| folded_name(name) == folded_name(wanted));
        let numbered = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        if let Some(name) = named.or_else(numbered) {
            return Ok(name.clone());
        }
        let listed = some_of(names.iter().map(|name| excerpt(name)), SHEETS_IN_ERROR);
        let problem = format!("there is no sheet {wanted:?}; the sheets are {listed}");
        Err(Error::in_file(
            ErrorKind::MissingColumn,
            &self.name,
            problem,
        ))
    }

    /// The name of the first visible sheet that is neither empty nor a cover for the table that
    /// follows it. It warns of any others.
    pub fn first_filled_sheet(&mut self, known: &KnownNames, job: &JobContext) -> Result<String> {
        let mut contents = Vec::new();
        let mut filled = Vec::new();
        for sheet in self.sheets.sheets_metadata().to_vec() {
            job.check_cancelled()?;
            if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
                continue;
            }
            let content = guarded(&self.name, || glance(&mut self.sheets, &sheet.name, known))?;
            if content != SheetContent::Empty {
                contents.push(content);
                filled.push(sheet.name);
            }
        }
        let after_covers = contents
            .iter()
            .position(|&content| content != SheetContent::Cover);
        if let Some(index) = after_covers.filter(|&at| contents[at] == SheetContent::NamedTable) {
            filled[..=index].rotate_right(1);
        }
        let Some((first, others)) = filled.split_first() else {
            let problem = "every visible sheet of this workbook is empty";
            return Err(Error::in_file(ErrorKind::NoData, &self.name, problem));
        };
        if !others.is_empty() {
            job.warn(format!(
                "{}: reading only the sheet {}; choose another with {}: {}",
                self.name,
                excerpt(first),
                Setting::Sheet,
                some_of(others.iter().map(|name| excerpt(name)), SHEETS_IN_WARNING)
            ));
        }
        Ok(first.clone())
    }
}

fn glance(
    sheets: &mut Xlsx<BufReader<File>>,
    sheet: &str,
    known: &KnownNames,
) -> Result<SheetContent, XlsxError> {
    let mut cells = sheets.worksheet_cells_reader(sheet)?;
    let mut columns = Vec::new();
    let mut has_likely_name = false;
    while columns.len() < CELLS_GLANCED_AT
        && let Some(found) = cells.next_cell()?
    {
        let cell = cell_of(found.get_value());
        if cell == Cell::Missing {
            continue;
        }
        match known.evidence(cell.borrowed().content()) {
            NameEvidence::Certain => return Ok(SheetContent::NamedTable),
            NameEvidence::Likely => has_likely_name = true,
            NameEvidence::None => {}
        }
        columns.push(found.get_position().1);
    }
    let is_narrow = columns.iter().all(|&column| column == columns[0]);
    Ok(if columns.is_empty() {
        SheetContent::Empty
    } else if has_likely_name && !is_narrow {
        SheetContent::NamedTable
    } else if is_narrow && columns.len() <= MOST_COVER_LINES && !has_likely_name {
        SheetContent::Cover
    } else {
        SheetContent::Other
    })
}

/// Runs a call into the library, which may panic on a damaged file.
fn guarded<T>(name: &str, call: impl FnOnce() -> Result<T, XlsxError>) -> Result<T> {
    match unless_panic(call) {
        Some(result) => result.map_err(|cause| unreadable(name, cause)),
        None => Err(unreadable_because(name, INCONSISTENT)),
    }
}

/// Refuses another program's archive, and one that unpacks to too much, whether or not its index admits it.
fn check_archive(name: &str, file: &File, job: &JobContext) -> Result<()> {
    let mut archive =
        ZipArchive::new(BufReader::new(file)).map_err(|cause| unreadable(name, cause))?;
    if archive.index_for_name("word/document.xml").is_some() {
        let problem = "this is a Word document; save it as plain text";
        return Err(Error::in_file(ErrorKind::WrongFormat, name, problem));
    }
    let mut room = UNPACKED_LIMIT;
    for index in 0..archive.len() {
        job.check_cancelled()?;
        let part = archive
            .by_index(index)
            .map_err(|cause| unreadable(name, cause))?;
        let mut size = part.size();
        if size <= room {
            let unpacked = io::copy(&mut part.take(room + 1), &mut io::sink());
            size = size.max(unpacked.map_err(|cause| unreadable(name, cause))?);
        }
        if size > room {
            let problem = format!(
                "this workbook unpacks to more than {} MB, which is the limit; save the sheet as CSV",
                UNPACKED_LIMIT >> 20
            );
            return Err(Error::in_file(ErrorKind::Limit, name, problem));
        }
        room -= size;
    }
    Ok(())
}

/// The error for a workbook on which a library failed.
pub(super) fn unreadable(
    name: &str,
    cause: impl std::error::Error + Send + Sync + 'static,
) -> Error {
    unreadable_because(name, &cause).caused_by(cause)
}

pub(super) fn unreadable_because(name: &str, reason: impl Display) -> Error {
    let problem =
        format!("this is not a readable xlsx workbook ({reason}); save it again as xlsx or CSV");
    Error::in_file(ErrorKind::Malformed, name, problem)
}

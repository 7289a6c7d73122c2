//! Rows as CSV or TSV, in which users' text stays text.

use std::io::{self, Write};
use std::path::Path;

use crate::error::counted;
use crate::output::table::OutputTable;
use crate::output::values::is_infinity;
use crate::{Error, JobContext, Result, Setting};

pub(super) fn write(
    table: &mut OutputTable<'_>,
    separator: u8,
    escape_formulas: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let path = table.path;
    let mut writer = RecordWriter {
        csv: csv::WriterBuilder::new()
            .delimiter(separator)
            .from_writer(out),
        path,
        escape_formulas,
        escaped_cells: 0,
    };
    writer.write(table.columns.iter().map(|column| table.heading(column)))?;
    let mut line = String::new();
    while let Some(cells) = table.next_cells(&mut line)? {
        writer.write(cells.iter().map(|cell| cell.text().unwrap_or_default()))?;
    }
    let flushed = writer.csv.flush();
    flushed.map_err(|cause| Error::write(path, cause))?;
    note_escaped_cells(writer.escaped_cells, table.job);
    Ok(())
}

pub(crate) fn note_escaped_cells(count: u64, job: &JobContext) {
    if count > 0 {
        job.note(format!(
            "escaped {} with a leading ', which a spreadsheet would otherwise run as a formula; {} turns this off",
            counted(count, "cell"),
            Setting::NoEscape
        ));
    }
}

struct RecordWriter<'a, W: Write> {
    csv: csv::Writer<W>,
    path: &'a Path,
    escape_formulas: bool,
    escaped_cells: u64,
}

impl<W: Write> RecordWriter<'_, W> {
    fn write(&mut self, cells: impl Iterator<Item = impl AsRef<str>>) -> Result<()> {
        let safe_cells = cells.map(|cell| {
            let cell = cell.as_ref();
            if self.escape_formulas && is_formula(cell) {
                self.escaped_cells += 1;
                format!("'{cell}")
            } else {
                cell.to_owned()
            }
        });
        let written = self.csv.write_record(safe_cells);
        written.map_err(|cause| match cause.into_kind() {
            csv::ErrorKind::Io(cause) => Error::write(self.path, cause),
            other => Error::write(self.path, io::Error::other(format!("{other:?}"))),
        })
    }
}

/// Whether a spreadsheet may take a cell for a formula. A signed number is none.
pub(crate) fn is_formula(cell: &str) -> bool {
    let trimmed = cell.trim_start();
    if cell.starts_with(['\t', '\r']) || trimmed.starts_with(['=', '@']) {
        return true;
    }
    let after_sign = trimmed.strip_prefix(['+', '-']);
    after_sign.is_some_and(|rest| !is_unsigned_number(rest) && !is_infinity(trimmed))
}

/// Whether `text` is a number or a percentage, in any locale's punctuation.
fn is_unsigned_number(text: &str) -> bool {
    let number = text.trim_end().trim_end_matches('%');
    let digits = number.replace([',', '.'], "");
    digits.starts_with(|first: char| first.is_ascii_digit()) && digits.parse::<f64>().is_ok()
}

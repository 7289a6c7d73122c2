//! Rows as CSV or TSV, in which users' text stays text.

use std::borrow::Cow;
use std::io::{self, Write};

use super::spool::Table;
use crate::error::counted;
use crate::{Error, Result};

pub(crate) fn write(
    table: &mut Table,
    separator: u8,
    escape_formulas: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let path = table.path.clone();
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .from_writer(out);
    let mut escaped = 0;
    let mut write_row = |cells: &mut dyn Iterator<Item = Cow<'_, str>>| {
        let safe = cells.map(|cell| {
            let escape = escape_formulas && is_formula(&cell);
            escaped += u64::from(escape);
            [if escape { "'" } else { "" }, &cell].concat()
        });
        writer
            .write_record(safe)
            .map_err(|cause| match cause.into_kind() {
                csv::ErrorKind::Io(cause) => Error::write(&path, cause),
                other => Error::write(&path, io::Error::other(format!("{other:?}"))),
            })
    };
    write_row(
        &mut table
            .columns
            .iter()
            .map(|column| column.name.as_str().into()),
    )?;
    let mut line = String::new();
    while let Some(cells) = table.next_cells(&mut line)? {
        write_row(&mut cells.iter().map(|cell| cell.text().unwrap_or_default()))?;
    }
    writer.flush().map_err(|cause| Error::write(&path, cause))?;
    if escaped > 0 {
        table.job.note(format!(
            "escaped {} with a leading ', which a spreadsheet would otherwise run as a formula; --no-escape turns this off",
            counted(escaped, "cell")
        ));
    }
    Ok(())
}

/// Whether a spreadsheet may take a cell for a formula. A signed number, in any locale's
/// punctuation, is none.
fn is_formula(cell: &str) -> bool {
    let start = cell.trim_start();
    let is_number = || {
        let digits = start[1..]
            .trim_end()
            .trim_end_matches('%')
            .replace([',', '.'], "");
        digits.starts_with(|first: char| first.is_ascii_digit()) && digits.parse::<f64>().is_ok()
    };
    cell.starts_with(['\t', '\r'])
        || start.starts_with(['=', '@'])
        || start.starts_with(['+', '-']) && !is_number()
}

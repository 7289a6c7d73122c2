//! Streams a dataset through a model and into the writer of the output's format.

use std::path::Path;

use serde_json::Value;

use super::spool::{Column, Part, Spool};
use super::{delimited, json};
use crate::file::{check_output, extension, write_whole};
use crate::input::{Dataset, Format, Request, Rows, missing_feature};
use crate::{Error, Result};

/// Settings for writing rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Whether, in CSV and TSV, a text that a spreadsheet would run as a formula gets a `'` in
    /// front, as it does by default.
    pub escape_formulas: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { escape_formulas: true }
    }
}

/// `results` gives, for each row of a block, an array with a value for each of `columns`.
pub(super) fn annotate<S: Send>(
    dataset: &Dataset,
    request: Request<'_>,
    columns: Vec<Column>,
    path: &Path,
    options: &WriteOptions,
    start: impl Fn() -> S + Sync,
    results: impl Fn(&mut S, &Rows) -> Vec<Value> + Sync,
) -> Result<u64> {
    let format = match Format::of_extension(&extension(path)) {
        Some(Format::Parquet) if !cfg!(feature = "parquet") => {
            return Err(missing_feature(path.display(), Format::Parquet));
        }
        Some(Format::Xlsx) if !cfg!(feature = "xlsx") => {
            return Err(missing_feature(path.display(), Format::Xlsx));
        }
        Some(format) if format != Format::Mail => format,
        _ => {
            let choices =
                ".csv, .tsv, .xlsx, .jsonl, .json or .parquet, which .gz, .zst, .xz or .bz2 may follow";
            return Err(Error::Setting(format!(
                "{}: the output's name must end in {choices}",
                path.display()
            )));
        }
    };
    check_output(path, dataset.files())?;

    let mut spool = Spool::new(path, columns)?;
    let work =
        |state: &mut S, rows: &Rows| Ok(Part::new(rows, &results(state, rows), format == Format::Parquet));
    dataset.read(Request { whole: true, ..request }, |_| start(), work, |part| spool.add(part))?;
    let monitor = dataset.monitor();
    let mut table = spool.finish(monitor)?;
    let rows = table.rows;
    write_whole(path, |out| match format {
        Format::Csv => delimited::write(&mut table, b',', options, out),
        Format::Tsv => delimited::write(&mut table, b'\t', options, out),
        #[cfg(feature = "xlsx")]
        Format::Xlsx => super::xlsx::write(&mut table, out),
        #[cfg(feature = "parquet")]
        Format::Parquet => super::parquet::write(&mut table, out),
        _ => json::write(&mut table, format == Format::Json, out),
    })?;
    Ok(rows)
}

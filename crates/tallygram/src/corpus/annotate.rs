//! Streams a dataset through a model and into the writer of the output's format.

use std::path::Path;

use serde_json::Value;

use crate::file::check_output;
use crate::input::{Dataset, Request, Rows};
use crate::output::sink::{Destination, format_of};
use crate::output::values::Column;
use crate::{Error, JobContext, Result};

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
        Self {
            escape_formulas: true,
        }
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
    job: &JobContext,
) -> Result<u64> {
    let choices =
        ".csv, .tsv, .xlsx, .jsonl, .json or .parquet, which .gz, .zst, .xz or .bz2 may follow";
    let format = format_of(path)?.ok_or_else(|| {
        Error::Setting(format!(
            "{}: the output's name must end in {choices}",
            path.display()
        ))
    })?;
    check_output(path, dataset.files())?;
    let (destination, mut written) = (
        Destination {
            path,
            format,
            columns,
            escape_formulas: options.escape_formulas,
        },
        0,
    );
    let work = |state: &mut S, rows: &Rows| {
        Ok((
            rows.len(),
            destination.prepare(
                rows,
                &Vec::from_iter(results(state, rows).into_iter().map(Some)),
            )?,
        ))
    };
    destination.write(job, |sink| {
        dataset.read(
            job,
            Request {
                whole: true,
                ..request
            },
            |_| start(),
            work,
            |(rows, part)| {
                written += rows as u64;
                sink.add(part)
            },
        )
    })?;
    Ok(written)
}

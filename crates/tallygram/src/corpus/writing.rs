//! The settings for writing rows, and the choice of an output's format.

use std::path::Path;

use super::filled_form::check_is_no_filled_form;
use crate::file::check_output;
use crate::input::Dataset;
use crate::output::{Destination, OutputColumn, RowFormat};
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
        Self {
            escape_formulas: true,
        }
    }
}

/// An output for the rows of `dataset` whose name must give the format of a table.
pub(crate) fn table_destination<'a>(
    dataset: &Dataset,
    path: &'a Path,
    new_columns: Vec<OutputColumn>,
    options: &WriteOptions,
) -> Result<Destination<'a>> {
    let Some(format) = RowFormat::of_name(path)? else {
        return Err(Error::Setting(format!(
            "{}: the output's name must end in .csv, .tsv, .xlsx, .jsonl, .json or .parquet, which .gz, .zst, .xz or .bz2 may follow",
            path.display()
        )));
    };
    check_output(path, dataset.files())?;
    check_is_no_filled_form(path, &new_columns)?;
    Ok(Destination {
        path,
        format,
        new_columns,
        escape_formulas: options.escape_formulas,
    })
}

/// An output for some rows of `dataset`, which go unchanged if they can. A name without a table's
/// extension gets their own format.
pub(super) fn subset_destination<'a>(
    dataset: &Dataset,
    path: &'a Path,
    new_columns: Vec<OutputColumn>,
    options: &WriteOptions,
) -> Result<Destination<'a>> {
    check_output(path, dataset.files())?;
    let named = RowFormat::of_name(path)?;
    let input_format = dataset.line_format()?.and_then(RowFormat::of_input);
    let format = match (named, input_format) {
        // Files called .json often hold JSON Lines.
        (Some(RowFormat::Json), Some(RowFormat::JsonLines))
            if dataset.files().any(is_called_json) =>
        {
            RowFormat::JsonLines
        }
        (Some(format), _) | (None, Some(format)) => format,
        #[cfg(feature = "parquet")]
        (None, None) if is_namesake_of_parquet(dataset, path)? => RowFormat::Parquet,
        (None, None) => RowFormat::Text,
    };
    Ok(Destination {
        path,
        format,
        new_columns,
        escape_formulas: options.escape_formulas,
    })
}

/// Hive gives its Parquet shards no extension, and the output of a shard has the same name.
#[cfg(feature = "parquet")]
fn is_namesake_of_parquet(dataset: &Dataset, output: &Path) -> Result<bool> {
    use crate::file::{Signature, Stream};

    let mut inputs = dataset.files().filter(|input| input.is_file());
    let Some(input) = inputs.find(|input| input.file_name() == output.file_name()) else {
        return Ok(false);
    };
    let stream = Stream::open(input, &crate::JobContext::new())?;
    Ok(matches!(
        Signature::of(stream.start()),
        Some(Signature::Parquet)
    ))
}

fn is_called_json(path: &Path) -> bool {
    matches!(RowFormat::of_name(path), Ok(Some(RowFormat::Json)))
}

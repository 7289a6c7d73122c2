//! The formats in which rows can be written, a file for each. They know nothing of each other, and
//! `delimited` is the plainest to start with.
//!
//! To add one, write a function that turns an [`OutputTable`] into bytes, and call it for a new
//! variant of [`RowFormat`].

mod delimited;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::io::Write;
use std::path::Path;

use super::table::OutputTable;
use crate::Result;
use crate::file::extension;
use crate::input::{Format, missing_feature};

pub(crate) use delimited::{is_formula, note_escaped_cells};

/// The format of an output of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowFormat {
    /// Lines without columns, which only an input of plain text can fill.
    Text,
    JsonLines,
    Json,
    Csv,
    Tsv,
    #[cfg(feature = "xlsx")]
    Xlsx,
    #[cfg(feature = "parquet")]
    Parquet,
}

impl RowFormat {
    /// The format that an output's name asks for, if it is one that can be written.
    pub fn of_name(path: &Path) -> Result<Option<Self>> {
        let Some(named) = Format::of_extension(&extension(path)) else {
            return Ok(None);
        };
        let format = Self::of_input(named);
        if format.is_none() && matches!(named, Format::Xlsx | Format::Parquet) {
            return Err(missing_feature(path.display(), named));
        }
        Ok(format)
    }

    /// The same format as an input's, if this build can write it.
    pub fn of_input(format: Format) -> Option<Self> {
        match format {
            Format::Text => Some(Self::Text),
            Format::JsonLines => Some(Self::JsonLines),
            Format::Json => Some(Self::Json),
            Format::Csv => Some(Self::Csv),
            Format::Tsv => Some(Self::Tsv),
            #[cfg(feature = "xlsx")]
            Format::Xlsx => Some(Self::Xlsx),
            #[cfg(feature = "parquet")]
            Format::Parquet => Some(Self::Parquet),
            _ => None,
        }
    }

    /// The format of the inputs whose rows can be copied into this one as they stand, if any can.
    pub fn verbatim_input(self) -> Option<Format> {
        [Format::Text, Format::JsonLines, Format::Csv, Format::Tsv]
            .into_iter()
            .find(|&input| Self::of_input(input) == Some(self))
    }

    /// Fails if the format cannot hold so many rows.
    #[cfg_attr(not(feature = "xlsx"), allow(unused_variables))]
    pub fn check_row_count(self, rows: u64) -> Result<()> {
        match self {
            #[cfg(feature = "xlsx")]
            Self::Xlsx => xlsx::check_row_count(rows),
            _ => Ok(()),
        }
    }

    pub(super) fn write(
        self,
        table: &mut OutputTable<'_>,
        escape_formulas: bool,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        match self {
            Self::Text => unreachable!("rows with columns are refused for plain text"),
            Self::JsonLines => json::write_lines(table, out),
            Self::Json => json::write_array(table, out),
            Self::Csv => delimited::write(table, b',', escape_formulas, out),
            Self::Tsv => delimited::write(table, b'\t', escape_formulas, out),
            #[cfg(feature = "xlsx")]
            Self::Xlsx => xlsx::write(table, out),
            #[cfg(feature = "parquet")]
            Self::Parquet => parquet::write(table, out),
        }
    }
}

//! One file for each format, with its helpers in a folder of the same name.
//!
//! Start with `reader`, which says what a format provides, and `lines`, the shortest that does.
//! [`opening`], here, is the one place that leads from a [`Format`] to its file. `memory` reads
//! tables that are in no file, and `counts` the lines of a count file, for the job that asks for one.

#[cfg(any(feature = "mail", feature = "parquet", feature = "xlsx"))]
mod guard;
mod reader;

mod lines;

mod counts;
mod delimited;
mod documents;
mod fasttext;
mod json;
#[cfg(feature = "mail")]
mod mail;
mod memory;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "xlsx")]
mod xlsx;

pub(super) use counts::{is_table_of_counts, open_counts};
pub(crate) use delimited::{requoted, with_edited_cell};
pub(super) use fasttext::has_fasttext_label;
pub(super) use json::{is_json_object, open_requests};
pub(crate) use json::{standard_json, with_edited_strings};
pub(super) use memory::{MemoryColumn, MemoryTable};
#[cfg(feature = "parquet")]
pub(crate) use parquet::{PANDAS_KEY, SPARK_KEY};
pub(super) use reader::{BoxedReader, Opening, ReaderSetup, UnparsedBlock};

use super::options::Format;

/// How an input of `format` is opened; `None` if the format was left out of this build.
pub(super) fn opening(format: Format) -> Option<Opening> {
    let opening = match format {
        Format::Text => Opening::Text(lines::open),
        Format::JsonLines => Opening::Text(json::open_json_lines),
        Format::Json => Opening::Text(json::open_json),
        Format::Csv => Opening::Text(delimited::open_csv),
        Format::Tsv => Opening::Text(delimited::open_tsv),
        Format::FastText => Opening::Text(fasttext::open),
        Format::Folder => Opening::Files(documents::open),
        #[cfg(feature = "xlsx")]
        Format::Xlsx => Opening::Binary(xlsx::open),
        #[cfg(not(feature = "xlsx"))]
        Format::Xlsx => return None,
        #[cfg(feature = "parquet")]
        Format::Parquet => Opening::Binary(parquet::open),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => return None,
        #[cfg(feature = "mail")]
        Format::Mail => Opening::Files(mail::open),
        #[cfg(not(feature = "mail"))]
        Format::Mail => return None,
    };
    Some(opening)
}

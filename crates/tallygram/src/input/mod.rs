//! Files and streams as rows of text and labels.
//!
//! A [`Dataset`] names the inputs and says how to read them. Nothing is read until a model is
//! trained on it, run over it or evaluated on it; then it streams in blocks across threads.
//!
//! ```no_run
//! use tallygram::input::{Dataset, ReadOptions};
//!
//! let mut options = ReadOptions::default();
//! options.columns.text = vec!["subject".into(), "body".into()];
//! options.columns.label = Some("queue".into());
//! let tickets = Dataset::open(["2024.csv", "2025.xlsx"], options)?;
//! # Ok::<(), tallygram::Error>(())
//! ```

mod cell;
mod chunks;
mod columns;
mod dataset;
mod delimited;
mod dialect;
mod documents;
mod fasttext;
mod fields;
mod header;
mod json;
mod json_row;
mod labels;
mod lines;
mod list;
#[cfg(feature = "mail")]
mod mail;
mod memory;
mod open;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod roles;
mod rows;
mod sources;
#[cfg(feature = "xlsx")]
mod xlsx;

pub(crate) use chunks::{Chunk, Chunks, utf8, whole_lines};
pub use dataset::Dataset;
pub(crate) use fields::Field;
pub(crate) use labels::{LabelSet, canonical_label, warn_of_lookalikes};
pub use list::read_list;
pub(crate) use open::missing_feature;
pub use options::{Columns, Format, Quote, ReadOptions};
pub(crate) use roles::{Request, Role};
pub(crate) use rows::{Rows, Spelling};

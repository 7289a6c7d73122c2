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
mod formats;
mod list;
mod open;
mod options;
mod reader;
mod rows;
mod sources;
mod table;

pub(crate) use chunks::{Chunk, Chunks, utf8, whole_lines};
pub(crate) use columns::fields::Field;
pub(crate) use columns::labels::{LabelSet, canonical_label, warn_of_lookalikes};
pub(crate) use columns::roles::{Request, Role};
pub use dataset::Dataset;
pub use list::read_list;
pub(crate) use open::missing_feature;
pub use options::{Columns, Format, Quote, ReadOptions};
pub(crate) use rows::{Rows, Spelling};
pub use table::{Table, Value};

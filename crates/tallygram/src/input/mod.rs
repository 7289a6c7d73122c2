//! Files, streams and tables in memory as rows of text and labels.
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

// Each module uses only those above it. First come the user's `options`, and what shows in a text
// or a path: `mail_signs` and a `partition`. Then `files`, from paths to bytes; the `rows` that jobs
// get; `columns`, which decides what goes into them; `folders`, which picks a folder's files; and
// the `formats`. Then `table` and `dataset` describe the inputs, `detect` tells their formats,
// `open` starts their readers, `blocks` takes one input after another, `parts` divides them for
// outputs, and `streaming` spreads the blocks over threads. To follow a row, begin at
// `Dataset::read` there, and read upwards.

mod mail_signs;
mod options;
mod partition;

mod files;
mod rows;

mod columns;
mod folders;

mod formats;

mod table;

mod dataset;
mod detect;

mod open;

mod blocks;
mod parts;

mod streaming;

mod list;

pub(crate) use columns::{
    BreakTest, CountUse, GUESS_COLUMN, LAYOUT_COLUMN, NamedColumn, Role, RowRequest, TableLayout,
};
pub use dataset::Dataset;
pub(crate) use files::{Chunk, Chunks, utf8, whole_lines};
#[cfg(feature = "parquet")]
pub(crate) use formats::{PANDAS_KEY, SPARK_KEY};
pub(crate) use formats::{requoted, standard_json, with_edited_cell, with_edited_strings};
pub(crate) use list::read_commented_lines;
pub use list::read_list;
pub(crate) use mail_signs::without_lead;
pub(crate) use options::missing_feature;
pub use options::{Columns, Format, Quote, ReadOptions};
pub(crate) use rows::{
    BadRow, BlockTally, FieldKind, LABEL_PREFIX, LabelSet, Labels, NumberFormat, Original,
    OriginalMessage, RowNumbering, RowSyntax, Rows, SheetCell, SheetKind, canonical_label,
    folded_label, parse_number, warn_of_lookalikes, without_formula_escape,
};
pub use table::{Table, Value};

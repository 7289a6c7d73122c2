//! Writes a dataset's rows again, with a model's results as new columns.
//!
//! The output's extension chooses its format (CSV, TSV, xlsx, JSON Lines, JSON or Parquet) and its
//! compression. It is written whole or not at all, and no input column is lost or overwritten.

mod annotate;
mod delimited;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod results;
mod spool;
#[cfg(feature = "xlsx")]
mod xlsx;

pub use annotate::WriteOptions;
pub use results::{write_predictions, write_scores};

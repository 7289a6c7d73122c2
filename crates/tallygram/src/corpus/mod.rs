//! Writes a dataset's rows again: all of them with a model's results as new columns, or those that
//! pass a [`filter`] or are [like a sample](select).
//!
//! The output's extension chooses its format (CSV, TSV, xlsx, JSON Lines, JSON or Parquet) and its
//! compression. It is written whole or not at all, and no input column is lost or overwritten.

mod annotate;
mod condition;
mod filter;
mod quantiles;
mod results;
mod select;
mod shards;
mod sieve;

pub use annotate::WriteOptions;
pub use condition::Condition;
pub use filter::{ConditionSummary, FilterSummary, filter};
pub use results::{write_predictions, write_scores};
pub use select::{SelectOptions, SelectSummary, select};
pub use sieve::FilterOptions;

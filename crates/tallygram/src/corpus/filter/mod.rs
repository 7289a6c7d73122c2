//! Keeps the rows that pass every condition.
//!
//! `condition` says what a row must satisfy, which may be a perplexity's `bound` or to have no
//! `overlap` with a benchmark. `quantiles` and `counts` keep the figures of what each condition did.
//! `reading` says what each model reads, and `percentiles` reads ahead for the bounds that need it.
//! `pass` filters a dataset into one output, and `shards` does that for each file of a folder. `run`
//! is the way in, and chooses between those two.

mod bound;
mod overlap;

mod condition;

mod quantiles;

mod counts;

mod reading;

mod pass;
mod percentiles;

mod shards;

mod run;

pub use bound::PerplexityBound;
pub use condition::Condition;
pub use pass::FilterOptions;
pub use run::{ConditionSummary, FilterSummary, filter, filter_in, find_passing};

//! Keeps the rows that pass every condition.
//!
//! `condition` says what a row must satisfy. `quantiles` and `counts` keep the figures of what each
//! condition did. `reading` says what each model reads. `pass` filters a dataset into one output, and
//! `shards` does that for each file of a folder. `run` is the way in, and chooses between those two.

mod condition;

mod quantiles;

mod counts;

mod reading;

mod pass;

mod shards;

mod run;

pub use condition::Condition;
pub use pass::FilterOptions;
pub use run::{ConditionSummary, FilterSummary, filter, filter_in};

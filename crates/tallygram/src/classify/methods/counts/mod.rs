//! How often each feature occurs in each class, which is all that a count-based model stores.
//!
//! `cells` has the counts and their place in a file, and `counting` makes them from rows. Raw counts
//! add and subtract exactly, which `arithmetic` does to merge and update models and to make folds.
//! `strength` ranks the features, to name the strongest and to trim a model to a size.

mod cells;

mod counting;

mod arithmetic;

mod strength;

pub(crate) use cells::Counts;
pub(super) use cells::{CountCell, inconsistent_counts};
pub(crate) use counting::CountingRule;

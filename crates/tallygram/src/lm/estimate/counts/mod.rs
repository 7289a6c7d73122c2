//! Training from count files.
//!
//! Estimation from text derives every order from the highest, and links them by the rule that each
//! n-gram is continued. Neither holds of counts that were cut, and their sums pass 32 bits. So here
//! the same formulas are applied to a trie that has each order's own counts. `levels` does that, and
//! `read` gets the trie and tells the user what it lacks.

mod levels;
mod read;

pub(super) use levels::estimate_levels;
pub(super) use read::read_counts;

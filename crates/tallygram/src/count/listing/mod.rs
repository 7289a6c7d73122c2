//! The n-grams of a corpus with their words, for those who want to see them.
//!
//! It is the sort of estimation with other keys. Those of `packing` here have a token and the words
//! *after* it, so that one sort puts the n-grams of all orders in alphabetical order. `runs` counts
//! them in the sorted keys, and `sorted` is the way in.

mod packing;
mod runs;
mod sorted;

pub(crate) use runs::Tally;
pub(crate) use sorted::Listing;

//! Counting: the n-grams of a corpus with one sort, and words by class.

mod corpus;
mod key;
mod ladder;
mod pairs;
mod sort;

pub(crate) use corpus::Corpus;
pub(crate) use ladder::{Ladder, Rung};
pub(crate) use pairs::PairCounts;
pub(crate) use sort::SortedGrams;

//! Counting: the n-grams of a corpus with one sort, and words by class.

mod corpus;
mod key;
mod ladder;
mod pairs;
mod sort;
mod stream;

pub(crate) use corpus::{Corpus, Reading};
pub(crate) use ladder::{Counting, Ladder, Rung};
pub(crate) use pairs::PairCounts;
pub(crate) use sort::SortedGrams;
pub(crate) use stream::{GramStream, stream_order};

//! Counting: the n-grams of a corpus with one sort, and features by group of rows.
//!
//! `corpus` reads a text as word numbers, and `numbered` warns if it seems to be a table of counts.
//! `gram` describes its n-grams of the highest order once they
//! are counted and sorted, and is the file to read first. `packing` turns each token and its history
//! into an integer of one of `key`'s widths, and `sort` sorts those; or else `stream` takes n-grams
//! that were counted elsewhere. `orders` derives every lower order from the highest. The sort's first
//! step is `scatter`. Sentences may have `tags`, and those that are `weighted` carry theirs in their keys.
//!
//! `listing` sorts in the same way to show the n-grams, and `given` reads those of a count file. `pairs`
//! stands apart, and serves the classifiers.

mod numbered;

mod key;
mod tags;

mod corpus;
mod gram;

mod scatter;

mod packing;
mod weighted;

mod sort;
mod stream;

mod orders;

mod given;
mod listing;

mod pairs;

pub(crate) use corpus::{Corpus, CorpusOptions};
pub(crate) use given::{CountLevel, CountTrie, GivenCounts};
pub(crate) use gram::{Gram, SortedGrams, check_token_count, context_counts};
pub(crate) use listing::{Listing, Tally};
pub(crate) use orders::{CountKind, LowerOrders, OrderGrams};
pub(crate) use pairs::PairCounts;
pub(crate) use stream::{GramStream, stream_order};

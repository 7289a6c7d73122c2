//! N-grams and counts that a user brings, which may be of any orders, repeated, cut and very large.
//!
//! A `list` holds the n-grams of one order. `read` fills one for each order, with the help of `words`,
//! and completes them with the shorter n-grams that the longer ones imply. `trie` joins the orders.

mod list;
mod trie;
mod words;

mod read;

pub(crate) use read::GivenCounts;
pub(crate) use trie::{CountLevel, CountTrie};

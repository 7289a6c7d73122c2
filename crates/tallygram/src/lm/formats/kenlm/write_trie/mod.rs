//! Writes KenLM's tries, which are smaller than its probing files and slower to search.
//!
//! `reverse` puts each order's n-grams in the trie's sequence, `values` says how their probabilities
//! and backoffs are stored, and `records` packs them. `file` takes a model through those steps.

mod reverse;

mod values;

mod records;

mod file;

pub(in crate::lm) use file::{TrieContents, write_trie};

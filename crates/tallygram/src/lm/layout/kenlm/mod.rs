//! KenLM's two structures, used in place.
//!
//! Both are *reversed*: the path to an n-gram starts at its last word and runs leftwards. `reversed`
//! says what such a level offers, and looks n-grams up. `probing` and `trie` are the two kinds of
//! level. They rest on `buckets`, the search in a hash table, and on `words`, the vocabulary.
//! `formats::kenlm` finds all of these in a file.

mod reversed;

mod probing;
mod trie;

mod buckets;
mod words;

pub(crate) use buckets::{Buckets, KEY_BYTES};
pub(crate) use probing::{KeyCursor, ProbingLevel, buckets_for, extend_key};
pub(crate) use reversed::{ReversedLevel, ReversedTables, is_context};
pub(crate) use trie::{TrieLevel, UNIGRAM_BYTES};
pub(crate) use words::{HashedWords, Numbering, WORD_BUCKET_BYTES, WordIndex, murmur};

//! KenLM's two structures, used in place.

pub(crate) mod buckets;
pub(crate) mod probing;
pub(crate) mod trie;
pub(crate) mod words;

pub(crate) use probing::{Probing, buckets_for, extend_key};
pub(crate) use trie::Trie;
pub(crate) use words::{HashedWords, murmur};

//! KenLM's binary files (its format version 5), used in place. `docs/migrating.md` says what each supports.
//!
//! Both structures are searched from an n-gram's last word leftwards. Neither has a checksum, so
//! every read is bounded.

mod buckets;

mod words;

mod probing;
mod trie;

mod file;

pub(crate) use file::SIGNATURE;
pub(super) use file::{KenlmFile, header};
pub(super) use probing::{Probing, buckets_for, extend_key};
pub(super) use trie::Trie;
pub(super) use words::{HashedWords, murmur};

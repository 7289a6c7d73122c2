//! KenLM's binary files (its format version 5). `docs/migrating.md` says what each supports.
//!
//! A file has no table of its parts: where they lie follows from its `header`, as `parts` works out,
//! with the sizes of a trie's parts from `shape`.
//! `file` is one that has been opened and checked, and `repeats` deals with words that it has twice.
//! `write` makes a probing file and `write_trie` a trie, both with the help of `export`. The searches
//! within the parts are in `layout::kenlm`.

mod header;

pub(crate) mod shape;

mod parts;
mod repeats;

pub(crate) mod file;

mod export;

pub(crate) mod write;
pub(crate) mod write_trie;

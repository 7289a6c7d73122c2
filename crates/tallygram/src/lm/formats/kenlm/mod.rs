//! KenLM's binary files (its format version 5). `docs/migrating.md` says what each supports.
//!
//! A file has no table of its parts: where they lie follows from its `header`, as `parts` works out,
//! with the sizes of a trie's parts from `shape`.
//! `file` is one that has been opened and checked, and `write` makes one. `repeats` deals with
//! words that a file has twice. The searches within the parts are in `layout::kenlm`.

mod header;

pub(crate) mod shape;

mod parts;
mod repeats;

pub(crate) mod file;

pub(crate) mod write;

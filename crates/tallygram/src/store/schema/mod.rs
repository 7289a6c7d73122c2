//! The metadata of a model file, as structs that exist only to be stored.
//!
//! They are apart from the types that the library works with, so that no change to those can alter
//! a file. All refuse unknown keys. Release 0.1.0 ignores such keys, so a model that needs a new one
//! to give right results must be written as format version 2; all others stay version 1.
//!
//! `container` has the outermost object, and the keys that each kind of model may have. `columns`,
//! `tokenizer` and `words` serve both kinds, and the rest serve one.

pub(super) mod container;

mod columns;
pub(super) mod tokenizer;
pub(super) mod words;

pub(crate) mod classifier;
pub(crate) mod held_out;
pub(crate) mod index;
pub(crate) mod language_model;
pub(crate) mod linear;

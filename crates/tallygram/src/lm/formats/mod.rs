//! The files that a language model can come from or go to.
//!
//! `native` keeps a model in our own container. `arpa` reads and writes the text format that all
//! toolkits share, and `kenlm` opens and writes KenLM's binary files.

pub(super) mod native;

pub(super) mod arpa;
pub(super) mod kenlm;

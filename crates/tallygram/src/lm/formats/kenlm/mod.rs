//! KenLM's binary files (its format version 5). `docs/migrating.md` says what each supports.

pub(crate) mod file;
pub(crate) mod write;

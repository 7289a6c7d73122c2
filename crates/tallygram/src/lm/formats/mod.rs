//! Other toolkits' files.

pub(super) mod arpa;
pub(super) mod kenlm;

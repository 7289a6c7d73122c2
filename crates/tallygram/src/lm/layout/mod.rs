//! How n-grams lie in memory and in files.

pub(super) mod assemble;
pub(super) mod blocks;
pub(super) mod compact;
pub(super) mod kenlm;
pub(super) mod level;
pub(super) mod lexicon;
pub(super) mod listing;
pub(super) mod pack;
pub(super) mod tables;

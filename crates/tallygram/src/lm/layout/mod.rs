//! How n-grams lie in memory and in files, and how one is found there.
//!
//! A *level* holds the n-grams of one order, and a model's *tables* are its levels together. Start
//! with `blocks`, the layout that training gives, and `level`, which is what the rest of the crate
//! sees of it. `wide` lets it pass 2³² slots.
//! `compact` is the second native layout, and `tables` looks n-grams up in either.
//! `kenlm` does the same in KenLM's structures, and `any_tables` and `lexicon` hide which kind a
//! model has. `alphabetical` finds words by their first letters.
//! The rest go between tables and plain lists of n-grams: `listing` takes them out,
//! `assemble` puts them into blocks by way of `locate` and `fill`, and `pack` makes blocks compact.

pub(super) mod blocks;
pub(super) mod level;

pub(super) mod compact;
pub(super) mod tables;
pub(super) mod wide;

pub(super) mod kenlm;

pub(super) mod any_tables;
pub(super) mod lexicon;

pub(super) mod alphabetical;

pub(super) mod listing;

pub(super) mod assemble;
mod fill;
mod locate;
pub(super) mod pack;

//! The `compact` layout: a sorted trie with quantised values, packed to the bit.
//!
//! `quantize` chooses the values that codes stand for, and `pages` says where each n-gram's
//! continuations lie. `packed` is a level made of both.

mod quantize;

mod pages;

mod packed;

pub(crate) use packed::{PackedLevel, PackedSections};
pub(crate) use quantize::{Codebook, Histogram};

pub(super) use packed::Shape;
pub(super) use pages::PageSections;

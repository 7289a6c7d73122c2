//! The `compact` layout: a sorted trie with quantised values, packed to the bit.

mod packed;
pub(super) mod pages;
mod quantize;

pub(super) use packed::{Packed, Shape, StoredLevel};
pub(super) use quantize::Histogram;

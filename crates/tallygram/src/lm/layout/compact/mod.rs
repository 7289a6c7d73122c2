//! The `compact` layout: a sorted trie with quantised values, packed to the bit.

mod packed;
pub(crate) mod pages;
mod quantize;

pub(crate) use packed::{Packed, Shape, StoredLevel};
pub(crate) use quantize::Histogram;

//! The `compact` layout: a sorted trie with quantised values, packed to the bit.

mod build;
mod packed;
mod pages;
mod quantize;

pub(super) use build::compact;
pub(super) use packed::{Packed, Shape, StoredLevel};

//! A random draw of texts from a stream, in bounded room.
//!
//! A text's seeded hash is its place in a random order, and a draw keeps the texts that come first in
//! that order. So it depends neither on the order of the stream nor on the threads.

use std::collections::BinaryHeap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A text, which sorts by its hash.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HashedText {
    hash: u64,
    text: String,
}

impl HashedText {
    pub fn new(text: &str, seed: u64) -> Self {
        Self {
            hash: xxh3_64_with_seed(text.as_bytes(), seed),
            text: text.to_owned(),
        }
    }

    pub fn half(&self) -> usize {
        half_of_hash(self.hash)
    }
}

/// Which random half of the pool a text is in: 0 or 1. Copies of a text are in the same half.
pub(super) fn half_of(text: &str, seed: u64) -> usize {
    half_of_hash(xxh3_64_with_seed(text.as_bytes(), seed))
}

fn half_of_hash(hash: u64) -> usize {
    (hash & 1) as usize
}

/// The texts with the lowest hashes: as few as have `wanted_bytes` in all.
pub(super) struct TextDraw {
    /// The one with the highest hash is on top.
    texts: BinaryHeap<HashedText>,
    bytes: usize,
    wanted_bytes: usize,
}

impl TextDraw {
    pub fn new(wanted_bytes: usize) -> Self {
        Self {
            texts: BinaryHeap::new(),
            bytes: 0,
            wanted_bytes,
        }
    }

    pub fn offer(&mut self, offered: HashedText) {
        let is_full = self.bytes >= self.wanted_bytes;
        if is_full
            && self
                .texts
                .peek()
                .is_none_or(|last| offered.hash >= last.hash)
        {
            return;
        }
        self.bytes += offered.text.len();
        self.texts.push(offered);
        while let Some(last) = self.texts.peek()
            && self.bytes - last.text.len() >= self.wanted_bytes
        {
            self.bytes -= last.text.len();
            self.texts.pop();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|hashed| hashed.text.as_str())
    }
}

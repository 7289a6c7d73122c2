//! Counted n-grams, in the order that estimation needs (after Pibiri and Venturini, arXiv 1806.09447).
//!
//! A *gram* is a word with as much of its history as the order allows, and how often the two occur
//! together. Grams are sorted by their context, newest word first, and then by their word. In that
//! order the contexts of every length are contiguous, so a gram need not spell its context: it says
//! only how much of it is that of the gram before.
//!
//! A *partition* is a run of grams that has all those with the same previous word. So every n-gram
//! lies in the same partition as its suffixes down to the bigram, and a thread can work on one
//! partition without the others.

use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::Error;
use crate::text::{BEGIN, END, UNKNOWN};

/// A gram's count has 32 bits, which must hold the sum of any of them.
pub(super) const MAX_TOKENS: u64 = u32::MAX as u64;

pub(super) const TOO_MANY_TOKENS: Error = Error::Limit {
    what: "tokens",
    limit: MAX_TOKENS,
    remedy: "train on a part of the text",
};

/// A distinct n-gram in sorted order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gram {
    pub word: u32,
    pub count: u32,
    /// How many of the newest words of the context equal those of the gram before.
    pub shared_len: u16,
    /// How many words of context there are; fewer than the order allows at a sentence's start.
    pub context_len: u16,
}

/// The n-grams of the highest order. A line's end is among them even in a model without boundaries,
/// where it is no n-gram but shows its context.
#[derive(Clone)]
pub(crate) struct SortedGrams {
    /// There may be unused room between the partitions.
    pub(super) grams: Arc<dyn Deref<Target = [Gram]> + Send + Sync>,
    /// Empty at order 1, which needs only `word_counts`.
    pub(super) partitions: Vec<Range<usize>>,
    pub order: usize,
    pub boundaries: bool,
    /// Whether an unknown word is like the end of a line without boundaries: it is no n-gram but
    /// shows its context, and the next word's history starts after it.
    pub skips_unknown: bool,
    /// How often each word occurs; for `</s>`, the number of sentences.
    pub word_counts: Vec<u64>,
}

impl SortedGrams {
    pub fn partitions(&self) -> impl Iterator<Item = &[Gram]> + Send {
        self.partitions
            .iter()
            .map(|range| &self.grams[range.clone()])
    }

    /// How often each word is a context.
    pub fn context_counts(&self) -> Vec<u64> {
        let mut counts = self.word_counts.clone();
        let sentences = std::mem::take(&mut counts[END as usize]);
        counts[BEGIN as usize] = if self.boundaries { sentences } else { 0 };
        if self.skips_unknown {
            counts[UNKNOWN as usize] = 0;
        }
        counts
    }

    /// How many grams all partitions have.
    pub fn gram_count(&self) -> usize {
        self.partitions.iter().map(Range::len).sum()
    }
}

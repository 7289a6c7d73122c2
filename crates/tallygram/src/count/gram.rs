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

use crate::text::{BEGIN, END, UNKNOWN};
use crate::{Error, Result};

/// Below a gram's count lie its two lengths, in a byte each.
const COUNT_SHIFT: u32 = 16;

/// A gram's count has 48 bits, which must hold the sum of any of them.
pub(super) const MAX_TOKENS: u64 = u64::MAX >> COUNT_SHIFT;

pub(super) const TOO_MANY_TOKENS: Error = Error::Limit {
    what: "tokens",
    limit: MAX_TOKENS,
    remedy: "divide the weights or counts by 1,000, and round them",
};

/// A distinct n-gram in sorted order, in twelve bytes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct Gram {
    pub word: u32,
    count_and_lengths: u64,
}

impl Gram {
    #[inline(always)]
    pub(super) fn new(word: u32, count: u64, shared_len: u8, context_len: u8) -> Self {
        let lengths = u16::from_le_bytes([shared_len, context_len]);
        Self {
            word,
            count_and_lengths: count << COUNT_SHIFT | u64::from(lengths),
        }
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.count_and_lengths >> COUNT_SHIFT
    }

    /// How many of the newest words of the context equal those of the gram before.
    #[inline(always)]
    pub fn shared_len(self) -> u8 {
        self.count_and_lengths as u8
    }

    /// How many words of context there are; fewer than the order allows at a sentence's start.
    #[inline(always)]
    pub fn context_len(self) -> u8 {
        (self.count_and_lengths >> u8::BITS) as u8
    }

    #[inline(always)]
    pub(super) fn uncounted(mut self) -> Self {
        self.count_and_lengths &= (1 << COUNT_SHIFT) - 1;
        self
    }

    #[inline(always)]
    pub(super) fn add(&mut self, count: u64) {
        self.count_and_lengths += count << COUNT_SHIFT;
    }
}

/// The n-grams of the highest order. A line's end is among them even in a model without boundaries,
/// where it is no n-gram but shows its context.
#[derive(Clone)]
pub(crate) struct SortedGrams {
    /// There may be unused room between the partitions.
    pub grams: Arc<dyn Deref<Target = [Gram]> + Send + Sync>,
    /// Empty at order 1, which needs only `word_counts`.
    pub partitions: Vec<Range<usize>>,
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
        context_counts(&self.word_counts, self.boundaries, self.skips_unknown)
    }

    /// How many grams all partitions have.
    pub fn gram_count(&self) -> usize {
        self.partitions.iter().map(Range::len).sum()
    }
}

/// How often each word is a context, given how often each occurs.
pub(crate) fn context_counts(
    word_counts: &[u64],
    boundaries: bool,
    skips_unknown: bool,
) -> Vec<u64> {
    let mut counts = word_counts.to_vec();
    let sentences = std::mem::take(&mut counts[END as usize]);
    counts[BEGIN as usize] = if boundaries { sentences } else { 0 };
    if skips_unknown {
        counts[UNKNOWN as usize] = 0;
    }
    counts
}

/// Fails unless the sum of `word_counts` is one that grams can hold.
pub(crate) fn check_token_count(word_counts: &[u64]) -> Result<()> {
    let tokens = word_counts.iter().copied().fold(0, u64::saturating_add);
    if tokens > MAX_TOKENS {
        return Err(TOO_MANY_TOKENS);
    }
    Ok(())
}

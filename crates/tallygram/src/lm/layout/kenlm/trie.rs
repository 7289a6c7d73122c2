//! KenLM's trie: for each order, bit-packed records sorted by word within their parent's range.
//!
//! An n-gram's *children* are the n-grams with one more word in front. Its record points to the
//! first of them, and they end where the next record's begin.

use std::cmp::Ordering;
use std::ops::Range;

use super::reversed::ReversedLevel;
use super::words::Numbering;
use crate::lm::layout::blocks::Block;
use crate::lm::layout::level::{Entry, Level, Match, Search};
use crate::machine::probes::Probes;
use crate::machine::vector::prefetch;
use crate::store::value_at;

/// A unigram's record is not packed. It has a probability and a backoff as `f32`, and then a `u64` pointer.
pub(crate) const UNIGRAM_BYTES: usize = 16;
const UNIGRAM_POINTER_AT: usize = 8;

/// A record is, from its low bits up, the word, the values, and the low bits of the pointer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrieLevel<'a> {
    pub records: &'a [u8],
    pub slots: usize,
    /// Zero for the unigrams.
    pub word_bits: usize,
    pub probability_bits: usize,
    /// Zero in the highest order.
    pub backoff_bits: usize,
    pub pointer_bits: usize,
    /// The probabilities and then the backoffs that codes stand for; empty unless quantised.
    pub codebook: &'a [u8],
    /// For each value of a pointer's high bits, the first record that has at least that; empty
    /// unless pointers are compressed.
    pub high_parts: &'a [[u8; 8]],
    pub numbering: Numbering,
}

impl TrieLevel<'_> {
    #[inline(always)]
    pub fn record_bits(self) -> usize {
        self.word_bits + self.probability_bits + self.backoff_bits + self.pointer_bits
    }

    /// So many `bits` of a record, from its bit `offset` on.
    #[inline(always)]
    fn field(self, slot: usize, offset: usize, bits: usize) -> u32 {
        let bit = slot * self.record_bits() + offset;
        let from_there = value_at::<u64>(self.records, bit / 8) >> (bit % 8);
        (from_there & ((1 << bits) - 1)) as u32
    }

    #[inline(always)]
    fn stored_word(self, slot: usize) -> u32 {
        self.field(slot, 0, self.word_bits)
    }

    /// Every number that a record's word could be.
    #[inline(always)]
    fn all_words(self) -> Range<u64> {
        0..1 << self.word_bits
    }

    #[inline(always)]
    fn unigram_entry(self, word: u32) -> Entry {
        let at = UNIGRAM_BYTES * self.numbering.to_stored(word) as usize;
        let [log10_probability, log10_backoff] = value_at(self.records, at);
        let start = value_at(self.records, at + UNIGRAM_POINTER_AT);
        let end = value_at(self.records, at + UNIGRAM_BYTES + UNIGRAM_POINTER_AT);
        Entry {
            slot: word as usize,
            word,
            log10_probability,
            log10_backoff,
            block: block_between(start, end),
        }
    }

    #[inline(always)]
    fn packed_entry(self, slot: usize) -> Entry {
        let [log10_probability, log10_backoff] = if self.codebook.is_empty() {
            self.plain_values(slot)
        } else {
            self.quantised_values(slot)
        };
        let is_highest = self.backoff_bits == 0;
        Entry {
            slot,
            word: self.numbering.to_ours(self.stored_word(slot)),
            log10_probability,
            log10_backoff,
            block: if is_highest {
                Block::default()
            } else {
                self.children(slot)
            },
        }
    }

    /// The probability comes first, without its sign.
    #[inline(always)]
    fn plain_values(self, slot: usize) -> [f32; 2] {
        let backoff_at = self.word_bits + self.probability_bits;
        let probability = self.field(slot, self.word_bits, self.probability_bits);
        let backoff = self.field(slot, backoff_at, self.backoff_bits);
        [-f32::from_bits(probability), f32::from_bits(backoff)]
    }

    /// Here the backoff's code comes first. In the highest order it points past the codebook, which gives zero.
    #[inline(always)]
    fn quantised_values(self, slot: usize) -> [f32; 2] {
        let probability_at = self.word_bits + self.backoff_bits;
        let probability_code = self.field(slot, probability_at, self.probability_bits);
        let backoff_code = self.field(slot, self.word_bits, self.backoff_bits);
        let first_backoff = 1 << self.probability_bits;
        let value = |index: u32| value_at(self.codebook, size_of::<f32>() * index as usize);
        [value(probability_code), value(first_backoff + backoff_code)]
    }

    #[inline(always)]
    fn children(self, slot: usize) -> Block {
        let reached = self
            .high_parts
            .partition_point(|&first| u64::from_le_bytes(first) <= slot as u64);
        let reached_by_next = self.high_parts[reached..]
            .iter()
            .take_while(|&&first| u64::from_le_bytes(first) == slot as u64 + 1)
            .count();
        let start = self.pointer(slot, reached);
        let end = self.pointer(slot + 1, reached + reached_by_next);
        block_between(start, end)
    }

    /// `reached` is how many of the high parts begin at this record or before it.
    #[inline(always)]
    fn pointer(self, slot: usize, reached: usize) -> u64 {
        let high = reached.saturating_sub(1) as u64;
        let pointer_at = self.record_bits() - self.pointer_bits;
        let low = self.field(slot, pointer_at, self.pointer_bits);
        (high << self.pointer_bits) | u64::from(low)
    }
}

#[inline(always)]
fn block_between(start: u64, end: u64) -> Block {
    if start >= end {
        return Block::default();
    }
    Block {
        start,
        capacity: (end - start) as u32,
    }
}

/// Where `word` would lie among `len` records whose words are spread evenly over `words`.
#[inline(always)]
fn interpolate(word: u32, len: usize, words: &Range<u64>) -> usize {
    let distance = u64::from(word).saturating_sub(words.start);
    let spread = words.end.saturating_sub(words.start).max(1);
    let index = (distance * len as u64 / spread) as usize;
    index.min(len.saturating_sub(1))
}

/// An entry's word is the first of its n-gram, and its block holds its children.
impl Level for TrieLevel<'_> {
    fn slots(self) -> usize {
        self.slots
    }

    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        if slot >= self.slots {
            None
        } else if self.word_bits == 0 {
            Some(self.unigram_entry(slot as u32))
        } else {
            Some(self.packed_entry(slot))
        }
    }

    /// An interpolation search, which suits words that are numbered in the order of their hashes.
    #[inline(always)]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        let sought = self.numbering.to_stored(word);
        let mut first = block.range().start;
        let mut end = block.range().end.min(self.slots);
        let mut words = self.all_words();
        while first < end {
            let at = first + interpolate(sought, end - first, &words);
            let found = self.stored_word(at);
            match found.cmp(&sought) {
                Ordering::Equal => return self.entry(at),
                Ordering::Less => {
                    first = at + 1;
                    words.start = u64::from(found) + 1;
                }
                Ordering::Greater => {
                    end = at;
                    words.end = found.into();
                }
            }
        }
        None
    }

    #[inline(always)]
    fn prefetch(self, block: Block, word: u32) {
        let sought = self.numbering.to_stored(word);
        let guess = interpolate(sought, block.capacity as usize, &self.all_words());
        let slot = block.start as usize + guess;
        prefetch(self.records, slot * self.record_bits() / 8);
    }
}

impl ReversedLevel for TrieLevel<'_> {
    type Cursor = Block;

    #[inline(always)]
    fn leads_on(children: Block) -> bool {
        !children.is_empty()
    }

    fn words(self) -> usize {
        self.slots
    }

    #[inline(always)]
    fn start(self, word: u32) -> Match<Block> {
        self.unigram(word).into()
    }

    #[inline(always)]
    fn prefetch_start(self, word: u32) {
        prefetch(self.records, UNIGRAM_BYTES * word as usize);
    }

    #[inline(always)]
    fn extend(self, children: Block, word: u32) -> Option<Match<Block>> {
        self.find(children, word).map(Match::from)
    }

    #[inline(always)]
    fn extend_all(
        self,
        searches: &mut [Search],
        probes: &mut Probes,
        mut take: impl FnMut(u32, bool, Match<Block>),
    ) {
        self.find_all(
            searches,
            probes,
            #[inline(always)]
            |position, is_there, entry| take(position, is_there, entry.into()),
        );
    }
}

//! KenLM's trie: for each order, bit-packed records sorted by word within their parent's range.

use super::words::Numbering;
use crate::lm::layout::blocks::Block;
use crate::lm::layout::level::{Entry, Level};
use crate::machine::vector::prefetch;
use crate::store::value_at;

/// A record is, from its low bits up, the word, the values, and the low bits of its first child.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trie<'a> {
    pub(crate) records: &'a [u8],
    pub(crate) slots: usize,
    /// Zero for the unigrams, whose records are plain numbers.
    pub(crate) word_bits: usize,
    pub(crate) probability_bits: usize,
    /// Zero in the highest order.
    pub(crate) backoff_bits: usize,
    pub(crate) pointer_bits: usize,
    /// The probabilities and then the backoffs that codes stand for; empty unless quantised.
    pub(crate) codebook: &'a [u8],
    /// For each value of a pointer's high bits, the first record that has at least that; may be empty.
    pub(crate) high_parts: &'a [[u8; 8]],
    pub(crate) numbering: Numbering,
}

impl Trie<'_> {
    #[inline(always)]
    pub(crate) fn record_bits(self) -> usize {
        self.word_bits + self.probability_bits + self.backoff_bits + self.pointer_bits
    }

    #[inline(always)]
    fn field(self, slot: usize, offset: usize, bits: usize) -> u32 {
        let bit = slot * self.record_bits() + offset;
        (value_at::<u64>(self.records, bit / 8) >> (bit % 8) & ((1 << bits) - 1)) as u32
    }

    #[inline(always)]
    fn children(self, slot: usize) -> [u64; 2] {
        let high = self
            .high_parts
            .partition_point(|&first| u64::from_le_bytes(first) <= slot as u64);
        let more = self.high_parts[high..]
            .iter()
            .take_while(|&&first| u64::from_le_bytes(first) == slot as u64 + 1)
            .count();
        [(slot, high), (slot + 1, high + more)].map(|(slot, high)| {
            (high.saturating_sub(1) as u64) << self.pointer_bits
                | u64::from(self.field(
                    slot,
                    self.record_bits() - self.pointer_bits,
                    self.pointer_bits,
                ))
        })
    }

    /// Where `word` would lie among `len` records with words from `low` up to `high`, which are spread evenly.
    #[inline(always)]
    fn guess(word: u32, len: usize, [low, high]: [u64; 2]) -> usize {
        ((u64::from(word).saturating_sub(low) * len as u64 / high.saturating_sub(low).max(1))
            as usize)
            .min(len.saturating_sub(1))
    }
}

impl Level for Trie<'_> {
    const REVERSED: bool = true;

    #[inline(always)]
    fn aim(self, block: Block, word: u32) -> (Block, u32) {
        (block, self.numbering.theirs(word))
    }

    fn slots(self) -> usize {
        self.slots
    }

    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        let (
            Self {
                word_bits,
                probability_bits,
                backoff_bits,
                ..
            },
            field,
        ) = (self, |offset, bits| self.field(slot, offset, bits));
        let (word, [log10_probability, log10_backoff], [start, end]) = if slot >= self.slots {
            return None;
        } else if word_bits == 0 {
            let at = 16 * self.numbering.theirs(slot as u32) as usize;
            (
                slot as u32,
                value_at(self.records, at),
                [8, 24].map(|offset| value_at(self.records, at + offset)),
            )
        } else {
            let values = if self.codebook.is_empty() {
                [
                    -f32::from_bits(field(word_bits, probability_bits)),
                    f32::from_bits(field(word_bits + probability_bits, backoff_bits)),
                ]
            } else {
                let codes = [
                    field(word_bits + backoff_bits, probability_bits),
                    (1 << probability_bits) + field(word_bits, backoff_bits),
                ];
                codes.map(|code| value_at(self.codebook, 4 * code as usize))
            };
            (
                self.numbering.ours(field(0, word_bits)),
                values,
                if backoff_bits > 0 {
                    self.children(slot)
                } else {
                    [0, 0]
                },
            )
        };
        let block = if start < end {
            Block {
                start: start as u32,
                capacity: (end - start) as u32,
            }
        } else {
            Block::default()
        };
        Some(Entry {
            slot: slot as u32,
            word,
            log10_probability,
            log10_backoff,
            block,
        })
    }

    #[inline(always)]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        let (mut first, mut end, mut words) = (
            block.range().start,
            block.range().end.min(self.slots),
            [0, 1 << self.word_bits],
        );
        while first < end {
            let at = first + Self::guess(word, end - first, words);
            let found = self.field(at, 0, self.word_bits);
            match found.cmp(&word) {
                std::cmp::Ordering::Equal => return self.entry(at),
                std::cmp::Ordering::Less => (first, words[0]) = (at + 1, u64::from(found) + 1),
                std::cmp::Ordering::Greater => (end, words[1]) = (at, found.into()),
            }
        }
        None
    }

    #[inline(always)]
    fn prefetch(self, block: Block, word: u32) {
        let at = block.start as usize
            + Self::guess(word, block.capacity as usize, [0, 1 << self.word_bits]);
        prefetch(self.records, at * self.record_bits() / 8);
    }
}

//! The widths of a KenLM trie's fields, and the sizes of its parts, which follow from its counts.

use std::ops::RangeInclusive;

use super::header::header_bytes;
use crate::lm::layout::kenlm::{KEY_BYTES, UNIGRAM_BYTES};
use crate::lm::options::SaveOptions;

/// The widths of a trie's values where it is not quantised. A probability lacks its sign.
const PLAIN_WIDTHS: ValueWidths = ValueWidths {
    probability_bits: 31,
    backoff_bits: 32,
};

/// The widths that a quantised trie's codes may have.
pub(super) const CODE_BITS: RangeInclusive<usize> = 1..=25;

/// The bytes before the codebooks, which give the codes' widths.
pub(super) const CODEBOOK_HEADER_BYTES: usize = 8;

/// There are two more records than unigrams, of which one closes the last word's children.
pub(super) const SPARE_UNIGRAMS: usize = 2;

/// The bytes after a level's packed records, which let any field be read with one load.
const RECORD_PADDING: usize = 8;

/// The size of an entry in a table of pointers' high parts, and of that table's header.
pub(super) const HIGH_PART_BYTES: usize = 8;
/// The byte of that header which has the most bits that may move there.
pub(super) const MOST_HIGH_BITS_AT: usize = 1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueWidths {
    pub probability_bits: usize,
    pub backoff_bits: usize,
}

impl ValueWidths {
    /// How many values an order's codebook has. The highest order has no backoffs.
    pub(super) fn codebook_len(self, is_highest: bool) -> usize {
        let backoffs = if is_highest {
            0
        } else {
            1 << self.backoff_bits
        };
        (1 << self.probability_bits) + backoffs
    }
}

/// The choices that `build_binary` offers for a trie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrieSettings {
    /// `-q` and `-b`, if it is quantised.
    pub codes: Option<ValueWidths>,
    /// `-a`, if its pointers are compressed: the most bits of each that may move to a table.
    pub most_high_bits: Option<u8>,
    /// Whether it ends with its words, which `-v` leaves out.
    pub has_spellings: bool,
}

impl TrieSettings {
    pub const PLAIN: Self = Self {
        codes: None,
        most_high_bits: None,
        has_spellings: true,
    };

    /// With no limit on the pointers' high bits, each order gets the split that makes it smallest.
    pub const COMPACT: Self = Self {
        codes: Some(ValueWidths {
            probability_bits: 8,
            backoff_bits: 8,
        }),
        most_high_bits: Some(u8::MAX),
        has_spellings: true,
    };

    /// `options` must have been [checked](SaveOptions::check).
    pub fn of(options: &SaveOptions) -> Self {
        let mut settings = if options.compact {
            Self::COMPACT
        } else {
            Self::PLAIN
        };
        let kenlm = options.kenlm;
        if let Some(probability_bits) = kenlm.probability_bits {
            settings.codes = Some(ValueWidths {
                probability_bits: probability_bits.into(),
                backoff_bits: kenlm.backoff_bits.unwrap_or(probability_bits).into(),
            });
        }
        settings.most_high_bits = kenlm.pointer_bits.or(settings.most_high_bits);
        settings.has_spellings = !kenlm.omit_words;
        settings
    }

    /// The exact size of the file. `counts` has the number of entries of each order from 1, which
    /// includes placeholders, and all three markers among the unigrams. `word_bytes` is the sum of the
    /// lengths of those unigrams' spellings.
    pub fn file_bytes(self, counts: &[u64], word_bytes: u64) -> u64 {
        let words = counts[0] as usize;
        let mut bytes = header_bytes(counts.len());
        bytes += KEY_BYTES * (1 + words) + UNIGRAM_BYTES * (words + SPARE_UNIGRAMS);
        if self.codes.is_some() {
            bytes += CODEBOOK_HEADER_BYTES;
        }
        for order in 2..=counts.len() {
            if let Some(codes) = self.codes {
                bytes += size_of::<f32>() * codes.codebook_len(order == counts.len());
            }
            let children = counts.get(order).map(|&count| count as usize);
            let shape = self.level_shape(words, counts[order - 1] as usize, children);
            bytes += shape.high_part_bytes() + shape.record_bytes();
        }
        // Each spelling ends in a NUL.
        let spelling_bytes = word_bytes + counts[0];
        bytes as u64
            + if self.has_spellings {
                spelling_bytes
            } else {
                0
            }
    }

    /// The shape of a level above the unigrams, with so many `entries`. `children` is the number in
    /// the next order, if there is one.
    pub(super) fn level_shape(
        self,
        words: usize,
        entries: usize,
        children: Option<usize>,
    ) -> LevelShape {
        let widths = self.codes.unwrap_or(PLAIN_WIDTHS);
        let mut shape = LevelShape {
            // One more record closes the last one's children.
            records: entries + 1,
            word_bits: bit_length(words),
            probability_bits: widths.probability_bits,
            backoff_bits: 0,
            pointer_bits: 0,
            high_parts: 0,
        };
        if let Some(children) = children {
            shape.backoff_bits = widths.backoff_bits;
            shape.pointer_bits = bit_length(children);
            if let Some(most) = self.most_high_bits {
                shape.pointer_bits -= best_high_bits(shape.records, children, most.into());
                shape.high_parts = (children >> shape.pointer_bits) + 1;
            }
        }
        shape
    }
}

/// A level is a table of its pointers' high parts, if they are compressed, and then packed records.
#[derive(Clone, Copy, Debug)]
pub(super) struct LevelShape {
    pub records: usize,
    pub word_bits: usize,
    pub probability_bits: usize,
    pub backoff_bits: usize,
    /// Those that stay in the record.
    pub pointer_bits: usize,
    /// The entries of the table; zero if there is none.
    pub high_parts: usize,
}

impl LevelShape {
    pub fn record_bits(self) -> usize {
        self.word_bits + self.probability_bits + self.backoff_bits + self.pointer_bits
    }

    pub fn record_bytes(self) -> usize {
        (self.records * self.record_bits()).div_ceil(8) + RECORD_PADDING
    }

    /// The table has a header, and room for the worst misalignment of its entries.
    pub fn high_part_bytes(self) -> usize {
        if self.high_parts == 0 {
            return 0;
        }
        HIGH_PART_BYTES * (1 + self.high_parts) + (HIGH_PART_BYTES - 1)
    }
}

/// Where the entries start within a table of high parts that is at `table_at`. They are aligned within the file.
pub(super) fn first_high_part_at(table_at: usize) -> usize {
    table_at.next_multiple_of(HIGH_PART_BYTES) - table_at + HIGH_PART_BYTES
}

fn bit_length(value: usize) -> usize {
    (usize::BITS - value.leading_zeros()) as usize
}

/// How many of a pointer's bits KenLM moves from the records to the table of high parts. The file
/// does not say: it is the fewest that make the two smallest together.
fn best_high_bits(records: usize, children: usize, most: usize) -> usize {
    let pointer_bits = bit_length(children);
    let added_bits = |&high_bits: &usize| {
        let table_entries = children >> (pointer_bits - high_bits);
        (8 * HIGH_PART_BYTES) as i64 * table_entries as i64 - (records * high_bits) as i64
    };
    let choices = 0..=most.min(pointer_bits);
    choices.min_by_key(added_bits).unwrap_or_default()
}

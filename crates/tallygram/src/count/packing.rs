//! How a token and its history become one integer, whose numeric order is that of the grams.
//!
//! A key has a field of equal width for each word of the order. From the highest bits down, they are
//! the history, newest word first, and then the token. A field of the history holds a word's number
//! plus one, and 0 before the sentence's start. So at order 4, `fox` in `<s> red fox` has the key
//!
//! ```text
//! | red + 1 | <s> + 1 | 0 | fox |
//! ```

use super::gram::Gram;
use super::key::SortKey;
use super::scatter::KeyMaker;
use crate::text::{BEGIN, END, UNKNOWN};

/// The field of a place before the sentence's start.
pub(super) const NO_WORD: u32 = 0;

/// The field of a word in the history.
#[inline(always)]
pub(super) fn field_of(word: u32) -> u32 {
    word + 1
}

#[derive(Clone, Copy)]
pub(super) struct KeyPacking {
    field_bits: u32,
    order: u32,
    /// The newest field of a sentence's first word.
    pub start_field: u32,
    /// That of a word after an unknown one. If it is [`NO_WORD`], so are all older fields.
    pub unknown_field: u32,
}

impl KeyPacking {
    pub fn new(
        vocabulary_size: usize,
        order: usize,
        boundaries: bool,
        skips_unknown: bool,
    ) -> Self {
        Self {
            field_bits: usize::BITS - vocabulary_size.leading_zeros(),
            order: order as u32,
            start_field: if boundaries { field_of(BEGIN) } else { NO_WORD },
            unknown_field: if skips_unknown {
                NO_WORD
            } else {
                field_of(UNKNOWN)
            },
        }
    }

    pub fn key_bits(self) -> u32 {
        self.field_bits * self.order
    }

    fn word<K: SortKey>(self, key: K) -> u32 {
        key.low_bits() & ((1 << self.field_bits) - 1)
    }

    /// Writes a gram for each run of equal keys, and returns how many there are.
    pub fn count_sorted_keys<K: SortKey>(self, keys: &[K], grams: &mut [Gram]) -> usize {
        let runs = keys.chunk_by(|a, b| a == b);
        self.write_grams(runs.map(|run| (run[0], run.len() as u64)), grams)
    }

    /// Writes a gram for each of some rising keys with their counts, and returns how many there are.
    #[inline(always)]
    pub fn write_grams<K: SortKey>(
        self,
        counted_keys: impl Iterator<Item = (K, u64)>,
        grams: &mut [Gram],
    ) -> usize {
        let fields_above = self.fields_above_each_bit::<K>();
        let mut distinct = 0;
        let mut previous_key = None;
        for (key, count) in counted_keys {
            let word = self.word(key);
            let shared_len = match previous_key {
                Some(previous) => fields_above[key.differing_length(previous) as usize - 1],
                None => 0,
            };
            // The lowest bit of the history lies in its oldest word.
            let history = key.flip(word, 0);
            let context_len = if history == K::zeroed() {
                0
            } else {
                fields_above[history.trailing_zeros() as usize] + 1
            };
            grams[distinct] = Gram::new(word, count, shared_len, context_len);
            distinct += 1;
            previous_key = Some(key);
        }
        distinct
    }

    /// For each bit, how many fields of history lie wholly above it. The table spares two divisions
    /// for each gram.
    fn fields_above_each_bit<K: SortKey>(self) -> Vec<u8> {
        let width = u8::BITS * size_of::<K>() as u32;
        (0..=width)
            .map(|bit| (self.order - 1).saturating_sub(bit / self.field_bits) as u8)
            .collect()
    }
}

impl<'a> KeyMaker<&'a [u32]> for KeyPacking {
    /// Calls `each` with every token's newest field and key. A block is a run of whole sentences.
    #[inline(always)]
    fn for_each_key<K: SortKey>(self, blocks: &[&'a [u32]], mut each: impl FnMut(u32, K)) {
        let newest_position = self.field_bits * (self.order - 1);
        for block in blocks {
            let mut key = K::zeroed();
            let mut newest_field = self.start_field;
            for &word in *block {
                // The history grows older by one field. Its oldest word lands in the token's field,
                // where the token replaces it.
                key = key.shift_down(self.field_bits);
                key = key.flip(self.word(key) ^ word, 0);
                key = key.flip(newest_field, newest_position);
                each(newest_field, key);
                newest_field = field_of(word);
                // The markers come first, so one comparison passes over all other words.
                if word > END {
                    continue;
                }
                if word == END {
                    key = K::zeroed();
                    newest_field = self.start_field;
                } else if word == UNKNOWN && self.unknown_field == NO_WORD {
                    key = K::zeroed();
                    newest_field = NO_WORD;
                }
            }
        }
    }
}

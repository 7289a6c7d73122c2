//! How a token and the words after it become one integer, whose numeric order is the alphabet's.
//!
//! A key has a field for each word of the highest order, and then its sentence's tag. A field holds a
//! word's place in the alphabet, from 1, and 0 after the sentence's end. So at order 3, `fox` in
//! `red fox </s>` has the key
//!
//! ```text
//! | fox | </s> | 0 | tag |
//! ```

use crate::count::key::SortKey;
use crate::count::packing::NO_WORD;
use crate::count::scatter::KeyMaker;
use crate::count::tags::{TagPacking, TaggedBlock};
use crate::text::BEGIN;

#[derive(Clone, Copy)]
pub(super) struct ListingPacking {
    field_bits: u32,
    order: u32,
    pub tags: TagPacking,
}

impl ListingPacking {
    pub fn new(vocabulary_size: usize, order: usize, tags: TagPacking) -> Self {
        Self {
            field_bits: usize::BITS - vocabulary_size.leading_zeros(),
            order: order as u32,
            tags,
        }
    }

    pub fn key_bits(self) -> u32 {
        self.field_bits * self.order + self.tags.bits()
    }

    /// The field of the `index`th word, from 0.
    #[inline(always)]
    pub fn field<K: SortKey>(self, key: K, index: usize) -> u32 {
        let position = self.key_bits() - self.field_bits * (index as u32 + 1);
        key.field(position, self.field_bits)
    }

    /// How many words a key has, given that it has at least `known_len`.
    #[inline(always)]
    pub fn len<K: SortKey>(self, key: K, known_len: usize) -> usize {
        let mut len = known_len;
        while len < self.order as usize && self.field(key, len) != NO_WORD {
            len += 1;
        }
        len
    }

    /// How many leading fields two keys share. Tags that are alike may count as further fields.
    #[inline(always)]
    pub fn shared_fields<K: SortKey>(self, a: K, b: K) -> usize {
        ((self.key_bits() - a.differing_length(b)) / self.field_bits) as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct ListingKeys<'a> {
    pub packing: ListingPacking,
    pub field_of_word: &'a [u32],
    pub boundaries: bool,
}

impl<'a> KeyMaker<TaggedBlock<'a>> for ListingKeys<'_> {
    #[inline(always)]
    fn for_each_key<K: SortKey>(self, blocks: &[TaggedBlock<'a>], mut each: impl FnMut(u32, K)) {
        let packing = self.packing;
        let first_position = packing.field_bits * (packing.order - 1);
        for block in blocks {
            for (sentence, tag) in block.sentences() {
                // The sentence is read backwards, and each word pushes the later ones down.
                let mut key = K::zeroed();
                let mut prepend = |word: u32| {
                    let field = self.field_of_word[word as usize];
                    key = key.shift_down(packing.field_bits);
                    key = key.flip(field, first_position);
                    each(field, packing.tags.tagged(key, tag));
                };
                let len = sentence.len() - usize::from(!self.boundaries);
                for &word in sentence[..len].iter().rev() {
                    prepend(word);
                }
                if self.boundaries {
                    prepend(BEGIN);
                }
            }
        }
    }
}

//! The input matrix, and which of its rows a text has.
//!
//! A token has its own row if it is a word of the dictionary, and a bucket's row for each of its
//! character n-grams. Each word n-gram has a bucket's row too.

use std::ops::RangeInclusive;

use hashbrown::HashMap;

use super::matrix::FileMatrix;
use crate::store::Section;
use crate::text::Interner;

/// The token that ends every text.
pub(super) const END_OF_TEXT: &[u8] = b"</s>";
const LABEL_PREFIX: &[u8] = b"__label__";

/// The constants of the 32-bit FNV-1a hash.
const FNV_OFFSET_BASIS: u32 = 2_166_136_261;
const FNV_PRIME: u32 = 16_777_619;
/// What the hash of a word n-gram is multiplied by before the next word's is added.
const WORD_NGRAM_MULTIPLIER: u64 = 116_049_371;

/// So many rows of the file are asked for before the first is added.
const PREFETCHED_ROWS: usize = 16;

#[derive(Debug)]
pub(super) struct InputLayer {
    pub file: Section,
    pub matrix: FileMatrix,
    /// Empty, or all of `matrix`.
    pub decoded: Vec<f32>,
    /// The words and then the labels.
    pub dictionary: Interner,
    /// How many of those are words. The buckets' rows follow theirs.
    pub words: usize,
    pub buckets: u32,
    /// In a pruned model, the place of each bucket that remains.
    pub remaining_buckets: Option<HashMap<u32, u32>>,
    pub longest_word_ngram: usize,
    /// The lengths of character n-grams. It ends at 0 if there are none.
    pub char_ngrams: RangeInclusive<usize>,
}

/// One step of FNV-1a, with the byte sign-extended as fastText's `char` is.
#[inline(always)]
fn hash_byte(hash: u32, byte: u8) -> u32 {
    (hash ^ byte as i8 as u32).wrapping_mul(FNV_PRIME)
}

#[inline(always)]
pub(super) fn hash_token(token: &[u8]) -> u32 {
    token.iter().copied().fold(FNV_OFFSET_BASIS, hash_byte)
}

#[inline(always)]
fn sign_extended(hash: u32) -> u64 {
    hash as i32 as u64
}

#[inline(always)]
fn starts_character(byte: &u8) -> bool {
    byte & 0xC0 != 0x80
}

impl InputLayer {
    /// Fills `rows` with a token's, and returns false if it is a label. `wrapped` is a buffer.
    #[inline(always)]
    pub fn find_rows(&self, token: &[u8], wrapped: &mut Vec<u8>, rows: &mut Vec<usize>) -> bool {
        rows.clear();
        match self.dictionary.view().find(token) {
            Some(entry) if entry as usize >= self.words => return false,
            Some(word) => rows.push(word as usize),
            None if token.starts_with(LABEL_PREFIX) => return false,
            None => {}
        }
        if *self.char_ngrams.end() > 0 && token != END_OF_TEXT {
            wrapped.clear();
            wrapped.push(b'<');
            wrapped.extend_from_slice(token);
            wrapped.push(b'>');
            for first in 0..wrapped.len() {
                if starts_character(&wrapped[first]) {
                    self.push_character_ngrams(wrapped, first, rows);
                }
            }
        }
        true
    }

    /// Appends the rows of the n-grams that start at the byte `first` of a token between `<` and `>`.
    #[inline(always)]
    fn push_character_ngrams(&self, wrapped: &[u8], first: usize, rows: &mut Vec<usize>) {
        let shortest = *self.char_ngrams.start();
        let longest = *self.char_ngrams.end();
        let mut hash = FNV_OFFSET_BASIS;
        let mut length = 0;
        for at in first..wrapped.len() {
            hash = hash_byte(hash, wrapped[at]);
            let ends_character = wrapped.get(at + 1).is_none_or(starts_character);
            if !ends_character {
                continue;
            }
            length += 1;
            let is_lone_bracket = length == 1 && (first == 0 || at + 1 == wrapped.len());
            if length >= shortest && !is_lone_bracket {
                self.push_bucket(hash % self.buckets, rows);
            }
            if length == longest {
                break;
            }
        }
    }

    /// Appends the rows of a text's word n-grams, given its tokens' [hashes](hash_token).
    #[inline(always)]
    pub fn push_word_ngrams(&self, hashes: &[u32], rows: &mut Vec<usize>) {
        if self.longest_word_ngram <= 1 {
            return;
        }
        for first in 0..hashes.len() {
            let mut hash = sign_extended(hashes[first]);
            for &next in hashes[first + 1..].iter().take(self.longest_word_ngram - 1) {
                hash = hash.wrapping_mul(WORD_NGRAM_MULTIPLIER);
                hash = hash.wrapping_add(sign_extended(next));
                self.push_bucket((hash % u64::from(self.buckets)) as u32, rows);
            }
        }
    }

    /// Appends a bucket's row, unless it was pruned.
    #[inline(always)]
    fn push_bucket(&self, bucket: u32, rows: &mut Vec<usize>) {
        let place = match &self.remaining_buckets {
            Some(places) => places.get(&bucket).copied(),
            None => Some(bucket),
        };
        if let Some(place) = place {
            rows.push(self.words + place as usize);
        }
    }

    #[inline(always)]
    pub fn add_rows(&self, rows: &[usize], sum: &mut [f32]) {
        if self.decoded.is_empty() {
            self.add_rows_from_file(rows, sum);
            return;
        }
        for &row in rows {
            let values = &self.decoded[row * sum.len()..];
            for (sum, value) in sum.iter_mut().zip(values) {
                *sum += value;
            }
        }
    }

    #[inline(always)]
    fn add_rows_from_file(&self, rows: &[usize], sum: &mut [f32]) {
        let file = &*self.file;
        for rows in rows.chunks(PREFETCHED_ROWS) {
            for &row in rows {
                self.matrix.prefetch_row(file, row);
            }
            for &row in rows {
                self.matrix.add_row(file, row, sum);
            }
        }
    }
}

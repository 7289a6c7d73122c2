//! The keys of tokens, phrases and character n-grams. Stored models hold these, so they can never change.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::classify::settings::Lengths;
use crate::random::scramble;

/// The key of the mark that stands before a text's first word.
pub(super) const START_MARK: u64 = 1;
/// The key of the mark that stands after its last word.
pub(super) const END_MARK: u64 = 2;

/// How far a phrase's key is rotated before the next word is mixed in, so that the order matters.
const PHRASE_ROTATION: u32 = 23;

/// The hash of no characters.
const CHARACTERS_SEED: u64 = 3;
/// 2⁶⁴ over the golden ratio: an odd number whose products are well spread.
const CHARACTERS_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The key of a word or an extra.
#[inline(always)]
pub(crate) fn token_key(token: &[u8]) -> u64 {
    xxh3_64(token)
}

/// A run of two or more of a text's words, where the marks at its ends count as words.
#[derive(Clone, Copy)]
pub(crate) struct Phrase {
    pub key: u64,
    /// The start mark stands at 0, and the first word at 1.
    first: usize,
    length: usize,
}

impl Phrase {
    /// The positions of its words in a text of `word_count` words. The marks have none.
    pub fn words(self, word_count: usize) -> Range<usize> {
        let start = self.first.saturating_sub(1);
        let end = self.first + self.length - 1;
        start..end.min(word_count)
    }

    /// How people are shown it, given all the text's words.
    pub fn name(self, words: &[&str]) -> String {
        let mut parts = Vec::new();
        if self.first == 0 {
            parts.push("<s>");
        }
        parts.extend(&words[self.words(words.len())]);
        if parts.len() < self.length {
            parts.push("</s>");
        }
        parts.join(" ")
    }
}

/// Hands `visit` every phrase of `marked`, which is the keys of a text's words between the marks.
#[inline(always)]
pub(super) fn visit_phrases(marked: &[u64], lengths: Lengths, mut visit: impl FnMut(Phrase)) {
    // The two marks alone are no phrase, or an empty text would have a feature.
    if marked.len() <= 2 {
        return;
    }
    let shortest = lengths.shortest();
    let longest = lengths.longest();
    for first in 0..marked.len() {
        let mut key = marked[first];
        for (length, next) in (2..longest + 1).zip(&marked[first + 1..]) {
            key = scramble(key.rotate_left(PHRASE_ROTATION) ^ next);
            if length >= shortest {
                visit(Phrase { key, first, length });
            }
        }
    }
}

/// Fills `characters` with those of `word`, between two spaces. A character is its UTF-8 bytes read
/// as one big-endian number, which is cheaper than decoding it.
#[inline(always)]
pub(super) fn split_characters(word: &[u8], characters: &mut Vec<u32>) {
    characters.clear();
    characters.push(b' '.into());
    for &byte in word {
        let continues_character = byte & 0xC0 == 0x80;
        match characters.last_mut() {
            Some(last) if continues_character => *last = *last << 8 | u32::from(byte),
            _ => characters.push(byte.into()),
        }
    }
    characters.push(b' '.into());
}

/// Appends the key of every n-gram of `characters` to `keys`.
#[inline(always)]
pub(super) fn push_character_keys(characters: &[u32], lengths: Lengths, keys: &mut Vec<u64>) {
    let shortest = lengths.shortest();
    let longest = lengths.longest();
    for first in 0..characters.len() {
        let mut hash = CHARACTERS_SEED;
        for (length, &character) in (1..longest + 1).zip(&characters[first..]) {
            hash = hash.rotate_left(32) ^ u64::from(character);
            hash = hash.wrapping_mul(CHARACTERS_MULTIPLIER);
            if length >= shortest {
                // A product's low bits are poorly mixed, and the table of weights relies on them.
                keys.push(hash ^ hash >> 32);
            }
        }
    }
}

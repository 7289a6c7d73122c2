//! Features as hashes. Stored models hold these, so they can never change.

use xxhash_rust::xxh3::xxh3_64;

use crate::classify::recipe::Lengths;
use crate::random::scramble;

/// The kinds of feature, each of which is normalised by itself: words and their n-grams, character
/// n-grams, and the extras.
pub(crate) const BLOCKS: usize = 3;

/// What stands before a text's first word and after its last.
pub(crate) const MARKS: [u64; 2] = [1, 2];

#[inline(always)]
pub(crate) fn word_key(token: &[u8]) -> u64 {
    xxh3_64(token)
}

/// Calls `each` with the start, length and key of every run of two or more of `marked`, which are
/// the keys of a text's words between the [`MARKS`].
#[inline(always)]
pub(crate) fn phrase_keys(
    marked: &[u64],
    lengths: Lengths,
    mut each: impl FnMut(usize, usize, u64),
) {
    for first in (0..marked.len()).filter(|_| marked.len() > MARKS.len()) {
        let mut key = marked[first];
        for (length, next) in (2..lengths.1 + 1).zip(&marked[first + 1..]) {
            key = scramble(key.rotate_left(23) ^ next);
            if length >= lengths.0 {
                each(first, length, key);
            }
        }
    }
}

/// Adds the keys of a token's character n-grams to `keys`. It has a space at both ends.
#[inline(always)]
pub(crate) fn character_keys(
    token: &[u8],
    lengths: Lengths,
    characters: &mut Vec<u32>,
    keys: &mut Vec<u64>,
) {
    characters.clear();
    characters.push(b' '.into());
    for &byte in token {
        match characters.last_mut() {
            Some(last) if byte & 0xC0 == 0x80 => *last = *last << 8 | u32::from(byte),
            _ => characters.push(byte.into()),
        }
    }
    characters.push(b' '.into());
    for first in 0..characters.len() {
        let mut key = 3u64;
        for (length, &character) in (1..lengths.1 + 1).zip(&characters[first..]) {
            key = (key.rotate_left(32) ^ u64::from(character)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            if length >= lengths.0 {
                keys.push(key ^ key >> 32);
            }
        }
    }
}

/// What each block's sum is multiplied by, given its features' summed rarities.
pub(crate) fn block_scales(rarities: [f32; BLOCKS]) -> [f32; BLOCKS] {
    let blocks = rarities.iter().filter(|&&sum| sum > 0.0).count() as f32;
    rarities.map(|sum| {
        if sum > 0.0 {
            (RARITY_UNIT / (blocks * sum)).sqrt()
        } else {
            0.0
        }
    })
}

/// A feature's rarity is its inverse document frequency, in eighths.
pub(crate) const RARITY_UNIT: f32 = 8.0;

pub(crate) fn rarity(documents: u32, of: usize) -> u8 {
    (RARITY_UNIT * (((1 + of) as f32 / (1 + documents) as f32).ln() + 1.0)).round() as u8
}

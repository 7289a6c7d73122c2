//! Words to numbers and back, in flat arrays that can be used straight from a mapped file.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::tokens::Tokens;
use crate::machine::vector::prefetch;

/// The number given to a word that is not in the vocabulary.
pub(crate) const ABSENT: u32 = u32::MAX;
/// The longest word that a key holds itself.
const INLINE: usize = 11;
/// How many words are hashed and prefetched before the first of them is looked up.
pub(super) const BATCH: usize = 128;

/// A slot of the hash table; all zeros if empty.
///
/// The key of a short word is its bytes and, in the last byte, its length, so most lookups touch
/// one cache line. That of a long word is its hash, with 255 for the length, and a match is
/// confirmed against the spelling.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WordSlot {
    low: u64,
    high: u32,
    pub(super) number: u32,
}

impl WordSlot {
    /// The key of the word made of the first `len` of `padded`, which holds at least 16 bytes.
    #[inline(always)]
    fn key(padded: &[u8], len: usize) -> Self {
        const MASKS: [u128; INLINE + 1] = {
            let (mut masks, mut len) = ([0; INLINE + 1], 1);
            while len <= INLINE {
                masks[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            masks
        };
        match (MASKS.get(len), padded.first_chunk()) {
            (Some(mask), Some(bytes)) => {
                let bytes = u128::from_le_bytes(*bytes) & mask;
                Self {
                    low: bytes as u64,
                    high: (bytes >> 64) as u32 | (len as u32) << 24,
                    number: 0,
                }
            }
            _ => Self {
                low: xxh3_64(&padded[..len]),
                high: u32::MAX,
                number: 0,
            },
        }
    }

    pub(super) fn key_of(word: &[u8]) -> Self {
        let mut padded = [0; 16];
        match padded.get_mut(..word.len()) {
            Some(start) => start.copy_from_slice(word),
            None => return Self::key(word, word.len()),
        }
        Self::key(&padded, word.len())
    }

    pub(super) fn is_empty(self) -> bool {
        self.high == 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vocabulary<'a> {
    /// Linear probing, at most half full.
    pub slots: &'a [WordSlot],
    /// Where each word's spelling starts, and then where the last one ends.
    pub offsets: &'a [u32],
    pub spellings: &'a [u8],
    pub seed: u64,
    /// The most slots that a search looks at, so that a damaged table cannot make it endless.
    pub longest_probe: u32,
}

impl<'a> Vocabulary<'a> {
    pub fn len(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// A word's bytes; none if the number or the table is wrong.
    #[inline]
    pub fn spelling(&self, number: u32) -> &'a [u8] {
        match self.offsets.get(number as usize..) {
            Some(&[start, end, ..]) => self
                .spellings
                .get(start as usize..end as usize)
                .unwrap_or_default(),
            _ => &[],
        }
    }

    /// Starts loading the spellings of some hundred words.
    #[inline(always)]
    pub fn prefetch_spellings(&self, numbers: &[u32]) {
        numbers
            .iter()
            .for_each(|&number| prefetch(self.offsets, number as usize));
        let starts = numbers
            .iter()
            .filter_map(|&number| self.offsets.get(number as usize));
        starts.for_each(|&start| prefetch(self.spellings, start as usize));
    }

    /// Appends a word's bytes. Sixteen are copied whatever its length, which takes no call or branch.
    #[inline(always)]
    pub fn spell(&self, number: u32, out: &mut Vec<u8>) {
        let word = self.spelling(number);
        let start = self
            .offsets
            .get(number as usize)
            .map_or(usize::MAX, |&start| start as usize);
        match self
            .spellings
            .get(start..)
            .and_then(<[u8]>::first_chunk::<16>)
        {
            Some(padded) if word.len() <= padded.len() => {
                out.extend_from_slice(padded);
                out.truncate(out.len() - padded.len() + word.len());
            }
            _ => out.extend_from_slice(word),
        }
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        (0..self.len() as u32).map(move |number| self.spelling(number))
    }

    pub fn word(&self, number: u32) -> &'a str {
        str::from_utf8(self.spelling(number)).unwrap_or("\u{FFFD}")
    }

    #[inline(always)]
    pub(super) fn home(&self, key: WordSlot) -> usize {
        let product = u128::from(key.low ^ self.seed ^ 0x243F_6A88_85A3_08D3)
            * u128::from(u64::from(key.high) ^ 0x9E37_79B9_7F4A_7C15);
        let hash = ((product >> 64) as u64 ^ product as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// Appends the numbers of the next [`BATCH`] of `tokens`, and returns whether all are there.
    #[inline(always)]
    pub(super) fn find_batch(
        &self,
        tokens: &Tokens,
        keys: &mut [WordSlot; BATCH],
        numbers: &mut Vec<u32>,
    ) -> bool {
        let first = numbers.len();
        let keys = &mut keys[..BATCH.min(tokens.len() - first)];
        // Each key has its home slot in place of a number.
        for (key, (padded, len)) in keys.iter_mut().zip(tokens.padded_from(first)) {
            let found = WordSlot::key(padded, len);
            let home = self.home(found);
            prefetch(self.slots, home);
            *key = WordSlot {
                number: home as u32,
                ..found
            };
        }
        // Most words are short and in their home slots, which takes no branch to see.
        let (mut others, mut left, words) = ([0u8; BATCH], 0, self.len());
        numbers.extend(keys.iter().enumerate().map(|(index, key)| {
            let slot = self
                .slots
                .get(key.number as usize)
                .copied()
                .unwrap_or_default();
            let differs = (slot.low ^ key.low) | u64::from(slot.high ^ key.high) != 0;
            others[left % BATCH] = index as u8;
            left += usize::from(differs | (key.high == u32::MAX) | (slot.number as usize >= words));
            slot.number
        }));
        let mut are_all_there = true;
        for &index in &others[..left] {
            let (key, index) = (keys[usize::from(index)], first + usize::from(index));
            numbers[index] = self.search(key, key.number as usize, || tokens.get(index));
            are_all_there &= numbers[index] != ABSENT;
        }
        are_all_there
    }

    #[inline(always)]
    fn search<'w>(&self, key: WordSlot, mut at: usize, word: impl Fn() -> &'w [u8]) -> u32 {
        for _ in 0..self.longest_probe {
            let Some(slot) = self.slots.get(at) else {
                break;
            };
            if (slot.low, slot.high) == (key.low, key.high)
                && (key.high != u32::MAX || self.spelling(slot.number) == word())
            {
                return if (slot.number as usize) < self.len() {
                    slot.number
                } else {
                    ABSENT
                };
            } else if slot.is_empty() {
                break;
            }
            at = if at + 1 == self.slots.len() {
                0
            } else {
                at + 1
            };
        }
        ABSENT
    }

    pub fn find(&self, word: &[u8]) -> Option<u32> {
        let key = WordSlot::key_of(word);
        Some(self.search(key, self.home(key), || word)).filter(|&number| number != ABSENT)
    }

    /// Replaces `numbers` by those of `tokens`, with [`ABSENT`] for words that are not there.
    pub fn find_all(&self, tokens: &Tokens, numbers: &mut Vec<u32>) {
        numbers.clear();
        let mut keys = [WordSlot::default(); BATCH];
        while numbers.len() < tokens.len() {
            self.find_batch(tokens, &mut keys, numbers);
        }
    }
}

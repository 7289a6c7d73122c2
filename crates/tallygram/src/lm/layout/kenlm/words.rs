//! KenLM's vocabularies, which know a word only by its hash.

use super::buckets::probe;
use crate::machine::vector::prefetch;
use crate::store::value_at;
use crate::text::{ABSENT, BEGIN, END, Tokens};

/// MurmurHash64A with the seed 0 (Austin Appleby, public domain).
#[inline(always)]
pub(crate) fn murmur(bytes: &[u8]) -> u64 {
    let (whole, tail) = bytes.as_chunks::<8>();
    finish_murmur(
        whole,
        tail.iter()
            .rev()
            .fold(0, |tail, &byte| tail << 8 | u64::from(byte)),
        bytes.len(),
    )
}

#[inline(always)]
fn finish_murmur(whole: &[[u8; 8]], tail: u64, length: usize) -> u64 {
    const FACTOR: u64 = 0xC6A4_A793_5BD1_E995;
    let mix = |value: u64| (value ^ value >> 47).wrapping_mul(FACTOR);
    let add = |hash: u64, part: u64| (hash ^ part).wrapping_mul(FACTOR);
    let hash = whole
        .iter()
        .fold((length as u64).wrapping_mul(FACTOR), |hash, &part| {
            add(hash, mix(u64::from_le_bytes(part).wrapping_mul(FACTOR)))
        });
    let hash = mix(std::hint::select_unpredictable(
        length.is_multiple_of(8),
        hash,
        add(hash, tail),
    ));
    hash ^ hash >> 47
}

/// Our word numbers are the file's, but for two swaps that put `<s>` and `</s>` in their places.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbering([u32; 2]);

#[inline(always)]
fn swapped(number: u32, a: u32, b: u32) -> u32 {
    std::hint::select_unpredictable((number == a) | (number == b), number ^ a ^ b, number)
}

impl Numbering {
    /// From the file's numbers of the two.
    pub fn new(begin: u32, end: u32) -> Self {
        Self([begin, swapped(end, BEGIN, begin)])
    }

    #[inline(always)]
    pub fn theirs(self, ours: u32) -> u32 {
        swapped(swapped(ours, END, self.0[1]), BEGIN, self.0[0])
    }

    #[inline(always)]
    pub fn ours(self, theirs: u32) -> u32 {
        swapped(swapped(theirs, BEGIN, self.0[0]), END, self.0[1])
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HashedWords<'a> {
    /// Buckets of a hash and a number; in a trie, the sorted hashes of the words from 1 on.
    pub(crate) table: &'a [u8],
    pub(crate) is_sorted: bool,
    pub(crate) words: usize,
    pub(crate) numbering: Numbering,
}

impl HashedWords<'_> {
    /// The byte at which the search for a hash begins.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        match self.is_sorted {
            true => 8 * ((u128::from(hash) * (self.table.len() / 8) as u128) >> 64) as usize,
            false => 12 * (hash % (self.table.len() / 12) as u64) as usize,
        }
    }

    #[inline(always)]
    fn search(&self, hash: u64, home: usize) -> u32 {
        let found = match self.is_sorted {
            true => self.interpolate(hash, home / 8).map(|at| at as u32 + 1),
            false => probe(self.table, 12, home, hash).map(|at| value_at(self.table, at + 8)),
        };
        found
            .filter(|&number| (number as usize) < self.words)
            .map_or(ABSENT, |number| self.numbering.ours(number))
    }

    /// Hashes are spread evenly, so the gap to the one found says how far to go.
    fn interpolate(&self, hash: u64, mut at: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.table.len() / 8);
        while low < high {
            at = at.clamp(low, high - 1);
            let found: u64 = value_at(self.table, 8 * at);
            let gap = self.home(found.abs_diff(hash)) / 8;
            match found.cmp(&hash) {
                std::cmp::Ordering::Equal => return Some(at),
                std::cmp::Ordering::Less => (low, at) = (at + 1, at + gap),
                std::cmp::Ordering::Greater => (high, at) = (at, at.saturating_sub(gap)),
            }
        }
        None
    }

    pub fn find(&self, word: &[u8]) -> Option<u32> {
        let hash = murmur(word);
        Some(self.search(hash, self.home(hash))).filter(|&number| number != ABSENT)
    }

    /// As [`Vocabulary::find_all`](crate::text::Vocabulary::find_all).
    pub fn find_all(&self, tokens: &Tokens, numbers: &mut Vec<u32>) {
        numbers.clear();
        let mut aims = [(0, 0); 128];
        for first in (0..tokens.len()).step_by(aims.len()) {
            let aims = &mut aims[..(tokens.len() - first).min(128)];
            for (aim, (padded, length)) in aims.iter_mut().zip(tokens.padded_from(first)) {
                let tail = value_at::<u64>(padded, length & !7) & ((1 << (8 * (length % 8))) - 1);
                let hash = finish_murmur(padded[..length].as_chunks().0, tail, length);
                *aim = (hash, self.home(hash));
                prefetch(self.table, aim.1);
            }
            numbers.extend(aims.iter().map(|&(hash, home)| self.search(hash, home)));
        }
    }

    /// A word's number in the file.
    pub fn theirs(&self, word: u32) -> u32 {
        self.numbering.theirs(word)
    }
}

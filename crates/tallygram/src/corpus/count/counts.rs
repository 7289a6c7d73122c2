//! Counted n-grams in their final order.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use crate::count::{Listing, Tally};
use crate::machine::memory::Buffer;

/// An n-gram's length takes so many bits, below its group's number.
const LEN_BITS: u32 = 8;

/// One n-gram of [`NgramCounts`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CountedNgram<'a> {
    /// Its tokens, with a space between them.
    pub ngram: String,
    /// How often it occurs, within its group if it has one.
    pub count: u64,
    /// What collocations and the n-grams of groups are ranked by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The group that it was counted in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<&'a str>,
}

/// An n-gram that has yet to be spelled.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub score: f64,
    pub count: u64,
    position: u32,
    group_and_len: u32,
}

impl Entry {
    #[inline]
    pub fn new(tally: Tally, score: f64) -> Self {
        Self {
            score,
            count: tally.count,
            position: tally.position,
            group_and_len: tally.group << LEN_BITS | tally.len as u32,
        }
    }

    #[inline]
    pub fn group(&self) -> usize {
        (self.group_and_len >> LEN_BITS) as usize
    }

    /// What orders the n-grams of one group: the commonest first, and then by the alphabet.
    #[inline]
    pub fn frequency_key(&self) -> u128 {
        let place = u64::from(self.position) << u32::BITS | u64::from(self.group_and_len);
        u128::from(!self.count) << u64::BITS | u128::from(place)
    }

    #[inline]
    pub fn spell(&self, listing: &Listing, out: &mut Vec<u8>) {
        let len = self.group_and_len % (1 << LEN_BITS);
        listing.spell(self.position, len as usize, out);
    }
}

/// What [`count`](super::count()) found, in order. It holds its part of the job's memory and
/// temporary files until it is dropped.
pub struct NgramCounts {
    pub(super) listing: Listing,
    /// Only the first `len` are listed.
    pub(super) entries: Buffer<Entry>,
    pub(super) len: usize,
    pub(super) has_scores: bool,
    /// Empty if there are none.
    pub(super) groups: Vec<String>,
}

impl NgramCounts {
    /// How many n-grams there are. One that is in several groups counts for each.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The n-gram in this place, from 0.
    pub fn get(&self, index: usize) -> Option<CountedNgram<'_>> {
        self.listed().get(index).map(|entry| self.spelled(entry))
    }

    /// All n-grams, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = CountedNgram<'_>> {
        self.listed().iter().map(|entry| self.spelled(entry))
    }

    pub(super) fn listed(&self) -> &[Entry] {
        &self.entries[..self.len]
    }

    pub(super) fn group_of(&self, entry: &Entry) -> Option<&str> {
        self.groups.get(entry.group()).map(String::as_str)
    }

    pub(super) fn spelled(&self, entry: &Entry) -> CountedNgram<'_> {
        let mut ngram = Vec::new();
        entry.spell(&self.listing, &mut ngram);
        CountedNgram {
            ngram: text_of(ngram),
            count: entry.count,
            score: self.has_scores.then_some(entry.score),
            group: self.group_of(entry),
        }
    }
}

/// Bytes that are made of tokens.
pub(super) fn text_of(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("tokens are text")
}

impl fmt::Debug for NgramCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NgramCounts({})", self.len)
    }
}

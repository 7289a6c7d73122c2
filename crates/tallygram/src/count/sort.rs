//! The one sort of estimation (after Pibiri and Venturini, arXiv 1806.09447).
//!
//! Each token becomes a key: its history, newest word first, and then the token. In the keys'
//! order the contexts of every length are contiguous. Keys are dealt into partitions by the
//! previous word, so every n-gram lies in the same partition as its shorter forms down to the bigram.

use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::corpus::Corpus;
use super::key::{Key, Wide};
use crate::machine::budget::Budget;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::text::{BEGIN, END};
use crate::{Error, JobContext, Result};

/// A distinct n-gram in sorted order. Its context is known only by what it shares with the one before.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gram {
    pub word: u32,
    pub count: u32,
    /// How many of the newest words of the context equal those of the gram before.
    pub shared: u16,
    /// How many words of context there are; fewer than the order allows at a sentence's start.
    pub depth: u16,
}

/// The n-grams of the highest order. A line's end is among them even in a model without boundaries,
/// where it is no n-gram but shows its context.
#[derive(Clone)]
pub(crate) struct SortedGrams {
    pub(super) grams: Arc<dyn Deref<Target = [Gram]> + Send + Sync>,
    pub(super) partitions: Vec<Range<usize>>,
    pub order: usize,
    pub boundaries: bool,
    /// How often each word occurs; for `</s>`, the number of sentences.
    pub counts: Vec<u64>,
}

pub(super) const TOO_MANY_TOKENS: Error = Error::Limit {
    what: "tokens",
    limit: u32::MAX as u64,
    remedy: "train on a part of the text",
};

impl SortedGrams {
    /// Sorts the corpus, and frees its tokens unless a clone holds them.
    pub fn new(
        corpus: Corpus,
        order: usize,
        boundaries: bool,
        budget: &Budget,
        job: &JobContext,
    ) -> Result<Self> {
        let counts = corpus.counts.clone();
        if order == 1 {
            return Ok(Self {
                grams: Arc::new(Vec::new()),
                partitions: Vec::new(),
                order,
                boundaries,
                counts,
            });
        } else if counts.iter().sum::<u64>() > u32::MAX.into() {
            return Err(TOO_MANY_TOKENS);
        }
        // A field of the history holds a word's number plus one, and 0 before the sentence's start.
        let bits = usize::BITS - corpus.counts.len().leading_zeros();
        let packing = Packing {
            bits,
            order: order as u32,
            first: if boundaries { BEGIN + 1 } else { 0 },
        };
        let partition_of = partition_by_previous_word(&counts, packing.first);
        let sorter = Sorter {
            partition_of,
            packing,
            budget,
            job,
        };
        let (grams, partitions) = match bits * order as u32 {
            ..=64 => sorter.sort::<u64>(corpus),
            65..=128 => sorter.sort::<u128>(corpus),
            129..=192 => sorter.sort::<Wide<3>>(corpus),
            193..=320 => sorter.sort::<Wide<5>>(corpus),
            321..=768 => sorter.sort::<Wide<12>>(corpus),
            _ => sorter.sort::<Wide<27>>(corpus),
        }?;
        Ok(Self {
            grams: Arc::new(grams),
            partitions,
            order,
            boundaries,
            counts,
        })
    }

    pub fn partitions(&self) -> impl Iterator<Item = &[Gram]> + Send {
        self.partitions
            .iter()
            .map(|range| &self.grams[range.clone()])
    }
}

/// The partition for each value of the newest field. Partitions are small enough for the cache,
/// unless one word alone is more frequent, and few enough to be filled side by side.
fn partition_by_previous_word(counts: &[u64], first: u32) -> Vec<u16> {
    let target = (counts.iter().sum::<u64>() / 1024).max(1 << 14);
    let (mut partition, mut filled) = (0, 0);
    let assign = |field: u32| {
        if filled >= target {
            (partition, filled) = (partition + 1, 0);
        }
        filled += match field {
            _ if field == first => counts[END as usize],
            _ if field == 0 || field == END + 1 => 0,
            _ => counts[field as usize - 1],
        };
        partition
    };
    (0..=counts.len() as u32).map(assign).collect()
}

#[derive(Clone, Copy)]
struct Packing {
    bits: u32,
    order: u32,
    /// The newest field for a sentence's first word.
    first: u32,
}

impl Packing {
    fn word<K: Key>(self, key: K) -> u32 {
        key.low_bits() & ((1 << self.bits) - 1)
    }

    /// Calls `each` with every token's newest field and key.
    #[inline(always)]
    fn keys<K: Key>(self, blocks: &[&[u32]], mut each: impl FnMut(u32, K)) {
        for block in blocks {
            let (mut key, mut previous) = (K::zeroed(), self.first);
            for &word in *block {
                key = key.shift_down(self.bits);
                key = key
                    .flip(self.word(key) ^ word, 0)
                    .flip(previous, self.bits * (self.order - 1));
                each(previous, key);
                (key, previous) = if word == END {
                    (K::zeroed(), self.first)
                } else {
                    (key, word + 1)
                };
            }
        }
    }

    /// Writes the distinct keys as grams, and returns how many there are.
    fn collapse<K: Key>(self, keys: &[K], grams: &mut [Gram]) -> usize {
        // For each bit, how many fields of history lie wholly above it.
        let newer: Vec<u16> = (0..=8 * size_of::<K>() as u32)
            .map(|bit| (self.order - 1).saturating_sub(bit / self.bits) as u16)
            .collect();
        let (mut len, mut before) = (0, None);
        for run in keys.chunk_by(|a, b| a == b) {
            let (key, word) = (run[0], self.word(run[0]));
            let history = key.flip(word, 0);
            grams[len] = Gram {
                word,
                count: run.len() as u32,
                shared: before.map_or(0, |before| newer[key.differing_length(before) as usize - 1]),
                depth: if history == K::zeroed() {
                    0
                } else {
                    newer[history.trailing_zeros() as usize] + 1
                },
            };
            (len, before) = (len + 1, Some(key));
        }
        len
    }
}

struct Sorter<'a> {
    packing: Packing,
    partition_of: Vec<u16>,
    budget: &'a Budget,
    job: &'a JobContext,
}

impl Sorter<'_> {
    fn sort<K: Key>(&self, corpus: Corpus) -> Result<(Buffer<Gram>, Vec<Range<usize>>)> {
        let tokens = corpus.blocks().map(<[u32]>::len).sum();
        self.job.stage("sorting", Some(tokens as u64));
        let mut keys = self.budget.buffer::<K>(tokens)?;
        let sizes = self.deal(&corpus.blocks().collect::<Vec<_>>(), &mut keys);
        drop(corpus);

        let mut grams = self.budget.buffer(tokens)?;
        let jobs = split_by_lengths(&mut keys, sizes.clone())
            .zip(split_by_lengths(&mut grams, sizes.clone()));
        let (distinct, _) = self.job.map(
            jobs,
            || (),
            |(), (keys, grams)| {
                keys.sort_unstable();
                self.job.advance(keys.len());
                self.packing.collapse(keys, grams)
            },
        )?;
        let starts = sizes
            .iter()
            .scan(0, |next, size| Some(std::mem::replace(next, *next + size)));
        let partitions = starts
            .zip(distinct)
            .map(|(start, len)| start..start + len)
            .collect();
        Ok((grams, partitions))
    }

    /// Writes the keys partition by partition, and returns the partitions' sizes.
    fn deal<K: Key>(&self, blocks: &[&[u32]], keys: &mut [K]) -> Vec<usize> {
        let partitions = self
            .partition_of
            .last()
            .map_or(0, |&last| usize::from(last) + 1);
        let partition = |field: u32| usize::from(self.partition_of[field as usize]);
        let shares: Vec<_> = blocks
            .chunks(blocks.len().div_ceil(4 * self.job.threads()))
            .collect();
        let tally = |share: &&[&[u32]]| {
            let mut sizes = vec![0; partitions];
            self.packing
                .keys::<K>(share, |field, _| sizes[partition(field)] += 1);
            sizes
        };
        let sizes: Vec<Vec<usize>> = shares.par_iter().map(tally).collect();

        // Each share of the text gets its own piece of every partition.
        let mut outlets: Vec<Vec<std::slice::IterMut<'_, K>>> =
            shares.iter().map(|_| Vec::new()).collect();
        let lengths =
            (0..partitions).flat_map(|partition| sizes.iter().map(move |share| share[partition]));
        for (index, piece) in split_by_lengths(keys, lengths).enumerate() {
            outlets[index % shares.len()].push(piece.iter_mut());
        }
        shares
            .par_iter()
            .zip(outlets)
            .for_each(|(share, mut outlets)| {
                self.packing.keys(share, |field, key| {
                    if let Some(slot) = outlets[partition(field)].next() {
                        *slot = key;
                    }
                });
            });
        (0..partitions)
            .map(|partition| sizes.iter().map(|share| share[partition]).sum())
            .collect()
    }
}

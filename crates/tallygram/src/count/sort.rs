//! The one sort of estimation.
//!
//! Each token becomes a key. The keys are scattered into partitions by the previous word, as in the
//! first step of a radix sort, and then each partition is sorted and counted by one thread.

use std::ops::Range;
use std::slice::IterMut;
use std::sync::Arc;

use rayon::prelude::*;

use super::corpus::Corpus;
use super::gram::{Gram, MAX_TOKENS, SortedGrams, TOO_MANY_TOKENS};
use super::key::{SortKey, WideKey};
use super::packing::{KeyPacking, NO_WORD, field_of};
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::text::END;
use crate::{JobContext, Result};

/// About the most partitions that can be filled side by side, each with its end in the cache.
const MOST_PARTITIONS: u64 = 1024;

/// A partition of so many keys is small enough for the cache, so none need be smaller.
const LEAST_PARTITION_KEYS: u64 = 1 << 14;

/// The text is scattered in more batches than there are threads, so that none waits long for the last.
const BATCHES_PER_THREAD: usize = 4;

impl SortedGrams {
    /// Sorts the corpus, and frees its tokens unless a clone holds them.
    pub fn of_corpus(
        corpus: Corpus,
        order: usize,
        boundaries: bool,
        job: &JobContext,
    ) -> Result<Self> {
        let mut sorted = Self {
            grams: Arc::new(Vec::new()),
            partitions: Vec::new(),
            order,
            boundaries,
            word_counts: corpus.word_counts.clone(),
        };
        if order == 1 {
            return Ok(sorted);
        }
        if corpus.word_counts.iter().sum::<u64>() > MAX_TOKENS {
            return Err(TOO_MANY_TOKENS);
        }
        let packing = KeyPacking::new(corpus.word_counts.len(), order, boundaries);
        let sorter = GramSorter {
            packing,
            partition_of_field: partition_by_previous_word(&corpus.word_counts, packing),
            job,
        };
        let (grams, partitions) = sorter.sort_in_narrowest_keys(corpus)?;
        sorted.grams = Arc::new(grams);
        sorted.partitions = partitions;
        Ok(sorted)
    }
}

/// The partition for each value of a key's newest field. Partitions are about equal in size, unless
/// one word alone is more frequent.
fn partition_by_previous_word(word_counts: &[u64], packing: KeyPacking) -> Vec<u16> {
    let tokens: u64 = word_counts.iter().sum();
    let wanted_keys = (tokens / MOST_PARTITIONS).max(LEAST_PARTITION_KEYS);
    let mut partition_of_field = Vec::with_capacity(word_counts.len() + 1);
    let mut partition = 0;
    let mut keys = 0;
    for field in 0..=word_counts.len() as u32 {
        if keys >= wanted_keys {
            partition += 1;
            keys = 0;
        }
        partition_of_field.push(partition);
        // One token follows each start of a sentence, and each occurrence of any word but `</s>`.
        if field == packing.start_field {
            keys += word_counts[END as usize];
        } else if field != NO_WORD && field != field_of(END) {
            keys += word_counts[field as usize - 1];
        }
    }
    partition_of_field
}

/// The buffer of all grams, and where each partition lies in it.
type PartitionedGrams = (Buffer<Gram>, Vec<Range<usize>>);

struct GramSorter<'a> {
    packing: KeyPacking,
    partition_of_field: Vec<u16>,
    job: &'a JobContext,
}

impl GramSorter<'_> {
    /// Each width is compiled apart, so there are only a few. The widest holds the highest order
    /// with the largest vocabulary: 64 fields of 27 bits.
    fn sort_in_narrowest_keys(&self, corpus: Corpus) -> Result<PartitionedGrams> {
        match self.packing.key_bits() {
            ..=64 => self.sort::<u64>(corpus),
            65..=128 => self.sort::<u128>(corpus),
            129..=192 => self.sort::<WideKey<3>>(corpus),
            193..=320 => self.sort::<WideKey<5>>(corpus),
            321..=768 => self.sort::<WideKey<12>>(corpus),
            _ => self.sort::<WideKey<27>>(corpus),
        }
    }

    fn sort<K: SortKey>(&self, corpus: Corpus) -> Result<PartitionedGrams> {
        let job = self.job;
        let blocks = corpus.blocks();
        let tokens = blocks.iter().map(|block| block.len()).sum();
        job.stage("sorting", Some(tokens as u64));
        let mut keys = job.budget().buffer::<K>(tokens)?;
        let sizes = self.scatter(&blocks, &mut keys)?;
        drop(corpus);

        // Each partition gets room for as many grams as it has keys.
        let mut grams = job.budget().buffer(tokens)?;
        let key_pieces = split_by_lengths(&mut keys, sizes.clone());
        let gram_pieces = split_by_lengths(&mut grams, sizes.clone());
        let (gram_counts, _) = job.map(
            key_pieces.zip(gram_pieces),
            || (),
            |(), (keys, grams)| {
                keys.sort_unstable();
                job.advance(keys.len());
                self.packing.count_sorted_keys(keys, grams)
            },
        )?;

        let mut partitions = Vec::new();
        let mut start = 0;
        for (size, gram_count) in sizes.into_iter().zip(gram_counts) {
            partitions.push(start..start + gram_count);
            start += size;
        }
        Ok((grams, partitions))
    }

    /// Writes the keys partition by partition, and returns the partitions' sizes.
    ///
    /// A first pass counts the keys that each batch of blocks has for each partition. So in the
    /// second, each batch has a piece of every partition to itself, and needs no lock.
    fn scatter<K: SortKey>(&self, blocks: &[&[u32]], keys: &mut [K]) -> Result<Vec<usize>> {
        let batch_count = BATCHES_PER_THREAD * self.job.threads();
        let batches: Vec<&[&[u32]]> = blocks.chunks(blocks.len().div_ceil(batch_count)).collect();
        let sizes_by_batch: Vec<Vec<usize>> = batches
            .par_iter()
            .map(|batch| self.partition_sizes::<K>(batch))
            .collect::<Result<_>>()?;

        let mut sizes = vec![0; self.partition_count()];
        let mut pieces_by_batch: Vec<Vec<_>> = batches.iter().map(|_| Vec::new()).collect();
        let mut rest = keys;
        for (partition, size) in sizes.iter_mut().enumerate() {
            for (pieces, batch_sizes) in pieces_by_batch.iter_mut().zip(&sizes_by_batch) {
                let (piece, after) = rest.split_at_mut(batch_sizes[partition]);
                *size += piece.len();
                pieces.push(piece.iter_mut());
                rest = after;
            }
        }
        batches
            .par_iter()
            .zip(pieces_by_batch)
            .try_for_each(|(batch, mut pieces)| self.write_keys(batch, &mut pieces))?;
        Ok(sizes)
    }

    /// How many keys of `batch` belong to each partition.
    fn partition_sizes<K: SortKey>(&self, batch: &[&[u32]]) -> Result<Vec<usize>> {
        self.job.check_cancelled()?;
        let mut sizes = vec![0; self.partition_count()];
        self.packing.for_each_key::<K>(batch, |newest_field, _| {
            sizes[self.partition_of(newest_field)] += 1;
        });
        Ok(sizes)
    }

    /// Writes each key of `batch` to the next free place of its partition's piece.
    fn write_keys<K: SortKey>(
        &self,
        batch: &[&[u32]],
        pieces: &mut [IterMut<'_, K>],
    ) -> Result<()> {
        self.job.check_cancelled()?;
        self.packing.for_each_key(batch, |newest_field, key| {
            if let Some(place) = pieces[self.partition_of(newest_field)].next() {
                *place = key;
            }
        });
        Ok(())
    }

    #[inline(always)]
    fn partition_of(&self, newest_field: u32) -> usize {
        usize::from(self.partition_of_field[newest_field as usize])
    }

    fn partition_count(&self) -> usize {
        match self.partition_of_field.last() {
            Some(&last) => usize::from(last) + 1,
            None => 0,
        }
    }
}

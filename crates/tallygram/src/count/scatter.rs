//! The first step of a radix sort: keys are scattered into partitions by their leading field, and
//! then each partition can be sorted by one thread.

use std::ops::Range;
use std::slice::IterMut;

use rayon::prelude::*;

use super::key::SortKey;
use crate::machine::memory::Buffer;
use crate::{JobContext, Result};

/// About the most partitions that can be filled side by side, each with its end in the cache.
const MOST_PARTITIONS: u64 = 1024;

/// A partition of so many keys is small enough for the cache, so none need be smaller.
const LEAST_PARTITION_KEYS: u64 = 1 << 14;

/// The text is scattered in more batches than there are threads, so that none waits long for the last.
const BATCHES_PER_THREAD: usize = 4;

/// Makes keys of blocks of sentences.
pub(super) trait KeyMaker<Block>: Copy + Sync {
    /// Calls `each` with every key's leading field, and the key.
    fn for_each_key<K: SortKey>(self, blocks: &[Block], each: impl FnMut(u32, K));
}

/// Runs of blocks, each of which one thread scatters.
pub(super) struct Batches<'b, Block> {
    batches: Vec<&'b [Block]>,
    /// How many keys each has for each partition.
    sizes_by_batch: Vec<Vec<usize>>,
    partition_count: usize,
}

impl<Block> Batches<'_, Block> {
    pub fn partition_sizes(&self) -> Vec<usize> {
        let size = |partition| {
            self.sizes_by_batch
                .iter()
                .map(|sizes: &Vec<usize>| sizes[partition])
                .sum()
        };
        (0..self.partition_count).map(size).collect()
    }
}

pub(super) struct Scatterer<'a> {
    partition_of_field: Vec<u16>,
    job: &'a JobContext,
}

impl<'a> Scatterer<'a> {
    /// For so many keys with each value of the leading field. Partitions are about equal in size,
    /// unless one value alone is more frequent.
    pub fn new(keys_by_field: &[u64], job: &'a JobContext) -> Self {
        let all_keys: u64 = keys_by_field.iter().sum();
        let wanted_keys = (all_keys / MOST_PARTITIONS).max(LEAST_PARTITION_KEYS);
        let mut partition_of_field = Vec::with_capacity(keys_by_field.len());
        let mut partition = 0;
        let mut keys = 0;
        for &keys_of_field in keys_by_field {
            if keys >= wanted_keys {
                partition += 1;
                keys = 0;
            }
            partition_of_field.push(partition);
            keys += keys_of_field;
        }
        Self {
            partition_of_field,
            job,
        }
    }

    /// The keys, partition by partition, and the partitions' sizes.
    pub fn scatter<K: SortKey, Block: Sync>(
        &self,
        maker: impl KeyMaker<Block>,
        blocks: &[Block],
    ) -> Result<(Buffer<K>, Vec<usize>)> {
        let batches = self.batches::<K, Block>(maker, blocks)?;
        let sizes = batches.partition_sizes();
        let mut keys = self.job.budget().buffer::<K>(sizes.iter().sum())?;
        self.scatter_some(maker, &batches, 0..sizes.len(), &mut keys)?;
        Ok((keys, sizes))
    }

    /// A first pass, which counts the keys that each batch of blocks has for each partition. So in
    /// later ones, each batch has a piece of every partition to itself, and needs no lock.
    pub fn batches<'b, K: SortKey, Block: Sync>(
        &self,
        maker: impl KeyMaker<Block>,
        blocks: &'b [Block],
    ) -> Result<Batches<'b, Block>> {
        let batch_count = BATCHES_PER_THREAD * self.job.threads();
        let batch_len = blocks.len().div_ceil(batch_count).max(1);
        let batches: Vec<&[Block]> = blocks.chunks(batch_len).collect();
        let sizes_by_batch = batches
            .par_iter()
            .map(|batch| self.partition_sizes::<K, Block>(maker, batch));
        Ok(Batches {
            sizes_by_batch: sizes_by_batch.collect::<Result<_>>()?,
            batches,
            partition_count: self.partition_count(),
        })
    }

    /// Writes the keys of these `partitions` to the start of `keys`, and passes over all others.
    pub fn scatter_some<K: SortKey, Block: Sync>(
        &self,
        maker: impl KeyMaker<Block>,
        batches: &Batches<'_, Block>,
        partitions: Range<usize>,
        keys: &mut [K],
    ) -> Result<()> {
        let mut pieces_by_batch: Vec<Vec<_>> = batches.batches.iter().map(|_| Vec::new()).collect();
        let mut rest = keys;
        for partition in 0..self.partition_count() {
            for (pieces, sizes) in pieces_by_batch.iter_mut().zip(&batches.sizes_by_batch) {
                let size = if partitions.contains(&partition) {
                    sizes[partition]
                } else {
                    0
                };
                let (piece, after) = rest.split_at_mut(size);
                pieces.push(piece.iter_mut());
                rest = after;
            }
        }
        let with_pieces = batches.batches.par_iter().zip(pieces_by_batch);
        with_pieces.try_for_each(|(batch, mut pieces)| self.write_keys(maker, batch, &mut pieces))
    }

    /// How many keys of `batch` belong to each partition.
    fn partition_sizes<K: SortKey, Block>(
        &self,
        maker: impl KeyMaker<Block>,
        batch: &[Block],
    ) -> Result<Vec<usize>> {
        self.job.check_cancelled()?;
        let mut sizes = vec![0; self.partition_count()];
        maker.for_each_key::<K>(batch, |leading_field, _| {
            sizes[self.partition_of(leading_field)] += 1;
        });
        Ok(sizes)
    }

    /// Writes each key of `batch` to the next free place of its partition's piece.
    fn write_keys<K: SortKey, Block>(
        &self,
        maker: impl KeyMaker<Block>,
        batch: &[Block],
        pieces: &mut [IterMut<'_, K>],
    ) -> Result<()> {
        self.job.check_cancelled()?;
        maker.for_each_key(batch, |leading_field, key| {
            if let Some(place) = pieces[self.partition_of(leading_field)].next() {
                *place = key;
            }
        });
        Ok(())
    }

    #[inline(always)]
    fn partition_of(&self, leading_field: u32) -> usize {
        usize::from(self.partition_of_field[leading_field as usize])
    }

    fn partition_count(&self) -> usize {
        match self.partition_of_field.last() {
            Some(&last) => usize::from(last) + 1,
            None => 0,
        }
    }
}

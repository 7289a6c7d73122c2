//! The one sort of estimation.
//!
//! Each token becomes a key. The keys are scattered into partitions by the previous word, and then
//! each partition is sorted and counted by one thread.

use std::ops::Range;
use std::sync::Arc;

use super::corpus::Corpus;
use super::gram::{Gram, MAX_TOKENS, SortedGrams, TOO_MANY_TOKENS};
use super::key::{KeyUser, SortKey, with_narrowest_keys};
use super::packing::{KeyPacking, NO_WORD, field_of};
use super::scatter::Scatterer;
use super::tags::TagPacking;
use super::weighted::WeightedPacking;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::text::{END, UNKNOWN};
use crate::{JobContext, Result};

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
            skips_unknown: corpus.skips_unknown,
            word_counts: corpus.word_counts.clone(),
        };
        if order == 1 {
            return Ok(sorted);
        }
        let occurrences = corpus.unweighted_counts();
        let tokens = occurrences.iter().sum();
        if tokens > MAX_TOKENS {
            return Err(TOO_MANY_TOKENS);
        }
        job.stage("sorting", Some(tokens));
        let packing = KeyPacking::new(occurrences.len(), order, boundaries, corpus.skips_unknown);
        let tags = TagPacking::new(&corpus.tagged_blocks());
        let sorter = GramSorter {
            scatterer: Scatterer::new(&keys_by_newest_field(occurrences, packing), job),
            corpus,
            packing,
            tags,
            job,
        };
        let (grams, partitions) = with_narrowest_keys(packing.key_bits() + tags.bits(), sorter)?;
        sorted.grams = Arc::new(grams);
        sorted.partitions = partitions;
        Ok(sorted)
    }
}

/// One token follows each start of a sentence, and each occurrence of any word but `</s>`.
fn keys_by_newest_field(mut occurrences: Vec<u64>, packing: KeyPacking) -> Vec<u64> {
    occurrences.insert(NO_WORD as usize, 0);
    let sentences = std::mem::take(&mut occurrences[field_of(END) as usize]);
    occurrences[packing.start_field as usize] = sentences;
    let unknown_words = std::mem::take(&mut occurrences[field_of(UNKNOWN) as usize]);
    occurrences[packing.unknown_field as usize] += unknown_words;
    occurrences
}

/// The buffer of all grams, and where each partition lies in it.
type PartitionedGrams = (Buffer<Gram>, Vec<Range<usize>>);

struct GramSorter<'a> {
    corpus: Corpus,
    packing: KeyPacking,
    tags: TagPacking,
    scatterer: Scatterer<'a>,
    job: &'a JobContext,
}

impl KeyUser for GramSorter<'_> {
    type Output = Result<PartitionedGrams>;

    fn run<K: SortKey>(self) -> Self::Output {
        let job = self.job;
        let packing = self.packing;
        let weighted = (self.tags.bits() > 0).then_some(WeightedPacking {
            keys: packing,
            tags: self.tags,
        });
        let scatterer = &self.scatterer;
        let (mut keys, sizes) = match weighted {
            Some(weighted) => scatterer.scatter::<K, _>(weighted, &self.corpus.tagged_blocks())?,
            None => scatterer.scatter::<K, _>(packing, &self.corpus.blocks())?,
        };
        drop(self.corpus);

        // Each partition gets room for as many grams as it has keys.
        let mut grams = job.budget().buffer(keys.len())?;
        let key_pieces = split_by_lengths(&mut keys, sizes.clone());
        let gram_pieces = split_by_lengths(&mut grams, sizes.clone());
        let (gram_counts, _) = job.map(
            key_pieces.zip(gram_pieces),
            || (),
            |(), (keys, grams)| {
                keys.sort_unstable();
                job.advance(keys.len());
                match weighted {
                    Some(weighted) => weighted.count_sorted_keys(keys, grams),
                    None => Ok(packing.count_sorted_keys(keys, grams)),
                }
            },
        )?;

        let mut partitions = Vec::new();
        let mut start = 0;
        for (size, gram_count) in sizes.into_iter().zip(gram_counts) {
            partitions.push(start..start + gram_count?);
            start += size;
        }
        Ok((grams, partitions))
    }
}

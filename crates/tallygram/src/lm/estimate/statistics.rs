//! The first pass of estimation: the counts of counts, the unigrams' counts, and how many slots
//! each partition will fill.

use super::discounts::CountsOfCounts;
use crate::count::{CountKind, Gram, LowerOrders, OrderGrams, SortedGrams};
use crate::lm::layout::blocks::{LIST_SLOTS, capacity_for};
use crate::text::{END, UNKNOWN};
use crate::{JobContext, Result};

/// Pruning by count: an n-gram is kept if it occurs more often than its order's cutoff.
#[derive(Clone, Copy)]
pub(super) struct Cutoffs<'a> {
    /// From order 1. The last serves for the higher orders, and without any nothing is dropped.
    pub by_order: &'a [u64],
}

impl Cutoffs<'_> {
    pub fn of_order(self, order: usize) -> u64 {
        let cutoff = self.by_order.get(order - 1).or(self.by_order.last());
        cutoff.copied().unwrap_or(0)
    }
}

/// What one order of one partition holds.
#[derive(Clone, Copy, Default)]
pub(super) struct OrderStatistics {
    /// Before pruning, unlike the rest.
    counts_of_counts: CountsOfCounts,
    pub ngrams: u64,
    pub contexts: usize,
    pub slots: usize,
}

/// How much of one order survives pruning.
#[derive(Clone, Copy, Default)]
pub(super) struct OrderSize {
    pub ngrams: u64,
    pub contexts: usize,
    pub slots: usize,
}

/// What the first pass finds.
pub(super) struct GramStatistics {
    /// For each partition, by order from 2.
    by_partition: Vec<Vec<OrderStatistics>>,
    /// Each word's count, of the kind that was asked for.
    pub unigram_counts: Vec<u64>,
}

impl GramStatistics {
    pub fn gather(
        sorted: &SortedGrams,
        count_kind: CountKind,
        cutoffs: Cutoffs<'_>,
        job: &JobContext,
    ) -> Result<Self> {
        let vocabulary_size = sorted.word_counts.len();
        let start = || StatisticsGatherer {
            lower_orders: LowerOrders::new(sorted, count_kind, job.budget()),
            unigram_counts: vec![0; vocabulary_size],
        };
        let (outcomes, gatherers) =
            job.map(sorted.partitions(), start, |gatherer, partition| {
                job.advance(partition.len());
                gatherer.gather(partition, cutoffs)
            })?;
        let by_partition = outcomes.into_iter().collect::<Result<_>>()?;

        let mut unigram_counts = if sorted.order == 1 {
            sorted.word_counts.clone()
        } else {
            let sum_over_threads = |word: usize| -> u64 {
                let counts = gatherers.iter().map(|thread| thread.unigram_counts[word]);
                counts.sum()
            };
            (0..vocabulary_size).map(sum_over_threads).collect()
        };
        if !sorted.boundaries {
            unigram_counts[END as usize] = 0;
        }
        if sorted.skips_unknown {
            unigram_counts[UNKNOWN as usize] = 0;
        }
        Ok(Self {
            by_partition,
            unigram_counts,
        })
    }

    pub fn partition_count(&self) -> usize {
        self.by_partition.len()
    }

    /// What each partition holds of `order`, which is at least 2.
    pub fn of_order(&self, order: usize) -> impl Iterator<Item = &OrderStatistics> {
        self.by_partition
            .iter()
            .map(move |orders| &orders[order - 2])
    }

    /// How many n-grams of `order`, which is at least 2, survive pruning.
    pub fn ngrams(&self, order: usize) -> u64 {
        self.of_order(order).map(|sizes| sizes.ngrams).sum()
    }

    /// What all partitions hold of each order from 2 to `highest_order`.
    pub fn sizes(&self, highest_order: usize) -> Vec<OrderSize> {
        let size = |order| OrderSize {
            ngrams: self.ngrams(order),
            contexts: self.of_order(order).map(|sizes| sizes.contexts).sum(),
            slots: self.of_order(order).map(|sizes| sizes.slots).sum(),
        };
        (2..=highest_order).map(size).collect()
    }

    pub fn counts_of_counts(&self, order: usize) -> CountsOfCounts {
        if order == 1 {
            return CountsOfCounts::of(&self.unigram_counts);
        }
        let mut sum = CountsOfCounts::default();
        for partition in self.of_order(order) {
            sum.add(&partition.counts_of_counts);
        }
        sum
    }
}

/// One thread of the first pass.
struct StatisticsGatherer {
    lower_orders: LowerOrders,
    /// Summed over the partitions that this thread has had.
    unigram_counts: Vec<u64>,
}

impl StatisticsGatherer {
    /// The statistics of each order from 2.
    fn gather(&mut self, partition: &[Gram], cutoffs: Cutoffs<'_>) -> Result<Vec<OrderStatistics>> {
        let unigram_counts = self.unigram_counts.as_mut_slice();
        let mut statistics = Vec::new();
        for order in self.lower_orders.derive(partition)? {
            if order.order == 2 {
                for &gram in order.grams {
                    unigram_counts[gram.word as usize] += order.count_for_suffix(gram);
                }
            }
            statistics.push(order_statistics(order, cutoffs));
        }
        Ok(statistics)
    }
}

/// Where contexts end is as good as random, so the loop has no branch on it. A running sum is reset
/// by multiplying it by zero, and the only branch is the rare one for a context with many words.
fn order_statistics(order: OrderGrams<'_>, cutoffs: Cutoffs<'_>) -> OrderStatistics {
    let context_cutoff = cutoffs.of_order(order.order - 1);
    let ngram_cutoff = cutoffs.of_order(order.order);
    let mut statistics = OrderStatistics::default();
    let mut empty_slots = 0;
    // These two are of the present context, so far.
    let mut kept_words = 0;
    let mut context_occurrences = 0;
    for (index, &gram) in order.grams.iter().enumerate() {
        let starts_context = order.starts_context(gram);
        if u32::from(starts_context) * kept_words > LIST_SLOTS {
            empty_slots += empty_slots_in_block(kept_words);
        }
        let count = order.count(gram);
        statistics.counts_of_counts.record(count);

        // A context occurs as often as its continuations do, and is kept once they pass its cutoff.
        let occurrences = order.occurrences(index);
        let earlier_occurrences = context_occurrences * u64::from(!starts_context);
        context_occurrences = earlier_occurrences + occurrences;
        let passes_cutoff =
            (earlier_occurrences <= context_cutoff) & (context_occurrences > context_cutoff);
        statistics.contexts += usize::from(passes_cutoff & order.has_full_context(gram));

        let is_kept = (count > 0) & (occurrences > ngram_cutoff);
        statistics.ngrams += u64::from(is_kept);
        kept_words = kept_words * u32::from(!starts_context) + u32::from(is_kept);
    }
    empty_slots += empty_slots_in_block(kept_words);
    statistics.slots = statistics.ngrams as usize + empty_slots;
    statistics
}

/// None in a list, and some in a hash table.
#[inline(always)]
fn empty_slots_in_block(words: u32) -> usize {
    (capacity_for(words) - words) as usize
}

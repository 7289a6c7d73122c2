//! The second pass of estimation: probabilities, order by order from 2 up, written straight into
//! their slots.

use std::ops::Range;

use super::arrays::{ContextRecord, ModelArrays, OrderPiece, SlotsPiece, take_log10};
use super::smoothing::{Continuation, Smoother};
use super::statistics::{Cutoffs, GramStatistics};
use crate::count::{CountKind, Gram, LowerOrders, OrderGrams, SortedGrams};
use crate::lm::layout::blocks::{Block, Node, Slot, capacity_for, low_part};
use crate::machine::budget::GrowingBuffer;
use crate::{JobContext, Result};

/// What the second pass needs to know, which is the same for every partition.
pub(super) struct FillPlan<'a> {
    pub count_kind: CountKind,
    pub cutoffs: Cutoffs<'a>,
    /// By order from 1.
    pub smoothers: &'a [Smoother],
    pub unigram_probabilities: &'a [f64],
    /// Whether only the longest context that a token has is smoothed, as in add-k. Below the highest
    /// order, those are the contexts that start with `<s>`.
    pub only_longest_contexts: bool,
}

/// One thread's buffers, reused from partition to partition.
struct FillBuffers {
    lower_orders: LowerOrders,
    /// Of each gram of the order that is being filled.
    probabilities: GrowingBuffer<f64>,
    /// Of each gram of the order below it.
    lower_probabilities: GrowingBuffer<f64>,
}

impl FillPlan<'_> {
    /// Fills the slots and the context records of every order above 1.
    pub fn fill(
        &self,
        sorted: &SortedGrams,
        statistics: &GramStatistics,
        arrays: &mut ModelArrays,
        job: &JobContext,
    ) -> Result<()> {
        let budget = job.budget();
        let start = || FillBuffers {
            lower_orders: LowerOrders::new(sorted, self.count_kind, budget),
            probabilities: GrowingBuffer::new(budget),
            lower_probabilities: GrowingBuffer::new(budget),
        };
        let tasks = sorted.partitions().zip(arrays.pieces(statistics));
        let (outcomes, _) = job.map(tasks, start, |buffers, (partition, pieces)| {
            self.fill_partition(partition, pieces, buffers)?;
            job.advance(partition.len());
            Ok(())
        })?;
        outcomes.into_iter().collect()
    }

    fn fill_partition(
        &self,
        partition: &[Gram],
        pieces: Vec<OrderPiece<'_>>,
        buffers: &mut FillBuffers,
    ) -> Result<()> {
        let highest_order = self.smoothers.len();
        for (order, piece) in buffers.lower_orders.derive(partition)?.zip(pieces) {
            let probabilities = buffers.probabilities.reuse(order.grams.len())?;
            self.look_up_suffixes(order, &buffers.lower_probabilities, probabilities);
            let filler = OrderFiller {
                order,
                smoother: &self.smoothers[order.order - 1],
                only_sentence_starts: self.only_longest_contexts && order.order < highest_order,
                context_cutoff: self.cutoffs.of_order(order.order - 1),
                ngram_cutoff: self.cutoffs.of_order(order.order),
                first_slot: piece.first_slot,
            };
            match piece.slots {
                SlotsPiece::Nodes(nodes) => filler.fill(nodes, piece.contexts, probabilities),
                SlotsPiece::Leaves(leaves) => filler.fill(leaves, piece.contexts, probabilities),
            }
            std::mem::swap(&mut buffers.probabilities, &mut buffers.lower_probabilities);
        }
        Ok(())
    }

    /// Gives each gram the probability of its suffix. In a loop of their own, the cache misses overlap.
    fn look_up_suffixes(
        &self,
        order: OrderGrams<'_>,
        lower_probabilities: &[f64],
        probabilities: &mut [f64],
    ) {
        if order.order == 2 {
            for (probability, gram) in probabilities.iter_mut().zip(order.grams) {
                *probability = self.unigram_probabilities[gram.word as usize];
            }
        } else {
            for (probability, &suffix) in probabilities.iter_mut().zip(order.suffixes) {
                *probability = lower_probabilities[suffix];
            }
        }
    }
}

/// Writes one order of one partition.
struct OrderFiller<'a> {
    order: OrderGrams<'a>,
    smoother: &'a Smoother,
    /// Whether the smoother holds only for contexts that start with `<s>`.
    only_sentence_starts: bool,
    context_cutoff: u64,
    ngram_cutoff: u64,
    first_slot: u64,
}

impl OrderFiller<'_> {
    /// `probabilities` are those of the grams' suffixes, and become those of the grams.
    fn fill<S: Slot>(
        &self,
        slots: &mut [S],
        contexts: &mut [ContextRecord],
        probabilities: &mut [f64],
    ) {
        let order = self.order;
        let mut records = contexts.iter_mut();
        let mut next_gram = 0;
        let mut next_slot = 0;
        for grams in order.grams.chunk_by(|_, &gram| !order.starts_context(gram)) {
            let span = next_gram..next_gram + grams.len();
            next_gram = span.end;
            if !self.keeps_context(grams[0], span.clone()) {
                continue;
            }
            let continuations = self.continuations(grams, span.clone());
            let probabilities = &mut probabilities[span];
            let smoother = self.smoother_of_context(grams[0]);
            let backoff = smoother.smooth(continuations.clone(), probabilities);
            let block = write_block(slots, next_slot, grams, continuations, probabilities);
            if let Some(record) = records.next() {
                *record = ContextRecord {
                    block_start: low_part(self.first_slot + block.start),
                    log10_backoff: backoff as f32,
                };
            }
            next_slot += u64::from(block.capacity);
        }
        take_log10(slots, S::probability_mut);
        take_log10(contexts, |record| &mut record.log10_backoff);
    }

    /// Whether the grams at `span`, of which `first` is one, have a context of this order that
    /// survives pruning.
    #[inline(always)]
    fn keeps_context(&self, first: Gram, span: Range<usize>) -> bool {
        let order = self.order;
        let occurrences = span.map(|index| order.occurrences(index));
        order.has_full_context(first) && occurrences.sum::<u64>() > self.context_cutoff
    }

    /// `grams` are those at `span`.
    #[inline(always)]
    fn continuations(
        &self,
        grams: &[Gram],
        span: Range<usize>,
    ) -> impl Iterator<Item = Continuation> + Clone {
        let order = self.order;
        let cutoff = self.ngram_cutoff;
        grams.iter().zip(span).map(move |(&gram, index)| {
            let count = order.count(gram);
            let is_frequent = order.occurrences(index) > cutoff;
            Continuation {
                count,
                is_kept: (count > 0) & is_frequent,
            }
        })
    }

    #[inline(always)]
    fn smoother_of_context(&self, first: Gram) -> &Smoother {
        let has_older_words = first.context_len() > self.order.context_len();
        if self.only_sentence_starts && has_older_words {
            &Smoother::Unchanged
        } else {
            self.smoother
        }
    }
}

/// Writes the kept words of one context to a new block at `start`.
#[inline(always)]
fn write_block<S: Slot>(
    slots: &mut [S],
    start: u64,
    grams: &[Gram],
    continuations: impl Iterator<Item = Continuation> + Clone,
    probabilities: &[f64],
) -> Block {
    let kept = continuations.clone().map(|word| u32::from(word.is_kept));
    let block = Block {
        start,
        capacity: capacity_for(kept.sum()),
    };
    for ((gram, &probability), word) in grams.iter().zip(probabilities).zip(continuations) {
        if word.is_kept {
            block.insert(slots, Node::new(gram.word, probability as f32, 0.0));
        }
    }
    block
}

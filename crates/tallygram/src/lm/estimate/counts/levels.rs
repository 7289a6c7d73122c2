//! From a trie of counts to a model's tables, an order at a time.

use std::ops::Range;

use crate::count::{CountLevel, CountTrie};
use crate::lm::estimate::arrays::{take_log10, unigram_nodes};
use crate::lm::estimate::discounts::CountsOfCounts;
use crate::lm::estimate::probabilities::Estimator;
use crate::lm::estimate::smoothing::{Continuation, Smoother};
use crate::lm::layout::blocks::{Block, Node, Slot, capacity_for};
use crate::lm::layout::tables::Built;
use crate::lm::layout::wide::NodeLevel;
use crate::lm::options::Smoothing;
use crate::machine::memory::Buffer;
use crate::text::{BEGIN, END};
use crate::{JobContext, Result};

/// How many contexts are smoothed between two looks at the cancellation.
const CONTEXTS_PER_CHECK: usize = 1 << 16;

pub(in crate::lm::estimate) fn estimate_levels(
    estimator: Estimator<'_>,
    trie: &CountTrie,
    boundaries: bool,
    job: &JobContext,
) -> Result<Built> {
    let highest_order = trie.order();
    job.stage("estimating", Some(highest_order as u64 - 1));
    let mut adjusted = Vec::new();
    if estimator.smoothing == Smoothing::KneserNey {
        for order in 1..highest_order {
            adjusted.push(trie.adjusted_counts(order, job)?);
        }
    }
    let counts_of =
        |order: usize| &adjusted.get(order - 1).unwrap_or(&trie.level(order).counts)[..];

    // Every sentence starts with `<s>`, which is given and never predicted.
    let mut unigram_counts = counts_of(1).to_vec();
    unigram_counts[BEGIN as usize] = 0;
    let mut counts_by_order = vec![CountsOfCounts::of(&unigram_counts)];
    counts_by_order.extend((2..=highest_order).map(|order| CountsOfCounts::of(counts_of(order))));
    let word_counts = &trie.level(1).counts;
    let fit = estimator.fit(
        word_counts,
        &unigram_counts,
        &counts_by_order,
        boundaries,
        job,
    );

    let mut built = Built {
        levels: vec![NodeLevel::new(unigram_nodes(
            fit.kept_unigrams(),
            job.budget(),
        )?)],
        leaves: None,
        ngrams: vec![fit.kept_unigrams().len() as u64],
    };
    let mut lower = FilledOrder::of_unigrams(&fit.unigram_probabilities, job)?;
    let mut sentence_starts = BEGIN as usize..BEGIN as usize + 1;
    for order in 2..=highest_order {
        let is_smoothed_in_part = estimator.smoothing == Smoothing::AddK && order < highest_order;
        let filler = LevelFiller {
            trie,
            order,
            counts: counts_of(order),
            smoother: &fit.smoothers[order - 1],
            smoothed_contexts: is_smoothed_in_part.then(|| sentence_starts.clone()),
            context_cutoff: estimator.cutoffs.of_order(order - 1),
            ngram_cutoff: estimator.cutoffs.of_order(order),
            job,
        };
        let contexts = &mut built.levels[order - 2];
        if order < highest_order {
            let (nodes, filled) = filler.fill(contexts, &lower)?;
            built.levels.push(NodeLevel::new(nodes));
            lower = filled;
        } else {
            built.leaves = Some(filler.fill(contexts, &lower)?.0);
        }
        let ngrams = 0..trie.level(order).counts.len();
        built.ngrams.push(filler.kept_among(ngrams).into());
        sentence_starts = trie.level(order).continuing(sentence_starts);
        job.advance(1);
    }
    Ok(built)
}

/// What the order above needs to know of each n-gram of one that is finished.
struct FilledOrder {
    probabilities: Buffer<f64>,
    /// Of no meaning for one that was pruned.
    slots: Buffer<usize>,
}

impl FilledOrder {
    fn zeroed(len: usize, job: &JobContext) -> Result<Self> {
        Ok(Self {
            probabilities: job.budget().buffer(len)?,
            slots: job.budget().buffer(len)?,
        })
    }

    fn of_unigrams(probabilities: &[f64], job: &JobContext) -> Result<Self> {
        let mut unigrams = Self::zeroed(probabilities.len(), job)?;
        unigrams.probabilities.copy_from_slice(probabilities);
        for (word, slot) in (0..).zip(unigrams.slots.iter_mut()) {
            *slot = word;
        }
        Ok(unigrams)
    }
}

/// Writes one order above 1.
struct LevelFiller<'a> {
    trie: &'a CountTrie,
    order: usize,
    /// Those that are smoothed. Pruning goes by the trie's.
    counts: &'a [u64],
    smoother: &'a Smoother,
    /// The contexts for which the smoother holds, if not for all. Below the highest order, add-k
    /// holds only for those that start with `<s>`.
    smoothed_contexts: Option<Range<usize>>,
    context_cutoff: u64,
    ngram_cutoff: u64,
    job: &'a JobContext,
}

impl LevelFiller<'_> {
    fn level(&self) -> &CountLevel {
        self.trie.level(self.order)
    }

    /// How many of `ngrams` survive pruning.
    fn kept_among(&self, ngrams: Range<usize>) -> u32 {
        let counts = self.level().counts[ngrams].iter();
        counts.filter(|&&count| count > self.ngram_cutoff).count() as u32
    }

    /// Makes the order's slots, and gives each of `contexts` its backoff and its block of them.
    fn fill<S: Slot>(
        &self,
        contexts: &mut NodeLevel,
        lower: &FilledOrder,
    ) -> Result<(Buffer<S>, FilledOrder)> {
        let level = self.level();
        let context_level = self.trie.level(self.order - 1);
        let capacity_of = |context| capacity_for(self.kept_among(level.after(context)));
        let capacities = (0..context_level.counts.len()).map(capacity_of);
        let slot_count = capacities.map(|capacity| capacity as usize).sum();
        let mut contexts = contexts.linking_to(slot_count, self.job.budget())?;
        let mut slots = self.job.budget().buffer::<S>(slot_count)?;

        let mut filled = FilledOrder::zeroed(level.counts.len(), self.job)?;
        for (probability, &suffix) in filled.probabilities.iter_mut().zip(level.suffixes.iter()) {
            *probability = lower.probabilities[suffix as usize];
        }
        let mut next_slot = 0;
        for (context, &count) in context_level.counts.iter().enumerate() {
            if context % CONTEXTS_PER_CHECK == 0 {
                self.job.check_cancelled()?;
            }
            if count <= self.context_cutoff || context_level.words[context] == END {
                continue;
            }
            let backoff = self.smooth(context, &mut filled.probabilities);
            let block = Block {
                start: next_slot,
                capacity: capacity_of(context),
            };
            self.write_block(block, level.after(context), &mut slots, &mut filled);
            next_slot += u64::from(block.capacity);

            contexts.nodes[lower.slots[context]].log10_backoff = backoff.log10() as f32;
            contexts.set_block(lower.slots[context], block);
        }
        take_log10(&mut slots, S::probability_mut);
        Ok((slots, filled))
    }

    /// Turns the probabilities of one context's continuations from their suffixes' into their own,
    /// and returns its backoff. What was cut away goes to that, as what is pruned does.
    fn smooth(&self, context: usize, probabilities: &mut [f64]) -> f64 {
        let smoother = match &self.smoothed_contexts {
            Some(smoothed) if !smoothed.contains(&context) => &Smoother::Unchanged,
            _ => self.smoother,
        };
        let ngrams = self.level().after(context);
        let raw_counts = &self.level().counts[ngrams.clone()];
        let counts = self.counts[ngrams.clone()].iter().zip(raw_counts);
        let listed = counts.map(|(&count, &raw_count)| Continuation {
            count,
            is_kept: raw_count > self.ngram_cutoff,
        });
        let cut_away = Continuation {
            count: self.trie.cut_count(self.order, context),
            is_kept: false,
        };
        smoother.smooth(listed.chain([cut_away]), &mut probabilities[ngrams])
    }

    fn write_block<S: Slot>(
        &self,
        block: Block,
        ngrams: Range<usize>,
        slots: &mut [S],
        filled: &mut FilledOrder,
    ) {
        let level = self.level();
        let kept = ngrams.filter(|&ngram| level.counts[ngram] > self.ngram_cutoff);
        for ngram in kept.clone() {
            let probability = filled.probabilities[ngram] as f32;
            block.insert(slots, Node::new(level.words[ngram], probability, 0.0));
        }
        // A word may lose its slot to a later one, so the slots are known only at the end.
        if self.order < self.trie.order() {
            for ngram in kept {
                let slot = block.find(slots, level.words[ngram]);
                filled.slots[ngram] = slot.unwrap_or_default();
            }
        }
    }
}

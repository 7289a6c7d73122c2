//! From sorted counts to a model's tables.
//!
//! Partitions are independent but for the discounts and the unigrams, so there are two passes over
//! them. The first finds those, and how many slots each partition fills. The second computes
//! probabilities order by order and writes them straight into their slots. Last, each n-gram is
//! linked to its backoff and its continuations.

use super::arrays::ModelArrays;
use super::discounts::CountsOfCounts;
use super::fill::FillPlan;
use super::link::link_orders;
use super::smoothing::{Continuation, Smoother};
use super::statistics::{Cutoffs, GramStatistics, OrderSize};
use crate::count::{CountKind, SortedGrams};
use crate::lm::layout::tables::Built;
use crate::lm::options::Smoothing;
use crate::text::{BEGIN, END, MARKERS, UNKNOWN};
use crate::{JobContext, Result};

/// How often estimation goes through the grams.
const PASSES: u64 = 2;

/// The settings of estimation.
#[derive(Clone, Copy)]
pub(super) struct Estimator<'a> {
    pub smoothing: Smoothing,
    pub alpha: f64,
    pub cutoffs: Cutoffs<'a>,
    /// Whether `<unk>`, and `</s>` without boundaries, get no share of the probability.
    pub only_real_words: bool,
}

/// What is fitted to the whole of the counts, before any context is smoothed.
pub(super) struct Fit {
    /// By order from 1.
    pub smoothers: Vec<Smoother>,
    /// Of each word that has a count, pruned or not.
    pub unigram_probabilities: Vec<f64>,
    kept_words: usize,
}

impl Fit {
    /// The probabilities of the words that survive pruning, which are the first.
    pub fn kept_unigrams(&self) -> &[f64] {
        &self.unigram_probabilities[..self.kept_words]
    }
}

impl Estimator<'_> {
    /// Pruning unigrams drops the last, rarest words, so the tables may have fewer than the counts.
    pub fn estimate(self, sorted: SortedGrams, job: &JobContext) -> Result<Built> {
        let highest_order = sorted.order;
        job.stage("estimating", Some(PASSES * sorted.gram_count() as u64));
        let count_kind = self.count_kind(highest_order);
        let statistics = GramStatistics::gather(&sorted, count_kind, self.cutoffs, job)?;

        let counts_by_order: Vec<_> = (1..=highest_order)
            .map(|order| statistics.counts_of_counts(order))
            .collect();
        let fit = self.fit(
            &sorted.word_counts,
            &statistics.unigram_counts,
            &counts_by_order,
            sorted.boundaries,
            job,
        );
        let sizes = statistics.sizes(highest_order);
        let mut arrays = ModelArrays::new(fit.kept_unigrams(), &sizes, job.budget())?;
        self.plan(&fit)
            .fill(&sorted, &statistics, &mut arrays, job)?;
        let context_counts = sorted.context_counts();
        // This frees the grams, unless a clone holds them.
        drop(sorted);
        self.link(arrays, &sizes, &context_counts, job)
    }

    /// What the second pass goes by.
    pub fn plan<'f>(&'f self, fit: &'f Fit) -> FillPlan<'f> {
        FillPlan {
            count_kind: self.count_kind(fit.smoothers.len()),
            cutoffs: self.cutoffs,
            smoothers: &fit.smoothers,
            unigram_probabilities: &fit.unigram_probabilities,
            only_longest_contexts: self.smoothing == Smoothing::AddK,
        }
    }

    /// The last step, once `arrays` are filled. `context_counts` say how often each word is a context.
    pub fn link(
        self,
        mut arrays: ModelArrays,
        sizes: &[OrderSize],
        context_counts: &[u64],
        job: &JobContext,
    ) -> Result<Built> {
        let unigram_cutoff = self.cutoffs.of_order(1);
        let is_context = |word: u32| context_counts[word as usize] > unigram_cutoff;
        link_orders(&mut arrays.levels, arrays.contexts, sizes, is_context, job)?;
        let mut ngrams = vec![arrays.levels[0].nodes.len() as u64];
        ngrams.extend(sizes.iter().map(|size| size.ngrams));
        Ok(Built {
            levels: arrays.levels,
            leaves: arrays.leaves,
            ngrams,
        })
    }

    /// `word_counts` say how often each word occurs, and `unigram_counts` are those that are smoothed.
    pub fn fit(
        self,
        word_counts: &[u64],
        unigram_counts: &[u64],
        counts_by_order: &[CountsOfCounts],
        boundaries: bool,
        job: &JobContext,
    ) -> Fit {
        let words = self.predicted_words(word_counts, boundaries);
        let smoothers = self.smoothers(counts_by_order, words, job);
        Fit {
            unigram_probabilities: self.unigram_probabilities(unigram_counts, &smoothers[0], words),
            smoothers,
            kept_words: words.kept,
        }
    }

    pub fn count_kind(self, highest_order: usize) -> CountKind {
        // Cutoffs never decrease, so the highest order has one if any does.
        let prunes = self.cutoffs.of_order(highest_order) > 0;
        match self.smoothing {
            Smoothing::KneserNey if prunes => CountKind::AdjustedAndRaw,
            Smoothing::KneserNey => CountKind::Adjusted,
            _ => CountKind::Raw,
        }
    }

    fn predicted_words(self, word_counts: &[u64], boundaries: bool) -> PredictedWords {
        let cutoff = self.cutoffs.of_order(1);
        let kept = if cutoff == 0 {
            // Even the words of a closed vocabulary that the text lacks are kept.
            word_counts.len()
        } else {
            let falling_counts = &word_counts[MARKERS.len()..];
            MARKERS.len() + falling_counts.partition_point(|&count| count > cutoff)
        };
        PredictedWords {
            kept,
            has_unknown: !self.only_real_words,
            has_end: !self.only_real_words || boundaries,
        }
    }

    /// By order from 1.
    fn smoothers(
        self,
        counts: &[CountsOfCounts],
        words: PredictedWords,
        job: &JobContext,
    ) -> Vec<Smoother> {
        let mut smoothers =
            Smoother::for_orders(self.smoothing, self.alpha, counts, words.count(), job);
        // Add-k has counts only for the longest context that a token has, which is not the empty one.
        if self.smoothing == Smoothing::AddK && counts.len() > 1 {
            smoothers[0] = Smoother::Unchanged;
        }
        smoothers
    }

    /// The probability of each word that has a count, pruned or not.
    fn unigram_probabilities(
        self,
        counts: &[u64],
        smoother: &Smoother,
        words: PredictedWords,
    ) -> Vec<f64> {
        // Below the unigrams lies the uniform distribution; for stupid backoff, a word seen once.
        let base_probability = match self.smoothing {
            Smoothing::Stupid => 1.0 / counts.iter().sum::<u64>().max(1) as f64,
            _ => 1.0 / words.count() as f64,
        };
        let mut probabilities = vec![0.0; counts.len()];
        for (word, probability) in probabilities.iter_mut().enumerate() {
            if words.contains(word) {
                *probability = base_probability;
            }
        }
        let continuations = counts
            .iter()
            .enumerate()
            .map(|(word, &count)| Continuation {
                count,
                is_kept: count > 0 && word < words.kept,
            });
        smoother.smooth(continuations, &mut probabilities);
        // Every sentence starts with `<s>`, which is given and never predicted.
        probabilities[BEGIN as usize] = 1.0;
        probabilities
    }
}

/// The words that share the probability after each context.
#[derive(Clone, Copy)]
struct PredictedWords {
    /// How many words, with all the markers, survive pruning. They are the first.
    kept: usize,
    has_unknown: bool,
    has_end: bool,
}

impl PredictedWords {
    fn contains(self, word: usize) -> bool {
        match word as u32 {
            BEGIN => false,
            UNKNOWN => self.has_unknown,
            END => self.has_end,
            _ => word < self.kept,
        }
    }

    fn count(self) -> usize {
        self.kept - MARKERS.len() + usize::from(self.has_unknown) + usize::from(self.has_end)
    }
}

//! Copies the candidates that stay. The others hand their counts to their suffixes and their contexts.

use std::sync::Arc;

use super::candidates::{
    Candidate, Candidates, Context, Level, NONE, Piece, Share, discounts_above_unigrams,
};
use super::rank::Quota;
use crate::lm::estimate::discounts::InterpolatedDiscounts;
use crate::machine::budget::GrowingBuffer;
use crate::{JobContext, Result};

impl Candidates<'_> {
    /// The `count` most important n-grams. These candidates stay as they are.
    pub fn cut(&mut self, count: usize, job: &JobContext) -> Result<Self> {
        let choice = self.choose(count);
        let mut levels = Vec::new();
        for (level, quotas) in self.levels.iter().zip(&choice.quotas) {
            let shares = level.shares.iter().zip(quotas).map(|(old, quota)| Share {
                ngrams: quota.ngrams,
                contexts: old.contexts.min(quota.ngrams),
                context_numbers: old.context_numbers,
            });
            levels.push(Level::new(shares.collect(), job)?);
        }
        let mut kept = Self {
            basis: Arc::clone(&self.basis),
            unigram_counts: self.unigram_counts.clone(),
            levels,
        };

        let fit = self.basis.fit(&self.unigram_counts, &job.silent());
        let discounts = discounts_above_unigrams(&fit);
        let words = self.unigram_counts.len();
        let start = || Cutter::new(choice.threshold, &discounts, words, job);
        let tasks = self.partitions().into_iter().zip(kept.partitions());
        let (outcomes, cutters) =
            job.map(tasks.enumerate(), start, |cutter, (index, (old, new))| {
                let quotas: Vec<Quota> = choice.quotas.iter().map(|all| all[index]).collect();
                cutter.cut_partition(&old, new, &quotas)
            })?;
        outcomes.into_iter().collect::<Result<()>>()?;
        // These are whole numbers, so it does not matter which thread had which partition.
        for cutter in cutters {
            for (count, legacy) in kept.unigram_counts.iter_mut().zip(cutter.unigram_legacies) {
                *count += legacy;
            }
        }
        Ok(kept)
    }
}

/// What becomes of each n-gram of one order of a partition.
struct Fates {
    /// Its new place, or [`NONE`].
    places: GrowingBuffer<u32>,
    /// What it gets from the pruned n-grams that end in it.
    legacies: GrowingBuffer<u64>,
}

impl Fates {
    fn new(job: &JobContext) -> Self {
        Self {
            places: GrowingBuffer::new(job.budget()),
            legacies: GrowingBuffer::new(job.budget()),
        }
    }

    /// Settles the places, and leaves no legacies yet.
    fn decide(&mut self, importances: &[u32], threshold: u32, quota: Quota) -> Result<()> {
        self.legacies.reuse(importances.len())?.fill(0);
        let places = self.places.reuse(importances.len())?;
        let mut ties_left = quota.ties;
        let mut next_place = 0;
        for (place, &importance) in places.iter_mut().zip(importances) {
            let wins_tie = (importance == threshold) & (ties_left > 0);
            ties_left -= usize::from(wins_tie);
            let stays = (importance > threshold) | wins_tie;
            *place = if stays { next_place } else { NONE };
            next_place += u32::from(stays);
        }
        Ok(())
    }
}

/// One thread of a cut.
struct Cutter<'a> {
    threshold: u32,
    /// By order from 2.
    discounts: &'a [InterpolatedDiscounts],
    /// Of the order that is being cut, and of the one below it.
    fates: Fates,
    lower_fates: Fates,
    /// Summed over the partitions that this thread has had.
    unigram_legacies: Vec<u64>,
}

impl<'a> Cutter<'a> {
    fn new(
        threshold: u32,
        discounts: &'a [InterpolatedDiscounts],
        words: usize,
        job: &JobContext,
    ) -> Self {
        Self {
            threshold,
            discounts,
            fates: Fates::new(job),
            lower_fates: Fates::new(job),
            unigram_legacies: vec![0; words],
        }
    }

    /// From the highest order down, so that a count is complete before it is handed on.
    fn cut_partition(
        &mut self,
        old: &[Piece<'_>],
        new: Vec<Piece<'_>>,
        quotas: &[Quota],
    ) -> Result<()> {
        let threshold = self.threshold;
        let highest = old.len() - 1;
        self.fates
            .decide(old[highest].importances, threshold, quotas[highest])?;
        for (index, new) in new.into_iter().enumerate().rev() {
            let mut lower_places = &[][..];
            let mut lower_legacies = &mut self.unigram_legacies[..];
            if let Some(lower) = index.checked_sub(1) {
                self.lower_fates
                    .decide(old[lower].importances, threshold, quotas[lower])?;
                lower_places = &self.lower_fates.places;
                lower_legacies = &mut self.lower_fates.legacies;
            }
            let cutter = OrderCutter {
                discounts: self.discounts[index],
                places: &self.fates.places,
                legacies: &self.fates.legacies,
                lower_places,
                lower_legacies,
            };
            cutter.cut(&old[index], new);
            std::mem::swap(&mut self.fates, &mut self.lower_fates);
        }
        Ok(())
    }
}

/// Cuts one order of one partition.
struct OrderCutter<'a> {
    discounts: InterpolatedDiscounts,
    places: &'a [u32],
    legacies: &'a [u64],
    /// Empty at order 2, since the words keep their places.
    lower_places: &'a [u32],
    lower_legacies: &'a mut [u64],
}

impl OrderCutter<'_> {
    fn cut(self, old: &Piece<'_>, new: Piece<'_>) {
        let mut context_count = 0;
        let mut first = 0;
        for context in old.contexts.iter() {
            let mut len = 0;
            let mut pruned_total = 0;
            let mut pruned_discounts = 0.0;
            for index in first..first + context.len as usize {
                let ngram = old.ngrams[index];
                let count = ngram.count as u64 + self.legacies[index];
                if self.places[index] == NONE {
                    // The suffix has counted it once already.
                    self.lower_legacies[ngram.suffix as usize] += count - 1;
                    pruned_total += count;
                    pruned_discounts += self.discounts.of(count);
                    continue;
                }
                let suffix = self.lower_places.get(ngram.suffix as usize);
                new.ngrams[self.places[index] as usize] = Candidate {
                    suffix: suffix.copied().unwrap_or(ngram.word),
                    count: count as f32,
                    ..ngram
                };
                len += 1;
            }
            first += context.len as usize;
            if len > 0 {
                let pruned_count = pruned_total as f64 - pruned_discounts;
                new.contexts[context_count] = Context {
                    len,
                    pruned_discounts: context.pruned_discounts + pruned_discounts as f32,
                    pruned_count: context.pruned_count + pruned_count as f32,
                    ..*context
                };
                context_count += 1;
            }
        }
    }
}

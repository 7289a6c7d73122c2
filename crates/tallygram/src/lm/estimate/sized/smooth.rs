//! The probabilities of the candidates, and what each of them gains.
//!
//! A kept word gets (c - discount + reserve · p(w|h′)) / total, as in plain Kneser-Ney: the reserve and
//! the total include the pruned n-grams. What those have beyond their discounts goes only to the words
//! that are not kept, in proportion to p(w|h′).
//!
//! So h′ is told only of the words that h does not list, and would learn that the listed ones are rare.
//! Each kept n-gram therefore lends its suffix the count that it would have had among the pruned ones,
//! had it been drawn from h′ as they are. This is a step of EM for a truncated distribution, and each
//! pass takes one more.

use bytemuck::{Pod, Zeroable};

use super::candidates::{
    Candidate, Candidates, Context, Piece, discounts_above_unigrams, take_first,
};
use crate::lm::estimate::discounts::InterpolatedDiscounts;
use crate::machine::budget::GrowingBuffer;
use crate::{JobContext, Result};

/// The least probability that h′ leaves to the words that h does not list. Less is within rounding.
const LEAST_UNLISTED: f64 = 1e-12;

/// What the gain of an n-gram with a count of 1 is worth, above order 2. It was chosen on the
/// validation text of Penn Treebank.
const SINGLETON_WEIGHT: f64 = 0.3;

/// What the order above needs to know of an n-gram.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Estimate {
    probability: f64,
    /// The sum of the counts after its context.
    context_total: f64,
}

/// One thread's buffers.
struct SmoothingBuffers {
    /// Of the order that is being smoothed: the counts with their loans, and the estimates.
    counts: GrowingBuffer<f64>,
    estimates: GrowingBuffer<Estimate>,
    lower_estimates: GrowingBuffer<Estimate>,
}

impl Candidates<'_> {
    /// Sets the probabilities, backoffs and loans, and returns the probabilities of the unigrams. With
    /// a weight for each order from 2, it also sets each importance to the n-gram's weighted gain.
    pub fn smooth(&mut self, weights: Option<&[f64]>, job: &JobContext) -> Result<Vec<f64>> {
        let unigram_counts = self.unigram_counts_with_loans();
        let fit = self.basis.fit(&unigram_counts, &job.silent());
        let context_total = unigram_counts.iter().sum::<u64>() as f64;
        let mut unigrams = Vec::with_capacity(unigram_counts.len());
        for &probability in &fit.unigram_probabilities {
            unigrams.push(Estimate {
                probability,
                context_total,
            });
        }
        let mut orders = Vec::new();
        for (index, discounts) in discounts_above_unigrams(&fit).into_iter().enumerate() {
            orders.push(OrderSmoother {
                discounts,
                weight: weights.map(|weights| weights[index]),
                singleton_weight: if index == 0 { 1.0 } else { SINGLETON_WEIGHT },
            });
        }

        let start = || SmoothingBuffers {
            counts: GrowingBuffer::new(job.budget()),
            estimates: GrowingBuffer::new(job.budget()),
            lower_estimates: GrowingBuffer::new(job.budget()),
        };
        let partitions = self.partitions().into_iter();
        let (outcomes, _) = job.map(partitions, start, |buffers, mut pieces| {
            smooth_partition(&mut pieces, &orders, &unigrams, buffers)
        })?;
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(fit.unigram_probabilities)
    }

    /// One thread sums the loans, since the order of the terms decides how they are rounded.
    fn unigram_counts_with_loans(&self) -> Vec<u64> {
        let mut loans = vec![0.0f64; self.unigram_counts.len()];
        for bigram in self.levels[0].ngrams.iter() {
            loans[bigram.word as usize] += f64::from(bigram.loan);
        }
        let counts = self.unigram_counts.iter().zip(loans);
        counts
            .map(|(&count, loan)| count + loan.round() as u64)
            .collect()
    }
}

fn smooth_partition(
    pieces: &mut [Piece<'_>],
    orders: &[OrderSmoother],
    unigrams: &[Estimate],
    buffers: &mut SmoothingBuffers,
) -> Result<()> {
    for index in 0..pieces.len() {
        let len = pieces[index].ngrams.len();
        let counts = buffers.counts.reuse(len)?;
        for (count, ngram) in counts.iter_mut().zip(pieces[index].ngrams.iter()) {
            *count = ngram.count.into();
        }
        if let Some(above) = pieces.get(index + 1) {
            for longer in above.ngrams.iter() {
                counts[longer.suffix as usize] += f64::from(longer.loan);
            }
        }
        let lower = match index {
            0 => unigrams,
            _ => &buffers.lower_estimates,
        };
        // In a loop of their own, the cache misses overlap.
        let estimates = buffers.estimates.reuse(len)?;
        for (estimate, ngram) in estimates.iter_mut().zip(pieces[index].ngrams.iter()) {
            *estimate = lower[ngram.suffix as usize];
        }
        orders[index].smooth(&mut pieces[index], counts, estimates);
        std::mem::swap(&mut buffers.estimates, &mut buffers.lower_estimates);
    }
    Ok(())
}

struct OrderSmoother {
    discounts: InterpolatedDiscounts,
    /// That of its gains, if they are wanted.
    weight: Option<f64>,
    singleton_weight: f64,
}

/// How one context divides its counts.
#[derive(Clone, Copy)]
struct ContextSums {
    total: f64,
    /// All discounts.
    reserve: f64,
    /// The probability after h′ of the words that are not kept.
    unlisted_below: f64,
    /// Their probability after h.
    unlisted: f64,
}

impl OrderSmoother {
    /// `estimates` are those of the n-grams' suffixes, and become their own.
    fn smooth(
        &self,
        piece: &mut Piece<'_>,
        mut counts: &mut [f64],
        mut estimates: &mut [Estimate],
    ) {
        let mut ngrams = &mut *piece.ngrams;
        let mut importances = &mut *piece.importances;
        for context in piece.contexts.iter_mut().filter(|context| context.len > 0) {
            let len = context.len as usize;
            let ngrams = take_first(&mut ngrams, len);
            let importances = take_first(&mut importances, len);
            let counts = take_first(&mut counts, len);
            let estimates = take_first(&mut estimates, len);

            let sums = self.sums(context, ngrams, counts, estimates);
            context.backoff = (sums.unlisted / sums.unlisted_below) as f32;
            let truncated_total = f64::from(context.pruned_count) / sums.unlisted_below;
            for (index, ngram) in ngrams.iter_mut().enumerate() {
                let suffix = estimates[index];
                let kept_count = counts[index] - self.discounts.of(ngram.count as u64);
                let probability = (kept_count + sums.reserve * suffix.probability) / sums.total;
                ngram.probability = probability as f32;
                // It lends no more than it would give if it were pruned.
                let loan = truncated_total * suffix.probability;
                ngram.loan = loan.min(counts[index] - 1.0) as f32;
                if let Some(weight) = self.weight {
                    // Much of a rare n-gram's gain is luck, so it is discounted as its count is.
                    let mut trust = kept_count / counts[index];
                    if ngram.count < 2.0 {
                        trust *= self.singleton_weight;
                    }
                    let gain = weight * trust * gain(ngram, probability, suffix, sums);
                    // Rounding can leave it below zero, and `max` turns NaN into zero too.
                    importances[index] = (gain as f32).max(0.0).abs().to_bits();
                }
                estimates[index] = Estimate {
                    probability,
                    context_total: sums.total,
                };
            }
        }
    }

    #[inline(always)]
    fn sums(
        &self,
        context: &Context,
        ngrams: &[Candidate],
        counts: &[f64],
        suffixes: &[Estimate],
    ) -> ContextSums {
        let pruned_count = f64::from(context.pruned_count);
        let mut reserve = f64::from(context.pruned_discounts);
        let mut total = reserve + pruned_count;
        let mut unlisted_below = 1.0f64;
        for ((ngram, count), suffix) in ngrams.iter().zip(counts).zip(suffixes) {
            total += count;
            reserve += self.discounts.of(ngram.count as u64);
            unlisted_below -= suffix.probability;
        }
        let unlisted_below = unlisted_below.max(LEAST_UNLISTED);
        ContextSums {
            total,
            reserve,
            unlisted_below,
            unlisted: (pruned_count + reserve * unlisted_below) / total,
        }
    }
}

/// What the natural log likelihood of the context's counts would lose if this n-gram alone were
/// pruned: its suffix would get its count, and its word would back off with the unlisted ones.
#[inline(always)]
fn gain(ngram: &Candidate, probability: f64, suffix: Estimate, sums: ContextSums) -> f64 {
    // After h′, in counts. The other words' stay as they are.
    let word_below = suffix.probability * suffix.context_total + f64::from(ngram.count) - 1.0;
    let unlisted_below = sums.unlisted_below * suffix.context_total;
    let scale = (sums.unlisted + probability) / (unlisted_below + word_below);
    let word_term = probability * (probability / (scale * word_below)).ln();
    let unlisted_term = sums.unlisted * (sums.unlisted / (scale * unlisted_below)).ln();
    sums.total * (word_term + unlisted_term)
}

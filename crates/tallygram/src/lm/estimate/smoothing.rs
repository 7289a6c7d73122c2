//! How one context's counts become its words' probabilities and its backoff.
//!
//! In the formulas, h is the context, h′ is h without its oldest word, c is a word's count after h,
//! and the total is the sum of those counts.

use super::discounts::{
    self, ABSOLUTE_FALLBACK, CountsOfCounts, Discounts, InterpolatedDiscounts, KNESER_NEY_FALLBACK,
    KatzDiscounts,
};
use crate::JobContext;
use crate::lm::options::Smoothing;

/// What stupid backoff pays for each step (Brants and others, 2007).
const STUPID_BACKOFF: f64 = 0.4;

/// The backoff of a context after which unseen words keep their probability after h′.
const NEUTRAL_BACKOFF: f64 = 1.0;

/// A word that was seen after a context.
#[derive(Clone, Copy)]
pub(super) struct Continuation {
    pub count: u64,
    /// Whether it has a count and survives pruning. What the others had goes to the backoff.
    pub is_kept: bool,
}

/// The formula of one order.
#[derive(Clone, Copy, Debug)]
pub(super) enum Smoother {
    Interpolated(Interpolated),
    Katz(Katz),
    /// A seen word gets c / total, and any other a fixed part of its score after h′.
    Stupid,
    /// Every word keeps the probability that it has after h′.
    Unchanged,
}

/// The smoother of one order, and whether it has the fallback discounts for want of better.
struct FittedSmoother {
    smoother: Smoother,
    has_fallen_back: bool,
}

impl Smoother {
    /// The smoother of each order, with a note on those whose discounts fall back.
    /// `vocabulary_size` is the number of words that can be predicted.
    pub fn for_orders(
        smoothing: Smoothing,
        alpha: f64,
        counts_by_order: &[CountsOfCounts],
        vocabulary_size: usize,
        job: &JobContext,
    ) -> Vec<Self> {
        let mut smoothers = Vec::new();
        let mut fallback_orders = Vec::new();
        for (order, counts) in (1..).zip(counts_by_order) {
            let fitted = fit(smoothing, alpha, counts, vocabulary_size);
            if fitted.has_fallen_back && counts.has_ngrams() {
                fallback_orders.push(order);
            }
            smoothers.push(fitted.smoother);
        }
        if !fallback_orders.is_empty() {
            job.note(fallback_note(smoothing, &fallback_orders));
        }
        smoothers
    }

    /// Those of an interpolated smoother.
    pub fn discounts(&self) -> Option<InterpolatedDiscounts> {
        match self {
            Self::Interpolated(formula) => Some(formula.discounts),
            Self::Katz(_) | Self::Stupid | Self::Unchanged => None,
        }
    }

    /// Smooths one context, and returns its backoff. `probabilities` are those of the
    /// `continuations` after h′, and become those after h.
    #[inline(always)]
    pub fn smooth(
        &self,
        continuations: impl Iterator<Item = Continuation> + Clone,
        probabilities: &mut [f64],
    ) -> f64 {
        let total: u64 = continuations.clone().map(|word| word.count).sum();
        if total == 0 {
            return NEUTRAL_BACKOFF;
        }
        let total = total as f64;
        match self {
            Self::Interpolated(formula) => formula.smooth(continuations, total, probabilities),
            Self::Katz(formula) => formula.smooth(continuations, total, probabilities),
            Self::Stupid => {
                let frequency = |count| count as f64 / total;
                back_off(continuations, probabilities, frequency, STUPID_BACKOFF);
                STUPID_BACKOFF
            }
            Self::Unchanged => NEUTRAL_BACKOFF,
        }
    }
}

fn fit(
    smoothing: Smoothing,
    alpha: f64,
    counts: &CountsOfCounts,
    vocabulary_size: usize,
) -> FittedSmoother {
    let plain = Interpolated {
        discounts: Discounts::constant(0.0),
        extra_per_seen_word: 0.0,
        extra_per_context: 0.0,
    };
    let absolute = discounts::absolute(counts);
    let absolute_discount = absolute.unwrap_or(ABSOLUTE_FALLBACK);
    let mut has_fallen_back = false;
    let smoother = match smoothing {
        Smoothing::Mle => Smoother::Interpolated(plain),
        Smoothing::AddK => Smoother::Interpolated(Interpolated {
            extra_per_context: alpha * vocabulary_size as f64,
            ..plain
        }),
        Smoothing::WittenBell => Smoother::Interpolated(Interpolated {
            extra_per_seen_word: 1.0,
            ..plain
        }),
        Smoothing::Absolute => {
            has_fallen_back = absolute.is_none();
            let discounts = Discounts::constant(absolute_discount);
            Smoother::Interpolated(Interpolated { discounts, ..plain })
        }
        Smoothing::KneserNey => {
            let estimated = discounts::kneser_ney(counts);
            has_fallen_back = estimated.is_none();
            let discounts = estimated.unwrap_or(KNESER_NEY_FALLBACK);
            Smoother::Interpolated(Interpolated { discounts, ..plain })
        }
        Smoothing::Katz => {
            let estimated = discounts::good_turing(counts);
            has_fallen_back = estimated.is_none();
            Smoother::Katz(Katz {
                discounts: estimated.unwrap_or(Discounts::constant(absolute_discount)),
                vocabulary_size,
            })
        }
        Smoothing::Stupid => Smoother::Stupid,
    };
    FittedSmoother {
        smoother,
        has_fallen_back,
    }
}

fn fallback_note(smoothing: Smoothing, orders: &[usize]) -> String {
    let fallback = match smoothing {
        Smoothing::KneserNey => "the fallback discounts 0.5, 1 and 1.5",
        Smoothing::Absolute => "the fallback discount 0.75",
        _ => "an absolute discount as the fallback",
    };
    let noun = if orders.len() > 1 { "orders" } else { "order" };
    let orders: Vec<String> = orders.iter().map(usize::to_string).collect();
    format!(
        "using {fallback} for {noun} {}: the text is too small or too repetitive to estimate the discounts",
        orders.join(", ")
    )
}

/// p(w|h) = (c - discount + reserve · p(w|h′)) / (total + extra), where the reserve is all discounts
/// plus the extra.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interpolated {
    discounts: InterpolatedDiscounts,
    extra_per_seen_word: f64,
    extra_per_context: f64,
}

impl Interpolated {
    #[inline(always)]
    fn smooth(
        &self,
        continuations: impl Iterator<Item = Continuation> + Clone,
        total: f64,
        probabilities: &mut [f64],
    ) -> f64 {
        let mut kept_total = 0.0;
        let mut extra = self.extra_per_context;
        for word in continuations.clone() {
            kept_total += self.kept_count(word);
            extra += if word.count > 0 {
                self.extra_per_seen_word
            } else {
                0.0
            };
        }
        let scale = 1.0 / (total + extra);
        let backoff = (total - kept_total + extra) * scale;
        for (probability, word) in probabilities.iter_mut().zip(continuations) {
            *probability = self.kept_count(word) * scale + backoff * *probability;
        }
        backoff
    }

    #[inline(always)]
    fn kept_count(&self, word: Continuation) -> f64 {
        if word.is_kept {
            self.discounts.apply(word.count)
        } else {
            0.0
        }
    }
}

/// A seen word gets (c - discount) / total, and the others share what is left in proportion to p(w|h′).
#[derive(Clone, Copy, Debug)]
pub(super) struct Katz {
    discounts: KatzDiscounts,
    vocabulary_size: usize,
}

impl Katz {
    #[inline(always)]
    fn smooth(
        &self,
        continuations: impl Iterator<Item = Continuation> + Clone,
        total: f64,
        probabilities: &mut [f64],
    ) -> f64 {
        let mut kept_words = 0;
        let mut kept_total = 0.0;
        let mut kept_mass_below = 0.0;
        for (probability, word) in probabilities.iter().zip(continuations.clone()) {
            if word.is_kept {
                kept_words += 1;
                kept_total += self.discounts.apply(word.count);
                kept_mass_below += probability;
            }
        }

        if kept_words == self.vocabulary_size {
            // No word is unseen, so nothing may be held back: the discounted counts are normalised.
            let share = |count| self.discounts.apply(count) / kept_total;
            back_off(continuations, probabilities, share, NEUTRAL_BACKOFF);
            return NEUTRAL_BACKOFF;
        }

        // Where every count is too high to be discounted, unseen words would get nothing. They get
        // the weight of one more occurrence instead.
        let nothing_is_left = kept_total == total;
        let total = total + f64::from(nothing_is_left);
        let unseen_mass = 1.0 - kept_total / total;
        // Rounding can take the sum below to 1, or past it.
        let unseen_mass_below = (1.0 - kept_mass_below).max(f64::EPSILON);
        let backoff = unseen_mass / unseen_mass_below;
        let share = |count| self.discounts.apply(count) / total;
        back_off(continuations, probabilities, share, backoff);
        backoff
    }
}

/// Gives each kept word the share of its count, and any other `backoff` times its probability after h′.
fn back_off(
    continuations: impl Iterator<Item = Continuation>,
    probabilities: &mut [f64],
    share_of_count: impl Fn(u64) -> f64,
    backoff: f64,
) {
    for (probability, word) in probabilities.iter_mut().zip(continuations) {
        *probability = if word.is_kept {
            share_of_count(word.count)
        } else {
            backoff * *probability
        };
    }
}

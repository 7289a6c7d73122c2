//! How one context's counts become its words' probabilities and its backoff.

use super::discounts::{
    self, ABSOLUTE_FALLBACK, CountsOfCounts, KATZ_LIMIT, KNESER_NEY_FALLBACK, Subtracted,
};
use crate::JobContext;
use crate::lm::options::Smoothing;

/// What stupid backoff pays for each step (Brants and others, 2007).
const STUPID_BACKOFF: f64 = 0.4;

/// The formula of one order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    /// p(w|h) = (c - discount + reserve · p(w|h')) / (total + extra), where the reserve is all
    /// discounts plus the extra, which is `per_word` for each word seen, plus `constant`.
    Interpolated {
        subtracted: Subtracted,
        per_word: f64,
        constant: f64,
    },
    /// A seen word keeps its discounted count, and what is left goes to the others among `words`.
    Katz {
        subtracted: [f64; KATZ_LIMIT + 2],
        words: usize,
    },
    Stupid,
    /// Every word keeps the probability that it has after the shorter context.
    Pass,
}

impl Rule {
    /// The rule of each order, with a note on those whose discounts fall back. `words` is V.
    pub fn for_orders(
        smoothing: Smoothing,
        alpha: f64,
        orders: &[CountsOfCounts],
        words: usize,
        job: &JobContext,
    ) -> Vec<Self> {
        let interpolated = |subtracted, per_word, constant| Self::Interpolated {
            subtracted,
            per_word,
            constant,
        };
        let discounted = |subtracted| interpolated(subtracted, 0.0, 0.0);
        // An order's rule, or else its fallback.
        let estimate = |t: &CountsOfCounts| match smoothing {
            Smoothing::KneserNey => discounts::kneser_ney(t)
                .map(discounted)
                .ok_or(discounted(KNESER_NEY_FALLBACK)),
            Smoothing::Absolute => discounts::absolute(t)
                .map(discounted)
                .ok_or(discounted(ABSOLUTE_FALLBACK)),
            Smoothing::Katz => discounts::good_turing(t)
                .map(|subtracted| Self::Katz { subtracted, words })
                .ok_or({
                    let fallback = discounts::absolute(t).unwrap_or(ABSOLUTE_FALLBACK);
                    Self::Katz {
                        subtracted: std::array::from_fn(|count| fallback[count.min(1)]),
                        words,
                    }
                }),
            Smoothing::Mle => Ok(discounted([0.0; 4])),
            Smoothing::AddK => Ok(interpolated([0.0; 4], 0.0, alpha * words as f64)),
            Smoothing::WittenBell => Ok(interpolated([0.0; 4], 1.0, 0.0)),
            Smoothing::Stupid => Ok(Self::Stupid),
        };
        let failed = (1..)
            .zip(orders)
            .filter(|(_, t)| t[1..] != [0; 7] && estimate(t).is_err());
        let failed: Vec<_> = failed
            .map(|(order, _): (usize, _)| order.to_string())
            .collect();
        if !failed.is_empty() {
            let fallback = match smoothing {
                Smoothing::KneserNey => "the fallback discounts 0.5, 1 and 1.5",
                Smoothing::Absolute => "the fallback discount 0.75",
                _ => "an absolute discount as the fallback",
            };
            job.note(format!(
                "using {fallback} for order{} {}: the text is too small or too repetitive to estimate the discounts",
                if failed.len() > 1 { "s" } else { "" },
                failed.join(", ")
            ));
        }
        orders
            .iter()
            .map(|t| estimate(t).unwrap_or_else(|fallback| fallback))
            .collect()
    }

    /// Weighs one context, and returns its backoff. `counts` are its words', each with whether it
    /// survives pruning; what the others had goes to the backoff. `probabilities` are those after
    /// the shorter context, and become those after this one.
    #[inline(always)]
    pub fn weigh(
        &self,
        counts: impl Iterator<Item = (u64, bool)> + Clone,
        probabilities: &mut [f64],
    ) -> f64 {
        let total = counts.clone().map(|(count, _)| count).sum::<u64>() as f64;
        match *self {
            _ if total == 0.0 => 1.0,
            Self::Pass => 1.0,
            Self::Interpolated {
                ref subtracted,
                per_word,
                constant,
            } => {
                let own = |(count, kept): (u64, bool)| {
                    if kept {
                        count as f64 - subtracted[count.min(3) as usize]
                    } else {
                        0.0
                    }
                };
                let (mut given, mut extra) = (0.0, constant);
                for word in counts.clone() {
                    given += own(word);
                    extra += if word.0 > 0 { per_word } else { 0.0 };
                }
                let scale = 1.0 / (total + extra);
                let backoff = (total - given + extra) * scale;
                for (probability, word) in probabilities.iter_mut().zip(counts) {
                    *probability = own(word) * scale + backoff * *probability;
                }
                backoff
            }
            Self::Katz {
                ref subtracted,
                words,
            } => {
                let own = |count: u64| {
                    count as f64 - subtracted[count.min(KATZ_LIMIT as u64 + 1) as usize]
                };
                let (mut given, mut covered, mut seen) = (0.0, 0.0, 0);
                for (shorter, (count, _)) in probabilities
                    .iter()
                    .zip(counts.clone())
                    .filter(|(_, word)| word.1)
                {
                    (given, covered, seen) = (given + own(count), covered + shorter, seen + 1);
                }
                let total = if seen == words {
                    given
                } else {
                    total + f64::from(given == total)
                };
                let backoff = (1.0 - given / total) / (1.0 - covered).max(f64::EPSILON);
                back_off(
                    counts,
                    probabilities,
                    |count| own(count) / total,
                    if seen == words { 1.0 } else { backoff },
                )
            }
            Self::Stupid => back_off(
                counts,
                probabilities,
                |count| count as f64 / total,
                STUPID_BACKOFF,
            ),
        }
    }
}

fn back_off(
    counts: impl Iterator<Item = (u64, bool)>,
    probabilities: &mut [f64],
    seen: impl Fn(u64) -> f64,
    backoff: f64,
) -> f64 {
    for (probability, (count, kept)) in probabilities.iter_mut().zip(counts) {
        *probability = if kept {
            seen(count)
        } else {
            backoff * *probability
        };
    }
    backoff
}

//! What each method takes from a count, estimated from how many n-grams have each count.
//!
//! As in the papers, `t[k]` is the number of n-grams of one order whose count is k. An estimate is
//! `None` where the counts are too few or too regular for it.

use bytemuck::{Pod, Zeroable};

/// The largest count that Katz discounts.
const KATZ_LIMIT: usize = 5;

/// The counts from this one up are not told apart. Good-Turing needs those up to one past its limit.
const HIGH_COUNT: usize = KATZ_LIMIT + 2;

/// A Kneser-Ney discount must be above this, since one of zero could leave a context nothing for
/// unseen words.
const LEAST_DISCOUNT: f64 = 1e-6;

/// How many n-grams of one order have each count.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CountsOfCounts {
    /// `t[0]` is written, which spares a branch, and never read.
    t: [u64; HIGH_COUNT + 1],
}

impl CountsOfCounts {
    pub fn of(counts: &[u64]) -> Self {
        let mut all = Self::default();
        for &count in counts {
            all.record(count);
        }
        all
    }

    /// Records one n-gram; or nothing, if `count` is zero.
    #[inline(always)]
    pub fn record(&mut self, count: u64) {
        self.t[count.min(HIGH_COUNT as u64) as usize] += 1;
    }

    pub fn add(&mut self, other: &Self) {
        for (sum, ngrams) in self.t.iter_mut().zip(other.t) {
            *sum += ngrams;
        }
    }

    pub fn has_ngrams(&self) -> bool {
        self.t[1..].iter().any(|&ngrams| ngrams > 0)
    }
}

/// What is subtracted from each count, from 0 up. The last serves for all higher counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Discounts<const LEN: usize> {
    by_count: [f64; LEN],
}

/// For a count of 0, 1, 2, and 3 or more.
pub(super) type InterpolatedDiscounts = Discounts<4>;

/// For each count up to [`KATZ_LIMIT`], and for the higher ones.
pub(super) type KatzDiscounts = Discounts<{ KATZ_LIMIT + 2 }>;

pub(super) const KNESER_NEY_FALLBACK: InterpolatedDiscounts = Discounts {
    by_count: [0.0, 0.5, 1.0, 1.5],
};

pub(super) const ABSOLUTE_FALLBACK: f64 = 0.75;

impl<const LEN: usize> Discounts<LEN> {
    /// The same discount for every count above 0.
    pub fn constant(discount: f64) -> Self {
        let mut by_count = [discount; LEN];
        by_count[0] = 0.0;
        Self { by_count }
    }

    /// What is taken from `count`.
    #[inline(always)]
    pub fn of(&self, count: u64) -> f64 {
        self.by_count[count.min(LEN as u64 - 1) as usize]
    }

    /// What is left of `count`.
    #[inline(always)]
    pub fn apply(&self, count: u64) -> f64 {
        count as f64 - self.of(count)
    }
}

/// t₁ / (t₁ + 2t₂), which Chen and Goodman call Y.
fn ney_discount(CountsOfCounts { t }: &CountsOfCounts) -> f64 {
    t[1] as f64 / (t[1] + 2 * t[2]) as f64
}

/// One discount for all counts (Ney, Essen and Kneser, 1994).
pub(super) fn absolute(counts: &CountsOfCounts) -> Option<f64> {
    let is_usable = counts.t[1] > 0 && counts.t[2] > 0;
    is_usable.then(|| ney_discount(counts))
}

/// Equation 26 of Chen and Goodman (1998): Dₖ = k - (k + 1) Y tₖ₊₁ / tₖ.
pub(super) fn kneser_ney(counts: &CountsOfCounts) -> Option<InterpolatedDiscounts> {
    let t = &counts.t;
    let y = ney_discount(counts);
    let mut discounts = InterpolatedDiscounts::constant(0.0);
    for k in 1..discounts.by_count.len() {
        let discount = k as f64 - (k + 1) as f64 * y * t[k + 1] as f64 / t[k] as f64;
        let is_usable = t[k] > 0 && discount > LEAST_DISCOUNT && discount <= k as f64;
        if !is_usable {
            return None;
        }
        discounts.by_count[k] = discount;
    }
    Some(discounts)
}

/// Good-Turing, as in Katz (1987). A count k up to the limit K keeps the share (k* / k - A) / (1 - A)
/// of itself, where k* = (k + 1) tₖ₊₁ / tₖ. The term A = (K + 1) t_(K+1) / t₁ makes up for the higher
/// counts, which stay whole.
pub(super) fn good_turing(counts: &CountsOfCounts) -> Option<KatzDiscounts> {
    let t = counts.t.map(|ngrams| ngrams as f64);
    let correction = (KATZ_LIMIT + 1) as f64 * t[KATZ_LIMIT + 1] / t[1];
    let mut discounts = KatzDiscounts::constant(0.0);
    for k in 1..=KATZ_LIMIT {
        let turing_share = (k + 1) as f64 * t[k + 1] / (k as f64 * t[k]);
        let kept_share = (turing_share - correction) / (1.0 - correction);
        // A share that is not a number fails this too.
        let is_usable = kept_share > 0.0 && kept_share <= 1.0;
        if !is_usable {
            return None;
        }
        discounts.by_count[k] = k as f64 * (1.0 - kept_share);
    }
    Some(discounts)
}

//! The formulas of interpolated modified Kneser-Ney (Chen and Goodman, 1998).

use crate::Monitor;

/// How many n-grams of one order have the count 0 (not used), 1, 2, 3, 4, and more.
pub(super) type CountsOfCounts = [u64; 6];

/// What is taken from a count of 0, 1, 2, and 3 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Discounts([f32; 4]);

impl Discounts {
    const FALLBACK: Self = Self([0.0, 0.5, 1.0, 1.5]);

    /// Equation 26 of the paper, unless the counts are too few or too regular for it.
    fn estimate(t: &CountsOfCounts) -> Option<Self> {
        let t = t.map(|count| count as f64);
        let y = t[1] / (t[1] + 2.0 * t[2]);
        let discount = |k: usize| k as f64 - (k + 1) as f64 * y * t[k + 1] / t[k];
        // A discount of zero could leave a context nothing for unseen words.
        let usable = (1..=3).all(|k| t[k] > 0.0 && discount(k) > 1e-6 && discount(k) <= k as f64);
        usable.then(|| Self([0.0, discount(1) as f32, discount(2) as f32, discount(3) as f32]))
    }

    /// The discounts of each order, with a note on those that fall back.
    pub fn for_orders(orders: &[CountsOfCounts], monitor: &Monitor) -> Vec<Self> {
        let estimates: Vec<_> = orders.iter().map(Self::estimate).collect();
        let failed = (1..)
            .zip(estimates.iter().zip(orders))
            .filter(|(_, (estimate, t))| estimate.is_none() && t[1..] != [0; 5]);
        let failed: Vec<_> = failed.map(|(order, _): (usize, _)| order.to_string()).collect();
        if !failed.is_empty() {
            monitor.note(format!(
                "using the fallback discounts 0.5, 1 and 1.5 for order{} {}: the text is too small or too repetitive to estimate them",
                if failed.len() > 1 { "s" } else { "" },
                failed.join(", ")
            ));
        }
        estimates.into_iter().map(|estimate| estimate.unwrap_or(Self::FALLBACK)).collect()
    }

    #[inline(always)]
    fn of(&self, count: u64) -> f32 {
        self.0[count.min(3) as usize]
    }

    /// Weighs a context whose continuations have these adjusted counts.
    #[inline(always)]
    pub fn context(&self, counts: impl Iterator<Item = u64>) -> Context<'_> {
        let (total, held) =
            counts.fold((0, 0.0), |(total, held), count| (total + count, held + f64::from(self.of(count))));
        let scale = 1.0 / total.max(1) as f32;
        Context { discounts: self, scale, backoff: if total == 0 { 1.0 } else { held as f32 * scale } }
    }
}

pub(super) struct Context<'a> {
    discounts: &'a Discounts,
    scale: f32,
    /// The share of probability that is left to the shorter context.
    pub backoff: f32,
}

impl Context<'_> {
    /// The probability of a word with this count here and the probability `shorter` after the shorter context.
    #[inline(always)]
    pub fn probability(&self, count: u64, shorter: f32) -> f32 {
        ((count as f32 - self.discounts.of(count)) * self.scale + self.backoff * shorter).min(1.0)
    }
}

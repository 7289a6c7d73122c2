//! Seeded random numbers. They are our own because a seed must give the same model in every
//! release, which general libraries do not promise.

/// What the state grows by: 2⁶⁴ over the golden ratio. It is odd, so the state takes every value.
const STEP: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64 (Steele, Lea and Flood, 2014).
#[derive(Clone, Debug)]
pub(crate) struct Random {
    state: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(STEP);
        scramble(self.state)
    }

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        // With no more bits than an `f64` holds exactly, nothing is rounded up to 1.
        let numerator = self.next() >> (u64::BITS - f64::MANTISSA_DIGITS);
        numerator as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64
    }

    /// From 0 up to, but not including, `limit`.
    fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.next()) * limit as u128) >> u64::BITS) as usize
    }

    /// The Fisher-Yates shuffle.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// A one-to-one mixing in which every bit of the result depends on every bit of `value`. The shifts
/// and multipliers are SplitMix64's.
#[inline(always)]
pub(crate) fn scramble(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

//! Unsigned integers of any width that the order needs, with just the operations of a sort key.

use bytemuck::{Pod, Zeroable};

pub(super) trait SortKey: Pod + Ord + Send + Sync {
    /// `bits` is between 1 and 63.
    fn shift_down(self, bits: u32) -> Self;
    /// `bits` is below 64.
    fn shift_up(self, bits: u32) -> Self;
    /// So many `bits`, at most 32, from `position` up.
    fn field(self, position: u32, bits: u32) -> u32;
    /// Flips the bits of `value << position`.
    fn flip(self, value: u32, position: u32) -> Self;
    fn low_bits(self) -> u32;
    /// One more than the position of the highest bit that differs; 0 if none does.
    fn differing_length(self, other: Self) -> u32;
    /// The key's width for zero.
    fn trailing_zeros(self) -> u32;
}

/// Work that can be done with keys of any width.
pub(super) trait KeyUser {
    type Output;
    fn run<K: SortKey>(self) -> Self::Output;
}

/// Each width is compiled apart, so there are only a few. The widest holds the highest order with
/// the largest vocabulary, which is 64 fields of 27 bits, and a sentence's tag.
pub(super) fn with_narrowest_keys<U: KeyUser>(bits: u32, user: U) -> U::Output {
    match bits {
        ..=64 => user.run::<u64>(),
        65..=128 => user.run::<u128>(),
        129..=192 => user.run::<WideKey<3>>(),
        193..=320 => user.run::<WideKey<5>>(),
        321..=768 => user.run::<WideKey<12>>(),
        _ => user.run::<WideKey<28>>(),
    }
}

#[inline(always)]
fn lowest(bits: u32, of: u64) -> u32 {
    (of & ((1 << bits) - 1)) as u32
}

macro_rules! primitive_key {
    ($($type:ty),+) => {$(
        impl SortKey for $type {
            fn shift_down(self, bits: u32) -> Self {
                // The mask tells the compiler that a `u128` is never shifted by a whole half.
                self >> (bits & 63)
            }

            fn shift_up(self, bits: u32) -> Self {
                self << (bits & 63)
            }

            fn field(self, position: u32, bits: u32) -> u32 {
                lowest(bits, (self >> position) as u64)
            }

            fn flip(self, value: u32, position: u32) -> Self {
                self ^ (Self::from(value) << position)
            }

            fn low_bits(self) -> u32 {
                self as u32
            }

            fn differing_length(self, other: Self) -> u32 {
                Self::BITS - (self ^ other).leading_zeros()
            }

            fn trailing_zeros(self) -> u32 {
                <$type>::trailing_zeros(self)
            }
        }
    )+};
}

primitive_key!(u64, u128);

const LIMB_BITS: u32 = u64::BITS;

/// An integer of several 64-bit digits, or limbs. The most significant comes first, so the derived
/// order is the numeric one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
struct WideKey<const LIMBS: usize> {
    limbs: [u64; LIMBS],
}

impl<const LIMBS: usize> WideKey<LIMBS> {
    /// The position, in the whole key, of a limb's lowest bit.
    fn position_of(limb: usize) -> u32 {
        LIMB_BITS * (LIMBS - 1 - limb) as u32
    }
}

impl<const LIMBS: usize> SortKey for WideKey<LIMBS> {
    fn shift_down(self, bits: u32) -> Self {
        let limbs = std::array::from_fn(|limb| {
            let above = if limb == 0 { 0 } else { self.limbs[limb - 1] };
            (self.limbs[limb] >> bits) | (above << (LIMB_BITS - bits))
        });
        Self { limbs }
    }

    fn shift_up(self, bits: u32) -> Self {
        let limbs = std::array::from_fn(|limb| {
            let below = self.limbs.get(limb + 1).copied().unwrap_or(0);
            (self.limbs[limb] << bits) | below.checked_shr(LIMB_BITS - bits).unwrap_or(0)
        });
        Self { limbs }
    }

    fn field(self, position: u32, bits: u32) -> u32 {
        let limb = LIMBS - 1 - (position / LIMB_BITS) as usize;
        // The field may reach into the limb above. It never reaches past the highest.
        let above = u128::from(self.limbs[limb.saturating_sub(1)]);
        let both = above << LIMB_BITS | u128::from(self.limbs[limb]);
        lowest(bits, (both >> (position % LIMB_BITS)) as u64)
    }

    fn flip(mut self, value: u32, position: u32) -> Self {
        let limb = LIMBS - 1 - (position / LIMB_BITS) as usize;
        let shifted = u128::from(value) << (position % LIMB_BITS);
        self.limbs[limb] ^= shifted as u64;
        // The value may reach into the limb above. It never reaches past the highest.
        self.limbs[limb.saturating_sub(1)] ^= (shifted >> LIMB_BITS) as u64;
        self
    }

    fn low_bits(self) -> u32 {
        self.limbs[LIMBS - 1] as u32
    }

    fn differing_length(self, other: Self) -> u32 {
        for limb in 0..LIMBS {
            if self.limbs[limb] != other.limbs[limb] {
                let within_limb = self.limbs[limb].differing_length(other.limbs[limb]);
                return Self::position_of(limb) + within_limb;
            }
        }
        0
    }

    fn trailing_zeros(self) -> u32 {
        match self.limbs.iter().rposition(|&limb| limb != 0) {
            Some(limb) => Self::position_of(limb) + self.limbs[limb].trailing_zeros(),
            None => LIMB_BITS * LIMBS as u32,
        }
    }
}

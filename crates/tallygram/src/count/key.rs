//! Unsigned integers of any width that the order needs, with just the operations of a sort key.

use bytemuck::{Pod, Zeroable};

pub(super) trait Key: Pod + Ord + Send + Sync {
    /// `bits` is between 1 and 63.
    fn shift_down(self, bits: u32) -> Self;
    /// Flips the bits of `value << position`.
    fn flip(self, value: u32, position: u32) -> Self;
    fn low_bits(self) -> u32;
    /// One more than the position of the highest bit that differs; 0 if none does.
    fn differing_length(self, other: Self) -> u32;
    /// The key's width for zero.
    fn trailing_zeros(self) -> u32;
}

macro_rules! primitive_key {
    ($($type:ty),+) => {$(
        impl Key for $type {
            fn shift_down(self, bits: u32) -> Self {
                self >> (bits & 63)
            }

            fn flip(self, value: u32, position: u32) -> Self {
                self ^ Self::from(value) << position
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

/// The most significant limb comes first, so the derived order is the numeric one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Wide<const LIMBS: usize>([u64; LIMBS]);

impl<const LIMBS: usize> Key for Wide<LIMBS> {
    fn shift_down(self, bits: u32) -> Self {
        let above = |limb: usize| limb.checked_sub(1).map_or(0, |above| self.0[above]);
        Self(std::array::from_fn(|limb| {
            self.0[limb] >> bits | above(limb) << (64 - bits)
        }))
    }

    fn flip(mut self, value: u32, position: u32) -> Self {
        let (limb, shifted) = (
            LIMBS - 1 - position as usize / 64,
            u128::from(value) << (position % 64),
        );
        self.0[limb] ^= shifted as u64;
        self.0[limb.saturating_sub(1)] ^= (shifted >> 64) as u64;
        self
    }

    fn low_bits(self) -> u32 {
        self.0[LIMBS - 1] as u32
    }

    fn differing_length(self, other: Self) -> u32 {
        let first = (0..LIMBS).find(|&limb| self.0[limb] != other.0[limb]);
        first.map_or(0, |limb| {
            64 * (LIMBS - 1 - limb) as u32 + self.0[limb].differing_length(other.0[limb])
        })
    }

    fn trailing_zeros(self) -> u32 {
        let last = self.0.iter().rposition(|&limb| limb != 0);
        last.map_or(64 * LIMBS as u32, |limb| {
            64 * (LIMBS - 1 - limb) as u32 + self.0[limb].trailing_zeros()
        })
    }
}

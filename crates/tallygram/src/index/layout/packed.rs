//! Numbers of a fixed width in bits.
//!
//! The highest bit comes first, so several numbers that are read as one compare as their sequences do.

use crate::machine::vector::prefetch;
use crate::store::value_at;

/// Zeros that follow the numbers, so that a whole window can be read at any of them.
const PADDING_BYTES: usize = size_of::<u128>();
/// How many bits of a window are sure to be read, since its first number may start within a byte.
const WINDOW_BITS: usize = u128::BITS as usize - 7;

#[derive(Clone, Copy)]
pub(in crate::index) struct Packed<'a> {
    pub bytes: &'a [u8],
    /// From 1 to 32.
    pub bits: usize,
}

impl Packed<'_> {
    /// The width that holds every number below `limit`.
    pub fn bits_for(limit: usize) -> usize {
        limit.saturating_sub(1).max(1).ilog2() as usize + 1
    }

    /// How many bytes `len` numbers take.
    pub fn bytes_for(len: usize, bits: usize) -> usize {
        (len as u64 * bits as u64).div_ceil(8) as usize + PADDING_BYTES
    }

    /// Zero past the end.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        let bit = index * self.bits;
        let loaded = u64::from_be(value_at(self.bytes, bit / 8));
        ((loaded << (bit % 8)) >> (u64::BITS as usize - self.bits)) as u32
    }

    /// How many whole numbers a [`window`](Self::window) has.
    pub fn window_len(&self) -> usize {
        WINDOW_BITS / self.bits
    }

    /// The numbers from `index` on, with the first in the highest bits.
    #[inline(always)]
    pub fn window(&self, index: usize) -> u128 {
        let bit = index * self.bits;
        u128::from_be(value_at(self.bytes, bit / 8)) << (bit % 8)
    }

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        let first_byte = index * self.bits / 8;
        prefetch(self.bytes, first_byte);
        prefetch(self.bytes, first_byte + PADDING_BYTES - 1);
    }
}

/// Writes `numbers` to `out`, which has the length that [`Packed::bytes_for`] gives, and is zeroed.
pub(in crate::index) fn pack(numbers: &[u32], bits: usize, out: &mut [u8]) {
    // The lowest `pending_bits` of `pending` do not fill a byte yet, and are written again with the next number.
    let mut pending = 0u64;
    let mut pending_bits = 0;
    let mut offset = 0;
    for &number in numbers {
        pending = (pending << bits) | u64::from(number);
        pending_bits += bits;
        let bytes = (pending << (u64::BITS as usize - pending_bits)).to_be_bytes();
        out[offset..offset + bytes.len()].copy_from_slice(&bytes);
        offset += pending_bits / 8;
        pending_bits %= 8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width_come_back() {
        for bits in 1..=32 {
            let scattered = |index: u32| index.wrapping_mul(0x9E37_79B9) >> (32 - bits);
            let numbers: Vec<u32> = (1..70).map(scattered).collect();
            let mut bytes = vec![0; Packed::bytes_for(numbers.len(), bits)];
            pack(&numbers, bits, &mut bytes);
            let packed = Packed {
                bytes: &bytes,
                bits,
            };
            for (index, &number) in numbers.iter().enumerate() {
                assert_eq!(packed.get(index), number);
                assert_eq!(packed.window(index) >> (128 - bits), number.into());
            }
            assert_eq!(packed.get(numbers.len()), 0);
            assert_eq!(packed.get(1 << 20), 0);
        }
    }
}

//! Where each n-gram's continuations lie, in a few bits for each and one cache miss.
//!
//! A page covers a fixed number of n-grams. Its low 32 bits are the first one's first continuation.
//! Above them each n-gram has a zero for each of its continuations, and then a one. If that does
//! not fit, those bits are all zero, and the low ones say where the page's plain offsets start.

use crate::lm::layout::blocks::Block;
use crate::machine::vector::prefetch;

/// Two halves, the low one first, since a mapped `u128` would need more alignment on some platforms.
pub(crate) type Page = [u64; 2];

const UNARY_BITS: usize = 96;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pages<'a> {
    pub per_page: u32,
    pub pages: &'a [Page],
    pub plain: &'a [u32],
}

fn fits(sizes: &[u32]) -> bool {
    sizes.iter().map(|&size| size as usize + 1).sum::<usize>() <= UNARY_BITS
}

/// The pages for blocks of these sizes, with the number of blocks to a page that takes the least room.
pub(crate) fn encode(sizes: &[u32]) -> (u32, Vec<Page>, Vec<u32>) {
    let bytes = |per_page: &usize| -> usize {
        let page =
            |sizes: &[u32]| size_of::<Page>() + if fits(sizes) { 0 } else { 4 * sizes.len() + 4 };
        sizes.chunks(*per_page).map(page).sum()
    };
    let per_page = [6, 9, 13, 18, 24, 30, 36, 42]
        .into_iter()
        .min_by_key(bytes)
        .unwrap_or(24);
    let (mut pages, mut plain, mut next) = (Vec::new(), Vec::new(), 0);
    for sizes in sizes.chunks(per_page) {
        let (is_unary, mut bit) = (fits(sizes), 32);
        let mut page = u128::from(if is_unary { next } else { plain.len() as u32 });
        plain.extend((!is_unary).then_some(next));
        for size in sizes {
            next += size;
            if is_unary {
                page |= 1 << (bit + size);
                bit += size + 1;
            } else {
                plain.push(next);
            }
        }
        pages.push([page as u64, (page >> 64) as u64]);
    }
    (per_page as u32, pages, plain)
}

impl Pages<'_> {
    #[inline(always)]
    pub fn prefetch(self, slot: u32) {
        prefetch(self.pages, (slot / self.per_page) as usize);
    }

    /// `None` in the highest order, which has no pages.
    #[inline(always)]
    pub fn block(self, slot: u32) -> Option<Block> {
        let (&[low, high], index) = (
            self.pages.get((slot / self.per_page) as usize)?,
            slot % self.per_page,
        );
        let unary = u128::from(high) << 32 | u128::from(low >> 32);
        if unary == 0 {
            let &[start, end] = self
                .plain
                .get(low as u32 as usize + index as usize..)?
                .first_chunk()?;
            return Some(Block {
                start,
                capacity: end.saturating_sub(start),
            });
        }
        // The bits after the ones of the n-grams before this one.
        let skipped = select(unary << 1 | 1, index);
        let capacity = unary.checked_shr(skipped)?.trailing_zeros();
        Some(Block {
            start: (low as u32).wrapping_add(skipped).wrapping_sub(index),
            capacity,
        })
    }
}

/// The position of the set bit that has `rank` others below it (after Vigna, 2008).
#[inline(always)]
fn select(bits: u128, rank: u32) -> u32 {
    const BYTES: u64 = 0x0101_0101_0101_0101;
    const IN_BYTE: [[u8; 8]; 256] = {
        let (mut table, mut byte) = ([[8; 8]; 256], 0);
        while byte < 256 {
            let (mut rest, mut rank) = (byte, 0);
            while rest != 0 {
                table[byte][rank] = rest.trailing_zeros() as u8;
                (rest, rank) = (rest & (rest - 1), rank + 1);
            }
            byte += 1;
        }
        table
    };
    let below = (bits as u64).count_ones();
    let (word, rank, base) = std::hint::select_unpredictable(
        rank < below,
        (bits as u64, rank, 0),
        ((bits >> 64) as u64, rank.wrapping_sub(below), 64),
    );
    let pairs = word - (word >> 1 & (BYTES * 0x55));
    let nibbles = (pairs & (BYTES * 0x33)) + (pairs >> 2 & (BYTES * 0x33));
    // Each byte of this holds the number of ones up to and including that byte of the word.
    let sums = ((nibbles + (nibbles >> 4)) & (BYTES * 0x0F)).wrapping_mul(BYTES);
    let passed = ((u64::from(rank & 63) * BYTES) | (BYTES * 0x80)) - sums;
    let shift = ((passed >> 7 & BYTES).wrapping_mul(BYTES) >> 53) as u32 & 56;
    let rank = rank.wrapping_sub((sums << 8 >> shift) as u8 as u32);
    base + shift + u32::from(IN_BYTE[(word >> shift) as u8 as usize][rank as usize & 7])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_the_running_sums_of_the_sizes() {
        for spread in [1, 2, 3, 7, 20, 1000] {
            let size = |n: u32| {
                if n.is_multiple_of(97) {
                    150
                } else {
                    (n.wrapping_mul(0x9E37_79B1) >> 12) % spread
                }
            };
            let sizes: Vec<u32> = (1..3000).map(size).collect();
            let (per_page, pages, plain) = encode(&sizes);
            let mut start = 0;
            for (slot, &size) in (0..).zip(&sizes) {
                let block = Pages {
                    per_page,
                    pages: &pages,
                    plain: &plain,
                }
                .block(slot)
                .unwrap();
                assert_eq!((block.start, block.capacity), (start, size));
                start += size;
            }
        }
    }
}

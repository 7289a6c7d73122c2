//! Where each n-gram's continuations lie, in a few bits for each and one cache miss.
//!
//! A page covers a fixed number of n-grams. Its low 32 bits are the first one's first continuation.
//! Above them each n-gram has a zero for each of its continuations, and then a one. If that unary
//! code does not fit, those bits are all zero, and the low ones say where the page's plain offsets start.

use std::hint::select_unpredictable;

use crate::lm::layout::blocks::Block;
use crate::machine::vector::prefetch;
use crate::store::Section;

/// Two halves, the low one first, since a mapped `u128` would need more alignment on some platforms.
type Page = [u64; 2];

const START_BITS: u32 = 32;
const UNARY_BITS: usize = 96;

/// The numbers of n-grams to a page that are tried.
const PER_PAGE_CHOICES: [usize; 8] = [6, 9, 13, 18, 24, 30, 36, 42];

/// The pages of one level.
#[derive(Clone, Debug)]
pub(crate) struct PageSections {
    pub(super) per_page: u32,
    pub(super) pages: Section<Page>,
    /// For each page without a unary code: where each of its blocks starts, and where the last ends.
    pub(super) offsets: Section<u32>,
}

impl PageSections {
    /// Those of the highest order, which has no continuations.
    pub fn none() -> Self {
        Self {
            per_page: 1,
            pages: Section::new(Vec::new()),
            offsets: Section::new(Vec::new()),
        }
    }

    /// The pages for blocks of these sizes, with the number of blocks to a page that takes the least room.
    pub fn encode(sizes: &[u32]) -> Self {
        let per_page = PER_PAGE_CHOICES
            .into_iter()
            .min_by_key(|&per_page| sizes.chunks(per_page).map(page_bytes).sum::<usize>())
            .expect("there are choices");
        let mut pages = Vec::new();
        let mut offsets = Vec::new();
        let mut next_slot = 0;
        for sizes in sizes.chunks(per_page) {
            let page = if fits_in_unary(sizes) {
                let mut page = u128::from(next_slot);
                let mut bit = START_BITS;
                for size in sizes {
                    page |= 1 << (bit + size);
                    bit += size + 1;
                    next_slot += size;
                }
                page
            } else {
                let page = u128::from(offsets.len() as u32);
                offsets.push(next_slot);
                for size in sizes {
                    next_slot += size;
                    offsets.push(next_slot);
                }
                page
            };
            pages.push([page as u64, (page >> u64::BITS) as u64]);
        }
        Self {
            per_page: per_page as u32,
            pages: Section::new(pages),
            offsets: Section::new(offsets),
        }
    }

    pub(super) fn view(&self) -> Pages<'_> {
        Pages {
            per_page: self.per_page,
            pages: &self.pages,
            offsets: &self.offsets,
        }
    }
}

fn fits_in_unary(sizes: &[u32]) -> bool {
    let bits: usize = sizes.iter().map(|&size| size as usize + 1).sum();
    bits <= UNARY_BITS
}

/// The room that a page for these blocks takes, with any plain offsets.
fn page_bytes(sizes: &[u32]) -> usize {
    if fits_in_unary(sizes) {
        size_of::<Page>()
    } else {
        size_of::<Page>() + size_of::<u32>() * (sizes.len() + 1)
    }
}

/// [`PageSections`] as plain slices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pages<'a> {
    per_page: u32,
    pages: &'a [Page],
    offsets: &'a [u32],
}

impl Pages<'_> {
    #[inline(always)]
    pub fn prefetch(self, slot: u32) {
        prefetch(self.pages, (slot / self.per_page) as usize);
    }

    /// The continuations of the n-gram in `slot`. `None` in the highest order, which has no pages.
    #[inline(always)]
    pub fn block(self, slot: u32) -> Option<Block> {
        let &[low, high] = self.pages.get((slot / self.per_page) as usize)?;
        let index = slot % self.per_page;
        let page_start = low as u32;
        let unary = (u128::from(high) << (u64::BITS - START_BITS)) | u128::from(low >> START_BITS);
        if unary == 0 {
            let offsets = self.offsets.get(page_start as usize + index as usize..)?;
            let &[start, end] = offsets.first_chunk()?;
            return Some(Block {
                start: start.into(),
                capacity: end.saturating_sub(start),
            });
        }
        // With a one put in front, the one of rank `index` marks where this n-gram's zeros begin.
        // Of the bits before them, `index` are ones, and the rest are earlier continuations.
        let earlier_bits = select((unary << 1) | 1, index);
        Some(Block {
            start: page_start
                .wrapping_add(earlier_bits)
                .wrapping_sub(index)
                .into(),
            capacity: unary.checked_shr(earlier_bits)?.trailing_zeros(),
        })
    }
}

/// A byte times this is that byte in all eight places. Eight small bytes times this are their running sums.
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// [`select`] within a byte, by the byte and the rank; 8 where there is no such bit.
const SELECT_IN_BYTE: [[u8; 8]; 256] = {
    let mut table = [[8; 8]; 256];
    let mut byte = 0;
    while byte < table.len() {
        let mut rest = byte;
        let mut rank = 0;
        while rest != 0 {
            table[byte][rank] = rest.trailing_zeros() as u8;
            rest &= rest - 1;
            rank += 1;
        }
        byte += 1;
    }
    table
};

/// The position of the set bit that has `rank` others below it, found without a branch (after Vigna, 2008).
#[inline(always)]
fn select(bits: u128, rank: u32) -> u32 {
    let low_half = bits as u64;
    let low_ones = low_half.count_ones();
    let is_low = rank < low_ones;
    let half = select_unpredictable(is_low, low_half, (bits >> u64::BITS) as u64);
    let rank = select_unpredictable(is_low, rank, rank.wrapping_sub(low_ones));
    let half_start = select_unpredictable(is_low, 0, u64::BITS);

    // The ones are counted in each pair of bits, then in each four, then in each byte.
    let pairs = half - ((half >> 1) & (EACH_BYTE * 0x55));
    let nibbles = (pairs & (EACH_BYTE * 0x33)) + ((pairs >> 2) & (EACH_BYTE * 0x33));
    let bytes = (nibbles + (nibbles >> 4)) & (EACH_BYTE * 0x0F);
    // Each byte of this holds the number of ones up to and including that byte of the half.
    let sums = bytes.wrapping_mul(EACH_BYTE);
    // A byte keeps its top bit here if its sum is at most the rank, so that the bit lies beyond it.
    let passed = ((u64::from(rank & 63) * EACH_BYTE) | (EACH_BYTE * 0x80)) - sums;
    let passed_bytes = ((passed >> 7) & EACH_BYTE).wrapping_mul(EACH_BYTE) >> 56;
    // The masks matter only for a damaged page, which may have too few ones.
    let byte_start = 8 * (passed_bytes as u32 & 7);

    let byte = (half >> byte_start) as u8;
    let earlier_ones = ((sums << 8) >> byte_start) as u8;
    let rank_in_byte = rank.wrapping_sub(earlier_ones.into()) & 7;
    half_start + byte_start + u32::from(SELECT_IN_BYTE[usize::from(byte)][rank_in_byte as usize])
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
            let pages = PageSections::encode(&sizes);
            let mut start = 0;
            for (slot, &size) in (0..).zip(&sizes) {
                let block = pages.view().block(slot).unwrap();
                assert_eq!((block.start as u32, block.capacity), (start, size));
                start += size;
            }
        }
    }
}

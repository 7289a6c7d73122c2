//! Sorts a text's suffixes in linear time, by induced sorting (Nong, Zhang and Chan, 2009).
//!
//! A suffix is *small* if it is less than the one after it, and *large* otherwise; the last is
//! large. A *valley* is a small suffix after a large one (the paper's LMS). A *bucket* is the ranks
//! of the suffixes that start with one word, among which the large ones come first.
//!
//! Given the valleys in order, two passes *induce* the order of all other suffixes: each suffix that
//! is met puts the one before it into the next free place of that one's bucket. Given them in any
//! order, the same passes sort them by their *stretch*, the text up to the next valley. Numbering
//! the stretches gives a text of at most half the length, whose sorted suffixes order the valleys.

use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;
use crate::{JobContext, Result};

/// The bit of an entry which says that the suffix before it is small.
const SMALL_BEFORE: u32 = 1 << 31;
/// An empty entry. It is also the first position, which like it induces nothing.
const EMPTY: u32 = 0;
/// How many entries ahead the text is prefetched. Its bucket is prefetched half as far ahead.
const AHEAD: usize = 64;

/// Fills `suffixes`, which is zeroed and as long as `text`, with the positions in the order of the
/// suffixes that start there. Every word is below `words`, and the length is below 2³¹.
pub(super) fn sort_suffixes(
    text: &[u32],
    words: usize,
    suffixes: &mut [u32],
    budget: &Budget,
    job: &JobContext,
) -> Result<()> {
    let valleys = Valleys::of(text);
    let mut buckets = Buckets::of(text, words, budget)?;
    if valleys.count > 0 {
        let ends = buckets.ends();
        for position in valleys.iter() {
            let end = &mut ends[text[position] as usize];
            *end -= 1;
            suffixes[*end as usize] = position as u32;
        }
        induce::<false>(text, suffixes, &mut buckets, job)?;
        gather_at_start(suffixes);
        // The shorter text needs buckets of its own, so these make room for them.
        drop(buckets);
        sort_valleys(text, suffixes, &valleys, budget, job)?;
        buckets = Buckets::of(text, words, budget)?;
        spread_to_buckets(text, suffixes, valleys.count, buckets.ends());
    }
    induce::<true>(text, suffixes, &mut buckets, job)
}

/// A bit for each position, which is set at the valleys.
struct Valleys {
    bits: Vec<u64>,
    count: usize,
}

impl Valleys {
    fn of(text: &[u32]) -> Self {
        // At first a bit says whether the suffix is small, which depends on the suffix after it.
        let mut bits = vec![0u64; text.len().div_ceil(64)];
        let mut next_word = 0;
        let mut is_small = false;
        for (group, words) in bits.iter_mut().zip(text.chunks(64)).rev() {
            for &word in words.iter().rev() {
                is_small = word < next_word + u32::from(is_small);
                *group = (*group << 1) | u64::from(is_small);
                next_word = word;
            }
        }
        // No suffix is before the first, which is therefore no valley.
        let mut carry = 1;
        let mut count = 0;
        for group in &mut bits {
            let small_before = (*group << 1) | carry;
            carry = *group >> 63;
            *group &= !small_before;
            count += group.count_ones() as usize;
        }
        Self { bits, count }
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        self.bits.iter().enumerate().flat_map(|(index, &group)| {
            let mut rest = group;
            (0..group.count_ones()).map(move |_| {
                let bit = rest.trailing_zeros() as usize;
                rest &= rest - 1;
                64 * index + bit
            })
        })
    }

    /// The first valley after `position`.
    #[inline(always)]
    fn after(&self, position: usize) -> Option<usize> {
        let mut index = position / 64;
        let mut group = self.bits[index] & (!1 << (position % 64));
        while group == 0 {
            index += 1;
            group = *self.bits.get(index)?;
        }
        Some(64 * index + group.trailing_zeros() as usize)
    }
}

struct Buckets {
    /// The first rank of each word's bucket, and then the text's length.
    bounds: Buffer<u32>,
    /// For each bucket, the edge of what a pass has filled.
    cursors: Buffer<u32>,
}

impl Buckets {
    fn of(text: &[u32], words: usize, budget: &Budget) -> Result<Self> {
        let mut bounds = budget.buffer(words + 1)?;
        let counts = &mut bounds[..];
        for (position, &word) in text.iter().enumerate() {
            if let Some(&coming) = text.get(position + AHEAD) {
                prefetch(counts, coming as usize);
            }
            counts[word as usize] += 1;
        }
        let mut total = 0;
        for count in counts {
            total += std::mem::replace(count, total);
        }
        let cursors = budget.buffer(words)?;
        Ok(Self { bounds, cursors })
    }

    fn starts(&mut self) -> &mut [u32] {
        let words = self.cursors.len();
        self.cursors.copy_from_slice(&self.bounds[..words]);
        &mut self.cursors
    }

    fn ends(&mut self) -> &mut [u32] {
        self.cursors.copy_from_slice(&self.bounds[1..]);
        &mut self.cursors
    }
}

/// Induces all suffixes from the valleys, which are at the ends of their buckets. Without
/// `KEEP_ALL`, each entry is emptied once it has served, which leaves only the valleys.
fn induce<const KEEP_ALL: bool>(
    text: &[u32],
    suffixes: &mut [u32],
    buckets: &mut Buckets,
    job: &JobContext,
) -> Result<()> {
    job.check_cancelled()?;
    induce_large::<KEEP_ALL>(text, suffixes, buckets.starts());
    job.check_cancelled()?;
    induce_small::<KEEP_ALL>(text, suffixes, buckets.ends());
    Ok(())
}

/// Goes up the ranks, and fills each bucket from its start.
fn induce_large<const KEEP_ALL: bool>(text: &[u32], suffixes: &mut [u32], starts: &mut [u32]) {
    place_large(text, text.len() - 1, suffixes, starts);
    for rank in 0..suffixes.len() {
        if let Some(&far) = suffixes.get(rank + AHEAD) {
            prefetch_ahead(text, starts, far, suffixes[rank + AHEAD / 2]);
        }
        let entry = suffixes[rank];
        if entry != EMPTY && entry & SMALL_BEFORE == 0 {
            if !KEEP_ALL {
                suffixes[rank] = EMPTY;
            }
            place_large(text, entry as usize - 1, suffixes, starts);
        }
    }
}

#[inline(always)]
fn place_large(text: &[u32], position: usize, suffixes: &mut [u32], starts: &mut [u32]) {
    let word = text[position];
    let is_small_before = position > 0 && text[position - 1] < word;
    let start = &mut starts[word as usize];
    suffixes[*start as usize] = position as u32 | (u32::from(is_small_before) * SMALL_BEFORE);
    *start += 1;
}

/// Goes down the ranks, and fills each bucket from its end.
fn induce_small<const KEEP_ALL: bool>(text: &[u32], suffixes: &mut [u32], ends: &mut [u32]) {
    for rank in (0..suffixes.len()).rev() {
        if rank >= AHEAD {
            let far = suffixes[rank - AHEAD] ^ SMALL_BEFORE;
            prefetch_ahead(text, ends, far, suffixes[rank - AHEAD / 2] ^ SMALL_BEFORE);
        }
        let entry = suffixes[rank];
        if entry & SMALL_BEFORE != 0 {
            let after = entry & !SMALL_BEFORE;
            suffixes[rank] = if KEEP_ALL { after } else { EMPTY };
            let position = after as usize - 1;
            let word = text[position];
            let is_small_before = position > 0 && text[position - 1] <= word;
            let end = &mut ends[word as usize];
            *end -= 1;
            suffixes[*end as usize] = position as u32 | (u32::from(is_small_before) * SMALL_BEFORE);
        }
    }
}

/// Starts loading the word before the entry `far`, and the cursor of the word before `near`. An
/// entry with its highest bit set will induce nothing, and stands for the first position.
#[inline(always)]
fn prefetch_ahead(text: &[u32], cursors: &[u32], far: u32, near: u32) {
    let position_before = |entry: u32| (entry as i32).max(1) as usize - 1;
    prefetch(text, position_before(far));
    prefetch(cursors, text[position_before(near)] as usize);
}

/// Moves the entries that are not empty to the start, in their order. What follows them is junk.
fn gather_at_start(entries: &mut [u32]) {
    let mut kept = 0;
    for index in 0..entries.len() {
        let entry = entries[index];
        entries[kept] = entry;
        kept += usize::from(entry != EMPTY);
    }
}

/// `suffixes` starts with the valleys in the order of their stretches. This puts them in the order
/// of their suffixes, and empties the rest.
fn sort_valleys(
    text: &[u32],
    suffixes: &mut [u32],
    valleys: &Valleys,
    budget: &Budget,
    job: &JobContext,
) -> Result<()> {
    let (sorted, spare) = suffixes.split_at_mut(valleys.count);
    let different_stretches = number_stretches(text, sorted, valleys, spare);
    if different_stretches < valleys.count {
        for (index, position) in valleys.iter().enumerate() {
            spare[index] = spare[position / 2];
        }
        let shorter_text = &mut spare[..valleys.count];
        sorted.fill(EMPTY);
        sort_suffixes(shorter_text, different_stretches, sorted, budget, job)?;

        let positions = shorter_text;
        for (index, position) in valleys.iter().enumerate() {
            positions[index] = position as u32;
        }
        for rank in 0..sorted.len() {
            if let Some(&coming) = sorted.get(rank + AHEAD) {
                prefetch(positions, coming as usize);
            }
            sorted[rank] = positions[sorted[rank] as usize];
        }
    }
    spare.fill(EMPTY);
    Ok(())
}

/// Gives equal stretches equal numbers, from 0 up, and returns how many differ. The number of the
/// valley at p goes to `numbers[p / 2]`, since no two valleys are neighbours.
fn number_stretches(text: &[u32], sorted: &[u32], valleys: &Valleys, numbers: &mut [u32]) -> usize {
    let mut different = 0;
    let mut previous: &[u32] = &[];
    for (rank, &position) in sorted.iter().enumerate() {
        if let Some(&coming) = sorted.get(rank + AHEAD / 2) {
            prefetch(text, coming as usize);
            prefetch(&valleys.bits, coming as usize / 64);
            prefetch(numbers, coming as usize / 2);
        }
        let position = position as usize;
        // The last stretch runs to the text's end, so it is like no other. An empty one stands for it.
        let stretch = valleys.after(position).map(|end| &text[position..=end]);
        let stretch = stretch.unwrap_or_default();
        let is_repeat = !stretch.is_empty() && stretch.iter().eq(previous);
        different += usize::from(!is_repeat);
        numbers[position / 2] = different as u32 - 1;
        previous = stretch;
    }
    different
}

/// Moves the `count` sorted valleys from the start of `suffixes` to the ends of their buckets.
fn spread_to_buckets(text: &[u32], suffixes: &mut [u32], count: usize, ends: &mut [u32]) {
    for rank in (0..count).rev() {
        prefetch(text, suffixes[rank.saturating_sub(AHEAD)] as usize);
        let position = std::mem::replace(&mut suffixes[rank], EMPTY);
        let end = &mut ends[text[position as usize] as usize];
        *end -= 1;
        suffixes[*end as usize] = position;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn assert_sorts(text: &[u32], words: usize, budget: &Budget) {
        let mut suffixes = vec![0; text.len()];
        sort_suffixes(text, words, &mut suffixes, budget, &JobContext::new()).unwrap();
        let mut expected: Vec<u32> = (0..text.len() as u32).collect();
        expected.sort_by_key(|&position| &text[position as usize..]);
        assert_eq!(suffixes, expected, "{text:?}");
    }

    #[test]
    fn random_texts_sort_as_by_comparison() {
        let budget = Budget::unlimited();
        let mut random = Random::new(1);
        for len in 1..300 {
            for words in [1, 2, 3, 40] {
                let mut word = |_| (random.fraction() * f64::from(words)) as u32;
                let text: Vec<u32> = (0..len).map(&mut word).collect();
                assert_sorts(&text, words as usize, &budget);
            }
        }
    }

    #[test]
    fn repetitive_texts_sort_as_by_comparison() {
        let budget = Budget::unlimited();
        // Each Fibonacci word is the two before it joined, and takes the most levels of recursion.
        let mut earlier = vec![1];
        let mut fibonacci = vec![1, 0];
        while fibonacci.len() < 2000 {
            let longer = [&fibonacci[..], &earlier].concat();
            earlier = std::mem::replace(&mut fibonacci, longer);
            assert_sorts(&fibonacci, 2, &budget);
        }
        for period in [1, 2, 3, 64, 130] {
            let text: Vec<u32> = (0..700).map(|position| position % period).collect();
            assert_sorts(&text, 130, &budget);
        }
    }
}

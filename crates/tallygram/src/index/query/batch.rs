//! Many binary searches at once.
//!
//! Each step of a search waits for memory twice: for a position, and for the text there. Here all
//! searches take one step before any takes another, each prefetches what it needs next, and nothing
//! branches on what they find.

use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;

use crate::index::layout::Shard;

/// How many searches go in step. What they prefetch must still be in the cache when it is used.
const GROUP_LEN: usize = 256;

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Searches {
    searches: Vec<Search>,
    /// The indexes of those that go on.
    unfinished: Vec<usize>,
}

struct Search {
    /// As many of the phrase's first words as fit, packed like the text, and the bits that they take.
    key: u128,
    mask: u128,
    /// Whether the phrase has more words than that.
    is_long: bool,
    /// The ranks that are still in question.
    low: u32,
    high: u32,
    /// The position at the middle one.
    position: u32,
    /// One more than the highest rank at which the phrase was seen, or 0.
    after_equal: u32,
    /// The lowest rank at which a greater suffix was seen.
    greater: u32,
}

impl Search {
    fn new(shard: &Shard<'_>, phrase: &[u32], window_len: usize) -> Self {
        let bits = shard.tokens.bits;
        let head = &phrase[..phrase.len().min(window_len)];
        let mut key = 0;
        for &word in head {
            key = (key << bits) | u128::from(word);
        }
        let unused_bits = u128::BITS as usize - head.len() * bits;
        let ranks = shard.ranks_around(phrase[0]);
        Self {
            key: key << unused_bits,
            mask: u128::MAX << unused_bits,
            is_long: phrase.len() > window_len,
            low: ranks.start as u32,
            high: ranks.end as u32,
            position: 0,
            after_equal: 0,
            greater: ranks.end as u32,
        }
    }

    #[inline(always)]
    fn middle(&self) -> u32 {
        // Ranks are below 2³¹, so the sum fits.
        (self.low + self.high) / 2
    }
}

/// In both of these, each phrase has some words, all of which are in the vocabulary, and `answer`
/// gets the phrase's index first.
impl Searches {
    /// Finds the ranks of the suffixes that start with each phrase.
    pub fn ranks(
        &mut self,
        shard: &Shard<'_>,
        phrases: &[&[u32]],
        mut answer: impl FnMut(usize, Range<usize>),
    ) {
        let mut starts = [0; GROUP_LEN];
        for (number, group) in phrases.chunks(GROUP_LEN).enumerate() {
            self.find_starts(shard, group);
            // The way to the start has bounded the end, mostly to within a few ranks.
            for (search, start) in self.searches.iter_mut().zip(&mut starts) {
                *start = search.low;
                let occurs = search.after_equal > 0;
                search.high = if occurs { search.greater } else { *start };
                search.low = search.after_equal.max(*start);
            }
            self.bisect(shard, group, Ordering::is_le);
            for (index, (search, &start)) in self.searches.iter().zip(&starts).enumerate() {
                let ranks = start as usize..search.low as usize;
                answer(number * GROUP_LEN + index, ranks);
            }
        }
    }

    /// Finds the length of the longest start of each phrase that occurs.
    pub fn longest_prefixes(
        &mut self,
        shard: &Shard<'_>,
        phrases: &[&[u32]],
        mut answer: impl FnMut(usize, usize),
    ) {
        for (number, group) in phrases.chunks(GROUP_LEN).enumerate() {
            self.find_starts(shard, group);
            for (index, (search, phrase)) in self.searches.iter().zip(group).enumerate() {
                let shared_with = |rank| shard.compare(shard.position(rank), phrase, 0).0;
                // No suffix shares more with a phrase than the two between which it would stand.
                let rank = search.low as usize;
                let shared = if search.after_equal > 0 {
                    phrase.len()
                } else {
                    shared_with(rank.saturating_sub(1)).max(shared_with(rank))
                };
                answer(number * GROUP_LEN + index, shared);
            }
        }
    }

    /// Takes a search for each phrase to the first suffix that is not less than it.
    fn find_starts(&mut self, shard: &Shard<'_>, group: &[&[u32]]) {
        let window_len = shard.tokens.window_len();
        let start = |phrase: &&[u32]| Search::new(shard, phrase, window_len);
        self.searches.clear();
        self.searches.extend(group.iter().map(start));
        self.bisect(shard, group, Ordering::is_lt);
    }

    /// Takes each search to the first rank in question whose suffix `is_before` does not hold of.
    #[inline(always)]
    fn bisect(
        &mut self,
        shard: &Shard<'_>,
        group: &[&[u32]],
        is_before: impl Fn(Ordering) -> bool,
    ) {
        let searches = &mut self.searches[..];
        let unfinished = &mut self.unfinished;
        unfinished.clear();
        for (index, search) in searches.iter().enumerate() {
            if search.low < search.high {
                shard.suffixes.prefetch(search.middle() as usize);
                unfinished.push(index);
            }
        }
        let window_len = shard.tokens.window_len();
        while !unfinished.is_empty() {
            for &index in unfinished.iter() {
                let search = &mut searches[index];
                search.position = shard.suffixes.get(search.middle() as usize);
                shard.tokens.prefetch(search.position as usize);
            }
            // Every search is written back to the list, which grows only if that one goes on.
            let mut kept = 0;
            for turn in 0..unfinished.len() {
                let index = unfinished[turn];
                let search = &mut searches[index];
                let position = search.position as usize;
                let mut ordering = (shard.tokens.window(position) & search.mask).cmp(&search.key);
                if search.is_long && ordering.is_eq() {
                    ordering = shard.compare(position, group[index], window_len).1;
                }
                let middle = search.middle();
                let goes_up = is_before(ordering);
                search.low = select_unpredictable(goes_up, middle + 1, search.low);
                search.high = select_unpredictable(goes_up, search.high, middle);
                search.greater = select_unpredictable(ordering.is_gt(), middle, search.greater);
                let after_equal = u32::from(ordering.is_eq()) * (middle + 1);
                search.after_equal = search.after_equal.max(after_equal);
                shard.suffixes.prefetch(search.middle() as usize);
                unfinished[kept] = index;
                kept += usize::from(search.low < search.high);
            }
            unfinished.truncate(kept);
        }
    }
}

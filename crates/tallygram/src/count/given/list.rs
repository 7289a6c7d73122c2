//! The n-grams of one order with their counts, as records that can be sorted in place.

use rayon::prelude::*;

use crate::Result;
use crate::machine::budget::{Budget, GrowingBuffer};

/// The most words in an n-gram.
pub(super) const LONGEST_NGRAM: usize = 64;

/// A record is the words, any zeros, and then two values for its origin and its count.
const TAIL_LEN: usize = 2;

/// The lengths that a record may have. Each is sorted by code of its own, so there are only a few.
const RECORD_LENS: [usize; 6] = [4, 5, 7, 12, 24, LONGEST_NGRAM + TAIL_LEN];

/// Where the origin lies in the 64 bits of a tail. The count is below it.
const ORIGIN_SHIFT: u32 = 62;

/// What shows that an n-gram occurs.
#[derive(Clone, Copy)]
enum Origin {
    /// The input lists it.
    Listed,
    /// An n-gram of the order above starts with it.
    Prefix,
    /// One ends with it.
    Suffix,
}

pub(super) struct NgramList {
    pub order: usize,
    record_len: usize,
    values: GrowingBuffer<u32>,
}

impl NgramList {
    /// `order` is at most [`LONGEST_NGRAM`].
    pub fn new(order: usize, budget: &Budget) -> Self {
        let too_short = RECORD_LENS.partition_point(|&len| len < order + TAIL_LEN);
        Self {
            order,
            record_len: RECORD_LENS[too_short],
            values: GrowingBuffer::new(budget),
        }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.record_len
    }

    /// Each n-gram's words, and its count.
    pub fn iter(&self) -> impl Iterator<Item = (&[u32], u64)> {
        let records = self.values.chunks_exact(self.record_len);
        records.map(|record| (&record[..self.order], tail_of(record)))
    }

    pub fn push(&mut self, words: &[u32], count: u64) -> Result<()> {
        self.push_from(Origin::Listed, words, count)
    }

    fn push_from(&mut self, origin: Origin, words: &[u32], count: u64) -> Result<()> {
        let start = self.values.len();
        let record = &mut self.values.set_len(start + self.record_len)?[start..];
        record[..words.len()].copy_from_slice(words);
        record[words.len()..].fill(0);
        set_tail(record, (origin as u64) << ORIGIN_SHIFT | count);
        Ok(())
    }

    /// Makes room for just so many more records.
    pub fn reserve(&mut self, records: usize) -> Result<()> {
        let len = self.values.len();
        self.values.set_len(len + records * self.record_len)?;
        self.values.set_len(len)?;
        Ok(())
    }

    /// Sorts the n-grams, and leaves each once. It occurs at least as often as all those of `longer`
    /// that start with it, and as all that end with it; so it gets the greatest of those two sums and
    /// the sum of its own counts. `longer` is the order above, and is complete.
    pub fn complete(&mut self, longer: Option<&Self>) -> Result<()> {
        if let Some(longer) = longer {
            self.reserve(2 * longer.len())?;
            let mut ngrams = longer.iter().peekable();
            let mut prefix_count = 0;
            while let Some((words, count)) = ngrams.next() {
                self.push_from(Origin::Suffix, &words[1..], count)?;
                let prefix = &words[..self.order];
                prefix_count += count;
                if ngrams
                    .peek()
                    .is_none_or(|(next, _)| !next.starts_with(prefix))
                {
                    self.push_from(Origin::Prefix, prefix, std::mem::take(&mut prefix_count))?;
                }
            }
        }
        self.sort();
        self.merge_repeats()
    }

    /// Gives every word its new number, and sorts the n-grams again. Those that have become equal are summed.
    pub fn renumber(&mut self, new_numbers: &[u32]) -> Result<()> {
        for record in self.values.chunks_exact_mut(self.record_len) {
            for word in &mut record[..self.order] {
                *word = new_numbers[*word as usize];
            }
        }
        self.sort();
        self.merge_repeats()
    }

    fn sort(&mut self) {
        fn sort_records<const LEN: usize>(values: &mut [u32]) {
            values.as_chunks_mut::<LEN>().0.par_sort_unstable();
        }
        let values = &mut self.values[..];
        match self.record_len {
            4 => sort_records::<4>(values),
            5 => sort_records::<5>(values),
            7 => sort_records::<7>(values),
            12 => sort_records::<12>(values),
            24 => sort_records::<24>(values),
            _ => sort_records::<{ LONGEST_NGRAM + TAIL_LEN }>(values),
        }
    }

    fn merge_repeats(&mut self) -> Result<()> {
        let record_len = self.record_len;
        let values = &mut self.values[..];
        let mut merged_end = 0;
        let mut sums_by_origin = [0; 3];
        for start in (0..values.len()).step_by(record_len) {
            let end = start + record_len;
            let tail = tail_of(&values[start..end]);
            sums_by_origin[(tail >> ORIGIN_SHIFT) as usize] += tail % (1 << ORIGIN_SHIFT);
            if values[end..].starts_with(&values[start..start + self.order]) {
                continue;
            }
            let [listed, as_prefix, as_suffix]: [u64; 3] = std::mem::take(&mut sums_by_origin);
            values.copy_within(start..end, merged_end);
            merged_end += record_len;
            set_tail(
                &mut values[..merged_end],
                listed.max(as_prefix).max(as_suffix),
            );
        }
        self.values.set_len(merged_end)?;
        Ok(())
    }
}

#[inline]
fn tail_of(record: &[u32]) -> u64 {
    let tail = &record[record.len() - TAIL_LEN..];
    u64::from(tail[0]) << u32::BITS | u64::from(tail[1])
}

#[inline]
fn set_tail(record: &mut [u32], tail: u64) {
    let start = record.len() - TAIL_LEN;
    record[start..].copy_from_slice(&[(tail >> u32::BITS) as u32, tail as u32]);
}

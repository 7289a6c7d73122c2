//! One order of a compact model, as it is stored and read.

use std::hint::select_unpredictable;

use super::pages::{PageSections, Pages};
use crate::Result;
use crate::lm::layout::blocks::{Block, WORD_BITS};
use crate::lm::layout::level::{Entry, Level, Search};
use crate::machine::probes::Probes;
use crate::machine::vector::prefetch;
use crate::store::schema::language_model::StoredShape;
use crate::store::{Container, Section};

/// The limits of the format. Within them, a record can be read with one load of eight bytes.
const MOST_CODE_BITS: u32 = 16;
const MOST_PER_PAGE: u32 = 64;

/// A record is, from its low bits up, the word (none for a unigram), the probability's code and
/// the backoff's code. A context's records are sorted by word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub records: u32,
    pub word_bits: u32,
    pub probability_bits: u32,
    pub backoff_bits: u32,
}

impl Shape {
    #[inline(always)]
    pub fn record_bits(self) -> usize {
        (self.word_bits + self.probability_bits + self.backoff_bits) as usize
    }

    /// With the padding that lets the last record be read as eight bytes.
    pub fn bytes(self) -> usize {
        self.records as usize * self.record_bits() / 8 + size_of::<u64>()
    }

    fn suits(self, order: usize) -> bool {
        let word_bits = if order == 1 { 0..=0 } else { 1..=WORD_BITS };
        word_bits.contains(&self.word_bits)
            && self.probability_bits <= MOST_CODE_BITS
            && self.backoff_bits <= MOST_CODE_BITS
    }
}

/// The arrays of one level.
#[derive(Clone, Debug)]
pub(crate) struct PackedSections {
    pub shape: Shape,
    pub records: Section,
    /// The log10 values that the codes stand for.
    pub probabilities: Section<f32>,
    pub backoffs: Section<f32>,
    pub pages: PageSections,
}

impl PackedSections {
    pub fn stored_shape(&self) -> StoredShape {
        StoredShape {
            records: self.shape.records,
            word_bits: self.shape.word_bits,
            probability_bits: self.shape.probability_bits,
            backoff_bits: self.shape.backoff_bits,
            per_page: self.pages.per_page,
        }
    }

    pub fn store(self, order: usize, container: &mut Container) {
        container.add(format!("records.{order}"), self.records);
        container.add(format!("probabilities.{order}"), self.probabilities);
        container.add(format!("backoffs.{order}"), self.backoffs);
        container.add(format!("pages.{order}"), self.pages.pages);
        container.add(format!("offsets.{order}"), self.pages.offsets);
    }

    pub fn load(stored: StoredShape, order: usize, container: &Container) -> Result<Self> {
        let shape = Shape {
            records: stored.records,
            word_bits: stored.word_bits,
            probability_bits: stored.probability_bits,
            backoff_bits: stored.backoff_bits,
        };
        let records: Section = container.section(&format!("records.{order}"))?;
        let fits = shape.suits(order)
            && (1..=MOST_PER_PAGE).contains(&stored.per_page)
            && shape.bytes() == records.len();
        if !fits {
            return Err(container.damaged("its sections do not fit together"));
        }
        Ok(Self {
            shape,
            records,
            probabilities: container.section(&format!("probabilities.{order}"))?,
            backoffs: container.section(&format!("backoffs.{order}"))?,
            pages: PageSections {
                per_page: stored.per_page,
                pages: container.section(&format!("pages.{order}"))?,
                offsets: container.section(&format!("offsets.{order}"))?,
            },
        })
    }

    pub fn view(&self) -> PackedLevel<'_> {
        PackedLevel {
            shape: self.shape,
            records: &self.records,
            probabilities: &self.probabilities,
            backoffs: &self.backoffs,
            pages: self.pages.view(),
        }
    }
}

/// [`PackedSections`] as plain slices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedLevel<'a> {
    shape: Shape,
    records: &'a [u8],
    probabilities: &'a [f32],
    backoffs: &'a [f32],
    pages: Pages<'a>,
}

#[inline(always)]
fn low_bits(value: u64, bits: u32) -> usize {
    (value & ((1 << bits) - 1)) as usize
}

/// How many of a block's first records may hold `word`. The words are distinct and sorted, so each
/// lies no further in than its own number.
#[inline(always)]
fn candidates(block: Block, word: u32) -> u32 {
    block.capacity.min(word + 1)
}

impl PackedLevel<'_> {
    /// The bits from a record's start on.
    #[inline(always)]
    fn record(self, slot: usize) -> u64 {
        let bit = slot * self.shape.record_bits();
        match self.records.get(bit / 8..).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes) >> (bit % 8),
            None => 0,
        }
    }

    #[inline(always)]
    fn word_at(self, slot: usize) -> u32 {
        low_bits(self.record(slot), self.shape.word_bits) as u32
    }

    #[inline(always)]
    fn prefetch_record(self, slot: usize) {
        prefetch(self.records, slot * self.shape.record_bits() / 8);
    }
}

impl Level for PackedLevel<'_> {
    fn slots(self) -> usize {
        self.shape.records as usize
    }

    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        if slot >= self.slots() {
            return None;
        }
        let shape = self.shape;
        let record = self.record(slot);
        let codes = record >> shape.word_bits;
        let probability_code = low_bits(codes, shape.probability_bits);
        let backoff_code = low_bits(codes >> shape.probability_bits, shape.backoff_bits);
        Some(Entry {
            slot,
            word: low_bits(record, shape.word_bits) as u32,
            log10_probability: *self.probabilities.get(probability_code)?,
            log10_backoff: *self.backoffs.get(backoff_code)?,
            block: self.pages.block(slot as u32).unwrap_or_default(),
        })
    }

    /// A binary search that does not branch on what it finds, and prefetches both of the records
    /// that it may read next.
    #[inline(always)]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        let mut first = block.start as usize;
        let mut len = candidates(block, word) as usize;
        while len > 1 {
            let half = len / 2;
            let middle = first + half;
            self.prefetch_record(first + half / 2);
            self.prefetch_record(middle + half / 2);
            first = select_unpredictable(self.word_at(middle) <= word, middle, first);
            len -= half;
        }
        if len == 1 && self.word_at(first) == word {
            self.entry(first)
        } else {
            None
        }
    }

    #[inline(always)]
    fn prefetch(self, block: Block, word: u32) {
        let middle = (block.start as u32).wrapping_add(candidates(block, word) / 2);
        self.prefetch_record(middle as usize);
        self.pages.prefetch(middle);
    }

    /// All searches halve their ranges together, and then all read their pages.
    #[inline(always)]
    fn find_all(
        self,
        searches: &[Search],
        probes: &mut Probes,
        mut take: impl FnMut(u32, bool, Entry),
    ) {
        let range_of = |search: &Search| {
            (
                search.cursor.start as u32,
                candidates(search.cursor, search.word),
            )
        };
        let slots = probes.bisect(
            searches.iter().map(range_of),
            |slot| self.prefetch_record(slot as usize),
            |index, slot| self.word_at(slot as usize) <= searches[index].word,
        );
        for &slot in slots {
            self.pages.prefetch(slot as u32);
        }
        for (search, &slot) in searches.iter().zip(slots) {
            if self.word_at(slot) == search.word
                && let Some(entry) = self.entry(slot)
            {
                take(search.position, true, entry);
            }
        }
    }
}

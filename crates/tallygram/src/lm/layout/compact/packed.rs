//! One order of a compact model, as it is stored and read.

use serde::{Deserialize, Serialize};

use super::pages::{Page, Pages};
use crate::Result;
use crate::lm::layout::blocks::Block;
use crate::lm::layout::level::{Entry, Level};
use crate::machine::vector::prefetch;
use crate::store::{Container, Section};

/// A record is, from its low bits up, the word (none for a unigram), the probability's code and
/// the backoff's code. A context's records are sorted by word.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub records: u32,
    pub word_bits: u32,
    pub probability_bits: u32,
    pub backoff_bits: u32,
    pub per_page: u32,
}

impl Shape {
    pub fn record_bits(self) -> usize {
        (self.word_bits + self.probability_bits + self.backoff_bits) as usize
    }

    /// With the padding that lets the last record be read as eight bytes.
    pub fn bytes(self) -> usize {
        self.records as usize * self.record_bits() / 8 + 8
    }
}

#[derive(Clone, Debug)]
pub(crate) struct StoredLevel {
    pub shape: Shape,
    pub records: Section,
    pub probabilities: Section<f32>,
    pub backoffs: Section<f32>,
    pub pages: Section<Page>,
    pub plain: Section<u32>,
}

impl StoredLevel {
    pub fn store(self, order: usize, container: &mut Container) {
        container.add(format!("records.{order}"), self.records);
        container.add(format!("probabilities.{order}"), self.probabilities);
        container.add(format!("backoffs.{order}"), self.backoffs);
        container.add(format!("pages.{order}"), self.pages);
        container.add(format!("offsets.{order}"), self.plain);
    }

    pub fn load(shape: Shape, order: usize, container: &Container) -> Result<Self> {
        let records: Section = container.section(&format!("records.{order}"))?;
        let words = if order == 1 { 0..=0 } else { 1..=26 };
        let code_bits = shape.probability_bits.max(shape.backoff_bits);
        let fits = words.contains(&shape.word_bits)
            && code_bits <= 16
            && (1..=64).contains(&shape.per_page);
        if !fits || shape.bytes() != records.len() {
            return Err(container.damaged("its sections do not fit together"));
        }
        Ok(Self {
            shape,
            records,
            probabilities: container.section(&format!("probabilities.{order}"))?,
            backoffs: container.section(&format!("backoffs.{order}"))?,
            pages: container.section(&format!("pages.{order}"))?,
            plain: container.section(&format!("offsets.{order}"))?,
        })
    }

    pub fn view(&self) -> Packed<'_> {
        let Self {
            shape,
            records,
            probabilities,
            backoffs,
            pages,
            plain,
        } = self;
        let pages = Pages {
            per_page: shape.per_page,
            pages,
            plain,
        };
        Packed {
            shape: *shape,
            records,
            probabilities,
            backoffs,
            pages,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Packed<'a> {
    shape: Shape,
    records: &'a [u8],
    probabilities: &'a [f32],
    backoffs: &'a [f32],
    pages: Pages<'a>,
}

#[inline(always)]
fn low(value: u64, bits: u32) -> usize {
    (value & ((1 << bits) - 1)) as usize
}

impl Packed<'_> {
    /// The bits from a record's start on.
    #[inline(always)]
    fn record(self, slot: usize) -> u64 {
        let bit = slot * self.shape.record_bits();
        let bytes = self.records.get(bit / 8..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes) >> (bit % 8))
    }
}

impl Level for Packed<'_> {
    fn slots(self) -> usize {
        self.shape.records as usize
    }

    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        let (
            Shape {
                word_bits,
                probability_bits,
                backoff_bits,
                ..
            },
            record,
        ) = (self.shape, self.record(slot));
        let codes = record >> word_bits;
        Some(Entry {
            slot: Some(slot).filter(|&slot| slot < self.slots())? as u32,
            word: low(record, word_bits) as u32,
            log10_probability: *self.probabilities.get(low(codes, probability_bits))?,
            log10_backoff: *self
                .backoffs
                .get(low(codes >> probability_bits, backoff_bits))?,
            block: self.pages.block(slot as u32).unwrap_or_default(),
        })
    }

    #[inline(always)]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        // The words are distinct and sorted, so this one lies no further in than its own number.
        let (mut first, mut len) = (block.start as usize, block.capacity.min(word + 1) as usize);
        let word_at = |slot: usize| low(self.record(slot), self.shape.word_bits) as u32;
        while len > 1 {
            let half = len / 2;
            for ahead in [half / 2, half + half / 2] {
                prefetch(self.records, (first + ahead) * self.shape.record_bits() / 8);
            }
            first =
                std::hint::select_unpredictable(word_at(first + half) <= word, first + half, first);
            len -= half;
        }
        if len == 1 && word_at(first) == word {
            self.entry(first)
        } else {
            None
        }
    }

    #[inline(always)]
    fn prefetch(self, block: Block, word: u32) {
        let middle = block.start.wrapping_add(block.capacity.min(word + 1) / 2);
        prefetch(self.records, middle as usize * self.shape.record_bits() / 8);
        self.pages.prefetch(middle);
    }
}

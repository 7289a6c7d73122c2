//! Packs the sorted n-grams of one order into the trie's records.

use rayon::prelude::*;

use super::reverse::TrieNgram;
use super::values::Quantiser;
use crate::lm::formats::kenlm::shape::{LevelShape, SPARE_UNIGRAMS};
use crate::lm::layout::kenlm::UNIGRAM_BYTES;
use crate::machine::memory::Buffer;
use crate::{JobContext, Result};

/// How many records one thread packs at a time. It is a multiple of 8, so that they fill whole bytes.
const RECORDS_PER_TASK: usize = 1 << 14;

/// The records of the unigrams, which are never quantised or packed.
pub(super) fn unigram_records(unigrams: &[TrieNgram], bigrams: &[TrieNgram]) -> Vec<u8> {
    let mut pointers = Pointers::from_rank(0, bigrams);
    let mut records = Vec::new();
    for rank in 0..=unigrams.len() {
        let values = unigrams.get(rank).map_or([0.0; 2], |unigram| {
            [unigram.log10_probability, unigram.log10_backoff]
        });
        records.extend_from_slice(bytemuck::cast_slice(&values));
        records.extend_from_slice(&u64::from(pointers.first_child(rank)).to_le_bytes());
    }
    records.resize(UNIGRAM_BYTES * (unigrams.len() + SPARE_UNIGRAMS), 0);
    records
}

/// An order above the unigrams, with all that its records are made from.
pub(super) struct LevelPacker<'a> {
    pub shape: LevelShape,
    pub ngrams: &'a [TrieNgram],
    /// The next order; empty for the highest.
    pub children: &'a [TrieNgram],
    pub quantiser: Option<&'a Quantiser>,
}

impl LevelPacker<'_> {
    pub fn records(&self, job: &JobContext) -> Result<Buffer<u8>> {
        let mut bytes = job.budget().buffer(self.shape.record_bytes())?;
        let bytes_per_task = RECORDS_PER_TASK * self.shape.record_bits() / 8;
        let tasks = bytes.par_chunks_mut(bytes_per_task).enumerate();
        tasks.try_for_each(|(task, piece)| {
            self.pack_from(task * RECORDS_PER_TASK, piece);
            job.check_cancelled()
        })?;
        Ok(bytes)
    }

    /// Packs one task's records, which start at `first_rank`.
    fn pack_from(&self, first_rank: usize, bytes: &mut [u8]) {
        let shape = self.shape;
        let mut out = BitWriter::new(bytes);
        let mut pointers = Pointers::from_rank(first_rank, self.children);
        for rank in first_rank..shape.records.min(first_rank + RECORDS_PER_TASK) {
            if let Some(ngram) = self.ngrams.get(rank) {
                out.push(ngram.first_word, shape.word_bits);
                self.push_values(ngram, &mut out);
            } else {
                // The closing record has only its pointer.
                for bits in [shape.word_bits, shape.probability_bits, shape.backoff_bits] {
                    out.push(0, bits);
                }
            }
            out.push(pointers.first_child(rank), shape.pointer_bits);
        }
        out.finish();
    }

    /// The two come in one sequence as they are, and in the other as codes.
    #[inline(always)]
    fn push_values(&self, ngram: &TrieNgram, out: &mut BitWriter<'_>) {
        let shape = self.shape;
        if let Some(quantiser) = self.quantiser {
            let probability_code = quantiser.probability_code(ngram.log10_probability);
            out.push(
                quantiser.backoff_code(ngram.log10_backoff),
                shape.backoff_bits,
            );
            out.push(probability_code, shape.probability_bits);
        } else {
            out.push(ngram.log10_probability.to_bits(), shape.probability_bits);
            out.push(ngram.log10_backoff.to_bits(), shape.backoff_bits);
        }
    }

    /// For each value of a pointer's high bits, the first record whose pointer has at least that.
    pub fn high_parts(&self) -> Vec<u64> {
        let first_record = |high: usize| {
            let pointer = high << self.shape.pointer_bits;
            // It is the record after the parent of the last child before that pointer.
            let earlier_child = self.children[..pointer].last();
            earlier_child.map_or(0, |child| u64::from(child.suffix) + 1)
        };
        (0..self.shape.high_parts).map(first_record).collect()
    }
}

/// Finds the first child of one n-gram after another.
struct Pointers<'a> {
    children: &'a [TrieNgram],
    next: usize,
}

impl<'a> Pointers<'a> {
    fn from_rank(rank: usize, children: &'a [TrieNgram]) -> Self {
        let next = children.partition_point(|child| (child.suffix as usize) < rank);
        Self { children, next }
    }

    /// Ranks must be asked for in ascending order. An n-gram without children points to the next one's.
    #[inline(always)]
    fn first_child(&mut self, rank: usize) -> u32 {
        while let Some(child) = self.children.get(self.next)
            && (child.suffix as usize) < rank
        {
            self.next += 1;
        }
        self.next as u32
    }
}

/// Fills bytes with fields of up to 32 bits, from the lowest bit up.
struct BitWriter<'a> {
    bytes: &'a mut [u8],
    written: usize,
    /// The bits that are not yet written, of which there are fewer than 32 between calls.
    waiting: u64,
    waiting_bits: usize,
}

impl<'a> BitWriter<'a> {
    const WORD_BYTES: usize = size_of::<u32>();
    const WORD_BITS: usize = 8 * Self::WORD_BYTES;

    fn new(bytes: &'a mut [u8]) -> Self {
        Self {
            bytes,
            written: 0,
            waiting: 0,
            waiting_bits: 0,
        }
    }

    /// Adds so many of the low `bits` of `value`.
    #[inline(always)]
    fn push(&mut self, value: u32, bits: usize) {
        let field = u64::from(value) & ((1 << bits) - 1);
        self.waiting |= field << self.waiting_bits;
        self.waiting_bits += bits;
        if self.waiting_bits >= Self::WORD_BITS {
            let word = (self.waiting as u32).to_le_bytes();
            self.bytes[self.written..][..Self::WORD_BYTES].copy_from_slice(&word);
            self.written += Self::WORD_BYTES;
            self.waiting >>= Self::WORD_BITS;
            self.waiting_bits -= Self::WORD_BITS;
        }
    }

    fn finish(self) {
        let rest = &self.waiting.to_le_bytes()[..self.waiting_bits.div_ceil(8)];
        self.bytes[self.written..][..rest.len()].copy_from_slice(rest);
    }
}

//! Packs a model's tables into the compact layout, order by order.

use super::blocks::Block;
use super::compact::{Codebook, Histogram, PackedSections, PageSections, Shape};
use super::level::{Entry, Level};
use super::tables::{Tables, with_level};
use crate::machine::memory::Buffer;
use crate::store::Section;
use crate::{JobContext, Result};

/// The most bits of a code for a probability.
const PROBABILITY_BITS: u32 = 8;
/// Backoffs take far fewer different values.
const BACKOFF_BITS: u32 = 7;
/// Unigrams are few and much used, so both of their codes may be longer.
const UNIGRAM_CODE_BITS: u32 = 16;

/// How many contexts ahead a block is prefetched.
const CONTEXTS_AHEAD: usize = 16;

/// How many contexts are packed between looks at whether the job is cancelled.
const CONTEXTS_PER_CHECK: usize = 1 << 16;

/// The levels of `tables` in the compact layout.
pub(crate) fn pack_levels(tables: &Tables<'_>, job: &JobContext) -> Result<Vec<PackedSections>> {
    tables.require_narrow()?;
    let total = tables.levels.iter().map(|level| level.slots() as u64).sum();
    job.stage("compacting", Some(total));
    // The unigrams are the one block of the empty context.
    let mut contexts = job.budget().buffer::<Block>(1)?;
    contexts[0].capacity = tables.words() as u32;
    let mut levels = Vec::<PackedSections>::new();
    for (order, &level) in (1..).zip(&tables.levels) {
        let has_continuations = order < tables.order();
        let packed = with_level!(level, level => {
            Packer::new(level, order, tables.words()).pack(level, &contexts, has_continuations, job)
        })?;
        if let Some(below) = levels.last_mut() {
            below.pages = PageSections::encode(&packed.context_sizes);
        }
        levels.push(packed.sections);
        contexts = packed.blocks;
        job.advance(level.slots());
    }
    Ok(levels)
}

/// What packing one level gives.
struct PackingOutcome {
    /// Without its pages, which follow from the next level.
    sections: PackedSections,
    /// How many records each context got.
    context_sizes: Buffer<u32>,
    /// For each record, its continuations in the tables that are being packed.
    blocks: Buffer<Block>,
}

/// Turns one level's entries into records.
struct Packer {
    shape: Shape,
    probabilities: Codebook,
    backoffs: Codebook,
}

impl Packer {
    /// Chooses the codes that suit the values of `level`.
    fn new(level: impl Level, order: usize, vocabulary_size: usize) -> Self {
        let mut probabilities = Histogram::new();
        let mut backoffs = Histogram::new();
        let mut records = 0;
        for entry in (0..level.slots()).filter_map(|slot| level.entry(slot)) {
            probabilities.add(entry.log10_probability);
            backoffs.add(entry.log10_backoff);
            records += 1;
        }
        let code_bits = |usual| if order == 1 { UNIGRAM_CODE_BITS } else { usual };
        let probabilities = probabilities.codebook(1 << code_bits(PROBABILITY_BITS));
        let backoffs = backoffs.codebook(1 << code_bits(BACKOFF_BITS));
        let word_bits = if order == 1 {
            // A unigram's slot is its word.
            0
        } else {
            vocabulary_size.next_power_of_two().ilog2()
        };
        let shape = Shape {
            records,
            word_bits,
            probability_bits: probabilities.bits(),
            backoff_bits: backoffs.bits(),
        };
        Self {
            shape,
            probabilities,
            backoffs,
        }
    }

    /// `contexts` are the blocks of `level`, in the order of their contexts' records.
    fn pack(
        self,
        level: impl Level,
        contexts: &[Block],
        has_continuations: bool,
        job: &JobContext,
    ) -> Result<PackingOutcome> {
        let records = self.shape.records as usize;
        let budget = job.budget();
        let mut bytes = budget.buffer::<u8>(self.shape.bytes())?;
        let mut context_sizes = budget.buffer(contexts.len())?;
        let mut blocks = budget.buffer(if has_continuations { records } else { 0 })?;

        let mut entries = Vec::<Entry>::new();
        let mut written = 0;
        for (index, (&context, size)) in contexts.iter().zip(&mut *context_sizes).enumerate() {
            if index % CONTEXTS_PER_CHECK == 0 {
                job.check_cancelled()?;
            }
            if let Some(&ahead) = contexts.get(index + CONTEXTS_AHEAD) {
                level.prefetch(ahead, 0);
            }
            // Only in a damaged table do blocks overlap and so hold more than there is.
            entries.extend(level.entries(context).take(records - written));
            if self.shape.word_bits > 0 {
                entries.sort_unstable_by_key(|entry| entry.word);
            }
            *size = entries.len() as u32;
            for entry in entries.drain(..) {
                self.write_record(entry, written, &mut bytes);
                if let Some(block) = blocks.get_mut(written) {
                    *block = entry.block;
                }
                written += 1;
            }
        }
        Ok(PackingOutcome {
            sections: self.into_sections(bytes),
            context_sizes,
            blocks,
        })
    }

    /// Records must be written in order, since each one zeroes the bits that follow it.
    #[inline(always)]
    fn write_record(&self, entry: Entry, slot: usize, bytes: &mut [u8]) {
        let shape = self.shape;
        let word = u64::from(entry.word) & ((1 << shape.word_bits) - 1);
        let probability_code = self.probabilities.code(entry.log10_probability);
        let backoff_code = self.backoffs.code(entry.log10_backoff);
        let codes = probability_code | (backoff_code << shape.probability_bits);
        let record = word | (codes << shape.word_bits);

        let bit = slot * shape.record_bits();
        let with_earlier_bits = (record << (bit % 8)) | u64::from(bytes[bit / 8]);
        bytes[bit / 8..][..8].copy_from_slice(&with_earlier_bits.to_le_bytes());
    }

    fn into_sections(self, records: Buffer<u8>) -> PackedSections {
        PackedSections {
            shape: self.shape,
            records: Section::new(records),
            probabilities: Section::new(self.probabilities.values),
            backoffs: Section::new(self.backoffs.values),
            pages: PageSections::none(),
        }
    }
}

//! Packs a model's tables, order by order.

use super::blocks::Block;
use super::compact::{Histogram, Shape, StoredLevel, pages};
use super::level::{Entry, Level};
use super::tables::{Tables, with_level};
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;
use crate::store::Section;
use crate::{JobContext, Result};

/// The bits of a code for a probability and for a backoff. Backoffs take far fewer different values.
const CODE_BITS: [u32; 2] = [8, 7];
/// Unigrams are few and much used.
const UNIGRAM_CODE_BITS: [u32; 2] = [16, 16];

/// The levels of `tables` in the compact layout.
pub(crate) fn pack_levels(tables: &Tables<'_>, job: &JobContext) -> Result<Vec<StoredLevel>> {
    compact(tables, job.budget(), job)
}

// TEMPORARY: use pack_levels
pub(crate) fn compact(
    tables: &Tables<'_>,
    budget: &Budget,
    job: &JobContext,
) -> Result<Vec<StoredLevel>> {
    job.stage(
        "compacting",
        Some(tables.levels.iter().map(|level| level.slots() as u64).sum()),
    );
    let mut contexts = budget.buffer::<Block>(1)?;
    contexts[0].capacity = tables.words() as u32;
    let mut levels = Vec::<StoredLevel>::new();
    for (index, &level) in tables.levels.iter().enumerate() {
        let packer = Packer {
            word_bits: if index == 0 {
                0
            } else {
                tables.words().next_power_of_two().ilog2()
            },
            code_bits: if index == 0 {
                UNIGRAM_CODE_BITS
            } else {
                CODE_BITS
            },
            has_continuations: index + 1 < tables.order(),
            budget,
        };
        let (packed, sizes, blocks) = with_level!(level, level => packer.pack(level, &contexts))?;
        if let Some(below) = levels.last_mut() {
            let (per_page, pages, plain) = pages::encode(&sizes);
            (below.shape.per_page, below.pages, below.plain) =
                (per_page, Section::new(pages), Section::new(plain));
        }
        levels.push(packed);
        contexts = blocks;
        job.advance(level.slots());
    }
    Ok(levels)
}

struct Packer<'a> {
    word_bits: u32,
    code_bits: [u32; 2],
    has_continuations: bool,
    budget: &'a Budget,
}

impl Packer<'_> {
    /// Returns the level without its pages, how many records each context got, and the records' own blocks.
    fn pack(
        &self,
        level: impl Level,
        contexts: &[Block],
    ) -> Result<(StoredLevel, Buffer<u32>, Buffer<Block>)> {
        let (mut probabilities, mut backoffs, mut records) =
            (Histogram::new(), Histogram::new(), 0);
        for entry in level.entries(Block {
            start: 0,
            capacity: level.slots() as u32,
        }) {
            probabilities.add(entry.log10_probability);
            backoffs.add(entry.log10_backoff);
            records += 1;
        }
        let (probabilities, backoffs) = (
            probabilities.codebook(self.code_bits[0]),
            backoffs.codebook(self.code_bits[1]),
        );
        let (word_bits, probability_bits) = (self.word_bits, probabilities.bits());
        let shape = Shape {
            records,
            word_bits,
            probability_bits,
            backoff_bits: backoffs.bits(),
            per_page: 1,
        };

        let mut bytes = self.budget.buffer::<u8>(shape.bytes())?;
        let mut sizes = self.budget.buffer(contexts.len())?;
        let mut blocks = self.budget.buffer(if self.has_continuations {
            records as usize
        } else {
            0
        })?;
        let (mut entries, mut written) = (Vec::<Entry>::new(), 0);
        for (index, (&context, size)) in contexts.iter().zip(&mut *sizes).enumerate() {
            contexts
                .get(index + 16)
                .inspect(|&&ahead| level.prefetch(ahead, 0));
            // Only in a damaged table do blocks overlap and so hold more than there is.
            entries.extend(level.entries(context).take(records as usize - written));
            if word_bits > 0 {
                entries.sort_unstable_by_key(|entry| entry.word);
            }
            *size = entries.len() as u32;
            for entry in entries.drain(..) {
                let codes = probabilities.code(entry.log10_probability)
                    | backoffs.code(entry.log10_backoff) << probability_bits;
                let record = u64::from(entry.word) & ((1 << word_bits) - 1) | codes << word_bits;
                let bit = written * shape.record_bits();
                let merged = record << (bit % 8) | u64::from(bytes[bit / 8]);
                bytes[bit / 8..][..8].copy_from_slice(&merged.to_le_bytes());
                if let Some(block) = blocks.get_mut(written) {
                    *block = entry.block;
                }
                written += 1;
            }
        }
        let packed = StoredLevel {
            shape,
            records: Section::new(bytes),
            probabilities: Section::new(probabilities.values),
            backoffs: Section::new(backoffs.values),
            pages: Section::new(Vec::new()),
            plain: Section::new(Vec::new()),
        };
        Ok((packed, sizes, blocks))
    }
}

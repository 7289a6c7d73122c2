//! Puts n-grams into the blocks of their contexts.
//!
//! Each thread takes a range of contexts, its *share*, and picks their n-grams out of the whole
//! list. So no two threads write to one block, and each meets its n-grams in the list's order.

use rayon::prelude::*;

use super::blocks::{Block, Node, Slot, WORD_BITS, capacity_for};
use super::wide::{Links, NodeLevel};
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::machine::segments::Segments;
use crate::machine::vector::prefetch;
use crate::{JobContext, Result};

/// How many n-grams of the list are looked through at a time.
const BATCH: usize = 512;

/// Only a file full of repeats could list more words after a context than a vocabulary can have.
const MOST_CONTINUATIONS: u32 = 1 << WORD_BITS;

/// N-grams of one order, each with the slot of its context.
pub(super) struct Placed {
    pub nodes: Segments<Node>,
    pub context_slots: Segments<usize>,
}

/// An n-gram whose context is in a thread's share.
#[derive(Clone, Copy, Default)]
struct NgramInShare {
    /// Its index in its batch.
    ngram: usize,
    /// Its context's index in the share.
    context: usize,
}

/// Gives each of `contexts` a block, in the order of their slots, and returns the level that the
/// blocks make up.
pub(super) fn fill_level<S: Slot>(
    contexts: &mut NodeLevel,
    ngrams: &Placed,
    job: &JobContext,
) -> Result<Buffer<S>> {
    let share_len = contexts.nodes.len().div_ceil(job.threads()).max(1);
    let mut sizes = job.budget().buffer::<u32>(contexts.nodes.len())?;
    let shares = sizes.par_chunks_mut(share_len).enumerate();
    let count = |(index, sizes)| count_continuations(ngrams, index * share_len, sizes);
    let slots_by_share: Vec<usize> = shares.map(count).collect();

    let slot_count = slots_by_share.iter().sum();
    let mut links = contexts.linking_to(slot_count, job.budget())?;
    let mut level = job.budget().buffer::<S>(slot_count)?;
    let pieces: Vec<&mut [S]> = split_by_lengths(&mut level, slots_by_share.clone()).collect();
    let shares = pieces.into_par_iter().zip(links.chunks(share_len));
    shares.enumerate().for_each(|(index, (slots, contexts))| {
        let mut share = ContextShare {
            contexts,
            first_context: index * share_len,
            first_slot: slots_by_share[..index].iter().sum::<usize>() as u64,
        };
        share.assign_blocks(&sizes[share.first_context..]);
        share.fill(slots, ngrams);
    });
    Ok(level)
}

/// Sets `sizes` to how many n-grams each context from `first` on has, and returns how many slots they take.
fn count_continuations(ngrams: &Placed, first: usize, sizes: &mut [u32]) -> usize {
    pick_batches(ngrams, first, sizes.len(), |picks, _| {
        for pick in picks {
            prefetch(sizes, pick.context);
        }
        for pick in picks {
            sizes[pick.context] = (sizes[pick.context] + 1).min(MOST_CONTINUATIONS);
        }
    });
    sizes.iter().map(|&size| capacity_for(size) as usize).sum()
}

/// The contexts whose blocks one thread fills.
struct ContextShare<'a> {
    contexts: Links<'a>,
    /// Where the contexts start in their level.
    first_context: usize,
    /// Where their blocks start in the next.
    first_slot: u64,
}

impl ContextShare<'_> {
    /// Lays the blocks end to end.
    fn assign_blocks(&mut self, sizes: &[u32]) {
        let mut next_slot = self.first_slot;
        for (context, &size) in sizes[..self.contexts.nodes.len()].iter().enumerate() {
            let start = if size == 0 { 0 } else { next_slot };
            let capacity = capacity_for(size);
            self.contexts.set_block(context, Block { start, capacity });
            next_slot += u64::from(capacity);
        }
    }

    /// `slots` are those of this share's blocks. A batch is passed over three times, so that the
    /// cache misses for its contexts overlap, and then those for its slots.
    fn fill<S: Slot>(self, slots: &mut [S], ngrams: &Placed) {
        let contexts = &self.contexts;
        let mut pending = Vec::with_capacity(BATCH);
        pick_batches(
            ngrams,
            self.first_context,
            contexts.nodes.len(),
            |picks, nodes| {
                for pick in picks {
                    prefetch(contexts.nodes, pick.context);
                }
                pending.extend(picks.iter().map(|pick| {
                    let node = nodes[pick.ngram];
                    let mut block = contexts.block(pick.context);
                    block.start -= self.first_slot;
                    prefetch(slots, block.home(node.word()));
                    (block, node)
                }));
                for (block, node) in pending.drain(..) {
                    block.insert(slots, node);
                }
            },
        );
    }
}

/// Hands `take` batch after batch: the n-grams whose contexts are among the `len` slots from `first`
/// on, and the nodes of all. A branch on that could not be foreseen, so every n-gram is written down,
/// and only those count.
#[inline(always)]
fn pick_batches(
    ngrams: &Placed,
    first: usize,
    len: usize,
    mut take: impl FnMut(&[NgramInShare], &[Node]),
) {
    let mut picks = [NgramInShare::default(); BATCH];
    for (slots, nodes) in ngrams.context_slots.slices().zip(ngrams.nodes.slices()) {
        for (slots, nodes) in slots.chunks(BATCH).zip(nodes.chunks(BATCH)) {
            let mut picked = 0;
            for (ngram, &slot) in slots.iter().enumerate() {
                let context = slot.wrapping_sub(first);
                picks[picked] = NgramInShare { ngram, context };
                picked += usize::from(context < len);
            }
            take(&picks[..picked], nodes);
        }
    }
}

//! Puts a list of n-grams into the blocks of their contexts.
//!
//! Each thread takes a range of contexts, its *share*, and picks their n-grams out of the whole
//! list. So no two threads write to one block, and each meets its n-grams in the list's order.

use rayon::prelude::*;

use super::blocks::{Block, Node, Slot, WORD_BITS, capacity_for, checked_slots};
use super::listing::Ngrams;
use crate::Result;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::machine::vector::prefetch;

/// How many n-grams of the list are looked through at a time.
const BATCH: usize = 512;

/// Only a file full of repeats could list more words after a context than a vocabulary can have.
const MOST_CONTINUATIONS: u32 = 1 << WORD_BITS;

/// An n-gram whose context is in a thread's share.
#[derive(Clone, Copy, Default)]
struct NgramInShare {
    /// Its index in the list.
    ngram: usize,
    /// Its context's index in the share.
    context: usize,
}

/// Gives each of `contexts` a block, in the order of their slots, and returns the level that the
/// blocks make up. `context_slots` says which context each n-gram of `list` has.
pub(super) fn fill_level<S: Slot>(
    contexts: &mut [Node],
    context_slots: &[u32],
    list: &Ngrams,
) -> Result<Buffer<S>> {
    let share_len = contexts.len().div_ceil(rayon::current_num_threads()).max(1);
    let sizes = count_continuations(contexts.len(), context_slots, share_len)?;
    let slots_by_share = assign_blocks(contexts, &sizes, share_len);
    drop(sizes);

    let mut level = Buffer::<S>::zeroed(checked_slots(slots_by_share.iter().sum())?)?;
    let lengths = slots_by_share.iter().map(|&slots| slots as usize);
    let pieces: Vec<&mut [S]> = split_by_lengths(&mut level, lengths).collect();
    let shares = pieces.into_par_iter().zip(contexts.par_chunks(share_len));
    shares.enumerate().for_each(|(index, (slots, contexts))| {
        let share = ContextShare {
            contexts,
            first_context: index * share_len,
            first_slot: slots_by_share[..index].iter().sum::<u64>() as u32,
        };
        share.fill(slots, context_slots, &list.nodes);
    });
    Ok(level)
}

/// How many n-grams each context has.
fn count_continuations(
    contexts: usize,
    context_slots: &[u32],
    share_len: usize,
) -> Result<Buffer<u32>> {
    let mut sizes = Buffer::<u32>::zeroed(contexts)?;
    let shares = sizes.par_chunks_mut(share_len).enumerate();
    shares.for_each(|(index, sizes)| {
        pick_batches(context_slots, index * share_len, sizes.len(), |picks| {
            for pick in picks {
                sizes[pick.context] = (sizes[pick.context] + 1).min(MOST_CONTINUATIONS);
            }
        });
    });
    Ok(sizes)
}

/// Lays the blocks end to end, and returns how many slots those of each share take.
fn assign_blocks(contexts: &mut [Node], sizes: &[u32], share_len: usize) -> Vec<u64> {
    let mut next_slot = 0u64;
    let mut slots_by_share = Vec::new();
    for (contexts, sizes) in contexts.chunks_mut(share_len).zip(sizes.chunks(share_len)) {
        let first_slot = next_slot;
        for (context, &size) in contexts.iter_mut().zip(sizes) {
            let start = if size == 0 { 0 } else { next_slot as u32 };
            let capacity = capacity_for(size);
            context.set_block(Block { start, capacity });
            next_slot += u64::from(capacity);
        }
        slots_by_share.push(next_slot - first_slot);
    }
    slots_by_share
}

/// The contexts whose blocks one thread fills.
struct ContextShare<'a> {
    contexts: &'a [Node],
    /// Where the contexts start in their level.
    first_context: usize,
    /// Where their blocks start in the next.
    first_slot: u32,
}

impl ContextShare<'_> {
    /// `slots` are those of this share's blocks. A batch is passed over three times, so that the
    /// cache misses for its contexts overlap, and then those for its slots.
    fn fill<S: Slot>(self, slots: &mut [S], context_slots: &[u32], nodes: &[Node]) {
        let contexts = self.contexts;
        let mut pending = Vec::with_capacity(BATCH);
        pick_batches(context_slots, self.first_context, contexts.len(), |picks| {
            for pick in picks {
                prefetch(contexts, pick.context);
            }
            pending.extend(picks.iter().map(|pick| {
                let node = nodes[pick.ngram];
                let mut block = contexts[pick.context].block();
                block.start -= self.first_slot;
                prefetch(slots, block.home(node.word()));
                (block, node)
            }));
            for (block, node) in pending.drain(..) {
                block.insert(slots, node);
            }
        });
    }
}

/// Hands `take` batches of the n-grams whose contexts are among the `len` slots from `first` on.
/// A branch on that could not be foreseen, so every n-gram is written down, and only those count.
#[inline(always)]
fn pick_batches(
    context_slots: &[u32],
    first: usize,
    len: usize,
    mut take: impl FnMut(&[NgramInShare]),
) {
    let mut picks = [NgramInShare::default(); BATCH];
    for (batch_index, batch) in context_slots.chunks(BATCH).enumerate() {
        let mut picked = 0;
        for (ngram, &slot) in (batch_index * BATCH..).zip(batch) {
            let context = (slot as usize).wrapping_sub(first);
            picks[picked] = NgramInShare { ngram, context };
            picked += usize::from(context < len);
        }
        take(&picks[..picked]);
    }
}

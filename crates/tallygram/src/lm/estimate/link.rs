//! Gives each n-gram its backoff and the block of its continuations, without a search.
//!
//! One order's slots are sorted by context, newest word first. The next order's contexts are the
//! same n-grams sorted by their last word and then in that very way. So the i-th slot that holds a
//! word belongs to the i-th context that ends in it, as in the last-to-first mapping of a
//! Burrows-Wheeler transform. Every n-gram is a context unless it ends in `</s>`.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::lm::layout::blocks::{Block, Node};
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;
use crate::text::END;
use crate::{Error, Result};

/// The fewest contexts that one pass over the slots attaches, however small the budget.
const LEAST_WINDOW: usize = 1 << 22;

/// A context. Its block ends where the next record's starts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ContextRecord {
    pub block_start: u32,
    pub log10_backoff: f32,
}

/// `contexts[k]` are those of the order above `nodes[k]`; `is_context` says which words are one.
pub(crate) fn link_all(
    nodes: &mut [Buffer<Node>],
    contexts: Vec<Buffer<ContextRecord>>,
    is_context: impl Fn(u32) -> bool,
    budget: &Budget,
) -> Result<()> {
    let words = nodes[0].len();
    // The contexts are visited in no order, so each pass takes only as many as memory can hold.
    let window = (budget.bytes() / 2 / size_of::<ContextRecord>()).max(LEAST_WINDOW);
    for (index, (nodes, contexts)) in nodes.iter_mut().zip(contexts).enumerate() {
        if index == 0 {
            check_count(
                nodes.iter().filter(|node| is_context(node.word())).count(),
                &contexts,
            )?;
            let unigrams = nodes.iter_mut().filter(|node| is_context(node.word()));
            unigrams
                .enumerate()
                .for_each(|(context, node)| attach(node, &contexts, context));
        } else {
            link(nodes, &contexts, words, window)?;
        }
    }
    Ok(())
}

/// The counts of a text always pass; those that a caller supplies may not.
fn check_count(ngrams: usize, contexts: &[ContextRecord]) -> Result<()> {
    let problem = "the counts are not those of whole sentences: some n-gram leads nowhere or comes from nowhere";
    if ngrams + 1 == contexts.len() {
        Ok(())
    } else {
        Err(Error::Data(problem.into()))
    }
}

#[inline(always)]
fn attach(node: &mut Node, contexts: &[ContextRecord], context: usize) {
    let (record, next) = (contexts[context], contexts[context + 1]);
    node.log10_backoff = record.log10_backoff;
    node.set_block(Block {
        start: record.block_start,
        capacity: next.block_start - record.block_start,
    });
}

fn link(nodes: &mut [Node], contexts: &[ContextRecord], words: usize, window: usize) -> Result<()> {
    let share = nodes
        .len()
        .div_ceil(rayon::current_num_threads())
        .max(words);
    // Empty slots are tallied under </s>, which spares a branch.
    let word_of = |node: &Node| {
        (std::hint::select_unpredictable(node.is_empty(), END, node.word()) as usize).min(words)
    };
    let tally = |nodes: &[Node]| {
        let mut counts = vec![0u32; words + 1];
        nodes.iter().for_each(|node| counts[word_of(node)] += 1);
        counts[END as usize] = 0;
        counts
    };
    // For each share of the slots, the next context that ends in each word.
    let mut cursors: Vec<Vec<u32>> = nodes.par_chunks(share).map(tally).collect();
    let mut next = 0;
    for word in 0..=words {
        for cursors in &mut cursors {
            next += std::mem::replace(&mut cursors[word], next);
        }
    }
    check_count(next as usize, contexts)?;
    for first in (0..next as usize).step_by(window) {
        nodes
            .par_chunks_mut(share)
            .zip(cursors.clone())
            .for_each(|(nodes, mut cursors)| {
                let mut found = [(0, 0); 256];
                for nodes in nodes.chunks_mut(found.len()) {
                    let mut len = 0;
                    for (slot, node) in nodes.iter().enumerate() {
                        let (is_context, cursor) =
                            (word_of(node) != END as usize, &mut cursors[word_of(node)]);
                        prefetch(contexts, *cursor as usize);
                        found[len] = (slot, *cursor as usize);
                        len += usize::from(
                            is_context & ((*cursor as usize).wrapping_sub(first) < window),
                        );
                        *cursor += u32::from(is_context);
                    }
                    found[..len]
                        .iter()
                        .for_each(|&(slot, context)| attach(&mut nodes[slot], contexts, context));
                }
            });
    }
    Ok(())
}

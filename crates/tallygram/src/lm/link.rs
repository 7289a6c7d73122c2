//! Gives each n-gram its backoff and the block of its continuations, without a search.
//!
//! One order's slots are sorted by context, newest word first. The next order's contexts are the
//! same n-grams sorted by their last word and then in that very way. So the i-th slot that holds a
//! word belongs to the i-th context that ends in it, as in the last-to-first mapping of a
//! Burrows-Wheeler transform. Every n-gram is a context unless it ends in `</s>`.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::table::{Block, Node};
use crate::machine::memory::Buffer;
use crate::machine::parallel;
use crate::machine::vector::prefetch;
use crate::text::END;

/// A context. Its block ends where the next record's starts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ContextRecord {
    pub block_start: u32,
    pub log10_backoff: f32,
}

/// `contexts[k]` are those of the order above `nodes[k]`; `is_context` says which words are one.
pub(super) fn link_all(
    nodes: &mut [Buffer<Node>],
    contexts: Vec<Buffer<ContextRecord>>,
    words: usize,
    is_context: impl Fn(u32) -> bool,
) {
    for (index, (nodes, contexts)) in nodes.iter_mut().zip(contexts).enumerate() {
        if index == 0 {
            let unigrams = nodes.iter_mut().filter(|node| is_context(node.word()));
            unigrams.enumerate().for_each(|(context, node)| attach(node, &contexts, context));
        } else {
            link(nodes, &contexts, words);
        }
    }
}

#[inline(always)]
fn attach(node: &mut Node, contexts: &[ContextRecord], context: usize) {
    let (record, next) = (contexts[context], contexts[context + 1]);
    node.log10_backoff = record.log10_backoff;
    node.set_block(Block { start: record.block_start, capacity: next.block_start - record.block_start });
}

fn link(nodes: &mut [Node], contexts: &[ContextRecord], words: usize) {
    let share = nodes.len().div_ceil(parallel::threads()).max(words);
    // Empty slots are tallied under </s>, which spares a branch.
    let word_of = |node: &Node| std::hint::select_unpredictable(node.is_empty(), END, node.word()) as usize;
    let tally = |nodes: &[Node]| {
        let mut counts = vec![0u32; words];
        nodes.iter().for_each(|node| counts[word_of(node)] += 1);
        counts[END as usize] = 0;
        counts
    };
    // For each share of the slots, the next context that ends in each word.
    let mut cursors: Vec<Vec<u32>> = nodes.par_chunks(share).map(tally).collect();
    let mut next = 0;
    for word in 0..words {
        for cursors in &mut cursors {
            next += std::mem::replace(&mut cursors[word], next);
        }
    }
    nodes.par_chunks_mut(share).zip(cursors).for_each(|(nodes, mut cursors)| {
        let mut found = [(0, 0); 256];
        for nodes in nodes.chunks_mut(found.len()) {
            let mut len = 0;
            for (slot, node) in nodes.iter().enumerate() {
                let (word, cursor) = (word_of(node), &mut cursors[word_of(node)]);
                prefetch(contexts, *cursor as usize);
                found[len] = (slot, *cursor as usize);
                len += usize::from(word != END as usize);
                *cursor += u32::from(word != END as usize);
            }
            found[..len].iter().for_each(|&(slot, context)| attach(&mut nodes[slot], contexts, context));
        }
    });
}

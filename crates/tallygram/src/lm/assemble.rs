//! Builds a model's tables from lists of n-grams in any order, as an ARPA file has them.

use rayon::prelude::*;

use super::blocks::{Block, Built, Node, Slot, capacity_for, checked_slots};
use super::listing::Ngrams;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::machine::parallel;
use crate::machine::vector::prefetch;
use crate::{Monitor, Result};

const NOWHERE: u32 = u32::MAX;
const BATCH: usize = 256;

/// `lists[0]` has one unigram for each word, in the order of their numbers. Where an n-gram is
/// listed twice, the later one counts.
///
/// The tables need the first and the last n-1 words of every n-gram as n-grams too. Pruned files
/// may lack them; they are then added as placeholders, and the order below is built again.
pub(super) fn assemble(mut lists: Vec<Ngrams>, monitor: &Monitor) -> Result<Built> {
    monitor.stage("indexing", Some(lists.iter().map(|list| list.len() as u64).sum()));
    let mut unigrams = Buffer::zeroed(lists[0].len())?;
    unigrams.copy_from_slice(&lists[0].nodes);
    let (mut nodes, mut leaves) = (vec![unigrams], None);
    while let Some(list) = lists.get(nodes.len()).filter(|_| leaves.is_none()) {
        let (parents, missing) = find_parents(&nodes, list);
        let below = nodes.len() - 1;
        if !missing.is_empty() {
            missing.iter().for_each(|words| lists[below].push(words, Node::new(words[below], f32::NAN, 0.0)));
            nodes.pop();
            continue;
        }
        monitor.advance(list.len());
        if list.order == lists.len() {
            leaves = Some(fill(&mut nodes[below], &parents, list)?);
        } else {
            let filled = fill(&mut nodes[below], &parents, list)?;
            nodes.push(filled);
        }
    }
    let ngrams = nodes.iter().map(|nodes| listed(nodes)).chain(leaves.as_deref().map(listed)).collect();
    Ok(Built { nodes, leaves, ngrams })
}

fn listed<S: Slot>(slots: &[S]) -> u64 {
    slots.par_iter().filter(|slot| !slot.node().is_empty() && !slot.node().log10_probability.is_nan()).count()
        as u64
}

/// The slot of each n-gram's context, and the shorter forms that are missing.
fn find_parents(nodes: &[Buffer<Node>], list: &Ngrams) -> (Vec<u32>, Vec<Vec<u32>>) {
    let nodes: Vec<&[Node]> = nodes.iter().map(|nodes| &**nodes).collect();
    let mut parents = vec![0; list.len()];
    let batches = parents.par_chunks_mut(BATCH).zip(list.words.par_chunks(BATCH * list.order));
    let mut missing: Vec<Vec<u32>> = batches
        .flat_map_iter(|(parents, words)| {
            let mut missing = Vec::new();
            // The suffixes first, so that the contexts' slots are what remains.
            for skip in [1, 0] {
                let forms =
                    || words.chunks_exact(list.order).map(|ngram| &ngram[skip..skip + list.order - 1]);
                locate(&nodes, forms, parents);
                missing.extend(
                    forms()
                        .zip(&*parents)
                        .filter(|(_, slot)| **slot == NOWHERE)
                        .map(|(form, _)| form.to_vec()),
                );
            }
            missing
        })
        .collect();
    missing.par_sort_unstable();
    missing.dedup();
    (parents, missing)
}

/// Finds a batch of n-grams of the highest order in `nodes`, word by word.
fn locate<'a, I: Iterator<Item = &'a [u32]>>(nodes: &[&[Node]], ngrams: impl Fn() -> I, slots: &mut [u32]) {
    slots.iter_mut().zip(ngrams()).for_each(|(slot, words)| *slot = words[0]);
    let mut blocks = [Block::default(); BATCH];
    for depth in 1..nodes.len() {
        for ((block, &slot), words) in blocks.iter_mut().zip(&*slots).zip(ngrams()) {
            *block = nodes[depth - 1].get(slot as usize).map_or(Block::default(), |node| node.block());
            prefetch(nodes[depth], block.home(words[depth]));
        }
        for ((block, slot), words) in blocks.iter().zip(&mut *slots).zip(ngrams()) {
            *slot = block.find(nodes[depth], words[depth]).map_or(NOWHERE, |found| found as u32);
        }
    }
}

/// Gives each of `contexts` a block, in the order of their slots, and fills the blocks. Each thread
/// takes a range of contexts, and picks their n-grams out of the whole list.
fn fill<S: Slot>(contexts: &mut [Node], parents: &[u32], list: &Ngrams) -> Result<Buffer<S>> {
    let share = contexts.len().div_ceil(parallel::threads()).max(1);
    let mut sizes = Buffer::<u32>::zeroed(contexts.len())?;
    sizes.par_chunks_mut(share).enumerate().for_each(|(index, sizes)| {
        for &parent in parents {
            if let Some(size) = sizes.get_mut((parent as usize).wrapping_sub(index * share)) {
                // Only a file full of repeats could list more words than a vocabulary can have.
                *size = (*size + 1).min(1 << 26);
            }
        }
    });
    let mut next = 0u64;
    let mut lengths = Vec::new();
    for (contexts, sizes) in contexts.chunks_mut(share).zip(sizes.chunks(share)) {
        let first = next;
        for (context, &size) in contexts.iter_mut().zip(sizes) {
            context.set_block(Block {
                start: if size == 0 { 0 } else { next as u32 },
                capacity: capacity_for(size),
            });
            next += u64::from(capacity_for(size));
        }
        lengths.push((first as u32, (next - first) as usize));
    }
    drop(sizes);

    let mut slots = Buffer::<S>::zeroed(checked_slots(next)?)?;
    let pieces: Vec<_> = split_by_lengths(&mut slots, lengths.iter().map(|&(_, length)| length)).collect();
    pieces.into_par_iter().zip(contexts.par_chunks(share)).enumerate().for_each(
        |(index, (slots, contexts))| {
            let mut pending = Vec::with_capacity(BATCH);
            for (parents, nodes) in parents.chunks(BATCH).zip(list.nodes.chunks(BATCH)) {
                pending.extend(parents.iter().zip(nodes).filter_map(|(&parent, &node)| {
                    let block = contexts.get((parent as usize).wrapping_sub(index * share))?.block();
                    let block = Block { start: block.start - lengths[index].0, ..block };
                    prefetch(slots, block.home(node.word()));
                    Some((block, node))
                }));
                pending.drain(..).for_each(|(block, node)| block.insert(slots, node));
            }
        },
    );
    Ok(slots)
}

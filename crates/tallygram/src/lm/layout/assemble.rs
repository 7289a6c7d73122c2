//! Builds a model's tables from lists of n-grams in any order, as an ARPA file has them.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::blocks::{Block, Built, Leaf, Node, Slot, capacity_for, checked_slots};
use super::level::{Level, Search};
use super::listing::Ngrams;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::machine::probes::Probes;
use crate::machine::vector::prefetch;
use crate::{JobContext, Result};

const NOWHERE: u32 = u32::MAX;
/// How many n-grams are looked for at once, and how many are put into their blocks.
const BATCH: usize = 1024;
const INSERTS: usize = 512;

/// `lists[0]` has one unigram for each word, in the order of their numbers.
pub(crate) fn assemble(lists: Vec<Ngrams>, job: &JobContext) -> Result<Built> {
    job.stage(
        "indexing",
        Some(lists.iter().map(|list| list.len() as u64).sum()),
    );
    let mut assembly = Assembly::new(lists.len(), &lists[0])?;
    for list in lists.into_iter().skip(1) {
        assembly.add(&list)?;
        job.advance(list.len());
    }
    Ok(assembly.finish())
}

/// Tables that grow an order at a time, so that only one order need be listed at once.
pub(crate) struct Assembly {
    order: usize,
    nodes: Vec<Buffer<Node>>,
    leaves: Option<Buffer<Leaf>>,
}

impl Assembly {
    pub fn new(order: usize, unigrams: &Ngrams) -> Result<Self> {
        let mut nodes = Buffer::zeroed(unigrams.len())?;
        nodes.copy_from_slice(&unigrams.nodes);
        Ok(Self {
            order,
            nodes: vec![nodes],
            leaves: None,
        })
    }

    /// Adds the next order. Where an n-gram is listed twice, the later one counts.
    ///
    /// The tables need the first and the last n-1 words of every n-gram as n-grams too. Pruned files
    /// may lack them; they are then added as placeholders, and the order below is built again.
    pub fn add(&mut self, list: &Ngrams) -> Result<()> {
        let below = self.nodes.len() - 1;
        let (parents, missing) = find_parents(&self.nodes, list)?;
        if !missing.is_empty() {
            let mut shorter = highest(&self.nodes);
            missing
                .iter()
                .for_each(|words| shorter.push(words, Node::new(words[below], f32::NAN, 0.0)));
            self.nodes.pop();
            self.add(&shorter)?;
            return self.add(list);
        }
        if list.order == self.order {
            self.leaves = Some(fill(&mut self.nodes[below], &parents, list)?);
        } else {
            let filled = fill(&mut self.nodes[below], &parents, list)?;
            self.nodes.push(filled);
        }
        Ok(())
    }

    pub fn finish(self) -> Built {
        let Self { nodes, leaves, .. } = self;
        let ngrams = nodes
            .iter()
            .map(|nodes| listed(nodes))
            .chain(leaves.as_deref().map(listed))
            .collect();
        Built {
            nodes,
            leaves,
            ngrams,
        }
    }
}

/// The n-grams of the highest order in `nodes`.
fn highest(nodes: &[Buffer<Node>]) -> Ngrams {
    let words = (0..nodes[0].len() as u32).collect();
    let mut list = Ngrams {
        order: 1,
        words,
        nodes: nodes[0].to_vec(),
    };
    for level in &nodes[1..] {
        let mut longer = Ngrams::new(list.order + 1);
        for (words, context) in list.iter() {
            for &node in level[context.block().range()]
                .iter()
                .filter(|node| !node.is_empty())
            {
                longer.words.extend_from_slice(words);
                longer.push(&[node.word()], node);
            }
        }
        list = longer;
    }
    list
}

fn listed<S: Slot>(slots: &[S]) -> u64 {
    slots
        .par_iter()
        .filter(|slot| !slot.node().is_empty() && !slot.node().log10_probability.is_nan())
        .count() as u64
}

/// The slot of each n-gram's context, and the shorter forms that are missing.
fn find_parents(nodes: &[Buffer<Node>], list: &Ngrams) -> Result<(Buffer<u32>, Vec<Vec<u32>>)> {
    let nodes: Vec<&[Node]> = nodes.iter().map(|nodes| &**nodes).collect();
    let mut parents = Buffer::zeroed(list.len())?;
    let batches = parents
        .par_chunks_mut(BATCH)
        .zip(list.words.par_chunks(BATCH * list.order));
    let mut missing: Vec<Vec<u32>> = batches
        .map_init(Locator::default, |locator, (parents, words)| {
            let mut missing = Vec::new();
            // The suffixes first, so that the contexts' slots are what remains.
            for skip in [1, 0] {
                let forms = words
                    .chunks_exact(list.order)
                    .map(|ngram| &ngram[skip..skip + list.order - 1]);
                locator.locate(&nodes, forms.clone(), parents);
                let absent = forms.zip(&*parents).filter(|(_, slot)| **slot == NOWHERE);
                missing.extend(absent.map(|(form, _)| form.to_vec()));
            }
            missing
        })
        .flatten_iter()
        .collect();
    missing.par_sort_unstable();
    missing.dedup();
    Ok((parents, missing))
}

/// One thread's buffers.
#[derive(Default)]
struct Locator {
    /// The continuations of as much of each n-gram as has been found.
    blocks: Vec<Block>,
    searches: Vec<Search>,
    probes: Probes,
}

impl Locator {
    /// Finds a batch of n-grams of the highest order in `nodes`, word by word.
    fn locate<'a>(
        &mut self,
        nodes: &[&[Node]],
        ngrams: impl Iterator<Item = &'a [u32]> + Clone,
        slots: &mut [u32],
    ) {
        let Self {
            blocks,
            searches,
            probes,
        } = self;
        slots
            .iter_mut()
            .zip(ngrams.clone())
            .for_each(|(slot, words)| *slot = words[0]);
        blocks.clear();
        blocks.extend(slots.iter().map(|&word| nodes[0][word as usize].block()));
        for (depth, level) in nodes.iter().enumerate().skip(1) {
            let all = (0..).zip(ngrams.clone()).zip(&*blocks);
            let all = all.map(|((position, words), &block)| Search {
                position,
                word: words[depth],
                block,
            });
            searches.clear();
            searches.extend(all.filter(|search| search.block.capacity > 0));
            slots.fill(NOWHERE);
            let blocks = &mut blocks[..];
            level.find_all(
                searches,
                probes,
                #[inline(always)]
                |search, is_there, entry| {
                    let at = search.position as usize;
                    slots[at] = select_unpredictable(is_there, entry.slot, NOWHERE);
                    blocks[at] = select_unpredictable(is_there, entry.block, Block::default());
                },
            );
        }
    }
}

/// Gives each of `contexts` a block, in the order of their slots, and fills the blocks. Each thread
/// takes a range of contexts, and picks their n-grams out of the whole list.
fn fill<S: Slot>(contexts: &mut [Node], parents: &[u32], list: &Ngrams) -> Result<Buffer<S>> {
    let share = contexts.len().div_ceil(rayon::current_num_threads()).max(1);
    let mut sizes = Buffer::<u32>::zeroed(contexts.len())?;
    sizes
        .par_chunks_mut(share)
        .enumerate()
        .for_each(|(index, sizes)| {
            pick(parents, index * share, sizes.len(), |picks| {
                // Only a file full of repeats could list more words than a vocabulary can have.
                picks
                    .iter()
                    .for_each(|&(_, context)| sizes[context] = (sizes[context] + 1).min(1 << 26));
            });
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
    let pieces: Vec<_> =
        split_by_lengths(&mut slots, lengths.iter().map(|&(_, length)| length)).collect();
    pieces
        .into_par_iter()
        .zip(contexts.par_chunks(share))
        .enumerate()
        .for_each(|(index, (slots, contexts))| {
            let mut pending = Vec::with_capacity(INSERTS);
            pick(parents, index * share, contexts.len(), |picks| {
                picks
                    .iter()
                    .for_each(|&(_, context)| prefetch(contexts, context));
                pending.extend(picks.iter().map(|&(ngram, context)| {
                    let (block, node) = (contexts[context].block(), list.nodes[ngram]);
                    let block = Block {
                        start: block.start - lengths[index].0,
                        ..block
                    };
                    prefetch(slots, block.home(node.word()));
                    (block, node)
                }));
                pending
                    .drain(..)
                    .for_each(|(block, node)| block.insert(slots, node));
            });
        });
    Ok(slots)
}

/// Hands `take` batches of the n-grams whose parents are among `len` slots from `first` on: each
/// one's index, and its parent's among those. A branch here could not be foreseen, so there is none.
#[inline(always)]
fn pick(parents: &[u32], first: usize, len: usize, mut take: impl FnMut(&[(usize, usize)])) {
    let mut picks = [(0, 0); INSERTS];
    for (start, parents) in (0..).step_by(INSERTS).zip(parents.chunks(INSERTS)) {
        let mut picked = 0;
        for (ngram, &parent) in (start..).zip(parents) {
            let context = (parent as usize).wrapping_sub(first);
            picks[picked] = (ngram, context);
            picked += usize::from(context < len);
        }
        take(&picks[..picked]);
    }
}

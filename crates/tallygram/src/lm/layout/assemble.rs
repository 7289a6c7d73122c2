//! Builds a model's tables from lists of n-grams in any order, as an ARPA file has them.
//!
//! For each order, this finds every n-gram's context in the levels that are finished, and `fill`
//! then puts the n-grams into their contexts' blocks.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::blocks::{Block, Built, Leaf, Node, Slot};
use super::fill::fill_level;
use super::level::{Level, Search};
use super::listing::Ngrams;
use super::tables::{AnyLevel, Tables};
use crate::machine::memory::Buffer;
use crate::machine::probes::Probes;
use crate::{JobContext, Result};

/// The slot of an n-gram that was not found.
const NOWHERE: u32 = u32::MAX;

/// How many n-grams are looked for at once.
const BATCH: usize = 1024;

/// `lists[0]` has one unigram for each word, in the order of their numbers.
pub(crate) fn assemble(lists: Vec<Ngrams>, job: &JobContext) -> Result<Built> {
    let total = lists.iter().map(|list| list.len() as u64).sum();
    job.stage("indexing", Some(total));
    let mut assembly = Assembly::new(lists.len(), &lists[0])?;
    for list in lists.into_iter().skip(1) {
        job.check_cancelled()?;
        assembly.add(&list)?;
        job.advance(list.len());
    }
    Ok(assembly.finish())
}

/// Tables that grow an order at a time, so that only one order need be listed at once.
pub(crate) struct Assembly {
    /// The order that the finished model will have.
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
        let ShorterForms {
            context_slots,
            missing,
        } = find_shorter_forms(&self.nodes, list)?;
        if !missing.is_empty() {
            self.add_placeholders(&missing)?;
            return self.add(list);
        }
        let contexts = &mut self.nodes[list.order - 2];
        if list.order == self.order {
            self.leaves = Some(fill_level(contexts, &context_slots, list)?);
        } else {
            let level = fill_level(contexts, &context_slots, list)?;
            self.nodes.push(level);
        }
        Ok(())
    }

    /// Builds the latest level again, with a placeholder for each of `missing`.
    fn add_placeholders(&mut self, missing: &[Vec<u32>]) -> Result<()> {
        let mut list = self.latest_ngrams();
        for words in missing {
            list.push(words, Node::new(words[list.order - 1], f32::NAN, 0.0));
        }
        self.nodes.pop();
        self.add(&list)
    }

    /// The orders that have been added, but for the model's highest.
    pub fn lower_orders(&self) -> Tables<'_> {
        let levels = self.nodes.iter().map(|nodes| AnyLevel::Nodes(nodes));
        Tables {
            levels: levels.collect(),
        }
    }

    fn latest_ngrams(&self) -> Ngrams {
        let tables = self.lower_orders();
        let mut list = Ngrams::new(tables.order());
        for piece in tables.pieces(tables.order()) {
            for (words, entry) in piece.iter() {
                let node = Node::new(entry.word, entry.log10_probability, entry.log10_backoff);
                list.push(words, node);
            }
        }
        list
    }

    pub fn finish(self) -> Built {
        let mut ngrams: Vec<u64> = self.nodes.iter().map(|nodes| count_listed(nodes)).collect();
        if let Some(leaves) = &self.leaves {
            ngrams.push(count_listed(leaves));
        }
        Built {
            nodes: self.nodes,
            leaves: self.leaves,
            ngrams,
        }
    }
}

/// How many of `slots` are neither empty nor placeholders.
fn count_listed<S: Slot>(slots: &[S]) -> u64 {
    let is_listed = |slot: &&S| !slot.node().is_empty() && !slot.node().log10_probability.is_nan();
    slots.par_iter().filter(is_listed).count() as u64
}

/// An n-gram has two shorter forms: its context, without the last word, and its suffix, without the first.
struct ShorterForms {
    /// For each n-gram, the slot of its context.
    context_slots: Buffer<u32>,
    /// The forms of either kind that the levels lack, each once.
    missing: Vec<Vec<u32>>,
}

fn find_shorter_forms(levels: &[Buffer<Node>], list: &Ngrams) -> Result<ShorterForms> {
    let levels: Vec<&[Node]> = levels.iter().map(|nodes| &**nodes).collect();
    let mut context_slots = Buffer::zeroed(list.len())?;
    let mut missing: Vec<Vec<u32>> = context_slots
        .par_chunks_mut(BATCH)
        .zip(list.words.par_chunks(BATCH * list.order))
        .map_init(Locator::default, |locator, (slots, words)| {
            locator.locate_shorter_forms(&levels, words, slots)
        })
        .flatten_iter()
        .collect();
    missing.par_sort_unstable();
    missing.dedup();
    Ok(ShorterForms {
        context_slots,
        missing,
    })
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
    /// `words` are those of a batch of n-grams one order above `levels`. Sets `slots` to those of
    /// their contexts, and returns the shorter forms that are missing.
    fn locate_shorter_forms(
        &mut self,
        levels: &[&[Node]],
        words: &[u32],
        slots: &mut [u32],
    ) -> Vec<Vec<u32>> {
        let length = levels.len();
        let mut missing = Vec::new();
        // The suffixes come first, so that the contexts' slots are what remains.
        for first_word in [1, 0] {
            let ngrams = words.chunks_exact(length + 1);
            let forms = ngrams.map(|ngram| &ngram[first_word..first_word + length]);
            self.locate(levels, forms.clone(), slots);
            for (form, &slot) in forms.zip(&*slots) {
                if slot == NOWHERE {
                    missing.push(form.to_vec());
                }
            }
        }
        missing
    }

    /// Finds a batch of n-grams of the highest order in `levels`, word by word.
    fn locate<'a>(
        &mut self,
        levels: &[&[Node]],
        ngrams: impl Iterator<Item = &'a [u32]> + Clone,
        slots: &mut [u32],
    ) {
        for (slot, words) in slots.iter_mut().zip(ngrams.clone()) {
            *slot = words[0];
        }
        let first_blocks = slots.iter().map(|&word| levels[0][word as usize].block());
        self.blocks.clear();
        self.blocks.extend(first_blocks);
        let blocks = &mut self.blocks[..];

        for (depth, level) in levels.iter().enumerate().skip(1) {
            self.searches.clear();
            for (position, (words, &block)) in ngrams.clone().zip(&*blocks).enumerate() {
                if !block.is_empty() {
                    self.searches.push(Search {
                        position: position as u32,
                        word: words[depth],
                        cursor: block,
                    });
                }
            }
            slots.fill(NOWHERE);
            level.find_all(
                &self.searches,
                &mut self.probes,
                #[inline(always)]
                |position, is_there, entry| {
                    let at = position as usize;
                    slots[at] = select_unpredictable(is_there, entry.slot, NOWHERE);
                    blocks[at] = select_unpredictable(is_there, entry.block, Block::default());
                },
            );
        }
    }
}

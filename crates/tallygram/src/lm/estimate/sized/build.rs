//! From smoothed candidates to a model's tables, from the highest order down.

use bytemuck::{Pod, Zeroable};

use super::candidates::{Candidates, Level, Piece, take_first};
use crate::lm::estimate::arrays::{take_log10, unigram_nodes};
use crate::lm::layout::blocks::{Block, Leaf, Node, Slot, capacity_for};
use crate::lm::layout::tables::{Built, TOO_WIDE};
use crate::lm::layout::wide::{NodeLevel, is_narrow};
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::{JobContext, Result};

/// What a context's own slot must say. Zeros are those of one without continuations.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    block: Block,
    log10_backoff: f32,
}

impl Candidates<'_> {
    /// An order above 2 that has no n-grams left is no part of the model.
    pub fn build(mut self, unigram_probabilities: &[f64], job: &JobContext) -> Result<Built> {
        let used_levels = self
            .levels
            .partition_point(|level| !level.ngrams.is_empty());
        self.levels.truncate(used_levels.max(1));
        let mut ngrams = vec![unigram_probabilities.len() as u64];
        ngrams.extend(self.levels.iter().map(|level| level.ngrams.len() as u64));

        let highest = self.levels.pop().expect("there is a level");
        let (leaves, mut links) = fill_level::<Leaf>(highest, &[], job)?;
        let mut nodes = Vec::new();
        while let Some(level) = self.levels.pop() {
            let (slots, lower_links) = fill_level::<Node>(level, &links, job)?;
            nodes.push(slots);
            links = lower_links;
        }
        let mut unigrams = unigram_nodes(unigram_probabilities, job.budget())?;
        for (node, &number) in unigrams.iter_mut().zip(&self.basis.words_as_contexts) {
            attach(node, number, &links);
        }
        nodes.push(unigrams);
        nodes.reverse();
        Ok(Built {
            levels: nodes.into_iter().map(NodeLevel::new).collect(),
            leaves: Some(leaves),
            ngrams,
        })
    }
}

#[inline(always)]
fn attach(node: &mut Node, context_number: u32, links: &[Link]) {
    if let Some(link) = links.get(context_number as usize) {
        node.log10_backoff = link.log10_backoff;
        node.set_block(link.block);
    }
}

/// The level's slots, and its contexts' links by their numbers. `links` are those of the level above.
fn fill_level<S: Slot>(
    mut level: Level,
    links: &[Link],
    job: &JobContext,
) -> Result<(Buffer<S>, Buffer<Link>)> {
    let mut new_links = job.budget().buffer(level.context_numbers())?;
    let link_pieces = level.split_by_context(&mut new_links);
    let pieces = level.pieces();
    let mut first_slots = Vec::new();
    let mut sizes = Vec::new();
    let mut slot_count = 0;
    for piece in &pieces {
        let contexts = piece.contexts.iter();
        let size: usize = contexts
            .map(|context| capacity_for(context.len) as usize)
            .sum();
        first_slots.push(slot_count as u64);
        sizes.push(size);
        slot_count += size;
    }
    if !is_narrow(slot_count) {
        return Err(TOO_WIDE);
    }
    let mut slots = job.budget().buffer::<S>(slot_count)?;
    let slot_pieces = split_by_lengths(&mut slots, sizes).zip(first_slots);
    job.map(
        pieces.into_iter().zip(link_pieces).zip(slot_pieces),
        || (),
        |(), ((piece, new_links), (slots, first_slot))| {
            fill_piece(piece, links, slots, first_slot, new_links);
        },
    )?;
    Ok((slots, new_links))
}

fn fill_piece<S: Slot>(
    piece: Piece<'_>,
    links: &[Link],
    slots: &mut [S],
    first_slot: u64,
    new_links: &mut [Link],
) {
    let mut ngrams = piece.ngrams;
    let mut next_slot = 0;
    for context in piece.contexts.iter().filter(|context| context.len > 0) {
        let mut block = Block {
            start: next_slot,
            capacity: capacity_for(context.len),
        };
        for ngram in take_first(&mut ngrams, context.len as usize) {
            let mut node = Node::new(ngram.word, ngram.probability, 0.0);
            attach(&mut node, ngram.as_context, links);
            block.insert(slots, node);
        }
        next_slot += u64::from(block.capacity);
        block.start += first_slot;
        new_links[(context.number - piece.first_number) as usize] = Link {
            block,
            log10_backoff: context.backoff.log10(),
        };
    }
    take_log10(slots, S::probability_mut);
}

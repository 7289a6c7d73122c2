//! The arrays of a model that is being estimated, and the piece of each that a partition fills.

use bytemuck::{Pod, Zeroable};

use super::statistics::{GramStatistics, OrderSize};
use crate::Result;
use crate::lm::layout::blocks::{Leaf, Node, low_part};
use crate::lm::layout::wide::NodeLevel;
use crate::machine::budget::Budget;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::machine::vector::log10_in_place;

/// How many values [`take_log10`] gathers at a time.
const LOG10_BATCH: usize = 512;

/// What the second pass finds out about a context, kept until linking moves it to the context's own
/// slot. Its block ends where the next record's starts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ContextRecord {
    /// Only its [`low_part`].
    pub block_start: u32,
    pub log10_backoff: f32,
}

pub(super) struct ModelArrays {
    /// The slots of the unigrams, and of each further order but the highest.
    pub levels: Vec<NodeLevel>,
    /// The slots of the highest order, unless that is 1.
    pub leaves: Option<Buffer<Leaf>>,
    /// For each order from 2, its contexts in sorted order, and one more record that closes the last block.
    pub contexts: Vec<Buffer<ContextRecord>>,
}

/// What one partition fills of one order.
pub(super) struct OrderPiece<'a> {
    pub slots: SlotsPiece<'a>,
    /// The index of the first of `slots` in the order's whole array.
    pub first_slot: u64,
    pub contexts: &'a mut [ContextRecord],
}

pub(super) enum SlotsPiece<'a> {
    Nodes(&'a mut [Node]),
    Leaves(&'a mut [Leaf]),
}

impl ModelArrays {
    /// With the unigrams in place, and room for the other orders, which have these `sizes`.
    pub fn new(
        unigram_probabilities: &[f64],
        sizes: &[OrderSize],
        budget: &Budget,
    ) -> Result<Self> {
        let mut arrays = Self {
            levels: vec![NodeLevel::new(unigram_nodes(
                unigram_probabilities,
                budget,
            )?)],
            leaves: None,
            contexts: Vec::new(),
        };
        for (index, size) in sizes.iter().enumerate() {
            let mut contexts = budget.buffer::<ContextRecord>(size.contexts + 1)?;
            contexts[size.contexts].block_start = low_part(size.slots as u64);
            arrays.contexts.push(contexts);
            if index + 1 < sizes.len() {
                arrays
                    .levels
                    .push(NodeLevel::new(budget.buffer(size.slots)?));
            } else {
                arrays.leaves = Some(budget.buffer(size.slots)?);
            }
        }
        Ok(arrays)
    }

    /// The slots of an order above 1, as bytes.
    pub fn slot_bytes(&mut self, order: usize) -> &mut [u8] {
        match self.levels.get_mut(order - 1) {
            Some(level) => bytemuck::cast_slice_mut(&mut level.nodes),
            None => bytemuck::cast_slice_mut(self.leaves.as_deref_mut().unwrap_or_default()),
        }
    }

    /// For each partition, its piece of each order from 2.
    pub fn pieces(&mut self, statistics: &GramStatistics) -> Vec<Vec<OrderPiece<'_>>> {
        let mut pieces: Vec<Vec<OrderPiece<'_>>> = Vec::new();
        pieces.resize_with(statistics.partition_count(), Vec::new);

        let nodes = self.levels[1..]
            .iter_mut()
            .map(|level| SlotsPiece::Nodes(&mut level.nodes));
        let leaves = self.leaves.iter_mut().map(|all| SlotsPiece::Leaves(all));
        let orders = nodes.chain(leaves).zip(&mut self.contexts);
        for (order, (mut remaining_slots, contexts)) in (2..).zip(orders) {
            let context_counts = statistics.of_order(order).map(|sizes| sizes.contexts);
            let context_pieces = split_by_lengths(contexts, context_counts);
            let mut first_slot = 0;
            let partitions = statistics.of_order(order).zip(context_pieces);
            for (partition, (sizes, contexts)) in partitions.enumerate() {
                let (slots, after) = remaining_slots.split_at(sizes.slots);
                pieces[partition].push(OrderPiece {
                    slots,
                    first_slot,
                    contexts,
                });
                remaining_slots = after;
                first_slot += sizes.slots as u64;
            }
        }
        pieces
    }
}

impl SlotsPiece<'_> {
    fn split_at(self, len: usize) -> (Self, Self) {
        match self {
            Self::Nodes(nodes) => {
                let (front, back) = nodes.split_at_mut(len);
                (Self::Nodes(front), Self::Nodes(back))
            }
            Self::Leaves(leaves) => {
                let (front, back) = leaves.split_at_mut(len);
                (Self::Leaves(front), Self::Leaves(back))
            }
        }
    }
}

pub(super) fn unigram_nodes(probabilities: &[f64], budget: &Budget) -> Result<Buffer<Node>> {
    let mut nodes = budget.buffer(probabilities.len())?;
    for (word, (node, &probability)) in nodes.iter_mut().zip(probabilities).enumerate() {
        *node = Node::new(word as u32, probability as f32, 0.0);
    }
    take_log10(&mut nodes, |node: &mut Node| &mut node.log10_probability);
    Ok(nodes)
}

/// Replaces one field of each item by its logarithm. Such a field is first written as a plain
/// number, so that the logarithms can be taken here a vector at a time.
pub(super) fn take_log10<T>(items: &mut [T], field: impl Fn(&mut T) -> &mut f32) {
    let mut values = [0.0; LOG10_BATCH];
    for batch in items.chunks_mut(LOG10_BATCH) {
        let values = &mut values[..batch.len()];
        for (value, item) in values.iter_mut().zip(batch.iter_mut()) {
            *value = *field(item);
        }
        log10_in_place(values);
        for (value, item) in values.iter().zip(batch) {
            *field(item) = *value;
        }
    }
}

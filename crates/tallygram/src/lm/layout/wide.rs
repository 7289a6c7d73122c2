//! Levels that lead to more slots than 32 bits can number.
//!
//! A node has the low bits of its block's start. In a *wide* level, an array beside the nodes has the
//! high ones. That costs a second cache miss, which models of the usual size are spared.

use super::blocks::{Block, NARROW_BITS, Node};
use super::level::{Entry, Level};
use crate::Result;
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;

/// Whether nodes alone can point to so many slots.
pub(crate) fn is_narrow(slots: usize) -> bool {
    (slots as u64) < 1 << NARROW_BITS
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WideLevel<'a> {
    pub nodes: &'a [Node],
    pub high_starts: &'a [u16],
}

impl WideLevel<'_> {
    #[inline(always)]
    fn widened(self, mut entry: Entry) -> Option<Entry> {
        let high = u64::from(*self.high_starts.get(entry.slot)?);
        entry.block.start |= high << NARROW_BITS;
        Some(entry)
    }
}

impl Level for WideLevel<'_> {
    fn slots(self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        self.widened(self.nodes.entry(slot)?)
    }

    #[inline(always)]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        self.widened(self.nodes.find(block, word)?)
    }

    #[inline(always)]
    fn prefetch(self, block: Block, word: u32) {
        self.nodes.prefetch(block, word);
    }
}

/// A level below the highest, wide or not, while it is being built.
pub(crate) struct NodeLevel {
    pub nodes: Buffer<Node>,
    pub high_starts: Option<Buffer<u16>>,
}

impl NodeLevel {
    pub fn new(nodes: Buffer<Node>) -> Self {
        Self {
            nodes,
            high_starts: None,
        }
    }

    /// The means to give its nodes blocks in a next level of so many slots.
    pub fn linking_to(&mut self, slots: usize, budget: &Budget) -> Result<Links<'_>> {
        self.high_starts = None;
        if !is_narrow(slots) {
            self.high_starts = Some(budget.buffer(self.nodes.len())?);
        }
        Ok(Links {
            nodes: &mut self.nodes,
            high_starts: self.high_starts.as_deref_mut().unwrap_or_default(),
        })
    }
}

/// Some nodes that are being given their blocks.
pub(crate) struct Links<'a> {
    pub nodes: &'a mut [Node],
    /// Empty unless the level is wide.
    high_starts: &'a mut [u16],
}

impl Links<'_> {
    #[inline(always)]
    pub fn set_block(&mut self, slot: usize, block: Block) {
        self.nodes[slot].set_block(block);
        if let Some(high) = self.high_starts.get_mut(slot) {
            *high = (block.start >> NARROW_BITS) as u16;
        }
    }

    #[inline(always)]
    pub fn block(&self, slot: usize) -> Block {
        let mut block = self.nodes[slot].block();
        if let Some(&high) = self.high_starts.get(slot) {
            block.start |= u64::from(high) << NARROW_BITS;
        }
        block
    }

    /// The same nodes in runs of `len`.
    pub fn chunks(&mut self, len: usize) -> Vec<Links<'_>> {
        let mut high_chunks = self.high_starts.chunks_mut(len);
        let chunk = |nodes| Links {
            nodes,
            high_starts: high_chunks.next().unwrap_or_default(),
        };
        self.nodes.chunks_mut(len).map(chunk).collect()
    }
}

//! The `blocks` layout: a trie in which the words that follow a context fill one block of slots.
//!
//! Each order is one array. An n-gram's slot points to the block of its continuations in the next
//! order's array. A small block is a sorted list and a large one a hash table, so a lookup costs
//! about one cache miss, compares whole word numbers, and a context's words can be listed.
//!
//! Both kinds are ordered hash tables (Amble and Knuth, 1974), a list being one in which every
//! word's home is the first slot. Of two words that want a slot, the one with the lower number,
//! which is the more frequent, gets it. So the slots do not depend on the order of insertion, and a
//! search for an absent word stops as early as one for a present word.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::machine::memory::Buffer;
use crate::{Error, Result};

const CLASS_BITS: u32 = 6;
const CLASS_MASK: u32 = (1 << CLASS_BITS) - 1;
/// The largest block that is a list.
pub(crate) const LIST_SLOTS: u32 = 8;

/// A block's size by its class: exact for lists, then growing by 35%.
const CAPACITIES: [u32; 1 << CLASS_BITS] = {
    let (mut capacities, mut class) = ([0; 1 << CLASS_BITS], 1);
    while class < capacities.len() {
        let before = capacities[class - 1];
        capacities[class] = if before < LIST_SLOTS {
            before + 1
        } else {
            before + (before * 7).div_ceil(20)
        };
        class += 1;
    }
    capacities
};

/// The size of the block for so many words. A hash table is at most two thirds full.
#[inline]
pub(crate) fn capacity_for(words: u32) -> u32 {
    if words <= LIST_SLOTS {
        words
    } else {
        CAPACITIES[class_of(words + words.div_ceil(2)) as usize]
    }
}

#[inline]
fn class_of(capacity: u32) -> u32 {
    if capacity <= LIST_SLOTS {
        capacity
    } else {
        CAPACITIES.partition_point(|&other| other < capacity) as u32
    }
}

/// Checks that an order's slots can be numbered.
pub(crate) fn checked_slots(slots: u64) -> Result<usize> {
    match u32::try_from(slots) {
        Ok(slots) => Ok(slots as usize),
        Err(_) => Err(Error::Limit {
            what: "slots for the n-grams of one order",
            limit: u32::MAX.into(),
            remedy: "use less text or a lower order",
        }),
    }
}

/// The slot of an n-gram below the highest order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// The word's number, inverted, above the class of its block. Zero in an empty slot.
    head: u32,
    /// NaN in a placeholder: an n-gram that is there only because a longer one needs it.
    pub log10_probability: f32,
    pub log10_backoff: f32,
    block_start: u32,
}

/// The slot of an n-gram of the highest order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Leaf {
    head: u32,
    log10_probability: f32,
}

impl Node {
    #[inline(always)]
    pub fn new(word: u32, log10_probability: f32, log10_backoff: f32) -> Self {
        Self {
            head: !word << CLASS_BITS,
            log10_probability,
            log10_backoff,
            block_start: 0,
        }
    }

    #[inline(always)]
    pub fn word(self) -> u32 {
        !self.head >> CLASS_BITS
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.head <= CLASS_MASK
    }

    #[inline(always)]
    pub fn block(self) -> Block {
        Block {
            start: self.block_start,
            capacity: CAPACITIES[(self.head & CLASS_MASK) as usize],
        }
    }

    /// `block.capacity` must come from [`capacity_for`].
    #[inline(always)]
    pub fn set_block(&mut self, block: Block) {
        self.head = self.head & !CLASS_MASK | class_of(block.capacity);
        self.block_start = block.start;
    }
}

/// A [`Node`], or a [`Leaf`], which is a node without a backoff or continuations.
pub(crate) trait Slot: Pod + Send + Sync {
    fn from_node(node: Node) -> Self;
    fn node(self) -> Node;
    fn probability_mut(&mut self) -> &mut f32;
}

impl Slot for Node {
    #[inline(always)]
    fn from_node(node: Node) -> Self {
        node
    }

    #[inline(always)]
    fn node(self) -> Node {
        self
    }

    #[inline(always)]
    fn probability_mut(&mut self) -> &mut f32 {
        &mut self.log10_probability
    }
}

impl Slot for Leaf {
    #[inline(always)]
    fn from_node(node: Node) -> Self {
        Self {
            head: node.head,
            log10_probability: node.log10_probability,
        }
    }

    #[inline(always)]
    fn node(self) -> Node {
        Node {
            head: self.head,
            log10_probability: self.log10_probability,
            ..Node::default()
        }
    }

    #[inline(always)]
    fn probability_mut(&mut self) -> &mut f32 {
        &mut self.log10_probability
    }
}

/// The slots of one context's continuations.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub start: u32,
    pub capacity: u32,
}

impl Block {
    /// Whether this is the default one, which leads nowhere in any layout.
    #[inline(always)]
    pub fn is_nothing(self) -> bool {
        self.start | self.capacity == 0
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.capacity as usize
    }

    /// The slot at which the search for `word` begins.
    #[inline(always)]
    pub fn home(self, word: u32) -> usize {
        let spread = select_unpredictable(self.capacity > LIST_SLOTS, self.capacity, 0);
        self.start as usize
            + ((u64::from(word.wrapping_mul(0x9E37_79B1)) * u64::from(spread)) >> 32) as usize
    }

    /// The index of `word`'s slot. Whatever a damaged table holds, this ends and stays in bounds.
    #[inline(always)]
    pub fn find<S: Slot>(self, slots: &[S], word: u32) -> Option<usize> {
        let (mut at, Range { start, end }) = (self.home(word), self.range());
        for _ in 0..self.capacity {
            let found = slots.get(at)?.node().word();
            if found >= word {
                return (found == word).then_some(at);
            }
            at = if at + 1 == end { start } else { at + 1 };
        }
        None
    }

    /// The slot after `at` in the search for `word`, which has met `found` there; or `at` again if the search ends there.
    #[inline(always)]
    pub fn step(self, found: Node, word: u32, at: usize, taken: usize) -> usize {
        let goes_on = (found.word() < word) & (taken + 1 < self.capacity as usize);
        let next = select_unpredictable(at + 1 == self.range().end, self.start as usize, at + 1);
        select_unpredictable(goes_on, next, at)
    }

    /// Adds a word to a block that has room, or replaces it.
    #[inline(always)]
    pub fn insert<S: Slot>(self, slots: &mut [S], node: Node) {
        let (mut at, Range { start, end }) = (self.home(node.word()), self.range());
        let mut moving = S::from_node(node);
        loop {
            let found = slots[at].node();
            if found.word() >= moving.node().word() {
                let is_done = found.is_empty() || found.word() == moving.node().word();
                moving = std::mem::replace(&mut slots[at], moving);
                if is_done {
                    return;
                }
            }
            at = if at + 1 == end { start } else { at + 1 };
        }
    }
}

/// The arrays of a model that has just been built.
pub(crate) struct Built {
    pub nodes: Vec<Buffer<Node>>,
    pub leaves: Option<Buffer<Leaf>>,
    /// How many n-grams each order has, without placeholders.
    pub ngrams: Vec<u64>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_vocabulary_fits_in_a_block() {
        assert!(capacity_for((1 << 26) - 1) > 1 << 26);
    }

    #[test]
    fn slots_do_not_depend_on_the_order_of_insertion() {
        for words in 1..200u32 {
            let block = Block {
                start: 3,
                capacity: capacity_for(words),
            };
            let fill = |order: &mut dyn Iterator<Item = u32>| {
                let mut slots = vec![Node::default(); block.range().end];
                order.for_each(|n| block.insert(&mut slots, Node::new(2 * n * n, -1.0, 0.0)));
                slots
            };
            let (forwards, backwards) = (fill(&mut (0..words)), fill(&mut (0..words).rev()));
            assert_eq!(
                bytemuck::cast_slice::<_, u8>(&forwards),
                bytemuck::cast_slice::<_, u8>(&backwards)
            );
            for n in 0..words {
                assert_eq!(
                    block
                        .find(&forwards, 2 * n * n)
                        .map(|at| forwards[at].word()),
                    Some(2 * n * n)
                );
                assert_eq!(block.find(&forwards, 2 * n * n + 1), None);
            }
        }
    }
}

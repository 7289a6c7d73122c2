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

/// A block has one of 64 capacities. Its *class* says which, and shares 32 bits with a word.
const CLASS_BITS: u32 = 6;
const CLASS_MASK: u32 = (1 << CLASS_BITS) - 1;

/// The bits that remain for a word's number.
pub(super) const WORD_BITS: u32 = u32::BITS - CLASS_BITS;

/// The bits that a node has for the start of its block. Unit tests have few, so that their models are
/// [wide](super::wide).
pub(crate) const NARROW_BITS: u32 = if cfg!(test) { 12 } else { u32::BITS };

/// The largest block that is a list.
pub(crate) const LIST_SLOTS: u32 = 8;

/// How much larger each hash table's class is than the one before.
const GROWTH_PERCENT: u64 = 35;

/// 2^32 over the golden ratio, which spreads consecutive numbers evenly (Fibonacci hashing).
const HASH_MULTIPLIER: u32 = 0x9E37_79B1;

/// A block's capacity by its class. Lists have a class for every size.
const CAPACITIES: [u32; 1 << CLASS_BITS] = {
    let mut capacities = [0; 1 << CLASS_BITS];
    let mut class = 1;
    while class < capacities.len() {
        let before = capacities[class - 1];
        capacities[class] = if before < LIST_SLOTS {
            before + 1
        } else {
            before + (before as u64 * GROWTH_PERCENT).div_ceil(100) as u32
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

/// The smallest class with at least this capacity.
#[inline]
fn class_of(capacity: u32) -> u32 {
    if capacity <= LIST_SLOTS {
        capacity
    } else {
        CAPACITIES.partition_point(|&other| other < capacity) as u32
    }
}

/// The part of a slot's index that a node has room for.
#[inline(always)]
pub(crate) fn low_part(slot: u64) -> u32 {
    (slot & ((1 << NARROW_BITS) - 1)) as u32
}

/// The slot of an n-gram below the highest order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// The word's number, inverted, above the class of its block. So a zeroed slot holds the highest
    /// number, which no word has, and every search stops there.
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
    /// A node without continuations.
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
            start: self.block_start.into(),
            capacity: CAPACITIES[(self.head & CLASS_MASK) as usize],
        }
    }

    /// `block.capacity` must come from [`capacity_for`].
    #[inline(always)]
    pub fn set_block(&mut self, block: Block) {
        self.head = (self.head & !CLASS_MASK) | class_of(block.capacity);
        self.block_start = low_part(block.start);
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
#[repr(C, packed(4))]
pub(crate) struct Block {
    pub start: u64,
    pub capacity: u32,
}

impl Block {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.capacity == 0
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        let start = self.start as usize;
        start..start + self.capacity as usize
    }

    /// The slot at which the search for `word` begins.
    #[inline(always)]
    pub fn home(self, word: u32) -> usize {
        let spread = select_unpredictable(self.capacity > LIST_SLOTS, self.capacity, 0);
        let hash = word.wrapping_mul(HASH_MULTIPLIER);
        // The hash is taken as a fraction of 2^32, which spares a division.
        let offset = (u64::from(hash) * u64::from(spread)) >> u32::BITS;
        self.start as usize + offset as usize
    }

    /// The index of `word`'s slot. Whatever a damaged table holds, this ends and stays in bounds.
    #[inline(always)]
    pub fn find<S: Slot>(self, slots: &[S], word: u32) -> Option<usize> {
        let Range { start, end } = self.range();
        let mut at = self.home(word);
        for _ in 0..self.capacity {
            let found = slots.get(at)?.node().word();
            if found >= word {
                return (found == word).then_some(at);
            }
            at = if at + 1 == end { start } else { at + 1 };
        }
        None
    }

    /// One step of [`find`](Self::find), without a branch. The search for `word` has taken
    /// `steps_taken` steps and met `found` in the slot `at`. This gives its next slot, or `at` again
    /// if it ends there.
    #[inline(always)]
    pub fn step(self, found: Node, word: u32, at: usize, steps_taken: usize) -> usize {
        let goes_on = (found.word() < word) & (steps_taken + 1 < self.capacity as usize);
        let Range { start, end } = self.range();
        let next = select_unpredictable(at + 1 == end, start, at + 1);
        select_unpredictable(goes_on, next, at)
    }

    /// Adds a word to a block that has room, or replaces it.
    #[inline(always)]
    pub fn insert<S: Slot>(self, slots: &mut [S], node: Node) {
        let Range { start, end } = self.range();
        let mut at = self.home(node.word());
        // A word that loses its slot to a lower one is carried on in its place.
        let mut carried = S::from_node(node);
        loop {
            let found = slots[at].node();
            if found.word() >= carried.node().word() {
                let is_done = found.is_empty() || found.word() == carried.node().word();
                carried = std::mem::replace(&mut slots[at], carried);
                if is_done {
                    return;
                }
            }
            at = if at + 1 == end { start } else { at + 1 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled<'a>(block: Block, words: impl Iterator<Item = &'a u32>) -> Vec<Node> {
        let mut slots = vec![Node::default(); block.range().end];
        for &word in words {
            block.insert(&mut slots, Node::new(word, -1.0, 0.0));
        }
        slots
    }

    #[test]
    fn the_largest_vocabulary_fits_in_a_block() {
        assert!(capacity_for((1 << WORD_BITS) - 1) > 1 << WORD_BITS);
    }

    #[test]
    fn slots_do_not_depend_on_the_order_of_insertion() {
        for count in 1..200u32 {
            let even_words: Vec<u32> = (0..count).map(|n| 2 * n * n).collect();
            let block = Block {
                start: 3,
                capacity: capacity_for(count),
            };
            let forwards = filled(block, even_words.iter());
            let backwards = filled(block, even_words.iter().rev());
            assert_eq!(
                bytemuck::cast_slice::<_, u8>(&forwards),
                bytemuck::cast_slice::<_, u8>(&backwards)
            );
            for word in even_words {
                let slot = block.find(&forwards, word).unwrap();
                assert_eq!(forwards[slot].word(), word);
                assert_eq!(block.find(&forwards, word + 1), None);
            }
        }
    }
}

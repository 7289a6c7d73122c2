//! Lists a model's n-grams, sorted by their words' numbers, in pieces that suit threads.

use super::table::{Node, Slot, Tables};
use crate::machine::vector::prefetch;

/// N-grams of one order, as flat arrays.
#[derive(Clone, Debug, Default)]
pub(super) struct Ngrams {
    pub order: usize,
    /// `order` numbers for each n-gram.
    pub words: Vec<u32>,
    pub nodes: Vec<Node>,
}

impl Ngrams {
    pub fn new(order: usize) -> Self {
        Self { order, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u32], Node)> {
        self.words.chunks_exact(self.order).zip(self.nodes.iter().copied())
    }

    pub fn push(&mut self, words: &[u32], node: Node) {
        self.words.extend_from_slice(words);
        self.nodes.push(node);
    }

    /// The same n-grams in pieces of at most `len`.
    fn pieces(self, len: usize) -> impl Iterator<Item = Self> {
        (0..self.len()).step_by(len).map(move |first| {
            let end = self.len().min(first + len);
            Self {
                order: self.order,
                words: self.words[first * self.order..end * self.order].to_vec(),
                nodes: self.nodes[first..end].to_vec(),
            }
        })
    }

    /// Every continuation of these n-grams. No more than `slots` holds are returned, whatever a
    /// damaged table claims.
    fn continuations<S: Slot>(&self, slots: &[S]) -> Self {
        let mut longer = Self::new(self.order + 1);
        for (index, (words, node)) in self.iter().enumerate() {
            self.nodes.get(index + 16).inspect(|ahead| prefetch(slots, ahead.block().start as usize));
            let first = longer.len();
            let block = slots.get(node.block().range()).unwrap_or_default().iter().map(|slot| slot.node());
            longer.nodes.extend(block.filter(|node| !node.is_empty()).take(slots.len() - first));
            longer.nodes[first..].sort_unstable_by_key(|node| node.word());
            for node in &longer.nodes[first..] {
                longer.words.extend(words.iter().copied().chain([node.word()]));
            }
        }
        longer
    }
}

impl Tables<'_> {
    /// Beginnings of the n-grams of `order`, which [`Self::complete`] turns into them.
    pub fn beginnings(&self, order: usize) -> impl Iterator<Item = Ngrams> + Send {
        let unigrams = Ngrams {
            order: 1,
            words: (0..self.nodes[0].len() as u32).collect(),
            nodes: self.nodes[0].to_vec(),
        };
        // A frequent word alone begins a twentieth of all n-grams, so the pieces are of bigrams.
        let pieces = unigrams.pieces(if order == 1 { 4096 } else { 16 });
        pieces.flat_map(move |unigrams| {
            self.complete(unigrams, order.min(2)).pieces(if order <= 2 { 4096 } else { 256 })
        })
    }

    /// The n-grams of `order` that start with one of `ngrams`, placeholders among them.
    pub fn complete(&self, mut ngrams: Ngrams, order: usize) -> Ngrams {
        while ngrams.order < order {
            ngrams = match self.nodes.get(ngrams.order) {
                Some(nodes) => ngrams.continuations(nodes),
                None => ngrams.continuations(self.leaves.unwrap_or_default()),
            };
        }
        ngrams
    }
}

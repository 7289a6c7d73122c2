//! Scores many tokens at once, one order at a time, so that their cache misses overlap.

use std::hint::select_unpredictable;

use super::table::{Block, Node, Slot, Tables};
use crate::machine::vector::prefetch;
use crate::text::BEGIN;

/// How many tokens are in flight. Their state stays in the nearest cache.
const WINDOW: usize = 1024;
/// How many searches' slots are prefetched at a time, one such burst ahead of their turn. A
/// prefetch waits for its page to be looked up, and the processor overlaps those waits only if no
/// unforeseeable branch lies between them.
const BURST: usize = 16;
/// What KenLM gives a word that an ARPA file does not list.
const UNLISTED: f32 = -100.0;

/// One thread's buffers.
#[derive(Debug, Default)]
pub(super) struct Batch {
    scores: Vec<f32>,
    /// For each token, the length of the longest n-gram found so far that ends in it.
    matched: Vec<u8>,
    /// The n-grams found at the latest order, each with the position of its last token.
    found: Vec<(u32, Node)>,
    searches: Vec<Search>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Search {
    position: u32,
    word: u32,
    block: Block,
}

impl Batch {
    /// Replaces `out` by the log10 probability of each of `words`. Each sentence starts with
    /// `<s>`, whose own score means nothing, and which is a context only if `boundaries` is set.
    pub fn score(&mut self, tables: &Tables<'_>, words: &[u32], boundaries: bool, out: &mut Vec<f32>) {
        out.clear();
        for first in (0..words.len()).step_by(WINDOW) {
            // The tokens just before the window are scored again, as its history.
            let history = first.min(tables.order() - 1);
            let window = &words[first - history..words.len().min(first + WINDOW)];
            self.start(tables.nodes[0], window, boundaries);
            for (nodes, order) in tables.nodes[1..].iter().zip(2..) {
                self.extend(nodes, window, order);
            }
            if let Some(leaves) = tables.leaves {
                self.extend(leaves, window, tables.order() as u8);
            }
            out.extend_from_slice(&self.scores[history..window.len()]);
        }
    }

    fn start(&mut self, unigrams: &[Node], words: &[u32], boundaries: bool) {
        self.found.clear();
        self.found.extend((0..).zip(words).map(|(position, &word)| (position, unigrams[word as usize])));
        self.scores.clear();
        self.scores.extend(self.found.iter().map(|(_, node)| {
            if node.log10_probability.is_nan() { UNLISTED } else { node.log10_probability }
        }));
        if !boundaries {
            self.found.retain(|(position, _)| words[*position as usize] != BEGIN);
        }
        self.matched.clear();
        self.matched.extend(words.iter().map(|&word| u8::from(word != BEGIN)));
        // What follows the window is never extended.
        self.scores.push(0.0);
        self.matched.push(0);
    }

    /// Takes the n-grams found so far as the contexts of the tokens after them. Each such token
    /// gets the backoff, unless the longer n-gram turns out to be there.
    #[inline(always)]
    fn extend<S: Slot>(&mut self, slots: &[S], words: &[u32], order: u8) {
        let Self { scores, matched, found, searches } = self;
        searches.resize(searches.len().max(found.len() + 1), Search::default());
        let mut len = 0;
        for &(before, context) in &*found {
            let (position, block) = (before as usize + 1, context.block());
            scores[position] += context.log10_backoff;
            searches[len] =
                Search { position: position as u32, word: words[position.min(words.len() - 1)], block };
            // An n-gram is never there without its shorter form.
            len += usize::from((matched[position] == order - 1) & (block.capacity > 0));
        }

        let searches = &searches[..len];
        let fetch = |search: &Search| {
            let home = search.block.home(search.word);
            prefetch(slots, home);
            prefetch(slots, home + search.block.capacity.min(4) as usize - 1);
        };
        searches.iter().take(BURST).for_each(fetch);
        let mut len = 0;
        for (index, search) in searches.iter().enumerate() {
            if index % BURST == 0 {
                searches.iter().skip(index + BURST).take(BURST).for_each(fetch);
            }
            let slot = search.block.find(slots, search.word);
            let node = slots.get(slot.unwrap_or(0)).map_or(Node::default(), |slot| slot.node());
            let (position, is_there) = (search.position as usize, slot.is_some());
            let is_listed = is_there & !node.log10_probability.is_nan();
            scores[position] = select_unpredictable(is_listed, node.log10_probability, scores[position]);
            matched[position] += u8::from(is_there);
            found[len] = (search.position, node);
            len += usize::from(is_there);
        }
        found.truncate(len);
    }
}

//! Finds many n-grams at once in the finished levels, to learn where longer ones belong.

use std::hint::select_unpredictable;

use super::blocks::{Block, Node};
use super::level::{Level, Search};
use super::listing::Ngrams;
use super::tables::{Tables, with_level};
use crate::machine::probes::Probes;

/// The slot of an n-gram that was not found.
const NOWHERE: usize = usize::MAX;

/// How many n-grams are looked for at once.
const BATCH: usize = 1024;

/// Some n-grams of the order above the finished levels. Each has two *shorter forms*: its context,
/// without the last word, and its suffix, without the first.
pub(crate) struct Located {
    pub(super) nodes: Vec<Node>,
    /// The slot of the context of each of the `nodes`.
    pub(super) context_slots: Vec<usize>,
    /// The n-grams that are not among those, since their contexts are missing.
    pub(super) homeless: Ngrams,
    /// The words of the shorter forms that are missing, with repeats.
    pub(super) missing: Vec<u32>,
}

impl Tables<'_> {
    /// `ngrams` are of the next order.
    pub(crate) fn locate_shorter_forms(&self, ngrams: Ngrams) -> Located {
        let length = self.order();
        let forms = |first_word: usize| {
            let all = ngrams.words.chunks_exact(length + 1);
            all.map(move |ngram| &ngram[first_word..first_word + length])
        };
        let mut locator = Locator::default();
        let mut missing = Vec::new();
        let mut slots = Vec::with_capacity(ngrams.len());
        // The suffixes come first, so that the contexts' slots are what remains.
        for first_word in [1, 0] {
            locator.locate_all(self, &ngrams, first_word, &mut slots);
            if slots.contains(&NOWHERE) {
                let absent = forms(first_word)
                    .zip(&slots)
                    .filter(|&(_, &slot)| slot == NOWHERE);
                missing.extend(absent.flat_map(|(form, _)| form));
            }
        }

        let mut homeless = Ngrams::new(ngrams.order);
        let mut nodes = Vec::new();
        if missing.is_empty() {
            nodes = ngrams.nodes;
        } else {
            for ((words, node), &slot) in ngrams.iter().zip(&slots) {
                if slot == NOWHERE {
                    homeless.push(words, node);
                } else {
                    nodes.push(node);
                }
            }
            slots.retain(|&slot| slot != NOWHERE);
        }
        Located {
            nodes,
            context_slots: slots,
            homeless,
            missing,
        }
    }

    /// The slot of each of `ngrams`, all of which are in the highest level.
    pub(super) fn slots_of(&self, ngrams: &Ngrams) -> Vec<usize> {
        let mut slots = Vec::new();
        Locator::default().locate_all(self, ngrams, 0, &mut slots);
        slots
    }
}

#[derive(Default)]
struct Locator {
    /// The continuations of as much of each n-gram as has been found.
    blocks: Vec<Block>,
    searches: Vec<Search>,
    probes: Probes,
}

impl Locator {
    /// Replaces `slots` by those in the highest level of `ngrams` from their `first_word` on.
    fn locate_all(
        &mut self,
        tables: &Tables<'_>,
        ngrams: &Ngrams,
        first_word: usize,
        slots: &mut Vec<usize>,
    ) {
        slots.resize(ngrams.len(), 0);
        let batches = ngrams.words.chunks(BATCH * ngrams.order);
        for (words, slots) in batches.zip(slots.chunks_mut(BATCH)) {
            let nth_words = |depth: usize| words[first_word + depth..].iter().step_by(ngrams.order);
            self.blocks.clear();
            for (slot, &word) in slots.iter_mut().zip(nth_words(0)) {
                *slot = word as usize;
            }
            if tables.order() == 1 {
                continue;
            }
            with_level!(tables.levels[0], level => {
                self.blocks.extend(nth_words(0).map(|&word| level.unigram(word).block));
            });
            for (depth, &level) in tables.levels.iter().enumerate().skip(1) {
                with_level!(level, level => self.extend(level, nth_words(depth), slots));
            }
        }
    }

    /// Takes each n-gram of a batch one word further.
    fn extend<'w>(
        &mut self,
        level: impl Level,
        words: impl Iterator<Item = &'w u32>,
        slots: &mut [usize],
    ) {
        let blocks = &mut self.blocks[..];
        self.searches.clear();
        for (position, (&word, block)) in (0..).zip(words.zip(blocks.iter_mut())) {
            let cursor = std::mem::take(block);
            if !cursor.is_empty() {
                self.searches.push(Search {
                    position,
                    word,
                    cursor,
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

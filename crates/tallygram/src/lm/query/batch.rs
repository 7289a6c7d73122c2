//! Scores many tokens at once, one order at a time, so that their cache misses overlap.

use std::hint::select_unpredictable;

use crate::lm::layout::blocks::Block;
use crate::lm::layout::level::{Level, Search};
use crate::lm::layout::tables::{Tables, listed, with_level};
use crate::machine::probes::Probes;
use crate::text::BEGIN;

/// How many tokens are in flight. Their state stays in the nearest cache.
const WINDOW: usize = 1024;

/// One thread's buffers.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    scores: Vec<f32>,
    /// For each token, the length of the longest n-gram found so far that ends in it.
    matched: Vec<u8>,
    /// The n-grams found at the latest order.
    found: Vec<Found>,
    searches: Vec<Search>,
    probes: Probes,
}

#[derive(Clone, Copy, Debug)]
struct Found {
    /// That of its last token.
    position: u32,
    log10_backoff: f32,
    block: Block,
}

impl Batch {
    /// Replaces `out` by the log10 probability of each of `words`. Each sentence starts with
    /// `<s>`, whose own score means nothing, and which is a context only if `boundaries` is set.
    pub(crate) fn score(
        &mut self,
        tables: &Tables<'_>,
        words: &[u32],
        boundaries: bool,
        out: &mut Vec<f32>,
    ) {
        out.clear();
        for first in (0..words.len()).step_by(WINDOW) {
            // The tokens just before the window are scored again, as its history.
            let history = first.min(tables.order() - 1);
            let window = &words[first - history..words.len().min(first + WINDOW)];
            with_level!(tables.levels[0], level => self.start(level, window, boundaries));
            for (&level, order) in tables.levels[1..].iter().zip(2..) {
                with_level!(level, level => self.extend(level, window, order));
            }
            out.extend_from_slice(&self.scores[history..window.len()]);
        }
    }

    fn start(&mut self, unigrams: impl Level, words: &[u32], boundaries: bool) {
        self.found.clear();
        self.scores.clear();
        self.found.extend((0..).zip(words).map(|(position, &word)| {
            unigrams.prefetch_unigram(words[(position as usize + 48).min(words.len() - 1)]);
            let entry = unigrams.entry(word as usize).unwrap_or_default();
            self.scores.push(listed(entry));
            Found {
                position,
                log10_backoff: entry.log10_backoff,
                block: entry.block,
            }
        }));
        if !boundaries {
            self.found
                .retain(|found| words[found.position as usize] != BEGIN);
        }
        self.matched.clear();
        self.matched
            .extend(words.iter().map(|&word| u8::from(word != BEGIN)));
        // What follows the window is never extended.
        self.scores.push(0.0);
        self.matched.push(0);
    }

    /// Takes the n-grams found so far as the contexts of the tokens after them. Each such token
    /// gets the backoff, unless the longer n-gram turns out to be there.
    fn extend<L: Level>(&mut self, level: L, words: &[u32], order: u8) {
        let Self {
            scores,
            matched,
            found,
            searches,
            probes,
        } = self;
        searches.resize(searches.len().max(found.len() + 1), Search::default());
        let mut len = 0;
        for (index, context) in found.iter().enumerate() {
            let position = context.position as usize + 1;
            scores[position] += context.log10_backoff;
            let (block, word, is_promising) = if L::REVERSED {
                // The token's own match is the next one, if it has any. -0 marks what is no context.
                let block = found[(index + 1).min(found.len() - 1)].block;
                let is_context = context.log10_backoff.to_bits() != (-0.0f32).to_bits();
                (
                    block,
                    words[(position + 1).saturating_sub(order.into())],
                    !block.is_nothing() & is_context,
                )
            } else {
                (
                    context.block,
                    words[position.min(words.len() - 1)],
                    context.block.capacity > 0,
                )
            };
            searches[len] = Search {
                position: position as u32,
                word,
                block,
            };
            // An n-gram is never there without its shorter form.
            len += usize::from((matched[position] == order - 1) & is_promising);
        }
        if L::REVERSED {
            searches[..len].iter_mut().for_each(|search| {
                (search.block, search.word) = level.aim(search.block, search.word)
            });
        }

        let (searches, mut len) = (&searches[..len], 0);
        let (scores, matched, longer) = (&mut scores[..], &mut matched[..], &mut found[..]);
        level.find_all(
            searches,
            probes,
            #[inline(always)]
            |search, is_there, entry| {
                let position = search.position as usize;
                let is_listed = is_there & !entry.log10_probability.is_nan();
                scores[position] =
                    select_unpredictable(is_listed, entry.log10_probability, scores[position]);
                matched[position] += u8::from(is_there);
                longer[len] = Found {
                    position: search.position,
                    log10_backoff: entry.log10_backoff,
                    block: entry.block,
                };
                len += usize::from(is_there);
            },
        );
        found.truncate(len);
    }
}

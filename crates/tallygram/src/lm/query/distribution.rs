//! The probability of every word after a history.

use crate::lm::layout::any_tables::{AnyTables, with_tables};
use crate::lm::layout::kenlm::{ReversedLevel, ReversedTables};
use crate::lm::layout::level::{Entry, Level, or_unlisted};
use crate::lm::layout::tables::{Tables, with_level};
use crate::text::BEGIN;

impl AnyTables<'_> {
    /// Replaces `out` by every word's log10 probability after `history`. The `unused` words have none.
    pub(super) fn distribution(&self, history: &[u32], unused: &[u32], out: &mut Vec<f32>) {
        out.clear();
        with_tables!(self, tables => tables.score_every_word(history, out));
        for &word in unused.iter().chain([&BEGIN]) {
            out[word as usize] = f32::NEG_INFINITY;
        }
    }
}

/// The ends of `history` that a model of this order could have as contexts, the shortest first.
fn possible_contexts(history: &[u32], order: usize) -> impl Iterator<Item = &[u32]> {
    let longest = history.len().min(order - 1);
    (1..=longest).map(|length| &history[history.len() - length..])
}

/// A word that is listed after one context pays the backoffs of all longer ones. Given each
/// context's, this has their sum for each length of context, from 0 up.
fn backoffs_to_pay(log10_backoffs: impl Iterator<Item = f32>) -> Vec<f32> {
    let log10_backoffs: Vec<f32> = log10_backoffs.collect();
    (0..=log10_backoffs.len())
        .map(|length| log10_backoffs[length..].iter().sum())
        .collect()
}

impl Tables<'_> {
    /// Starts from the unigrams, and lets each longer context overwrite the words that it lists.
    fn score_every_word(&self, history: &[u32], out: &mut Vec<f32>) {
        let contexts: Vec<Entry> = possible_contexts(history, self.order())
            .map_while(|context| self.locate(context))
            .collect();
        let log10_backoffs = backoffs_to_pay(contexts.iter().map(|context| context.log10_backoff));

        let log10_backoff = log10_backoffs[0];
        with_level!(self.levels[0], level => out.extend((0..level.slots()).map(|word| {
            let unigram = level.entry(word).unwrap_or_default();
            or_unlisted(unigram.log10_probability) + log10_backoff
        })));
        for (length, context) in (1..).zip(&contexts) {
            let log10_backoff = log10_backoffs[length];
            for entry in self.levels[length].entries(context.block) {
                if !entry.log10_probability.is_nan()
                    && let Some(score) = out.get_mut(entry.word as usize)
                {
                    *score = entry.log10_probability + log10_backoff;
                }
            }
        }
    }
}

impl<L: ReversedLevel> ReversedTables<L> {
    /// These tables cannot list what follows a context, so every word is looked up.
    fn score_every_word(&self, history: &[u32], out: &mut Vec<f32>) {
        let contexts =
            possible_contexts(history, self.order()).map_while(|context| self.locate(context));
        let log10_backoffs = backoffs_to_pay(contexts.map(|context| context.log10_backoff));
        let longest_context = log10_backoffs.len() - 1;

        for word in 0..self.words() as u32 {
            let earlier = history.iter().rev().copied().take(longest_context);
            let mut score = 0.0;
            for (ngram, log10_backoff) in self.suffixes(word, earlier).zip(&log10_backoffs) {
                score = or_unlisted(ngram.log10_probability) + log10_backoff;
            }
            out.push(score);
        }
    }
}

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

/// The ends of a history that a native model has as contexts.
pub(super) struct NativeContexts<'t, 'a> {
    pub tables: &'t Tables<'a>,
    /// The shortest first.
    pub entries: Vec<Entry>,
    /// As [`backoffs_to_pay`] gives them.
    pub log10_backoffs: Vec<f32>,
}

impl<'t, 'a> NativeContexts<'t, 'a> {
    pub fn new(tables: &'t Tables<'a>, history: &[u32]) -> Self {
        let entries: Vec<Entry> = possible_contexts(history, tables.order())
            .map_while(|context| tables.locate(context))
            .collect();
        Self {
            tables,
            log10_backoffs: backoffs_to_pay(entries.iter().map(|context| context.log10_backoff)),
            entries,
        }
    }

    pub fn log10_probability(&self, word: u32) -> f32 {
        let unigram = self.tables.unigram(word);
        let mut score = or_unlisted(unigram.log10_probability) + self.log10_backoffs[0];
        for (length, context) in (1..).zip(&self.entries) {
            // An n-gram is never there without its suffix.
            let Some(entry) = self.tables.levels[length].find(context.block, word) else {
                break;
            };
            if !entry.log10_probability.is_nan() {
                score = entry.log10_probability + self.log10_backoffs[length];
            }
        }
        score
    }
}

/// The same for a KenLM file.
pub(super) struct KenlmContexts<'t, L> {
    tables: &'t ReversedTables<L>,
    history: &'t [u32],
    log10_backoffs: Vec<f32>,
}

impl<'t, L: ReversedLevel> KenlmContexts<'t, L> {
    pub fn new(tables: &'t ReversedTables<L>, history: &'t [u32]) -> Self {
        let contexts =
            possible_contexts(history, tables.order()).map_while(|context| tables.locate(context));
        Self {
            tables,
            history,
            log10_backoffs: backoffs_to_pay(contexts.map(|context| context.log10_backoff)),
        }
    }

    #[inline]
    pub fn log10_probability(&self, word: u32) -> f32 {
        let longest_context = self.log10_backoffs.len() - 1;
        let earlier = self.history.iter().rev().copied().take(longest_context);
        let ngrams = self.tables.suffixes(word, earlier);
        let mut score = 0.0;
        for (ngram, log10_backoff) in ngrams.zip(&self.log10_backoffs) {
            score = or_unlisted(ngram.log10_probability) + log10_backoff;
        }
        score
    }
}

impl Tables<'_> {
    /// Starts from the unigrams, and lets each longer context overwrite the words that it lists.
    fn score_every_word(&self, history: &[u32], out: &mut Vec<f32>) {
        let contexts = NativeContexts::new(self, history);
        let log10_backoff = contexts.log10_backoffs[0];
        with_level!(self.levels[0], level => out.extend((0..level.slots()).map(|word| {
            let unigram = level.entry(word).unwrap_or_default();
            or_unlisted(unigram.log10_probability) + log10_backoff
        })));
        for (length, context) in (1..).zip(&contexts.entries) {
            let log10_backoff = contexts.log10_backoffs[length];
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
        let contexts = KenlmContexts::new(self, history);
        out.extend((0..self.words() as u32).map(|word| contexts.log10_probability(word)));
    }
}

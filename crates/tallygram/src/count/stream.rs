//! The sorted n-grams of estimation, from counts that were made and sorted elsewhere.

use std::cmp::Ordering;
use std::sync::Arc;

use super::gram::{Gram, MAX_TOKENS, SortedGrams, TOO_MANY_TOKENS};
use crate::machine::budget::{Budget, GrowingBuffer};
use crate::text::{BEGIN, END};
use crate::{Error, ErrorKind, Result};

/// A partition is closed at the first new previous word after so many grams.
const PARTITION_GRAMS: usize = 1 << 15;

/// The order of a stream: by context, newest word first, and then by the last word.
pub(crate) fn stream_order(a: &[u32], b: &[u32]) -> Ordering {
    let context_of_a = a.iter().rev().skip(1);
    let context_of_b = b.iter().rev().skip(1);
    context_of_a
        .cmp(context_of_b)
        .then_with(|| a.last().cmp(&b.last()))
}

/// Collects n-grams that arrive in [`stream_order`].
pub(crate) struct GramStream {
    order: usize,
    boundaries: bool,
    skips_unknown: bool,
    word_counts: Vec<u64>,
    tokens: u64,
    grams: GrowingBuffer<Gram>,
    partition_starts: Vec<usize>,
    /// Empty until one has been pushed.
    previous_ngram: Vec<u32>,
}

impl GramStream {
    pub fn new(vocabulary_size: usize, order: usize, boundaries: bool, budget: &Budget) -> Self {
        Self {
            order,
            boundaries,
            skips_unknown: false,
            word_counts: vec![0; vocabulary_size],
            tokens: 0,
            grams: GrowingBuffer::new(budget),
            partition_starts: Vec::new(),
            previous_ngram: Vec::new(),
        }
    }

    /// As [`SortedGrams::skips_unknown`].
    pub fn skipping_unknown(mut self, skips_unknown: bool) -> Self {
        self.skips_unknown = skips_unknown;
        self
    }

    /// `ngram` is a token with as much of its history as the order allows.
    pub fn push(&mut self, ngram: &[u32], count: u64) -> Result<()> {
        let Some((&word, context)) = ngram.split_last() else {
            return Err(bad_ngram(ngram, "is empty"));
        };
        self.check(ngram, context, count)?;
        let tokens = self.tokens.saturating_add(count);
        if tokens > MAX_TOKENS {
            return Err(TOO_MANY_TOKENS);
        }
        self.tokens = tokens;
        self.word_counts[word as usize] += count;

        let shared_len = self.shared_len(context);
        if shared_len == 0 && self.needs_new_partition() {
            self.partition_starts.push(self.grams.len());
        }
        ngram.clone_into(&mut self.previous_ngram);
        let gram = Gram::new(word, count, shared_len as u8, context.len() as u8);
        self.grams.extend_from_slice(&[gram])
    }

    /// Fails unless `ngram`, which is `context` and one more word, can come next.
    fn check(&self, ngram: &[u32], context: &[u32], count: u64) -> Result<()> {
        let starts_sentence = self.boundaries && context.first() == Some(&BEGIN);
        let after_start = &ngram[usize::from(starts_sentence)..];
        let is_token = |&word: &u32| (word as usize) < self.word_counts.len() && word != BEGIN;
        if !after_start.iter().all(is_token) || context.contains(&END) {
            let problem = "has an unknown word number or a misplaced boundary";
            return Err(bad_ngram(ngram, problem));
        }

        let may_be_short = starts_sentence || !self.boundaries || self.skips_unknown;
        if ngram.len() > self.order || (ngram.len() < self.order && !may_be_short) {
            return Err(bad_ngram(ngram, "does not have the model's order"));
        }

        let previous = &self.previous_ngram;
        let is_in_order = previous.is_empty() || stream_order(previous, ngram).is_lt();
        if count == 0 || !is_in_order {
            let problem = "is out of order, repeated or counted zero times";
            return Err(bad_ngram(ngram, problem));
        }
        Ok(())
    }

    /// The [`Gram::shared_len`] of the next gram.
    fn shared_len(&self, context: &[u32]) -> usize {
        let Some((_, previous_context)) = self.previous_ngram.split_last() else {
            return 0;
        };
        // Short contexts that are equal also share the empty places before the sentence's start.
        if previous_context == context {
            return self.order - 1;
        }
        let newest_first = previous_context.iter().rev().zip(context.iter().rev());
        newest_first.take_while(|(a, b)| a == b).count()
    }

    fn needs_new_partition(&self) -> bool {
        match self.partition_starts.last() {
            Some(start) => self.grams.len() - start >= PARTITION_GRAMS,
            None => true,
        }
    }

    /// The size of the grams that have been pushed.
    pub fn bytes(&self) -> usize {
        size_of_val::<[Gram]>(&self.grams)
    }

    pub fn finish(self) -> SortedGrams {
        let mut partitions = Vec::new();
        if self.order > 1 {
            let mut bounds = self.partition_starts;
            bounds.push(self.grams.len());
            partitions.extend(bounds.windows(2).map(|pair| pair[0]..pair[1]));
        }
        SortedGrams {
            grams: Arc::new(self.grams),
            partitions,
            order: self.order,
            boundaries: self.boundaries,
            skips_unknown: self.skips_unknown,
            word_counts: self.word_counts,
        }
    }
}

#[cold]
fn bad_ngram(ngram: &[u32], problem: &str) -> Error {
    let problem = format!("the n-gram {ngram:?} of the counts {problem}");
    Error::refused(ErrorKind::Malformed, problem)
}

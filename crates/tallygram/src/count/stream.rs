//! The sorted n-grams of estimation, from counts that were made and sorted elsewhere.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::sort::{Gram, SortedGrams, TOO_MANY_TOKENS};
use crate::machine::budget::{Budget, Spool};
use crate::text::{BEGIN, END};
use crate::{Error, Result};

/// A partition is closed at the first new previous word after so many grams.
const PARTITION_GRAMS: usize = 1 << 15;

/// The order of a stream: by context, newest word first, and then by the last word.
pub(crate) fn stream_order(a: &[u32], b: &[u32]) -> Ordering {
    a.iter()
        .rev()
        .skip(1)
        .cmp(b.iter().rev().skip(1))
        .then_with(|| a.last().cmp(&b.last()))
}

pub(crate) struct GramStream {
    order: usize,
    boundaries: bool,
    counts: Vec<u64>,
    tokens: u64,
    grams: Spool<Gram>,
    /// Where each partition starts.
    starts: Vec<usize>,
    previous: Vec<u32>,
}

impl GramStream {
    pub fn new(words: usize, order: usize, boundaries: bool, budget: &Budget) -> Self {
        let (counts, grams) = (vec![0; words], Spool::new(budget));
        Self {
            order,
            boundaries,
            counts,
            tokens: 0,
            grams,
            starts: Vec::new(),
            previous: Vec::new(),
        }
    }

    /// `ngram` is a token with as much of its history as the order allows.
    pub fn push(&mut self, ngram: &[u32], count: u64) -> Result<()> {
        let refusal = |problem| {
            Err(Error::Data(format!(
                "the n-gram {ngram:?} of the counts {problem}"
            )))
        };
        let Some((&word, context)) = ngram.split_last() else {
            return refusal("is empty");
        };
        let from_start = self.boundaries && context.first() == Some(&BEGIN);
        let is_known = |&word: &u32| (word as usize) < self.counts.len() && word != BEGIN;
        if !ngram[usize::from(from_start)..].iter().all(is_known) || context.contains(&END) {
            return refusal("has an unknown word number or a misplaced boundary");
        } else if ngram.len() > self.order
            || ngram.len() < self.order && self.boundaries && !from_start
        {
            return refusal("does not have the model's order");
        } else if count == 0
            || !self.previous.is_empty() && stream_order(&self.previous, ngram).is_ge()
        {
            return refusal("is out of order, repeated or counted zero times");
        }
        self.tokens = self
            .tokens
            .checked_add(count)
            .filter(|&sum| sum <= u32::MAX.into())
            .ok_or(TOO_MANY_TOKENS)?;
        self.counts[word as usize] += count;

        let shared = match self.previous.split_last() {
            None => 0,
            Some((_, before)) if before == context => self.order - 1,
            Some((_, before)) => before
                .iter()
                .rev()
                .zip(context.iter().rev())
                .take_while(|(a, b)| a == b)
                .count(),
        };
        if shared == 0
            && self
                .starts
                .last()
                .is_none_or(|start| self.grams.len() - start >= PARTITION_GRAMS)
        {
            self.starts.push(self.grams.len());
        }
        ngram.clone_into(&mut self.previous);
        let gram = Gram {
            word,
            count: count as u32,
            shared: shared as u16,
            depth: context.len() as u16,
        };
        self.grams.extend_from_slice(&[gram])
    }

    pub fn finish(self) -> SortedGrams {
        let Self {
            order,
            boundaries,
            counts,
            grams,
            mut starts,
            ..
        } = self;
        starts.push(grams.len());
        let partitions: Vec<Range<usize>> = starts
            .windows(2)
            .filter(|_| order > 1)
            .map(|pair| pair[0]..pair[1])
            .collect();
        SortedGrams {
            grams: Arc::new(grams),
            partitions,
            order,
            boundaries,
            counts,
        }
    }
}

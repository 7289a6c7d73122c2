//! The n-grams that pruning has spared so far, with all that is needed to smooth them.
//!
//! Each order lies in one array, partition after partition, and an n-gram's suffix is in its own
//! partition. So threads work on whole partitions, and pass through a file in order. Only the link from
//! an n-gram to its continuations leaves the partition. It goes by the number that each context got
//! before any pruning, so no cut has to mend it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::lm::estimate::discounts::{CountsOfCounts, InterpolatedDiscounts};
use crate::lm::estimate::probabilities::{Estimator, Fit};
use crate::lm::estimate::smoothing::Smoother;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::{JobContext, Result};

/// The number of an n-gram that is no context, or that is not kept.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    pub word: u32,
    /// Its place in the partition's order below; at order 2, the word.
    pub suffix: u32,
    /// Its number among the contexts of the order above, or [`NONE`].
    pub as_context: u32,
    /// Each kept n-gram that ends in it counts once, and each pruned one as often as it occurs.
    pub count: f32,
    /// What it lends to its suffix's count, as smoothing last found.
    pub loan: f32,
    /// As smoothing last found.
    pub probability: f32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Context {
    pub number: u32,
    /// How many candidates continue it. They follow those of the context before.
    pub len: u32,
    /// The discounts of its pruned n-grams, which all words share.
    pub pruned_discounts: f32,
    /// The rest of their counts, which only the words that are not kept share.
    pub pruned_count: f32,
    /// As smoothing last found.
    pub backoff: f32,
}

/// How much of one order a partition has.
#[derive(Clone, Copy, Default)]
pub(super) struct Share {
    pub ngrams: usize,
    /// Some may have no candidates, and then their other fields mean nothing.
    pub contexts: usize,
    /// How many contexts it had before any pruning.
    pub context_numbers: usize,
}

/// One order above 1.
pub(super) struct Level {
    pub ngrams: Buffer<Candidate>,
    /// For each of them, the bits of a float that is not negative, which sort as it does. They lie
    /// apart because choosing among the n-grams reads nothing else.
    pub importances: Buffer<u32>,
    pub contexts: Buffer<Context>,
    /// By partition.
    pub shares: Vec<Share>,
}

/// What one partition has of a [`Level`].
pub(super) struct Piece<'a> {
    pub ngrams: &'a mut [Candidate],
    pub importances: &'a mut [u32],
    pub contexts: &'a mut [Context],
    /// The lowest number that one of its contexts can have.
    pub first_number: u32,
}

impl Level {
    /// With room for each partition's share.
    pub fn new(shares: Vec<Share>, job: &JobContext) -> Result<Self> {
        let ngrams = shares.iter().map(|share| share.ngrams).sum();
        let contexts = shares.iter().map(|share| share.contexts).sum();
        Ok(Self {
            importances: job.budget().buffer(ngrams)?,
            contexts: job.budget().buffer(contexts)?,
            ngrams: job.budget().buffer(ngrams)?,
            shares,
        })
    }

    /// By partition.
    pub fn pieces(&mut self) -> Vec<Piece<'_>> {
        let mut ngrams = &mut self.ngrams[..];
        let mut importances = &mut self.importances[..];
        let mut contexts = &mut self.contexts[..];
        let mut first_number = 0;
        let mut pieces = Vec::new();
        for share in &self.shares {
            pieces.push(Piece {
                ngrams: take_first(&mut ngrams, share.ngrams),
                importances: take_first(&mut importances, share.ngrams),
                contexts: take_first(&mut contexts, share.contexts),
                first_number,
            });
            first_number += share.context_numbers as u32;
        }
        pieces
    }

    /// How many contexts it had before any pruning.
    pub fn context_numbers(&self) -> usize {
        self.shares.iter().map(|share| share.context_numbers).sum()
    }

    /// Each partition's part of `values`, which has one for each context's number.
    pub fn split_by_context<'a, T>(&self, values: &'a mut [T]) -> Vec<&'a mut [T]> {
        let lengths = self.shares.iter().map(|share| share.context_numbers);
        split_by_lengths(values, lengths).collect()
    }
}

/// Takes so many values off the front of `values`.
pub(super) fn take_first<'a, T>(values: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    let (first, rest) = std::mem::take(values).split_at_mut(len);
    *values = rest;
    first
}

/// What no cut changes.
pub(super) struct Basis<'a> {
    pub estimator: Estimator<'a>,
    pub boundaries: bool,
    /// How often each word occurs.
    pub word_counts: Vec<u64>,
    /// Of the whole model, by order from 1. The discounts follow from them.
    pub counts_of_counts: Vec<CountsOfCounts>,
    /// Each word's number among the bigrams' contexts, or [`NONE`].
    pub words_as_contexts: Vec<u32>,
}

impl Basis<'_> {
    pub fn fit(&self, unigram_counts: &[u64], job: &JobContext) -> Fit {
        self.estimator.fit(
            &self.word_counts,
            unigram_counts,
            &self.counts_of_counts,
            self.boundaries,
            job,
        )
    }
}

/// By order from 2.
pub(super) fn discounts_above_unigrams(fit: &Fit) -> Vec<InterpolatedDiscounts> {
    let smoothers = fit.smoothers[1..].iter();
    smoothers.filter_map(Smoother::discounts).collect()
}

pub(super) struct Candidates<'a> {
    pub basis: Arc<Basis<'a>>,
    /// Of the same kind as a [`Candidate::count`].
    pub unigram_counts: Vec<u64>,
    /// By order from 2. There is at least one.
    pub levels: Vec<Level>,
}

impl Candidates<'_> {
    /// How many n-grams there are above order 1.
    pub fn len(&self) -> usize {
        self.levels.iter().map(|level| level.ngrams.len()).sum()
    }

    /// For each partition, its piece of each order from 2.
    pub fn partitions(&mut self) -> Vec<Vec<Piece<'_>>> {
        let mut partitions = Vec::new();
        partitions.resize_with(self.levels[0].shares.len(), Vec::new);
        for level in &mut self.levels {
            for (partition, piece) in partitions.iter_mut().zip(level.pieces()) {
                partition.push(piece);
            }
        }
        partitions
    }
}

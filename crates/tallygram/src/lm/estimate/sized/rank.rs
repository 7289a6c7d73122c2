//! Which candidates to keep.
//!
//! An n-gram's *importance* is the greatest gain of itself and of the longer n-grams that start or end
//! with it, which need it. The most important are kept, and of equal ones the shorter first.

use rayon::prelude::*;

use super::candidates::{Candidates, Piece, take_first};
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::{JobContext, Result};

/// An importance is found in two halves of so many bits, each with a histogram.
const HALF_BITS: u32 = 16;

/// The fewest importances that are worth a histogram of their own.
const LEAST_CHUNK_LEN: usize = 1 << 20;

/// The n-grams above the threshold stay, and some of those at it.
pub(super) struct Choice {
    pub threshold: u32,
    /// By order from 2, and then by partition.
    pub quotas: Vec<Vec<Quota>>,
}

/// What stays of one order of one partition.
#[derive(Clone, Copy, Default)]
pub(super) struct Quota {
    pub ngrams: usize,
    /// How many of them are at the threshold. They are the first that are.
    pub ties: usize,
}

impl Candidates<'_> {
    /// Turns the gains into importances, from the highest order down.
    pub fn protect_shorter_forms(&mut self, job: &JobContext) -> Result<()> {
        // For each context of the order above, the greatest importance of its continuations.
        let mut needs = Buffer::<u32>::zeroed(0)?;
        for index in (1..self.levels.len()).rev() {
            let (below, from_here) = self.levels.split_at_mut(index);
            let level = &mut from_here[0];
            let mut new_needs = job.budget().buffer(level.context_numbers())?;
            let need_pieces = level.split_by_context(&mut new_needs);
            let pieces = level.pieces().into_iter().zip(below[index - 1].pieces());
            job.map(
                pieces.zip(need_pieces),
                || (),
                |(), ((mut piece, lower), new_needs)| {
                    raise_to_needs(&mut piece, &needs);
                    hand_down(piece, lower.importances, new_needs);
                },
            )?;
            needs = new_needs;
        }
        let bigrams = self.levels[0].pieces().into_iter();
        job.map(
            bigrams,
            || (),
            |(), mut piece| raise_to_needs(&mut piece, &needs),
        )?;
        Ok(())
    }

    /// The `count` most important n-grams. There must be so many.
    pub fn choose(&mut self, count: usize) -> Choice {
        let high_halves = self.histogram(|bits| Some(bits >> HALF_BITS));
        let (high_half, left) = bucket_of(&high_halves, count);
        let low_half_of = |bits: u32| bits.checked_sub(high_half << HALF_BITS);
        let (low_half, mut ties_left) = bucket_of(&self.histogram(low_half_of), left);
        let threshold = high_half << HALF_BITS | low_half;

        let mut quotas = Vec::new();
        for level in &mut self.levels {
            let lengths = level.shares.iter().map(|share| share.ngrams);
            let pieces: Vec<_> = split_by_lengths(&mut level.importances, lengths).collect();
            let with_all_ties = |piece: &mut [u32]| Quota {
                ngrams: piece.iter().filter(|&&bits| bits >= threshold).count(),
                ties: piece.iter().filter(|&&bits| bits == threshold).count(),
            };
            let mut of_level: Vec<Quota> = pieces.into_par_iter().map(with_all_ties).collect();
            for quota in &mut of_level {
                let dropped_ties = quota.ties.saturating_sub(ties_left);
                quota.ngrams -= dropped_ties;
                quota.ties -= dropped_ties;
                ties_left -= quota.ties;
            }
            quotas.push(of_level);
        }
        Choice { threshold, quotas }
    }

    /// How many importances fall into each bucket. Those past the last are not counted.
    fn histogram(&self, bucket_of: impl Fn(u32) -> Option<u32> + Sync) -> Vec<usize> {
        let empty = || vec![0; 1 << HALF_BITS];
        let of_chunk = |importances: &[u32]| {
            let mut histogram = empty();
            for bucket in importances.iter().filter_map(|&bits| bucket_of(bits)) {
                if let Some(count) = histogram.get_mut(bucket as usize) {
                    *count += 1;
                }
            }
            histogram
        };
        let add = |mut sums: Vec<usize>, more: Vec<usize>| {
            for (sum, count) in sums.iter_mut().zip(more) {
                *sum += count;
            }
            sums
        };
        let levels = self.levels.par_iter();
        let chunks = levels.flat_map(|level| level.importances.par_chunks(LEAST_CHUNK_LEN));
        chunks.map(of_chunk).reduce_with(add).unwrap_or_else(empty)
    }
}

/// The highest bucket that has `count` values with those above it, and how many of them are its own.
fn bucket_of(histogram: &[usize], count: usize) -> (u32, usize) {
    let mut left = count;
    for (bucket, &size) in histogram.iter().enumerate().rev() {
        if size >= left {
            return (bucket as u32, left);
        }
        left -= size;
    }
    unreachable!("no more n-grams are chosen than there are")
}

/// Makes each n-gram as important as its continuations.
fn raise_to_needs(piece: &mut Piece<'_>, needs: &[u32]) {
    for (ngram, importance) in piece.ngrams.iter().zip(piece.importances.iter_mut()) {
        if let Some(&need) = needs.get(ngram.as_context as usize) {
            *importance = need.max(*importance);
        }
    }
}

/// Passes the importances on to the suffixes, and to the `needs` of the piece's contexts.
fn hand_down(piece: Piece<'_>, lower_importances: &mut [u32], needs: &mut [u32]) {
    for (ngram, &importance) in piece.ngrams.iter().zip(piece.importances.iter()) {
        let of_suffix = &mut lower_importances[ngram.suffix as usize];
        *of_suffix = importance.max(*of_suffix);
    }
    let mut importances = piece.importances;
    for context in piece.contexts.iter() {
        if let Some(&need) = take_first(&mut importances, context.len as usize)
            .iter()
            .max()
        {
            needs[(context.number - piece.first_number) as usize] = need;
        }
    }
}

//! How one order's probabilities and backoffs are stored: as they are, or as codes.
//!
//! KenLM gives each code an equal share of the values. Any codebook serves its reader, so we take the
//! one of our compact layout, which keeps the squared error small.

use super::reverse::TrieNgram;
use crate::Result;
use crate::lm::formats::kenlm::shape::ValueWidths;
use crate::lm::layout::compact::{Codebook, Histogram};
use crate::lm::layout::kenlm::is_context;
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;

/// What the first backoff codes stand for: an n-gram that is no context, and one that is.
const ZERO_BACKOFFS: [f32; 2] = [-0.0, 0.0];

pub(super) struct Quantiser {
    widths: ValueWidths,
    is_highest: bool,
    probabilities: Codebook,
    /// For those that are not zero.
    backoffs: Codebook,
}

impl Quantiser {
    /// Chooses the codes that suit `ngrams`.
    pub fn new(ngrams: &[TrieNgram], widths: ValueWidths, is_highest: bool) -> Self {
        let mut probabilities = Histogram::new();
        let mut backoffs = Histogram::new();
        for ngram in ngrams {
            probabilities.add(ngram.log10_probability);
            if ngram.log10_backoff != 0.0 {
                backoffs.add(ngram.log10_backoff);
            }
        }
        Self {
            widths,
            is_highest,
            probabilities: probabilities.codebook(1 << widths.probability_bits),
            backoffs: backoffs.codebook((1 << widths.backoff_bits) - ZERO_BACKOFFS.len()),
        }
    }

    #[inline(always)]
    pub fn probability_code(&self, log10_probability: f32) -> u32 {
        self.probabilities.code(log10_probability) as u32
    }

    #[inline(always)]
    pub fn backoff_code(&self, log10_backoff: f32) -> u32 {
        if log10_backoff == 0.0 {
            return is_context(log10_backoff).into();
        }
        ZERO_BACKOFFS.len() as u32 + self.backoffs.code(log10_backoff) as u32
    }

    /// What every code of a probability stands for, and then every code of a backoff. Unused ones are zero.
    pub fn stored_codebook(&self, budget: &Budget) -> Result<Buffer<f32>> {
        let mut stored = budget.buffer(self.widths.codebook_len(self.is_highest))?;
        let (probabilities, backoffs) = stored.split_at_mut(1 << self.widths.probability_bits);
        probabilities[..self.probabilities.values.len()]
            .copy_from_slice(&self.probabilities.values);
        let backoff_values = ZERO_BACKOFFS.iter().chain(&self.backoffs.values);
        for (place, &value) in backoffs.iter_mut().zip(backoff_values) {
            *place = value;
        }
        Ok(stored)
    }
}

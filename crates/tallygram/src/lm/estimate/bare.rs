//! Tables without a vocabulary or a file of their own, for a classifier that has one for each class.

use super::probabilities::{Recipe, estimate};
use crate::count::SortedGrams;
use crate::lm::layout::blocks::Built;
use crate::lm::options::Smoothing;
use crate::lm::query::batch::Batch;
use crate::machine::budget::Budget;
use crate::{JobContext, Result};

/// A model over a closed vocabulary: `<unk>` has no probability, nor has `</s>` without boundaries.
pub(crate) struct BareModel {
    built: Built,
    boundaries: bool,
}

impl BareModel {
    pub fn estimate(sorted: SortedGrams, smoothing: Smoothing, alpha: f64) -> Result<Self> {
        let (recipe, boundaries) = (
            Recipe {
                smoothing,
                alpha,
                prune: &[],
                only_real_words: true,
            },
            sorted.boundaries,
        );
        Ok(Self {
            built: estimate(sorted, recipe, &Budget::unlimited(), &JobContext::new())?,
            boundaries,
        })
    }

    /// As [`Batch::score`].
    pub fn score(&self, batch: &mut Batch, words: &[u32], out: &mut Vec<f32>) {
        batch.score(&self.built.tables(), words, self.boundaries, out);
    }
}

impl std::fmt::Debug for BareModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "BareModel({:?})", self.built.ngrams)
    }
}

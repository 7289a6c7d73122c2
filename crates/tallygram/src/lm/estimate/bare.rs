//! Tables without a vocabulary or a file of their own, for a classifier that has one for each class.

use std::fmt;

use super::probabilities::Estimator;
use super::statistics::Cutoffs;
use crate::count::SortedGrams;
use crate::lm::layout::tables::Built;
use crate::lm::options::Smoothing;
use crate::lm::query::batch::Batch;
use crate::{JobContext, Result};

/// A model over a closed vocabulary: `<unk>` has no probability, nor has `</s>` without boundaries.
pub(crate) struct BareModel {
    built: Built,
    boundaries: bool,
}

impl BareModel {
    pub fn estimate(sorted: SortedGrams, smoothing: Smoothing, alpha: f64) -> Result<Self> {
        let estimator = Estimator {
            smoothing,
            alpha,
            cutoffs: Cutoffs { by_order: &[] },
            only_real_words: true,
        };
        // This is part of opening a classifier, which gives no notes and writes no temporary files.
        let job = JobContext::new().with_memory(u64::MAX);
        let boundaries = sorted.boundaries;
        let built = estimator.estimate(sorted, &job)?;
        Ok(Self { built, boundaries })
    }

    /// As [`Batch::score`].
    pub fn score(&self, batch: &mut Batch, words: &[u32], out: &mut Vec<f32>) {
        batch.score(&self.built.tables(), words, self.boundaries, out);
    }
}

impl fmt::Debug for BareModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BareModel({:?})", self.built.ngrams)
    }
}

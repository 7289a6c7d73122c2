//! The kinds of feature that naive Bayes judges apart.
//!
//! Phrases carry a question's form, and in mail they are mostly quotations; parts of words help
//! with short texts. So each *view* gives a signal of its own, and the blend finds what it is worth.

use rayon::prelude::*;

use crate::classify::features::keys::RARITY_UNIT;
use crate::classify::methods::linear::train::extract::Extracted;
use crate::classify::methods::linear::train::matrix::{FeatureMatrix, MatrixFeature, SparseRow};

/// Words and extras, phrases, and character n-grams.
pub(super) const VIEWS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct ViewedFeature {
    pub view: u8,
    /// What its scaled counts are multiplied by.
    pub idf: f32,
}

/// The matrix as naive Bayes sees it.
pub(super) struct Views<'a> {
    pub rows: &'a [SparseRow],
    pub features: Vec<ViewedFeature>,
    /// The sum of each row's values, in each view.
    pub masses: Vec<[f32; VIEWS]>,
    pub classes: usize,
}

impl<'a> Views<'a> {
    pub fn new(matrix: &'a FeatureMatrix, extracted: &Extracted, classes: usize) -> Self {
        let viewed = |feature: &MatrixFeature| {
            let is_past_words = feature.origin >= extracted.first_phrase();
            let is_past_phrases = feature.origin >= extracted.first_character_ngram();
            ViewedFeature {
                view: u8::from(is_past_words) + u8::from(is_past_phrases),
                idf: f32::from(feature.rarity) / RARITY_UNIT,
            }
        };
        let features: Vec<ViewedFeature> = matrix.features.iter().map(viewed).collect();
        let masses = matrix.rows.par_iter().map(|row| masses_of(row, &features));
        Self {
            rows: &matrix.rows,
            masses: masses.collect(),
            features,
            classes,
        }
    }
}

fn masses_of(row: &SparseRow, features: &[ViewedFeature]) -> [f32; VIEWS] {
    let mut masses = [0.0; VIEWS];
    for_each_value(row, |feature, value| {
        let feature = features[feature];
        masses[usize::from(feature.view)] += value * feature.idf;
    });
    masses
}

/// Hands `visit` each of a row's features with its scaled count.
#[inline(always)]
pub(super) fn for_each_value(row: &SparseRow, mut visit: impl FnMut(usize, f32)) {
    for block in row.blocks() {
        for entry in block.entries {
            visit(entry.feature(), block.scale * entry.float_count());
        }
    }
}

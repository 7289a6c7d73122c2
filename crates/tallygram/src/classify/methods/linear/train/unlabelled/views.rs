//! The kinds of feature that naive Bayes judges apart.
//!
//! Phrases carry a question's form, and in mail they are mostly quotations; parts of words help
//! with short texts. So each *view* gives a signal of its own, and the blend finds what it is worth.

use rayon::prelude::*;

use crate::classify::features::keys::RARITY_UNIT;
use crate::classify::methods::linear::train::extract::Extracted;
use crate::classify::methods::linear::train::matrix::{FeatureMatrix, SparseRow};

/// Words and extras, phrases, and character n-grams.
pub(super) const VIEWS: usize = 3;

/// A character n-gram that is in more than one row of so many is left out. Those are most of a long
/// text's features, and only repeat its commonest words.
const COMMON_ONE_IN: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct ViewedFeature {
    pub view: u8,
    /// What its scaled counts are multiplied by.
    pub idf: f32,
}

/// The matrix as naive Bayes sees it.
pub(super) struct Views {
    pub rows: Vec<SparseRow>,
    pub features: Vec<ViewedFeature>,
    /// The sum of each row's values, in each view.
    pub masses: Vec<[f32; VIEWS]>,
    pub classes: usize,
}

impl Views {
    pub fn new(matrix: &FeatureMatrix, extracted: &Extracted, classes: usize) -> Self {
        let mut features = Vec::with_capacity(matrix.features.len());
        let mut is_kept = Vec::with_capacity(matrix.features.len());
        for feature in &matrix.features {
            let is_past_words = feature.origin >= extracted.first_phrase();
            let is_characters = feature.origin >= extracted.first_character_ngram();
            features.push(ViewedFeature {
                view: u8::from(is_past_words) + u8::from(is_characters),
                idf: f32::from(feature.rarity) / RARITY_UNIT,
            });
            let is_common = feature.documents as usize * COMMON_ONE_IN > matrix.rows.len();
            is_kept.push(!(is_characters && is_common));
        }
        let thinned = |row: &SparseRow| row.only(|feature| is_kept[feature]);
        let rows: Vec<SparseRow> = matrix.rows.par_iter().map(thinned).collect();
        let masses = rows.par_iter().map(|row| masses_of(row, &features));
        Self {
            masses: masses.collect(),
            rows,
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

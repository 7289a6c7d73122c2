//! A linear model laid out for scoring: by feature, with a row's classes side by side.

use multiversion::multiversion;

use crate::text::ABSENT;

/// A class's score is its bias plus, for each known feature of the text, its `per_token`, the
/// feature's `shared` weight, and their cell.
#[derive(Debug)]
pub(super) struct Weights {
    bias: Vec<f64>,
    per_token: Vec<f64>,
    /// Empty if all are zero.
    shared: Vec<f64>,
    /// Features are numbered by falling count, so the first ones occur in most classes. These have
    /// full rows, which vector instructions add.
    dense_features: usize,
    dense: Vec<f64>,
    /// Where each later feature's cells start.
    starts: Vec<usize>,
    sparse: Vec<(u32, f64)>,
}

impl Weights {
    /// `cells` are (feature, class, weight), sorted by feature.
    pub fn new(
        bias: Vec<f64>,
        per_token: Vec<f64>,
        shared: Vec<f64>,
        features: usize,
        cells: impl ExactSizeIterator<Item = (u32, u32, f64)>,
    ) -> Self {
        let classes = bias.len();
        // Full rows may take as much room as all cells would.
        let dense_features = features.min(2 * cells.len() / classes);
        let mut dense = vec![0.0; dense_features * classes];
        let (mut starts, mut sparse) = (Vec::new(), Vec::new());
        for (feature, class, weight) in cells {
            match (feature as usize).checked_sub(dense_features) {
                None => dense[feature as usize * classes + class as usize] = weight,
                Some(row) => {
                    starts.resize(row + 1, sparse.len());
                    sparse.push((class, weight));
                }
            }
        }
        starts.resize(features - dense_features + 1, sparse.len());
        Self { bias, per_token, shared, dense_features, dense, starts, sparse }
    }

    /// Replaces `scores` by those of a text with `features`, and returns whether any is known.
    pub fn score(&self, features: &mut Vec<u32>, scores: &mut Vec<f64>) -> bool {
        features.retain(|&feature| feature != ABSENT);
        let shared: f64 = if self.shared.is_empty() {
            0.0
        } else {
            features.iter().map(|&feature| self.shared[feature as usize]).sum()
        };
        scores.clear();
        scores.extend(
            self.bias
                .iter()
                .zip(&self.per_token)
                .map(|(bias, per_token)| bias + shared + per_token * features.len() as f64),
        );
        add_rows(self, features, scores);
        !features.is_empty()
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_rows(weights: &Weights, features: &[u32], scores: &mut [f64]) {
    // Two classes are the commonest case, and their sums fit in one register.
    if let ([first, second], []) = (&mut *scores, &weights.sparse[..]) {
        let rows = weights.dense.as_chunks::<2>().0;
        let sums = features
            .iter()
            .filter_map(|&feature| rows.get(feature as usize))
            .fold([*first, *second], |sums, row| [sums[0] + row[0], sums[1] + row[1]]);
        [*first, *second] = sums;
        return;
    }
    for &feature in features {
        match (feature as usize).checked_sub(weights.dense_features) {
            None => {
                let row = &weights.dense[feature as usize * scores.len()..];
                scores.iter_mut().zip(row).for_each(|(score, weight)| *score += weight);
            }
            Some(row) => {
                let cells = &weights.sparse[weights.starts[row]..weights.starts[row + 1]];
                cells.iter().for_each(|&(class, weight)| scores[class as usize] += weight);
            }
        }
    }
}

//! What is to be learned: the matrix with its labels, and the part of it that one round trains on.

use super::matrix::FeatureMatrix;
use crate::classify::calibrate::blend::{HeldOutLabels, WeightedLabels};
use crate::classify::methods::linear::weights::binary_factor;

pub(super) struct LinearProblem<'a> {
    pub matrix: &'a FeatureMatrix,
    /// One for each of the matrix's rows, up to any that have no label.
    pub rows: Vec<WeightedLabels<'a>>,
    /// For each column, what the weight of the rows that have its label is multiplied by.
    pub boosts: Vec<f32>,
    /// Whether one column decides between two classes.
    pub is_binary: bool,
    pub is_multi_label: bool,
    pub seed: u64,
}

impl<'a> LinearProblem<'a> {
    /// The labels of the rows of one fold after another.
    pub fn labels_of(&self, folds: &[Vec<usize>]) -> HeldOutLabels<'a> {
        HeldOutLabels {
            classes: self.classes(),
            is_multi_label: self.is_multi_label,
            rows: folds.iter().flatten().map(|&row| self.rows[row]).collect(),
        }
    }

    pub fn columns(&self) -> usize {
        self.boosts.len()
    }

    pub fn classes(&self) -> usize {
        if self.is_binary { 2 } else { self.columns() }
    }

    /// Appends a value for each class to `out`, given one for each column and any padding.
    pub fn push_by_class(&self, by_column: &[f32], out: &mut Vec<f32>) {
        if self.is_binary {
            out.extend([0, 1].map(|class| binary_factor(class) * by_column[0]));
        } else {
            out.extend(&by_column[..self.columns()]);
        }
    }
}

/// One feature's sums over the rows that are trained on.
#[derive(Clone, Copy, Default)]
pub(super) struct FeatureSums {
    /// Of its counts, each times its row's weight.
    pub weighted_count: f32,
    /// Of the squares of its scaled counts.
    pub squares: f32,
}

/// The rows that are trained on, and what all tiles need to know of them.
pub(super) struct TrainingRows {
    pub rows: Vec<usize>,
    /// One for each feature.
    pub sums: Vec<FeatureSums>,
}

impl TrainingRows {
    pub fn all_but(problem: &LinearProblem<'_>, held_out: &[usize]) -> Self {
        Self::with_features(problem, held_out, problem.matrix.features.len())
    }

    /// The same for a matrix that does not list its features, of which there are so many.
    pub fn with_features(problem: &LinearProblem<'_>, held_out: &[usize], features: usize) -> Self {
        let mut is_used = vec![true; problem.rows.len()];
        for &row in held_out {
            is_used[row] = false;
        }
        let rows: Vec<usize> = (0..is_used.len()).filter(|&row| is_used[row]).collect();

        let mut sums = vec![FeatureSums::default(); features];
        for &row in &rows {
            let row_weight = problem.rows[row].weight;
            for block in problem.matrix.rows[row].blocks() {
                for entry in block.entries {
                    let count = entry.float_count();
                    let sums = &mut sums[entry.feature()];
                    sums.weighted_count += count * row_weight;
                    sums.squares += count * count * (block.scale * block.scale);
                }
            }
        }
        Self { rows, sums }
    }
}

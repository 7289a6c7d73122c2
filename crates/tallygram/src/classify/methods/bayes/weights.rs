//! Naive Bayes as a linear model, laid out by feature with a row's classes side by side.
//!
//! Features are numbered by falling count, so the first ones occur in most classes. These have full
//! rows, which vector instructions add. A later feature has a count of 0 in most classes, and the weight
//! for that depends only on the feature's total. So features with the same total share one *zero row*,
//! and each has corrections to it for the few classes that have the feature.

use hashbrown::HashMap;
use multiversion::multiversion;

use super::formula::Formula;
use crate::classify::methods::counts::{CountCell, Counts};

#[derive(Debug)]
pub(super) struct BayesWeights {
    pub formula: Formula,
    /// Each class's evidence for a text without features, which is 0 unless absence is weighed.
    pub all_absent: Vec<f64>,
    /// How many features have full rows.
    dense_features: usize,
    /// Those rows, and then the zero rows.
    rows: Vec<f64>,
    /// The later features.
    sparse_features: Vec<SparseFeature>,
    corrections: Vec<Correction>,
}

#[derive(Debug)]
struct SparseFeature {
    zero_row: usize,
    /// Its corrections start where the previous feature's end.
    corrections_end: usize,
}

/// What a feature's weight in one class differs by from its zero row's.
#[derive(Debug)]
struct Correction {
    class: u32,
    difference: f64,
}

/// The features that have one total.
struct SameTotal {
    total: f64,
    zero_row: usize,
    features: f64,
}

impl BayesWeights {
    pub fn new(formula: Formula, counts: &Counts) -> Self {
        let classes = counts.classes.len();
        // Full rows may take as much room as all cells do.
        let room = counts.cells.len() * (size_of::<CountCell>() / size_of::<f64>());
        let dense_features = counts.features().min(room / classes);
        let mut weights = Self {
            formula,
            all_absent: vec![0.0; classes],
            dense_features,
            rows: vec![0.0; dense_features * classes],
            sparse_features: Vec::new(),
            corrections: Vec::new(),
        };

        let mut by_total = HashMap::<u64, SameTotal>::new();
        for (feature, (cells, &stored_total)) in
            counts.cells_by_feature().zip(&*counts.totals).enumerate()
        {
            let total = weights.formula.total(cells, stored_total);
            let same_total = by_total
                .entry(total.to_bits())
                .or_insert_with(|| SameTotal {
                    total,
                    zero_row: weights.push_zero_row(total),
                    features: 0.0,
                });
            same_total.features += 1.0;
            if feature < dense_features {
                weights.fill_full_row(feature, cells, same_total);
            } else {
                weights.push_sparse_feature(cells, same_total);
            }
            if weights.formula.weighs_absence() {
                weights.correct_absence(cells, total);
            }
        }
        if weights.formula.weighs_absence() {
            weights.add_absence_of_zero_counts(by_total.into_values().collect());
        }
        weights
    }

    fn classes(&self) -> usize {
        self.all_absent.len()
    }

    /// Returns the row's number.
    fn push_zero_row(&mut self, total: f64) -> usize {
        let row = self.rows.len() / self.classes();
        for class in 0..self.classes() {
            self.rows.push(self.formula.weight(class, 0.0, total));
        }
        row
    }

    fn fill_full_row(&mut self, feature: usize, cells: &[CountCell], same_total: &SameTotal) {
        let classes = self.classes();
        let zero_start = same_total.zero_row * classes;
        self.rows
            .copy_within(zero_start..zero_start + classes, feature * classes);
        for cell in cells {
            let class = cell.label as usize;
            let count = self.formula.count(cell);
            self.rows[feature * classes + class] =
                self.formula.weight(class, count, same_total.total);
        }
    }

    fn push_sparse_feature(&mut self, cells: &[CountCell], same_total: &SameTotal) {
        let zero_start = same_total.zero_row * self.classes();
        for cell in cells {
            let class = cell.label as usize;
            let weight = self
                .formula
                .weight(class, self.formula.count(cell), same_total.total);
            self.corrections.push(Correction {
                class: cell.label,
                difference: weight - self.rows[zero_start + class],
            });
        }
        self.sparse_features.push(SparseFeature {
            zero_row: same_total.zero_row,
            corrections_end: self.corrections.len(),
        });
    }

    /// Adds what each feature's absence would weigh if no class had it. Together with
    /// [`correct_absence`](Self::correct_absence), this spares a pass over all features and classes.
    fn add_absence_of_zero_counts(&mut self, mut totals: Vec<SameTotal>) {
        // The order of a hash table must not decide how the sum is rounded.
        totals.sort_unstable_by_key(|same_total| same_total.total.to_bits());
        for same_total in totals {
            for (class, evidence) in self.all_absent.iter_mut().enumerate() {
                *evidence +=
                    same_total.features * self.formula.absence(class, 0.0, same_total.total);
            }
        }
    }

    /// Adds what one feature's absence differs by from that, in the classes that have it.
    fn correct_absence(&mut self, cells: &[CountCell], total: f64) {
        for cell in cells {
            let class = cell.label as usize;
            let absence = self.formula.absence(class, self.formula.count(cell), total);
            self.all_absent[class] += absence - self.formula.absence(class, 0.0, total);
        }
    }
}

/// Adds the weights of `features` to each class's score.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn add_weights(weights: &BayesWeights, features: &[u32], scores: &mut [f64]) {
    // Two classes are the commonest case, and their sums fit in one register.
    if let [first, second] = scores
        && weights.sparse_features.is_empty()
    {
        let (rows, _) = weights.rows.as_chunks::<2>();
        let mut sums = [*first, *second];
        for &feature in features {
            if let Some(row) = rows.get(feature as usize) {
                sums = [sums[0] + row[0], sums[1] + row[1]];
            }
        }
        *first = sums[0];
        *second = sums[1];
        return;
    }
    for &feature in features {
        let mut row = feature as usize;
        if let Some(index) = row.checked_sub(weights.dense_features) {
            let sparse = &weights.sparse_features[index];
            let start = match index.checked_sub(1) {
                Some(previous) => weights.sparse_features[previous].corrections_end,
                None => 0,
            };
            for correction in &weights.corrections[start..sparse.corrections_end] {
                scores[correction.class as usize] += correction.difference;
            }
            row = sparse.zero_row;
        }
        let row = &weights.rows[row * scores.len()..];
        for (score, weight) in scores.iter_mut().zip(row) {
            *score += weight;
        }
    }
}

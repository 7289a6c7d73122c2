//! Bernoulli naive Bayes: each known feature is present in a text or absent, independently of the
//! others (McCallum and Nigam, 1998).

use super::variant::{BayesVariant, SideCounts, SideSizes, Sides};
use crate::classify::methods::counts::Counts;

pub(crate) const VARIANT: BayesVariant = BayesVariant {
    sizes: weights_of_rows,
    occurrence: odds_of_presence,
    absence: Some(probability_of_absence),
    sides: Sides::Class,
    has_prior: true,
};

fn weights_of_rows(counts: &Counts) -> SideSizes {
    let weights = counts.classes.label_weights.iter();
    SideSizes {
        of_classes: weights.map(|&weight| weight as f64).collect(),
        of_all_rows: counts.classes.weight as f64,
    }
}

fn odds_of_presence(side: SideCounts) -> f64 {
    (side.count + side.alpha) / (rows_without_feature(side) + side.alpha)
}

fn probability_of_absence(side: SideCounts) -> f64 {
    (rows_without_feature(side) + side.alpha) / (side.size + 2.0 * side.alpha)
}

/// Rounding could take the difference just below 0.
fn rows_without_feature(side: SideCounts) -> f64 {
    (side.size - side.count).max(0.0)
}

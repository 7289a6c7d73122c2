//! Multinomial naive Bayes: a text is a series of independent draws from its class's features
//! (McCallum and Nigam, 1998).

use super::variant::{BayesVariant, SideCounts, SideSizes, Sides};
use crate::classify::methods::counts::Counts;

pub(crate) const VARIANT: BayesVariant = BayesVariant {
    sizes: occurrences_of_all_features,
    occurrence: probability_of_draw,
    absence: None,
    sides: Sides::Class,
    has_prior: true,
};

fn occurrences_of_all_features(counts: &Counts) -> SideSizes {
    SideSizes {
        of_classes: counts.class_totals(),
        of_all_rows: counts.grand_total(),
    }
}

fn probability_of_draw(side: SideCounts) -> f64 {
    (side.count + side.alpha) / (side.size + side.alpha * side.features)
}

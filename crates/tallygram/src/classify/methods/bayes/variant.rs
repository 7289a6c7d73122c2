//! What one variant of naive Bayes differs in from another.
//!
//! A *side* is either the rows of one class, or all the other rows: its complement. A variant says how
//! likely a feature is on one side. Smoothing's settings, row weights, balancing and binary
//! classifiers for each class are then the same for all.

use crate::classify::methods::counts::Counts;

/// What a feature multiplies the likelihood of a text by, on one side.
pub(crate) type LikelihoodFactor = fn(SideCounts) -> f64;

#[derive(Debug)]
pub(crate) struct BayesVariant {
    /// What a feature's counts are out of.
    pub sizes: fn(&Counts) -> SideSizes,
    /// The factor for each time that a feature occurs.
    pub occurrence: LikelihoodFactor,
    /// The factor for a known feature that the text lacks, if that says anything. It is applied to
    /// every feature, so `occurrence` must then be divided by it. A text only has a feature or lacks it
    /// under such a variant, so each is counted at most once in a text.
    pub absence: Option<LikelihoodFactor>,
    /// Where exactly one class is chosen. Binary classifiers always compare both sides.
    pub sides: Sides,
    /// Whether a class's prior is part of its score.
    pub has_prior: bool,
}

/// Which likelihoods make a class's evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sides {
    /// How well the class's rows fit the text.
    Class,
    /// How badly all other rows do.
    Complement,
    /// The ratio of the two likelihoods.
    Both,
}

/// What is known of one feature on one side. Counts are weighted, so they need not be whole.
#[derive(Clone, Copy)]
pub(crate) struct SideCounts {
    /// How often the side has the feature.
    pub count: f64,
    /// What that is out of, by the variant's [`sizes`](BayesVariant::sizes).
    pub size: f64,
    /// What smoothing adds to every count.
    pub alpha: f64,
    /// How many different features the model knows.
    pub features: f64,
}

/// In millionths, as counts are stored. A complement's size is that of all rows less the class's.
pub(crate) struct SideSizes {
    pub of_classes: Vec<f64>,
    pub of_all_rows: f64,
}

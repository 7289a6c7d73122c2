//! What a linear classifier has learned from its held-out rows, beyond its calibration.

use serde::{Deserialize, Serialize};

/// What is done to the calibrated scores. `docs/model-format.md` has the formulas.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredRefinement {
    /// A text that is less familiar than this has its scores shrunk.
    pub least_familiarity: Option<f64>,
    pub gate: Option<StoredGate>,
    pub curve: Option<StoredCurve>,
}

impl StoredRefinement {
    pub const KEY: &str = "refinement";
    /// The format version that it needs.
    pub const VERSION: u32 = 2;
}

/// What decides whether a text belongs to no class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredGate {
    /// Of the text's strangeness, and of the log odds that the none-label has as a class.
    pub weights: [f64; 2],
    pub bias: f64,
    /// By how much the none-label's score must pass all others to be the answer.
    pub lead: f64,
}

/// What turns the scores of a multi-label classifier into log odds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredCurve {
    /// Below the score -4, from there to -2, to 0, to 2, and above.
    pub slopes: [f64; 5],
    pub bias: f64,
    pub rarity_weight: f64,
    pub best_bonus: f64,
}

/// A few figures of the held-out rows. They have no effect on predictions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredProfile {
    pub rows: u64,
    /// Of the share of a row's words that are unknown.
    pub unknown: StoredSpread,
    /// Of the probability of a row's likeliest label.
    pub confidence: StoredSpread,
    /// For each class, in how many rows it was the likeliest. Empty if the rows were resampled.
    pub likeliest: Vec<u64>,
}

impl StoredProfile {
    pub const KEY: &str = "profile";
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredSpread {
    pub mean: f64,
    pub variance: f64,
}

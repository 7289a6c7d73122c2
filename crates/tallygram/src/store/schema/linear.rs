//! The metadata that only linear classifiers have.

use serde::{Deserialize, Serialize};

/// The size of the hash table of weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredTableShape {
    pub features: usize,
    /// One for each class, but only one in all for a choice between two.
    pub columns: usize,
    /// The most slots that must be looked at to find a feature.
    pub longest_probe: usize,
}

impl StoredTableShape {
    pub const KEY: &str = "table";
}

/// What a model has beside its table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredLinear {
    /// What every known feature adds to each column.
    pub per_feature: Vec<f32>,
    /// For each class, the names of the words and phrases that speak most for it.
    pub strongest: Vec<Vec<String>>,
    /// The SVM's cost, for the record only.
    pub cost: f32,
}

impl StoredLinear {
    pub const KEY: &str = "linear";
}

//! What a classifier stores of itself.
//!
//! Each struct is one entry of the metadata, under the key that stands beside it. The tokeniser and
//! the method add their entries after these.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use super::columns::StoredColumns;

/// The key of [`StoredSettings`].
pub(crate) const SETTINGS: &str = "recipe";
/// The key of [`StoredColumns`].
pub(crate) const COLUMNS: &str = "columns";
/// The key of [`StoredClasses`].
pub(crate) const CLASSES: &str = "classes";
/// The key of [`StoredCalibration`], which is null if nothing was fitted.
pub(crate) const CALIBRATION: &str = "calibration";
/// The key of [`StoredRemark`], which most models lack.
pub(crate) const REMARK: &str = "remark";
/// The key of the number of rows that were learned from without a label, if any were.
pub(crate) const UNLABELLED_ROWS: &str = "unlabelled_rows";
/// The key of [`StoredAdjustments`], which most models lack.
pub(crate) const ADJUSTMENTS: &str = "adjustments";
/// The key of [`StoredFastText`], and the section that has the file.
pub(crate) const FASTTEXT: &str = "fasttext";
/// The format version that those two need.
pub(crate) const ADJUSTMENTS_VERSION: u32 = 2;

/// The format version that a none-label needs.
pub(crate) const NONE_LABEL_VERSION: u32 = 2;

/// The settings of training. Each choice among names is spelled as on the command line, and a
/// setting that the method has no use for has its default.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredSettings {
    pub method: String,
    pub alpha: f64,
    /// The shortest and the longest; zeros for none.
    pub ngrams: [usize; 2],
    pub char_ngrams: [usize; 2],
    pub binary: bool,
    pub prior: String,
    pub one_vs_rest: bool,
    pub at_least_one: Option<bool>,
    pub balance: String,
    pub urls: bool,
    pub emails: bool,
    /// Each entry is its tokens with spaces between them.
    pub dictionaries: BTreeMap<String, Vec<String>>,
    pub calibrate: bool,
    pub max_size: Option<u64>,
    pub order: usize,
    pub smoothing: String,
    pub boundaries: bool,
    /// It needs [`NONE_LABEL_VERSION`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub none_label: Option<String>,
}

/// The labels, and the number and weight of the training rows. Weights are in millionths.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredClasses {
    pub labels: Vec<String>,
    pub label_rows: Vec<u64>,
    pub label_weights: Vec<u64>,
    pub rows: u64,
    pub weight: u64,
    pub multi_label: bool,
}

/// What was fitted to held-out rows. For a text with `n` known features, a class's score is
/// `(scale[0] + scale[1] / sqrt(n + 1)) * evidence + bias`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredCalibration {
    pub scale: [f64; 2],
    pub bias: Vec<f64>,
    pub cutoff: f64,
    pub at_least_one: bool,
}

/// What a model was given after its training.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredAdjustments {
    pub min_probability: Option<f64>,
    /// Each has new names for old ones, and they apply in turn.
    pub renames: Vec<BTreeMap<String, String>>,
}

/// Stands in place of all that training stores, in a container that holds a fastText file.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredFastText {}

/// Text of the caller's, which has no effect on predictions.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct StoredRemark {
    pub text: String,
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn an_unknown_key_is_refused() {
        let mut stored = json!({"scale": [1, 0], "bias": [], "cutoff": 0, "at_least_one": false});
        assert!(from_value::<StoredCalibration>(stored.clone()).is_ok());
        stored["temperature"] = json!(2);
        assert!(from_value::<StoredCalibration>(stored).is_err());
    }
}

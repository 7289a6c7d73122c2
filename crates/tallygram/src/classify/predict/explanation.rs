//! Why a classifier says what it says.

use serde::Serialize;

/// The scores of a text's likeliest labels, each taken apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The likeliest first. All list the same features in the same order: the one that does most to
    /// tell the first two labels apart comes first.
    pub classes: Vec<ClassScore>,
}

/// One label's score, which is its prior plus all shares. Scores are natural logarithms, and only
/// their differences matter, unless the classifier is multi-label: then they are log odds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The label.
    pub label: String,
    /// From 0 to 1.
    pub probability: f64,
    /// The sum of the parts.
    pub score: f64,
    /// What the label gets whatever the text.
    pub prior: f64,
    /// What each known feature adds.
    pub features: Vec<Share>,
}

/// A feature's part in a score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// For `auto` and `svm`, a word stands for its character n-grams too, and for its part of the
    /// word n-grams around it.
    pub feature: String,
    /// How often it counts in the text.
    pub occurrences: u64,
    /// That of all occurrences together.
    pub share: f64,
    /// For naive Bayes: how often the class's training rows have the feature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<f64>,
    /// How many features they have in all; for Bernoulli, how many rows they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<f64>,
}

/// The shares of one class, in the order in which their features first occur.
#[derive(Default)]
pub(crate) struct Shares(indexmap::IndexMap<String, Share>);

impl Shares {
    pub fn add(&mut self, feature: String, occurrences: u64, share: f64) -> &mut Share {
        let fresh = Share {
            feature: feature.clone(),
            occurrences: 0,
            share: 0.0,
            count: None,
            total: None,
        };
        let found = self.0.entry(feature).or_insert(fresh);
        (found.occurrences, found.share) = (found.occurrences + occurrences, found.share + share);
        found
    }

    pub fn into_list(self) -> Vec<Share> {
        self.0.into_values().collect()
    }
}

//! The parts that a class's evidence is made of.

use indexmap::IndexMap;
use serde::Serialize;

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
pub(crate) struct Shares {
    by_feature: IndexMap<String, Share>,
}

impl Shares {
    /// Adds to what `feature` has so far, and returns that.
    pub fn add(&mut self, feature: String, occurrences: u64, share: f64) -> &mut Share {
        let sum = self
            .by_feature
            .entry(feature)
            .or_insert_with_key(|feature| Share {
                feature: feature.clone(),
                occurrences: 0,
                share: 0.0,
                count: None,
                total: None,
            });
        sum.occurrences += occurrences;
        sum.share += share;
        sum
    }

    pub fn into_list(self) -> Vec<Share> {
        self.by_feature.into_values().collect()
    }
}

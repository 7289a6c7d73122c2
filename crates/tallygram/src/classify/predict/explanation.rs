//! Why a classifier says what it says.

use serde::Serialize;

use crate::classify::methods::shares::Share;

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

impl Explanation {
    /// Puts the features of `classes` in order, by how much their shares in the first two differ.
    /// Language models with different tokenisers have different features, which stay as they are.
    pub(super) fn new(mut classes: Vec<ClassScore>) -> Self {
        let features = classes[0].features.len();
        if classes.iter().any(|class| class.features.len() != features) {
            return Self { classes };
        }
        let difference = |feature: usize| {
            let rival_share = match classes.get(1) {
                Some(rival) => rival.features[feature].share,
                None => 0.0,
            };
            (classes[0].features[feature].share - rival_share).abs()
        };
        let mut order: Vec<usize> = (0..features).collect();
        order.sort_by(|&a, &b| difference(b).total_cmp(&difference(a)));
        for class in &mut classes {
            let ordered = order.iter().map(|&feature| class.features[feature].clone());
            class.features = ordered.collect();
        }
        Self { classes }
    }
}

//! What a classifier says about one text.

use serde::Serialize;

/// A label with its probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScoredLabel<'a> {
    /// The label.
    pub label: &'a str,
    /// Its place among the classifier's [`labels`](crate::classify::Classifier::labels).
    #[serde(skip)]
    pub index: usize,
    /// From 0 to 1.
    pub probability: f64,
}

/// The labels chosen for a text, and the likeliest ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction<'a> {
    /// The likeliest labels, at least one, by falling probability.
    pub(super) ranked: Vec<ScoredLabel<'a>>,
    /// How many of those are chosen.
    pub(super) chosen: usize,
    /// How many of them were asked for.
    pub(super) top: usize,
    /// How many of them have the best score, if that was asked for.
    pub(super) tied: usize,
    /// The classifier's.
    pub(super) none_label: Option<&'a String>,
}

impl<'a> Prediction<'a> {
    /// The likeliest label, unless the classifier chose none.
    pub fn label(&self) -> Option<&'a str> {
        self.chosen().first().map(|best| best.label)
    }

    /// The probability of the likeliest label, whether or not it was chosen.
    pub fn probability(&self) -> f64 {
        self.best().probability
    }

    /// The chosen labels, the likeliest first. Only a multi-label classifier chooses several.
    pub fn chosen(&self) -> &[ScoredLabel<'a>] {
        &self.ranked[..self.chosen]
    }

    /// The [`top`](crate::classify::PredictOptions::top) likeliest labels, chosen or not.
    pub fn top(&self) -> &[ScoredLabel<'a>] {
        &self.ranked[..self.top]
    }

    /// With [`find_ties`](crate::classify::PredictOptions::find_ties), all labels that have the best score.
    pub fn tied(&self) -> &[ScoredLabel<'a>] {
        &self.ranked[..self.tied]
    }

    /// If no label was chosen, the classifier's none-label, for which that is the right answer.
    pub(crate) fn implied_label(&self) -> Option<&'a str> {
        self.none_label
            .filter(|_| self.chosen == 0)
            .map(String::as_str)
    }

    /// The likeliest label, chosen or not.
    pub(crate) fn best(&self) -> ScoredLabel<'a> {
        self.ranked[0]
    }
}

//! Texts to predictions, on one thread and without any file.
//!
//! A `prediction` and an `explanation` are what the user gets. A `predictor` makes them: it has the
//! method weigh a text, has the head turn that into probabilities, and chooses the labels. Where
//! those are not just the classes that were learned, `merging` comes before the choice.

pub(super) mod explanation;
pub(super) mod merging;
pub(super) mod prediction;

pub(super) mod predictor;

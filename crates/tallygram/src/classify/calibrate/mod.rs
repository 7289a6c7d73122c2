//! From a text's evidence to its probabilities.
//!
//! A classifier's `head` scales each class's evidence and adds a bias, which gives its score, and a
//! link function turns the scores into probabilities. The scale and the biases come from the priors,
//! unless `blend` fits them to held-out rows. A linear model may also `refine` its scores.

pub(super) mod head;

pub(super) mod blend;

pub(super) mod refine;

//! Texts to predictions.

pub(super) mod explanation;
pub(super) mod prediction;
pub(super) mod predictor;

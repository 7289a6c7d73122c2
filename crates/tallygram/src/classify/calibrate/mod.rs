//! From scores to probabilities and choices.

pub(super) mod blend;
pub(super) mod head;

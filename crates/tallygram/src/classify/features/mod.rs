//! What a text is to a classifier.

pub(super) mod extras;
pub(super) mod keys;
pub(super) mod spelled;

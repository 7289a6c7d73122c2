//! The methods.

pub(super) mod counted;
pub(super) mod engine;
pub(super) mod fasttext;
pub(super) mod finished;
pub(super) mod linear;

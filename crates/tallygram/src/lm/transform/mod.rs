//! One model from others.

pub(super) mod convert;
pub(super) mod limit;
pub(super) mod mix;
pub(super) mod normalize;
pub(super) mod prune;

//! From text or counts to a model.

pub(super) mod bare;
pub(super) mod compare;
pub(super) mod discounts;
pub(super) mod link;
pub(super) mod probabilities;
pub(super) mod smoothing;
pub(super) mod stream;
pub(super) mod survey;
pub(super) mod train;

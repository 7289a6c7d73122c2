//! What is asked of a finished model.

pub(super) mod batch;
pub(super) mod decoder;
pub(super) mod explain;
pub(super) mod rows;
pub(super) mod sample;
pub(super) mod scorer;

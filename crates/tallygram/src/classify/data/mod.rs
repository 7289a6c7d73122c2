//! The rows that are learned from.

pub(super) mod classes;
pub(super) mod examples;
pub(super) mod sampling;

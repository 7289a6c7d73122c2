//! The commands for classifiers.

pub mod cv;
pub mod eval;
pub mod merge;
pub mod metrics;
pub mod predict;
pub mod train;
pub mod update;

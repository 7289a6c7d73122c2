//! The commands for classifiers.
//!
//! `train` makes one, and `adjust`, `update` and `merge` make one from others. `predict` uses it. `eval`
//! measures it, and `cv` and `metrics` show their figures in the same way.

mod train;

mod adjust;
mod merge;
mod update;

mod predict;

mod eval;

mod cv;
mod metrics;

pub(super) use adjust::Adjust;
pub(super) use cv::CrossValidate;
pub(super) use eval::Eval;
pub(super) use merge::Merge;
pub(super) use metrics::Metrics;
pub(super) use predict::{Predict, Predicting};
pub(super) use train::Train;
pub(super) use update::Update;

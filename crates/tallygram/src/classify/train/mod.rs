//! From rows to a finished classifier.
//!
//! A `trainer` has a method learn from rows, and stores the outcome in a container, which `size` keeps
//! within a limit. `calibration` fits a count-based model's probabilities to held-out rows. The three
//! jobs that use these are to train on a `dataset`, to train the models of cross-validation's `folds`,
//! and to `update` and merge count-based models.
//! `unseen` predicts each training row without it, for an audit of the labels.

mod size;

mod calibration;

mod trainer;

mod dataset;
mod folds;
mod unseen;
mod update;

pub(crate) use folds::{FoldData, FoldTrainer};
pub(crate) use unseen::{UnseenRow, predict_unseen};

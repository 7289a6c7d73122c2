//! A finished classifier.
//!
//! `classifier` has the type, what it tells of itself, and its predictions for single texts. `metadata`
//! is what it stores beside its method's sections, and `open` puts one together from a container, from
//! fastText's bytes or from language models. `adjust` changes its threshold, labels and note, and
//! `renames` works out which labels it then gives. None of these touches a file or starts a thread. Those
//! that do are `batch`, which predicts many rows, `answers`, which gives
//! them ids and answers bad ones too, and `save`. The first two `watch` whether the texts have changed.

mod renames;

mod classifier;

mod metadata;

mod open;

mod adjust;

mod watch;

mod answers;
mod batch;
mod save;

pub use adjust::AdjustOptions;
pub use answers::{Answer, AnswerOptions};
pub use classifier::Classifier;
pub(super) use classifier::TrainedModel;
pub(super) use metadata::new_container;
pub(crate) use watch::{BatchWatch, WatchedPredictor};

//! Training with many classes, each against only the rows that could be mistaken for it.
//!
//! Tiles cost rows times classes. But of all rows, few come near any one class's margin. Those
//! *rivals* are the rows most like the class's own, and `postings` finds them. A random few stand in
//! for all the others. `class` trains the same SVM on these rows alone, with the scales that `ratios`
//! works out without a pass over all features.

mod class;
mod postings;
mod ratios;

pub(super) use class::{ClassWeights, RivalTrainer, suits};
pub(super) use postings::Postings;

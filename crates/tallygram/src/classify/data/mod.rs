//! The rows that are learned from.
//!
//! A `document` is what a classifier sees of one row, and `classes` are the labels with their rows'
//! weight. While a dataset is read, a `register` on each thread decides which rows count and notes
//! their labels, and afterwards `review` refuses labels that cannot be learned. Methods that pass over
//! the rows more than once keep them as `examples`, from which `sampling` draws folds and balanced sets,
//! and `held_out` the rows that settings are chosen on.
//! `spelling` looks at a few texts to see whether another tokeniser would serve them better. Beside the
//! examples, a classifier may learn from the `label_names`, and from `unlabelled` rows.

pub(super) mod document;

pub(super) mod classes;

pub(super) mod register;

pub(super) mod label_names;

mod review;

pub(super) mod examples;

mod sampling;

mod held_out;
pub(super) mod spelling;
pub(super) mod unlabelled;

//! Training a linear model.
//!
//! `extract` finds the features of all texts, and `count` turns them into the sparse rows of
//! `matrix`. `problem` adds the labels. A few columns at a time, a `tile`, are then fitted: first by
//! naive Bayes, in `bayes`, which also scales the features, and then by the `svm`. With many classes, `rivals` takes
//! the place of tiles. `select` does that
//! on part of the rows, to choose the SVM's cost and its blend with naive Bayes, and `fit` does it on
//! all rows and codes the blended weights. `pack` lays those out as a table, `strongest` names the best
//! features, and `learned` is the outcome. `learner` runs these steps. If there are `unlabelled` rows,
//! they are learned from between `select` and `fit`.

mod extract;
mod matrix;

mod count;
mod problem;

mod tile;

mod bayes;
mod svm;

mod rivals;
mod select;

mod unlabelled;

mod fit;

mod pack;
mod strongest;

mod learned;

mod learner;

pub(crate) use learned::Learned;
pub(crate) use learner::{FurtherTexts, Learner, UnseenFold};

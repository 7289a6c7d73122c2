//! `auto` and `svm`: a linear SVM over word and character n-grams, steered by and blended with naive
//! Bayes (after Wang and Manning, 2012). `docs/methods.md` states the method.
//!
//! `rules` says what the method does with the options.
//! `weights` says how a weight is coded in a byte, and `table` how a feature's weights are found by
//! its key. `model` opens a stored model, and `scorer` scores and explains texts with it. Those
//! use no files or threads. Training is in `train`, and `held_out` has what it learns
//! from held-out rows beyond its settings.

mod rules;

mod weights;

mod table;

mod model;

mod scorer;

mod held_out;

mod train;

pub(crate) use model::Linear;
pub(crate) use rules::rules;
pub(crate) use train::{FurtherTexts, Learned, Learner, UnseenFold};

//! Turns raw scores into probabilities, by fitting a *blend* to rows that were held out of training.
//!
//! A *signal* is one raw score for each row and class, such as an SVM's margins, laid out row after
//! row. A blend is a weight for each signal, none negative, and a bias for each class. `labels` holds
//! the rows' truth and judges scores by it, `loss` gives a blend's log loss with its derivatives,
//! and `newton` searches for the blend with the least loss.

mod labels;

mod loss;

mod newton;

pub(crate) use labels::{HeldOutLabels, WeightedLabels};
pub(crate) use newton::Blend;

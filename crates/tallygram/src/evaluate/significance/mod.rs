//! Conclusions from labelled rows that allow for chance.
//!
//! `binomial` has the one distribution that they need. `threshold` finds the probability from which
//! a classifier is precise enough, and `comparison` tests whether one classifier beats another.

mod binomial;

mod comparison;
mod threshold;

pub use comparison::{ChangedRow, Comparison, LabelChange, PairedTest};
pub use threshold::Threshold;

//! Finds the labels that are most likely to be wrong.
//!
//! `findings` is the result. A classifier that has not seen a row gives each label a probability,
//! which rows with an equal text shift if their labels are in `conflict`, and from which the row gets
//! its `verdict`. `confusion` finds labels that are hard to tell apart, and `evidence` the words that
//! speak for a better label. `spelling` finds labels that were mistyped. `run` does these in turn.

mod findings;

mod conflict;
mod confusion;
mod evidence;
mod verdict;

mod spelling;

mod run;

pub use findings::{Audit, AuditedRow, ConfusedLabels, RareLabel, Reason, TextConflict};
pub use run::{AuditOptions, audit};

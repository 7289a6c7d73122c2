//! How good a model is, as plain data.
//!
//! ```
//! use tallygram::evaluate::Evaluation;
//!
//! let evaluation = Evaluation::of_labels([("a", "a"), ("a", "b"), ("b", "b"), ("b", "b")])?;
//! assert_eq!(evaluation.accuracy, 0.75);
//! assert_eq!(evaluation.labels[0].recall, 0.5);
//! # Ok::<(), tallygram::Error>(())
//! ```

mod figures;
mod measure;
mod mistakes;
mod tally;

pub use figures::{Averages, Confusion, Coverage, Evaluation, LabelFigures, Reliability};
pub use measure::{EvaluateOptions, perplexity};
pub use mistakes::Mistake;

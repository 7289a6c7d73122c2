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

// `figures` has what an evaluation reports, and is the file to read first. `outcomes` counts true and
// predicted labels and works out those figures, `confidence` does so for the probabilities, and
// `mistakes` keeps the worst rows. They are fed by `labels`, which compares labels that are given, and
// by `classifier`, which predicts them. `significance` builds on that to choose thresholds and
// compare classifiers, and `validation` to cross-validate. `language_model` stands apart.
mod figures;

mod confidence;
mod mistakes;
mod outcomes;

mod classifier;
mod labels;

mod significance;
mod validation;

mod language_model;

pub use classifier::EvaluateOptions;
pub use figures::{
    Averages, Confusion, Coverage, Evaluation, LabelFigures, LearningCurve, LearningPoint, Mistake,
    NewTexts, Reliability,
};
pub use language_model::{perplexity, perplexity_in};
pub use significance::{ChangedRow, Comparison, LabelChange, PairedTest, Threshold};
pub use validation::{CvOptions, DateOrder};

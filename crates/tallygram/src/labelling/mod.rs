//! Getting labels, and checking them: [`suggest`] chooses the rows most worth labelling next, and
//! [`audit`] finds the labels most likely to be wrong.
//!
//! Either can write a table to fill in or correct, which a classifier then trains on as it is.
//!
//! ```
//! use tallygram::JobContext;
//! use tallygram::input::Dataset;
//! use tallygram::labelling::{SuggestOptions, suggest};
//!
//! let pool = Dataset::from_texts(["box is late", "refund me", "Box is late!", "wrong size"]);
//! let labelled = Dataset::from_labelled([("wrong size", "returns")]);
//! let chosen = suggest(&pool, Some(&labelled), &SuggestOptions::default(), &JobContext::new())?;
//! let mut rows: Vec<u64> = chosen.iter().map(|suggestion| suggestion.row).collect();
//! rows.sort();
//! assert_eq!(rows, [1, 2]);
//! # Ok::<(), tallygram::Error>(())
//! ```

// Each module imports only from those above it. Both jobs hold all `rows` in memory, number their
// `labels` and look at their `words`. Both write a `form`, which the `guard` keeps from replacing
// anybody's work.

mod rows;
mod words;

mod labels;

mod guard;

mod form;

mod audit;
mod suggest;

pub use audit::{
    Audit, AuditOptions, AuditedRow, ConfusedLabels, RareLabel, Reason, TextConflict, audit,
};
pub use guard::check_holds_no_labels;
pub use labels::RowLabels;
pub use suggest::{SuggestOptions, Suggestion, suggest};

//! Cross-validation.
//!
//! `run` has the steps. The rows are dealt into `folds`, at random or by a column, whose cells come
//! from `source` and may be a `time`. A `tester` trains and tests one model. With it, `first_run` gives
//! the main figures and feeds the `output`, `new_texts` tests without twins, and `curve` does that with
//! fewer rows.

mod options;
mod source;

mod time;

mod folds;

mod output;
mod tester;

mod first_run;
mod new_texts;

mod curve;

mod run;

pub use options::{CvOptions, DateOrder};

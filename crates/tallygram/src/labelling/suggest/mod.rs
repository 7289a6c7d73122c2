//! Chooses the rows that are most worth labelling next.
//!
//! `neighbours` links each text to those most like it, and `cover` picks the rows that stand for the
//! most others. `doubt` says which of those others matter, and `run` does these in turn.

mod cover;
mod doubt;
mod neighbours;

mod run;

pub use run::{SuggestOptions, Suggestion, suggest};

//! Picks the best of each group of candidates, such as a speech model's n-best list, with a language model.
//!
//! A `candidate` is the few numbers that a choice rests on. `read` makes groups of them from a
//! dataset, with the `options` that name its columns. `errors` compares a text with the truth, `tune`
//! finds the weights that make the fewest, and `run` puts the steps together.

mod candidate;
mod errors;
mod options;

mod read;
mod tune;

mod run;

pub use options::RescoreOptions;
pub use run::{BestCandidate, Rescoring, WordErrorRates, rescore};

//! What is asked of a finished model.
//!
//! `batch` turns word numbers into probabilities, many at a time, and `scorer` wraps that to score
//! texts. `decoder` scores one word at a time, and `explain` shows each word's part. `distribution`
//! gives the probabilities of all words that may come next, which `sampler` ranks and draws from.
//! `nucleus` draws without them, and `sample` uses both.
//! `complete` finds the likeliest of those that start with some letters.
//! None of these touches a file or a thread. `rows`, which scores whole datasets, does both, and
//! `unknown` warns after any such job if the model knew few of the words.

pub(super) mod batch;
pub(super) mod scorer;

pub(super) mod decoder;
pub(super) mod explain;

mod distribution;
mod nucleus;
pub(super) mod sample;
pub(super) mod sampler;

mod complete;

pub(super) mod unknown;

mod rows;

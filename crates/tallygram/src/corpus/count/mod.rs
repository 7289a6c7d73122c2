//! Lists a text's n-grams with their counts.
//!
//! `options` has the settings, and `scores` the measures of association. `counts` is the result,
//! which `write` puts into lines and tables. `rank` is the job, and the file to read first.

mod options;
mod scores;

mod counts;

mod rank;
mod write;

pub use counts::{CountedNgram, NgramCounts};
pub use options::{CountOptions, Rank};
pub use rank::count;

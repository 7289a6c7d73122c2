//! Counts of n-grams: `ngrams` lists them for the user, and `stream` trains on those of a cluster.

mod ngrams;
mod stream;

pub use ngrams::NgramCounts;
pub use stream::CountStream;

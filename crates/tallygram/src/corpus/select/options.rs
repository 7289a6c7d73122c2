//! The settings of a selection.

use crate::corpus::writing::WriteOptions;
use crate::lm;
use crate::text::Tokenizer;

/// Settings for [`select`](crate::corpus::select()).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelectOptions {
    /// The share of the rows to keep. The default is 0.1.
    pub fraction: f64,
    /// That of the language models. The default is 3.
    pub order: usize,
    /// The default splits at white space and keeps capitals.
    pub tokenizer: Tokenizer,
    /// Whether to add each row's `cross_entropy_difference`.
    pub scores: bool,
    /// Chooses the rows that stand for the pool.
    pub seed: u64,
    /// For rows that change their format.
    pub write: WriteOptions,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self {
            fraction: 0.1,
            order: 3,
            tokenizer: lm::default_tokenizer(),
            scores: false,
            seed: 0,
            write: WriteOptions::default(),
        }
    }
}

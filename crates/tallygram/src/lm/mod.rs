//! N-gram language models: training, scoring, sampling, mixing, pruning, and ARPA files.
//!
//! ```
//! use tallygram::input::Dataset;
//! use tallygram::lm::{LanguageModel, TrainOptions};
//!
//! let text = Dataset::from_texts(["red fox runs", "red hen sits", "red fox sits"]);
//! let mut options = TrainOptions::default();
//! options.order = 3;
//! let model = LanguageModel::train(&text, &options)?;
//! assert!(model.score("red fox sits").log10_probability > model.score("sits fox red").log10_probability);
//! # Ok::<(), tallygram::Error>(())
//! ```

// From the layouts up to what is done with a finished model.
mod blocks;
mod level;
mod options;

mod compact;
mod kenlm;

mod lexicon;
mod tables;

mod batch;
mod listing;

mod arpa;
mod assemble;
mod discounts;
mod export;
mod link;
mod normalize;
mod pack;
mod smoothing;
mod survey;

mod bare;
mod estimate;
mod scorer;

mod model;

mod convert;

mod compare;
mod decoder;
mod explain;
mod limit;
mod mix;
mod prune;
mod rows;
mod sample;
mod train;

mod stream;

pub(crate) use bare::BareModel;
pub(crate) use batch::Batch;
pub use compare::{Comparison, compare};
pub use decoder::{Decoder, State, Step, Word};
pub use explain::Factor;
pub(crate) use kenlm::SIGNATURE as KENLM_SIGNATURE;
pub use model::LanguageModel;
pub use options::{
    GenerateOptions, MAX_ORDER, OutputFormat, Pruning, SaveOptions, ScoreOptions, Smoothing, TrainOptions,
};
pub(crate) use options::{check_alpha, default_tokenizer};
pub use sample::NextWord;
pub use scorer::{Score, Scorer};
pub use stream::CountStream;

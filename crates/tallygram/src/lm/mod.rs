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

mod estimate;
mod formats;
mod layout;
mod model;
mod options;
mod query;
mod transform;

pub(crate) use estimate::bare::BareModel;
pub use estimate::compare::{Comparison, compare};
pub use estimate::stream::CountStream;
pub(crate) use formats::kenlm::file::SIGNATURE as KENLM_SIGNATURE;
pub use model::LanguageModel;
pub use options::{
    GenerateOptions, MAX_ORDER, OutputFormat, Pruning, SaveOptions, ScoreOptions, Smoothing,
    TrainOptions,
};
pub(crate) use options::{check_alpha, default_tokenizer};
pub(crate) use query::batch::Batch;
pub use query::decoder::{Decoder, State, Step, Word};
pub use query::explain::Factor;
pub use query::sample::NextWord;
pub use query::scorer::{Score, Scorer};

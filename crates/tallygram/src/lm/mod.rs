//! N-gram language models: training, scoring, and ARPA files.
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

mod arpa;
mod assemble;
mod batch;
mod estimate;
mod kneser_ney;
mod link;
mod listing;
mod model;
mod options;
mod scorer;
mod table;

pub use model::LanguageModel;
pub(crate) use options::default_tokenizer;
pub use options::{MAX_ORDER, OutputFormat, SaveOptions, ScoreOptions, Smoothing, TrainOptions};
pub use scorer::{Score, Scorer};

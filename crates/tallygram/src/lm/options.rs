//! The settings of training, opening, saving and scoring.

use crate::Monitor;
use crate::named::named_enum;
use crate::text::{Case, Splitting, Tokenizer};

/// The highest order of a language model.
pub const MAX_ORDER: usize = 64;

named_enum! {
    /// How counts become probabilities.
    pub enum Smoothing ("smoothing") {
        /// Interpolated modified Kneser-Ney (Chen and Goodman, 1998).
        KneserNey = "kneser-ney",
    }
}

named_enum! {
    /// The file formats that a language model can be written in.
    pub enum OutputFormat ("model format") {
        /// Our own, which is mapped and not loaded.
        Native = "native",
        /// The text format that other toolkits read. It cannot store the tokeniser.
        Arpa = "arpa",
    }
}

/// Settings for [`LanguageModel::train`](super::LanguageModel::train).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The length of the longest n-grams, from 1 to [`MAX_ORDER`]. The default is 5.
    pub order: usize,
    /// The default is Kneser-Ney.
    pub smoothing: Smoothing,
    /// The default splits at white space and keeps capitals.
    pub tokenizer: Tokenizer,
    /// Whether each line starts with `<s>` and ends with `</s>`, as it does by default.
    pub boundaries: bool,
    /// Whether a blank line is an empty sentence. By default it is passed over.
    pub keep_blank_lines: bool,
}

pub(crate) fn default_tokenizer() -> Tokenizer {
    Tokenizer::new(Splitting::Whitespace, Case::Keep)
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            order: 5,
            smoothing: Smoothing::KneserNey,
            tokenizer: default_tokenizer(),
            boundaries: true,
            keep_blank_lines: false,
        }
    }
}

/// Settings for [`LanguageModel::save_with`](super::LanguageModel::save_with).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveOptions {
    /// By default ARPA for a name such as `model.arpa` or `model.arpa.gz`, otherwise native.
    pub format: Option<OutputFormat>,
    /// Gets the notes and the progress.
    pub monitor: Monitor,
}

/// Settings for scoring.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// Whether each line starts with `<s>` and ends with `</s>`. By default, as in training.
    pub boundaries: Option<bool>,
    /// Whether every blank line is scored as an empty sentence. Otherwise they are passed over,
    /// but for a text that has nothing else and must have a score of its own.
    pub keep_blank_lines: bool,
}

//! The settings of training and predicting.

use crate::named::named_enum;
use crate::text::{Case, Splitting, Tokenizer};

named_enum! {
    /// How a classifier learns.
    pub enum Method ("method") {
        /// Multinomial naive Bayes: one unigram model for each class, times its prior.
        Multinomial = "multinomial",
    }
}

/// Settings for [`Classifier::train`](super::Classifier::train).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// How to learn.
    pub method: Method,
    /// What is added to every count. The default is 1.
    pub alpha: f64,
    /// The default splits into words and lowers capitals.
    pub tokenizer: Tokenizer,
    /// Whether a text may have any number of labels. Lists of labels in the data imply it.
    pub multi_label: bool,
    /// Train even if nearly every row has a label of its own, which is otherwise taken for a column of ids.
    pub allow_unique_labels: bool,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            method: Method::Multinomial,
            alpha: 1.0,
            tokenizer: Tokenizer::new(Splitting::Words, Case::Lower),
            multi_label: false,
            allow_unique_labels: false,
        }
    }
}

/// Settings for predicting.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PredictOptions {
    /// How many of the likeliest labels [`Prediction::top`](super::Prediction::top) lists.
    pub top: usize,
    /// Choose no label whose probability is below this, and none for a text without a known word.
    pub min_probability: Option<f64>,
}

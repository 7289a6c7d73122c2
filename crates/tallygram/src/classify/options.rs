//! The settings of training and predicting.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::lm::{self, Smoothing};
use crate::named::named_enum;
use crate::text::Tokenizer;

named_enum! {
    /// How a classifier learns.
    pub enum Method ("method") {
        /// A linear SVM steered by and blended with naive Bayes, which chooses its own settings on
        /// held-out training rows. It is the most accurate.
        Auto = "auto",
        /// Multinomial naive Bayes: one unigram model for each class, times its prior.
        Multinomial = "multinomial",
        /// Complement naive Bayes: the class whose other rows fit the text worst.
        Complement = "complement",
        /// Bernoulli naive Bayes: whether each feature is present or absent.
        Bernoulli = "bernoulli",
        /// One n-gram language model for each class, times its prior.
        LanguageModel = "lm",
        /// The SVM of `auto` alone.
        Svm = "svm",
    }
}

named_enum! {
    /// How likely each class is before the text is read.
    pub enum Prior ("prior") {
        /// As its share of the training rows.
        Empirical = "empirical",
        /// The same for all.
        Uniform = "uniform",
    }
}

named_enum! {
    /// What is done about classes of unequal size. It applies to training rows only.
    pub enum Balance ("balance") {
        /// Nothing.
        None = "none",
        /// Rows are weighted so that every class weighs the same.
        Weights = "weights",
        /// Random rows are left out until every class has as few as the smallest.
        Undersample = "undersample",
        /// Rows are repeated until every class has as many as the largest.
        Oversample = "oversample",
    }
}

named_enum! {
    /// Something in a text that is a feature beside its words.
    pub enum Feature ("feature") {
        /// That there is a URL, and its domain.
        Urls = "urls",
        /// That there is an e-mail address, and its domain.
        Emails = "emails",
    }
}

/// Settings for [`Classifier::train`](super::Classifier::train). One that the method has no use for
/// gets a warning. Row weights and further columns are part of the [dataset](crate::input::Columns).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// How to learn.
    pub method: Method,
    /// What is added to every count. The default is 1.
    pub alpha: f64,
    /// The default lowers capitals, and leaves the splitting to the method: `auto` and `svm` take
    /// [`Folded`](crate::Splitting::Folded), and the others [`Words`](crate::Splitting::Words), which
    /// is what it shows here. One made with [`Tokenizer::new`] holds for every method.
    pub tokenizer: Tokenizer,
    /// The lengths of the runs of tokens that are features, up to 10; `0..=0` for none. The default
    /// is `1..=1` for naive Bayes, and `1..=2` for `auto` and `svm`.
    pub ngrams: Option<RangeInclusive<usize>>,
    /// Likewise for runs of characters within a token, which has a space at both ends. The default
    /// is none for naive Bayes, and `2..=5` for `auto` and `svm`.
    pub char_ngrams: Option<RangeInclusive<usize>>,
    /// Whether naive Bayes counts a feature at most once in a text.
    pub binary: bool,
    /// The default is empirical.
    pub prior: Prior,
    /// Whether to choose the one label by a binary classifier for each class.
    pub one_vs_rest: bool,
    /// Whether a text may have any number of labels. Lists of labels in the data imply it.
    pub multi_label: bool,
    /// Whether such a text always gets its likeliest label. By default only with `auto` and `svm`,
    /// and only if every training row has a label.
    pub at_least_one: Option<bool>,
    /// The label of rows that belong to no class. It is not among the model's labels, and a text that
    /// is like those rows, or like none at all, gets no label.
    pub none_label: Option<String>,
    /// Whether the rows are only the first part of the data, or one of several that will be merged.
    /// They may then lack the none-label, or have no other.
    pub is_partial: bool,
    /// The default does nothing.
    pub balance: Balance,
    /// Further features of the text.
    pub features: Vec<Feature>,
    /// Lists of words or phrases by name. Each hit in a list is a feature, and the model stores them.
    pub dictionaries: BTreeMap<String, Vec<String>>,
    /// Whether each label's name, such as `card_arrival` or `CardArrival`, is also an example of it.
    pub use_label_names: bool,
    /// Whether to fit the probabilities to held-out rows, as `auto` and `svm` always do.
    pub calibrate: bool,
    /// The most bytes that the saved model may take. The strongest features are kept.
    pub max_size: Option<u64>,
    /// For `lm`: as in [`lm::TrainOptions`], with the same default.
    pub order: usize,
    /// Likewise.
    pub smoothing: Smoothing,
    /// Likewise.
    pub boundaries: bool,
    /// Train even if nearly every row has a label of its own, which is otherwise taken for a column of ids.
    pub allow_unique_labels: bool,
    /// The same data, settings and seed give the same model.
    pub seed: u64,
}

impl Default for TrainOptions {
    fn default() -> Self {
        let language_model = lm::TrainOptions::default();
        Self {
            method: Method::Auto,
            alpha: language_model.alpha,
            tokenizer: Tokenizer::classifier_default(),
            ngrams: None,
            char_ngrams: None,
            binary: false,
            prior: Prior::Empirical,
            one_vs_rest: false,
            multi_label: false,
            at_least_one: None,
            none_label: None,
            is_partial: false,
            balance: Balance::None,
            features: Vec::new(),
            dictionaries: BTreeMap::new(),
            use_label_names: false,
            calibrate: false,
            max_size: None,
            order: language_model.order,
            smoothing: language_model.smoothing,
            boundaries: language_model.boundaries,
            allow_unique_labels: false,
            seed: 0,
        }
    }
}

/// Settings for predicting.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PredictOptions {
    /// How many of the likeliest labels [`Prediction::top`](super::Prediction::top) lists.
    pub top: usize,
    /// Choose no label whose probability is below this, and none for a text without a known feature.
    /// The default is the model's [own](super::Classifier::min_probability).
    pub min_probability: Option<f64>,
    /// Fill [`Prediction::tied`](super::Prediction::tied), for a caller with its own rule for ties.
    pub find_ties: bool,
    /// Whether a fastText model is to go without the `</s>` that stands for a line's end, as it does in
    /// fastText when it is given a text without one.
    pub omit_line_end: bool,
}

//! The flags that `train` and `cv` share.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::BoolishValueParser;
use tallygram::Result;
use tallygram::classify::{Balance, Feature, Method, Prior, TrainOptions};
use tallygram::input::{Columns, Dataset, read_list};
use tallygram::lm::Smoothing;

use super::data::{Examples, READING};
use super::model::Preparation;
use super::values::{one_of, parse_named_file, parse_range, parse_size};
use crate::terminal::Console;

// Headings in the help.
const FEATURES: &str = "Features";
const CLASSES: &str = "Classes";
const LM: &str = "For --method lm";

#[derive(Args)]
pub struct Learning {
    /// How to learn; auto is the most accurate, and needs no other flag
    #[arg(long, ignore_case = true, default_value_t = TrainOptions::default().method)]
    #[arg(value_parser = one_of::<Method>(Method::NAMES))]
    method: Method,
    /// Also learn from these texts, whose labels are ignored; may be the same file, and may be repeated
    #[arg(long, alias = "unlabeled", value_name = "DATA")]
    unlabelled: Vec<PathBuf>,
    /// Take each label's name, such as card_arrival, as one more example of it
    #[arg(long)]
    use_label_names: bool,
    /// What naive Bayes adds to every count
    #[arg(long, value_name = "A", default_value_t = TrainOptions::default().alpha)]
    alpha: f64,
    /// Fit the probabilities to held-out rows, as auto and svm always do
    #[arg(long)]
    calibrate: bool,
    /// Keep the strongest features that fit in so many bytes, such as 2M
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    #[command(flatten)]
    preparation: Preparation,

    /// The lengths of word n-grams; 0 for none [default: 1 for naive Bayes, otherwise 1-2]
    #[arg(long, value_name = "N-M", help_heading = FEATURES, value_parser = parse_range)]
    ngrams: Option<RangeInclusive<usize>>,
    /// The lengths of character n-grams within words; 0 for none [default: 0 for naive Bayes, otherwise 2-5]
    #[arg(long, value_name = "N-M", help_heading = FEATURES, value_parser = parse_range)]
    char_ngrams: Option<RangeInclusive<usize>>,
    /// Let naive Bayes count a feature at most once in a text
    #[arg(long, help_heading = FEATURES)]
    binary: bool,
    /// Also use URLs or e-mail addresses: their presence and their domains; may be repeated
    #[arg(long, help_heading = FEATURES, value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Feature>(Feature::NAMES))]
    feature: Vec<Feature>,
    /// Also count hits in a list with a word or phrase on each line, which the model stores; may be repeated
    #[arg(long, value_name = "NAME=FILE", help_heading = FEATURES, value_parser = parse_named_file)]
    dictionary: Vec<(String, PathBuf)>,
    /// Also use a column's value, such as the sender; may be repeated
    #[arg(long, value_name = "COL", help_heading = FEATURES)]
    category: Vec<String>,
    /// Also use the size of a column's number; may be repeated
    #[arg(long, value_name = "COL", help_heading = FEATURES)]
    number: Vec<String>,

    /// How likely each class is before the text is read
    #[arg(long, help_heading = CLASSES, ignore_case = true)]
    #[arg(default_value_t = TrainOptions::default().prior)]
    #[arg(value_parser = one_of::<Prior>(Prior::NAMES))]
    prior: Prior,
    /// What to do about classes of unequal size
    #[arg(long, help_heading = CLASSES, ignore_case = true)]
    #[arg(default_value_t = TrainOptions::default().balance)]
    #[arg(value_parser = one_of::<Balance>(Balance::NAMES))]
    balance: Balance,
    /// Choose the one label by a binary classifier for each class
    #[arg(long, help_heading = CLASSES)]
    one_vs_rest: bool,
    /// Let a text have any number of labels; lists of labels in the data imply this
    #[arg(long, help_heading = CLASSES)]
    multi_label: bool,
    /// Whether such a text always gets a label [default: yes for auto and svm, unless some rows have none]
    #[arg(long, value_name = "yes|no", help_heading = CLASSES, hide_possible_values = true)]
    #[arg(value_parser = BoolishValueParser::new())]
    at_least_one: Option<bool>,
    /// The label of rows that belong to no class; texts like them, or like nothing, then get no label
    #[arg(long, value_name = "LABEL", help_heading = CLASSES)]
    none_label: Option<String>,
    /// Train even if nearly every row has a label of its own
    #[arg(long, help_heading = CLASSES)]
    allow_unique_labels: bool,

    /// The length of the longest n-grams
    #[arg(long, value_name = "N", help_heading = LM)]
    #[arg(default_value_t = TrainOptions::default().order)]
    order: usize,
    /// How counts become probabilities
    #[arg(long, help_heading = LM, ignore_case = true)]
    #[arg(default_value_t = TrainOptions::default().smoothing)]
    #[arg(value_parser = one_of::<Smoothing>(Smoothing::NAMES))]
    smoothing: Smoothing,
    /// Put no <s> and </s> around lines
    #[arg(long, help_heading = LM)]
    no_boundaries: bool,

    /// The column that says how much each row counts
    #[arg(long, value_name = "COL", help_heading = READING)]
    weight: Option<String>,
    #[command(flatten)]
    examples: Examples,
}

impl Learning {
    pub fn open(&self, console: &Console) -> Result<Dataset> {
        let mut columns = Columns::default();
        columns.weight.clone_from(&self.weight);
        columns.categories.clone_from(&self.category);
        columns.numbers.clone_from(&self.number);
        let dataset = self.examples.open(columns, console)?;
        if self.unlabelled.is_empty() {
            return Ok(dataset);
        }
        let unlabelled = self.examples.open_alike(&self.unlabelled, console)?;
        Ok(dataset.with_unlabelled(unlabelled))
    }

    /// The files that it reads besides the examples.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let dictionaries = self.dictionary.iter().map(|(_, path)| path.as_path());
        dictionaries.chain(self.preparation.file())
    }

    pub fn options(self, seed: u64) -> Result<TrainOptions> {
        let mut options = TrainOptions::default();
        options.method = self.method;
        options.alpha = self.alpha;
        options.use_label_names = self.use_label_names;
        options.calibrate = self.calibrate;
        options.max_size = self.max_size;
        options.tokenizer = self.preparation.applied_to(&options.tokenizer)?;
        options.ngrams = self.ngrams;
        options.char_ngrams = self.char_ngrams;
        options.binary = self.binary;
        options.features = self.feature;
        for (name, path) in self.dictionary {
            let entries = options.dictionaries.entry(name).or_default();
            entries.extend(read_list(path)?);
        }
        options.prior = self.prior;
        options.balance = self.balance;
        options.one_vs_rest = self.one_vs_rest;
        options.multi_label = self.multi_label;
        options.at_least_one = self.at_least_one;
        options.none_label = self.none_label;
        options.allow_unique_labels = self.allow_unique_labels;
        options.order = self.order;
        options.smoothing = self.smoothing;
        options.boundaries = !self.no_boundaries;
        options.seed = seed;
        Ok(options)
    }
}

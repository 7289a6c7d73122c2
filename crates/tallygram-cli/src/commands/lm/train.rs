//! `tallygram lm train`.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::input::read_list;
use tallygram::lm::{LanguageModel, Phrase, Smoothing, TrainOptions, Unknown};
use tallygram::{JobContext, Result};

use super::saving::Saving;
use crate::flags::{Limits, Preparation, Prose, Texts, one_of, parse_size};
use crate::terminal::Console;

/// Train a language model on text, a sentence on each line, or on counts
#[derive(Args)]
pub struct Train {
    #[command(flatten)]
    saving: Saving,
    /// The length of the longest n-grams, from 1 to 64
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().order)]
    order: usize,
    /// How counts become probabilities
    #[arg(long, ignore_case = true, default_value_t = TrainOptions::default().smoothing)]
    #[arg(value_parser = one_of::<Smoothing>(Smoothing::NAMES))]
    smoothing: Smoothing,
    /// For each order from 1, the count up to which its n-grams are dropped, such as 0,0,1; the last serves for the higher orders
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    prune: Vec<u64>,
    /// Keep only the best so many n-grams, of all orders together; no word is dropped
    #[arg(long, value_name = "N")]
    max_ngrams: Option<u64>,
    /// Keep only the best n-grams that fit in a file of this size, such as 20M, before any compression; no word is dropped
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    /// DATA lists n-grams with their counts, as `count`, SRILM and `uniq -c` write them
    #[arg(long)]
    counts: bool,
    /// The column that says how many times each row counts; with --counts, the counts' column
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// Names and terms to make likelier, as `lm boost` does: a phrase on each line, and after a tab its factor [default: 10]
    #[arg(long, value_name = "FILE")]
    phrases: Option<PathBuf>,
    #[command(flatten)]
    counting: Counting,
}

/// The text to learn from, and what `lm train` and `lm compare` both do with it.
#[derive(Args)]
pub struct Counting {
    /// What add-k adds to every count
    #[arg(long, value_name = "K", default_value_t = TrainOptions::default().alpha)]
    alpha: f64,
    /// Put no <s> and </s> around lines
    #[arg(long)]
    no_boundaries: bool,
    /// Take a blank line as an empty sentence, as KenLM does
    #[arg(long)]
    keep_blank_lines: bool,
    /// A list of all words that the model is to have; every other word becomes <unk>
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,
    /// Keep only so many of the commonest words; every other word becomes <unk>
    #[arg(long, value_name = "N")]
    max_vocabulary: Option<usize>,
    /// Learn <unk> as a word, or leave out the n-grams that have it, as suits a decoder
    #[arg(long, value_name = "WHAT", ignore_case = true, default_value_t = TrainOptions::default().unknown)]
    #[arg(value_parser = one_of::<Unknown>(Unknown::NAMES))]
    unknown: Unknown,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    prose: Prose,
    #[command(flatten)]
    pub texts: Texts,
}

impl Train {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let job = &self.counting.limit(job);
        let dataset = self.counting.texts.open(console)?;
        let inputs = dataset.files().chain(self.counting.files());
        self.saving.check(inputs.chain(self.phrases.as_deref()))?;

        let mut options = self.counting.options()?;
        options.order = self.order;
        options.smoothing = self.smoothing;
        options.prune = self.prune;
        options.max_ngrams = self.max_ngrams;
        options.max_size = self.max_size;
        options.format = self.saving.format();
        options.counts = self.counts;
        options.weight = self.weight;
        options.compact = self.saving.compact;
        if let Some(path) = &self.phrases {
            options.phrases = Phrase::read_all(path)?;
        }
        let model = LanguageModel::train_in(&dataset, &options, job)?;
        let facts = self.saving.save(model, job)?;
        self.saving.print(&facts, console)
    }
}

impl Counting {
    /// `job`, within `--memory` and `--temp-dir`.
    pub fn limit(&self, job: &JobContext) -> JobContext {
        self.limits.applied_to(job)
    }

    pub fn options(&self) -> Result<TrainOptions> {
        let mut options = TrainOptions::default();
        options.alpha = self.alpha;
        options.boundaries = !self.no_boundaries;
        options.keep_blank_lines = self.keep_blank_lines;
        options.max_vocabulary = self.max_vocabulary;
        options.unknown = self.unknown;
        if let Some(path) = &self.vocabulary {
            options.vocabulary = Some(read_list(path)?);
        }
        options.tokenizer = self.preparation.applied_to(&options.tokenizer)?;
        options.tokenizer = self.prose.applied_to(&options.tokenizer)?;
        Ok(options)
    }

    /// The files that it reads besides the text.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = [
            self.vocabulary.as_deref(),
            self.preparation.file(),
            self.prose.alphabet.as_deref(),
        ];
        files.into_iter().flatten()
    }
}

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::Result;
use tallygram::input::read_list;
use tallygram::lm::{LanguageModel, Smoothing, TrainOptions};

use super::saving::Saving;
use crate::flags::{Preparation, Texts, one_of, size};
use crate::terminal::console::Console;

/// Train a language model on text, a sentence on each line
#[derive(Args)]
pub struct Train {
    #[command(flatten)]
    saving: Saving,
    /// The length of the longest n-grams, from 1 to 64
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().order)]
    order: usize,
    /// How counts become probabilities
    #[arg(long, ignore_case = true, default_value_t = TrainOptions::default().smoothing, value_parser = one_of::<Smoothing>(Smoothing::NAMES))]
    smoothing: Smoothing,
    /// For each order from 1, the count up to which its n-grams are dropped, such as 0,0,1; the last serves for the higher orders
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    prune: Vec<u64>,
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
    /// The memory to stay within, such as 500M; the model does not depend on it [default: three quarters of what there is]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Where to put what does not fit in memory [default: the system's folder for temporary files]
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    pub texts: Texts,
}

impl Counting {
    pub fn options(&self) -> Result<TrainOptions> {
        let mut options = TrainOptions::default();
        options.alpha = self.alpha;
        options.boundaries = !self.no_boundaries;
        options.keep_blank_lines = self.keep_blank_lines;
        options.vocabulary = self.vocabulary.as_ref().map(read_list).transpose()?;
        options.memory = self.memory;
        options.temp_dir.clone_from(&self.temp_dir);
        options.tokenizer = self.preparation.over(&options.tokenizer)?;
        Ok(options)
    }

    /// The files that it reads besides the text.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.vocabulary
            .as_deref()
            .into_iter()
            .chain(self.preparation.file())
    }
}

impl Train {
    pub fn run(self, console: &Console) -> Result<()> {
        let dataset = self.counting.texts.open(console)?;
        self.saving
            .check(dataset.files().chain(self.counting.files()))?;
        let mut options = self.counting.options()?;
        options.order = self.order;
        options.smoothing = self.smoothing;
        options.prune = self.prune;
        options.compact = self.saving.compact;
        self.saving
            .save(LanguageModel::train(&dataset, &options)?, &[], console)
    }
}

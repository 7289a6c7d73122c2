use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::lm::{LanguageModel, Smoothing, TrainOptions};

use crate::console::Console;
use crate::flags::{Preparation, Texts, one_of, output_path};

/// Train a language model on text, a sentence on each line
#[derive(Args)]
pub struct Train {
    /// Where to write the model: ARPA for a name such as x.arpa or x.arpa.gz, otherwise native
    #[arg(short, long, value_name = "MODEL", value_parser = output_path)]
    output: PathBuf,
    /// The length of the longest n-grams, from 1 to 64
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().order)]
    order: usize,
    /// How counts become probabilities
    #[arg(long, ignore_case = true, default_value_t = TrainOptions::default().smoothing, value_parser = one_of::<Smoothing>(Smoothing::NAMES))]
    smoothing: Smoothing,
    /// Put no <s> and </s> around lines
    #[arg(long)]
    no_boundaries: bool,
    /// Take a blank line as an empty sentence, as KenLM does
    #[arg(long)]
    keep_blank_lines: bool,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    texts: Texts,
}

impl Train {
    pub fn run(self, console: &Console) -> Result<()> {
        let dataset = self.texts.open(console)?;
        tallygram::check_output(&self.output, dataset.files())?;
        let mut options = TrainOptions::default();
        options.order = self.order;
        options.smoothing = self.smoothing;
        options.boundaries = !self.no_boundaries;
        options.keep_blank_lines = self.keep_blank_lines;
        options.tokenizer = self.preparation.over(&options.tokenizer);
        super::save(LanguageModel::train(&dataset, &options)?, &self.output, None, console)
    }
}

//! How a model is opened and asked.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::lm::{LanguageModel, ScoreOptions};
use tallygram::{Case, Normalization, OpenOptions, Result, Splitting, Tokenizer};

use super::values::{one_of, probability};
use crate::terminal::console::Console;

/// How text is prepared.
#[derive(Args, Default)]
pub struct Preparation {
    /// Where to split the text: words, whitespace, chars, or a SentencePiece model or tokenizer.json [default: words for classifiers, whitespace for language models]
    #[arg(long, value_name = "NAME|FILE")]
    pub tokenizer: Option<String>,
    /// What to do with capitals [default: lower for classifiers, keep for language models]
    #[arg(long, ignore_case = true, value_parser = one_of::<Case>(Case::NAMES))]
    pub case: Option<Case>,
    /// Normalise the text first, as CCNet's models expect
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of::<Normalization>(Normalization::NAMES))]
    pub normalize: Option<Normalization>,
}

impl Preparation {
    pub fn over(&self, default: &Tokenizer) -> Result<Tokenizer> {
        Ok(self.options()?.applied_to(default))
    }

    /// What may be the tokeniser's file, which no output may replace.
    pub fn file(&self) -> Option<&Path> {
        self.tokenizer.as_deref().map(Path::new)
    }

    fn options(&self) -> Result<OpenOptions> {
        let mut options = OpenOptions::default();
        options.splitting = self
            .tokenizer
            .as_deref()
            .map(Splitting::named)
            .transpose()?;
        options.case = self.case;
        options.normalization = self.normalize;
        Ok(options)
    }

    pub fn open_options(&self, console: &Console) -> Result<OpenOptions> {
        let mut options = self.options()?;
        options.monitor = console.monitor();
        Ok(options)
    }

    pub fn open(&self, path: &Path, console: &Console) -> Result<LanguageModel> {
        LanguageModel::open_with(path, &self.open_options(console)?)
    }
}

/// A language model to score with.
#[derive(Args)]
pub struct Scoring {
    /// The model; for ARPA and KenLM files, give --tokenizer and --case as in training
    pub model: PathBuf,
    /// Score lines without <s> and </s>
    #[arg(long)]
    no_boundaries: bool,
    #[command(flatten)]
    pub preparation: Preparation,
}

impl Scoring {
    pub fn open(&self, console: &Console) -> Result<(LanguageModel, ScoreOptions)> {
        Ok((self.preparation.open(&self.model, console)?, self.options()))
    }

    pub fn options(&self) -> ScoreOptions {
        let mut options = ScoreOptions::default();
        options.boundaries = self.no_boundaries.then_some(false);
        options
    }
}

/// When a classifier declines to answer.
#[derive(Args)]
pub struct Abstaining {
    /// Give no label whose probability is below P
    #[arg(long, value_name = "P", value_parser = probability)]
    pub min_probability: Option<f64>,
}

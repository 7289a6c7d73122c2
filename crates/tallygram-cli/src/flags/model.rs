//! How a model is opened and asked.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::classify::Classifier;
use tallygram::lm::{LanguageModel, ScoreOptions};
use tallygram::{
    Case, JobContext, Loading, Normalization, OpenOptions, Result, Splitting, Tokenizer,
};

use super::prose::Prose;
use super::values::{one_of, parse_probability};

/// How a model's file is held.
#[derive(Args, Clone, Copy)]
pub struct Holding {
    /// Read a model into memory, after which its file may be overwritten, or map it [default: memory up to 64 MB]
    #[arg(long, value_name = "HOW", ignore_case = true)]
    #[arg(value_parser = one_of::<Loading>(Loading::NAMES))]
    load: Option<Loading>,
}

impl Holding {
    pub fn open_options(self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.load = self.load;
        options
    }
}

/// How a classifier is opened. Ours say themselves how they prepare text, and fastText's do not.
#[derive(Args)]
pub struct ClassifierOpening {
    /// What to do with capitals for a fastText model, as in its training text [default: keep]
    #[arg(long, ignore_case = true, value_parser = one_of::<Case>(Case::NAMES))]
    case: Option<Case>,
    /// Normalise the text first for a fastText model
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = one_of::<Normalization>(Normalization::NAMES))]
    normalize: Option<Normalization>,
    #[command(flatten)]
    holding: Holding,
}

impl ClassifierOpening {
    pub fn open(&self, path: &Path, job: &JobContext) -> Result<Classifier> {
        let mut options = self.holding.open_options();
        options.case = self.case;
        options.normalization = self.normalize;
        Classifier::open_in(path, &options, job)
    }
}

/// How text is prepared.
#[derive(Args, Default)]
pub struct Preparation {
    /// Where to split the text: words, folded, whitespace, chars, or a SentencePiece model or tokenizer.json [default: folded for auto and svm, words for other classifiers, whitespace for language models]
    #[arg(long, value_name = "NAME|FILE")]
    pub(super) tokenizer: Option<String>,
    /// What to do with capitals [default: lower for classifiers, keep for language models]
    #[arg(long, ignore_case = true, value_parser = one_of::<Case>(Case::NAMES))]
    pub(super) case: Option<Case>,
    /// Normalise the text first: as CCNet's models expect, or to plain words without capitals, accents and punctuation
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = one_of::<Normalization>(Normalization::NAMES))]
    pub(super) normalize: Option<Normalization>,
}

impl Preparation {
    /// `default`, with whatever these flags say of it.
    pub fn applied_to(&self, default: &Tokenizer) -> Result<Tokenizer> {
        Ok(self.open_options()?.applied_to(default))
    }

    /// What may be the tokeniser's file, which no output may replace.
    pub fn file(&self) -> Option<&Path> {
        self.tokenizer.as_deref().map(Path::new)
    }

    fn open_options(&self) -> Result<OpenOptions> {
        let mut options = OpenOptions::default();
        if let Some(name) = &self.tokenizer {
            options.splitting = Some(Splitting::named(name)?);
        }
        options.case = self.case;
        options.normalization = self.normalize;
        Ok(options)
    }
}

/// How a model is opened that may not say how it prepares text.
#[derive(Args)]
pub struct Opening {
    #[command(flatten)]
    pub(super) preparation: Preparation,
    #[command(flatten)]
    pub(super) prose: Prose,
    #[command(flatten)]
    pub(super) holding: Holding,
}

impl Opening {
    pub fn open_options(&self) -> Result<OpenOptions> {
        let mut options = self.preparation.open_options()?;
        options.load = self.holding.load;
        self.prose.added_to(options)
    }

    /// What may be files that it reads besides the model.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = [self.preparation.file(), self.prose.alphabet.as_deref()];
        files.into_iter().flatten()
    }

    pub fn open(&self, path: &Path, job: &JobContext) -> Result<LanguageModel> {
        LanguageModel::open_in(path, &self.open_options()?, job)
    }
}

/// A language model to score with.
#[derive(Args)]
pub struct Scoring {
    /// The model; for ARPA and KenLM files, give the flags that prepare text as in training
    pub model: PathBuf,
    /// Score lines without <s> and </s>
    #[arg(long)]
    no_boundaries: bool,
    /// Take lines as unfinished sentences, which have <s> but no </s>
    #[arg(long)]
    no_end: bool,
    #[command(flatten)]
    pub opening: Opening,
}

impl Scoring {
    pub fn open(&self, job: &JobContext) -> Result<LanguageModel> {
        self.opening.open(&self.model, job)
    }

    pub fn options(&self) -> ScoreOptions {
        let mut options = ScoreOptions::default();
        options.boundaries = self.no_boundaries.then_some(false);
        options.no_end = self.no_end;
        options
    }
}

/// When a classifier declines to answer.
#[derive(Args)]
pub struct Abstaining {
    /// Give no label whose probability is below P [default: the model's threshold, if it has one]
    #[arg(long, value_name = "P", value_parser = parse_probability)]
    pub min_probability: Option<f64>,
}

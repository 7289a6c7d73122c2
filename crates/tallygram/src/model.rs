//! Opens a model file of any kind, recognised by its content.

use std::path::Path;

use crate::classify::{Classifier, FASTTEXT_SIGNATURE};
use crate::file::Stream;
use crate::input::Chunks;
use crate::lm::{KENLM_SIGNATURE, LanguageModel, default_tokenizer};
use crate::store::{Container, Kind, MAGIC, Section};
use crate::text::{Case, Normalization, Splitting, Tokenizer};
use crate::{Error, JobContext, Monitor, Result};

/// A model of either kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// A language model: native, ARPA, or a KenLM binary.
    Language(Box<LanguageModel>),
    /// A classifier: native, or a supervised fastText model.
    Classifier(Box<Classifier>),
}

/// Settings for opening a model that may be an ARPA or KenLM file, which stores none of its own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// How the training text was split. A native model that was trained otherwise is refused.
    pub splitting: Option<Splitting>,
    /// What was done with its capitals, likewise.
    pub case: Option<Case>,
    /// How it was normalised, likewise.
    pub normalization: Option<Normalization>,
    /// Whether a fastText model is to report just what fastText does: labels with their `__label__`,
    /// and probabilities with 1e-5 added at each step, so that they may be over 1.
    pub imitate_fasttext: bool,
    /// The encoding of an ARPA file without a byte order mark. The default is UTF-8.
    pub encoding: Option<String>,
    /// Gets the notes and the progress.
    pub monitor: Monitor,
}

impl OpenOptions {
    /// `tokenizer` with whatever these options say of it.
    pub fn applied_to(&self, tokenizer: &Tokenizer) -> Tokenizer {
        let splitting = self.splitting.as_ref().unwrap_or(tokenizer.splitting());
        Tokenizer::new(splitting.clone(), self.case.unwrap_or(tokenizer.case()))
            .with_normalization(self.normalization.or(tokenizer.normalization()))
    }
}

impl Model {
    /// Opens a native, ARPA, KenLM or fastText file, which may be compressed.
    ///
    /// All but ARPA are mapped, not read. While the model is in use the file may be deleted or
    /// replaced, as `save` does, but it must not be altered in place.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// [`open`](Self::open) with settings.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        Self::open_in(path, options, &JobContext::of_monitor(&options.monitor))
            .map_err(Error::plain)
    }

    /// [`open_with`](Self::open_with) in a job's context.
    pub fn open_in(
        path: impl AsRef<Path>,
        options: &OpenOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let path = path.as_ref();
        job.run(|| Self::open_path(path, options, job))
    }

    fn open_path(path: &Path, options: &OpenOptions, job: &JobContext) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::unusable(
                path.display(),
                "this is a folder, where a model was expected",
            ));
        }
        job.stage("opening", path.metadata().ok().map(|found| found.len()));
        let stream = Stream::open(path, job)?;
        let name = stream.name.clone();
        let starts_like = |signature: &[u8]| {
            stream
                .start()
                .iter()
                .zip(signature)
                .all(|(found, expected)| found == expected)
        };
        let given = options.applied_to(&default_tokenizer());
        let model = if stream.start().is_empty() {
            return Err(Error::damaged(&name, "it is empty"));
        } else if starts_like(&MAGIC[..4]) {
            let container = Container::open(stream)?;
            match container.kind {
                Kind::LanguageModel => {
                    Self::Language(LanguageModel::of_container(container)?.into())
                }
                Kind::Classifier => Self::Classifier(Classifier::of_container(container)?.into()),
            }
        } else if starts_like(KENLM_SIGNATURE) {
            Self::Language(
                LanguageModel::of_kenlm(Section::map(stream)?, name.clone(), given)?.into(),
            )
        } else if starts_like(&FASTTEXT_SIGNATURE) {
            Self::Classifier(
                Classifier::of_fasttext(Section::map(stream)?, &name, options.imitate_fasttext)?
                    .into(),
            )
        } else {
            let model = LanguageModel::of_arpa(
                Chunks::new(stream, options.encoding.as_deref())?,
                &given,
                job,
            )?;
            let problem = "this is neither a tallygram model nor an ARPA, KenLM or fastText file; the model comes before the data";
            Self::Language(model.ok_or_else(|| Error::unusable(&name, problem))?.into())
        };
        if let Self::Language(model) = &model {
            model.note_if_unnormalized(job);
        }
        let own = model.tokenizer();
        if options.applied_to(own) != *own {
            let flags = own.flags();
            return Err(Error::unusable(
                name,
                format!("this model was trained with {flags}, and prepares text in no other way"),
            ));
        }
        Ok(model)
    }

    /// The kind of file that it came from: `tallygram`, `arpa`, `kenlm-probing`, `kenlm-trie` or `fasttext`.
    pub fn format(&self) -> &'static str {
        match self {
            Self::Language(model) => model.format,
            Self::Classifier(model) => model.format(),
        }
    }

    /// How the model prepares text.
    pub fn tokenizer(&self) -> &Tokenizer {
        match self {
            Self::Language(model) => model.tokenizer(),
            Self::Classifier(model) => model.tokenizer(),
        }
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    /// Other programs' formats have none.
    pub fn verify(&self) -> Result<()> {
        match self {
            Self::Language(model) => model.verify(),
            Self::Classifier(model) => model.verify(),
        }
    }
}

impl LanguageModel {
    /// [`Model::open`] for a file that must be a language model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// [`open`](Self::open) with settings.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        match Model::open_with(&path, options)? {
            Model::Language(model) => Ok(*model),
            Model::Classifier(_) => Err(Error::unusable(
                path.as_ref().display(),
                "this is a classifier, not a language model; see `predict` and `eval`",
            )),
        }
    }
}

impl Classifier {
    /// [`Model::open`] for a file that must be a classifier.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        match Model::open(&path)? {
            Model::Classifier(model) => Ok(*model),
            Model::Language(_) => Err(Error::unusable(
                path.as_ref().display(),
                "this is a language model, not a classifier; see `lm score` and `lm eval`",
            )),
        }
    }
}

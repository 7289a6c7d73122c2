//! Opens a model file of any kind, recognised by its content.

use std::path::Path;

use crate::classify::Classifier;
use crate::file::Stream;
use crate::input::Chunks;
use crate::lm::{LanguageModel, default_tokenizer};
use crate::store::{Container, Kind, MAGIC};
use crate::text::{Case, Splitting, Tokenizer};
use crate::{Error, Monitor, Result};

/// A model of either kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// A language model, native or from an ARPA file.
    Language(Box<LanguageModel>),
    /// A classifier.
    Classifier(Box<Classifier>),
}

/// Settings for opening a model that may be an ARPA file, which stores none of its own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// How the training text was split. A native model that was trained otherwise is refused.
    pub splitting: Option<Splitting>,
    /// What was done with its capitals, likewise.
    pub case: Option<Case>,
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
    }
}

impl Model {
    /// Opens a native or ARPA file, which may be compressed.
    ///
    /// A native file is mapped, not read. While the model is in use the file may be deleted or
    /// replaced, as `save` does, but it must not be altered in place.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// [`open`](Self::open) with settings.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let (path, monitor) = (path.as_ref(), &options.monitor);
        if path.is_dir() {
            return Err(Error::unusable(path.display(), "this is a folder, where a model was expected"));
        }
        monitor.stage("opening", path.metadata().ok().map(|found| found.len()));
        let stream = Stream::open(path, monitor)?;
        let name = stream.name.clone();
        if stream.start().is_empty() {
            return Err(Error::damaged(&name, "it is empty"));
        } else if !stream.start().iter().zip(&MAGIC[..4]).all(|(found, expected)| found == expected) {
            let chunks = Chunks::new(stream, options.encoding.as_deref())?;
            let model = LanguageModel::of_arpa(chunks, &options.applied_to(&default_tokenizer()), monitor)?;
            let problem =
                "this is neither a tallygram model nor an ARPA file; the model comes before the data";
            return model
                .map(|model| Self::Language(model.into()))
                .ok_or_else(|| Error::unusable(name, problem));
        }
        let container = Container::open(stream)?;
        let model = match container.kind {
            Kind::LanguageModel => Self::Language(LanguageModel::of_container(container)?.into()),
            Kind::Classifier => Self::Classifier(Classifier::of_container(container)?.into()),
        };
        if let Self::Language(model) = &model {
            model.note_if_unnormalized(monitor);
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

    /// How the model prepares text.
    pub fn tokenizer(&self) -> &Tokenizer {
        match self {
            Self::Language(model) => model.tokenizer(),
            Self::Classifier(model) => model.tokenizer(),
        }
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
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

//! What can be done with a model whose kind is not known.

use crate::classify::Classifier;
use crate::lm::LanguageModel;
use crate::text::Tokenizer;
use crate::{Error, ErrorKind, Result};

/// A model of either kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// A language model: native, ARPA, or a KenLM binary.
    Language(Box<LanguageModel>),
    /// A classifier: native, or a supervised fastText model.
    Classifier(Box<Classifier>),
}

impl Model {
    /// Calls the function for its kind. Unlike a `match`, this needs no arm for other kinds.
    ///
    /// ```no_run
    /// let model = tallygram::Model::open("model.tgm")?;
    /// let size = model.either(|language| language.vocabulary_size(), |classifier| classifier.feature_count());
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn either<'a, R>(
        &'a self,
        on_language: impl FnOnce(&'a LanguageModel) -> R,
        on_classifier: impl FnOnce(&'a Classifier) -> R,
    ) -> R {
        match self {
            Self::Language(model) => on_language(model),
            Self::Classifier(model) => on_classifier(model),
        }
    }

    /// [`either`](Self::either) for functions that keep the model.
    pub fn into_either<R>(
        self,
        on_language: impl FnOnce(LanguageModel) -> R,
        on_classifier: impl FnOnce(Classifier) -> R,
    ) -> R {
        match self {
            Self::Language(model) => on_language(*model),
            Self::Classifier(model) => on_classifier(*model),
        }
    }

    /// The kind of file that it came from: `tallygram`, `arpa`, `kenlm-probing`, `kenlm-trie` or `fasttext`.
    pub fn format(&self) -> &'static str {
        match self {
            Self::Language(model) => model.format,
            Self::Classifier(model) => model.format(),
        }
    }

    /// A hash of its content: [`Classifier::id`] or [`LanguageModel::id`].
    pub fn id(&self) -> String {
        self.either(LanguageModel::id, Classifier::id)
    }

    /// How the model prepares text.
    pub fn tokenizer(&self) -> &Tokenizer {
        self.either(LanguageModel::tokenizer, Classifier::tokenizer)
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    /// Other programs' formats have none.
    pub fn verify(&self) -> Result<()> {
        self.either(LanguageModel::verify, Classifier::verify)
    }

    /// Fails if it is [mapped](crate::Loading::Map), and its file has since been altered in place.
    /// Jobs on many texts check this themselves; calls for one text do not.
    pub fn check_unchanged(&self) -> Result<()> {
        for file in self.either(LanguageModel::mapped_files, Classifier::mapped_files) {
            file.check()?;
        }
        Ok(())
    }

    /// Fails unless it is a language model. `name` is what the message calls it.
    pub(super) fn into_language_model(self, name: &str) -> Result<LanguageModel> {
        let problem = "this is a classifier, not a language model; see `predict` and `eval`";
        match self {
            Self::Language(model) => Ok(*model),
            Self::Classifier(_) => Err(Error::in_file(ErrorKind::WrongKindOfModel, name, problem)),
        }
    }

    /// Fails unless it is a classifier, likewise.
    pub(super) fn into_classifier(self, name: &str) -> Result<Classifier> {
        let problem = "this is a language model, not a classifier; see `lm score` and `lm eval`";
        match self {
            Self::Classifier(model) => Ok(*model),
            Self::Language(_) => Err(Error::in_file(ErrorKind::WrongKindOfModel, name, problem)),
        }
    }
}

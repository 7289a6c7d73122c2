//! What can be done with a model whose kind is not known.

use crate::classify::Classifier;
use crate::index::Index;
use crate::lm::LanguageModel;
use crate::text::Tokenizer;
use crate::{Error, ErrorKind, Result};

/// A model of any kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// A language model: native, ARPA, or a KenLM binary.
    Language(Box<LanguageModel>),
    /// A classifier: native, or a supervised fastText model.
    Classifier(Box<Classifier>),
    /// A searchable corpus.
    Index(Box<Index>),
}

impl Model {
    /// Calls the function for its kind. Unlike a `match`, this needs no arm for other kinds.
    ///
    /// ```no_run
    /// let model = tallygram::Model::open("model.tgm")?;
    /// let size = model.by_kind(
    ///     |language| language.vocabulary_size(),
    ///     |classifier| classifier.feature_count(),
    ///     |index| index.words().len(),
    /// );
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn by_kind<'a, R>(
        &'a self,
        on_language: impl FnOnce(&'a LanguageModel) -> R,
        on_classifier: impl FnOnce(&'a Classifier) -> R,
        on_index: impl FnOnce(&'a Index) -> R,
    ) -> R {
        match self {
            Self::Language(model) => on_language(model),
            Self::Classifier(model) => on_classifier(model),
            Self::Index(index) => on_index(index),
        }
    }

    /// [`by_kind`](Self::by_kind) for functions that keep the model.
    pub fn into_kind<R>(
        self,
        on_language: impl FnOnce(LanguageModel) -> R,
        on_classifier: impl FnOnce(Classifier) -> R,
        on_index: impl FnOnce(Index) -> R,
    ) -> R {
        match self {
            Self::Language(model) => on_language(*model),
            Self::Classifier(model) => on_classifier(*model),
            Self::Index(index) => on_index(*index),
        }
    }

    /// The kind of file that it came from: `tallygram`, `arpa`, `kenlm-probing`, `kenlm-trie` or `fasttext`.
    pub fn format(&self) -> &'static str {
        match self {
            Self::Language(model) => model.format,
            Self::Classifier(model) => model.format(),
            Self::Index(_) => "tallygram",
        }
    }

    /// A hash of its content: [`Classifier::id`], [`LanguageModel::id`] or [`Index::id`].
    pub fn id(&self) -> String {
        self.by_kind(LanguageModel::id, Classifier::id, Index::id)
    }

    /// How the model prepares text.
    pub fn tokenizer(&self) -> &Tokenizer {
        self.by_kind(
            LanguageModel::tokenizer,
            Classifier::tokenizer,
            Index::tokenizer,
        )
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    /// Other programs' formats have none.
    pub fn verify(&self) -> Result<()> {
        self.by_kind(LanguageModel::verify, Classifier::verify, Index::verify)
    }

    /// Fails if it is [mapped](crate::Loading::Map), and its file has since been altered in place.
    /// Jobs on many texts check this themselves; calls for one text do not.
    pub fn check_unchanged(&self) -> Result<()> {
        for file in self.by_kind(
            LanguageModel::mapped_files,
            Classifier::mapped_files,
            Index::mapped_files,
        ) {
            file.check()?;
        }
        Ok(())
    }

    /// Fails unless it is a language model. `name` is what the message calls it.
    pub fn into_language_model(self, name: &str) -> Result<LanguageModel> {
        match self {
            Self::Language(model) => Ok(*model),
            other => Err(other.is_not("a language model", name)),
        }
    }

    /// Fails unless it is a classifier, likewise.
    pub(super) fn into_classifier(self, name: &str) -> Result<Classifier> {
        match self {
            Self::Classifier(model) => Ok(*model),
            other => Err(other.is_not("a classifier", name)),
        }
    }

    /// Fails unless it is an index, likewise.
    pub(super) fn into_index(self, name: &str) -> Result<Index> {
        match self {
            Self::Index(index) => Ok(*index),
            other => Err(other.is_not("an index", name)),
        }
    }

    /// The error for a model that is not of the `wanted` kind.
    fn is_not(&self, wanted: &str, name: &str) -> Error {
        let (kind, uses) = match self {
            Self::Language(_) => ("a language model", "`lm score` and `lm eval`"),
            Self::Classifier(_) => ("a classifier", "`predict` and `eval`"),
            Self::Index(_) => ("an index", "`search`, `overlap`, `explain` and `lm next`"),
        };
        let problem = format!("this is {kind}, not {wanted}; see {uses}");
        Error::in_file(ErrorKind::WrongKindOfModel, name, problem)
    }
}

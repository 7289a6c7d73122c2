//! Settings for opening a model.

use crate::Monitor;
use crate::named::named_enum;
use crate::text::{Alphabet, Case, Normalization, Splitting, Tokenizer};

named_enum! {
    /// How a native, KenLM or fastText file is opened.
    pub enum Loading ("way of loading") {
        /// It is read, after which nothing that happens to the file bears on the model.
        Memory = "memory",
        /// It is mapped: ready at once, and shared among processes. It may be deleted or renamed
        /// over while in use, but not altered in place.
        Map = "map",
    }
}

/// Settings for opening a model. ARPA, KenLM and fastText files do not say how their text was prepared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OpenOptions {
    /// How the training text was split. A native model that was trained otherwise is refused.
    pub splitting: Option<Splitting>,
    /// What was done with its capitals, likewise.
    pub case: Option<Case>,
    /// How it was normalised, likewise.
    pub normalization: Option<Normalization>,
    /// Whether its paragraphs were split into sentences, likewise.
    pub split_sentences: bool,
    /// The alphabet that it was spelled in, likewise.
    pub alphabet: Option<Alphabet>,
    /// Whether a fastText model is to report just what fastText does: labels with their `__label__`,
    /// and probabilities with 1e-5 added at each step, so that they may be over 1.
    pub imitate_fasttext: bool,
    /// The encoding of an ARPA file without a byte order mark. The default is UTF-8.
    pub encoding: Option<String>,
    /// By default, files of up to 64 MB are read into memory, and larger ones are mapped.
    pub load: Option<Loading>,
    /// Gets the notes and the progress, unless a [`JobContext`](crate::JobContext) is given.
    pub monitor: Monitor,
}

impl OpenOptions {
    /// `tokenizer` with whatever these options say of it.
    pub fn applied_to(&self, tokenizer: &Tokenizer) -> Tokenizer {
        let splitting = match (&self.splitting, tokenizer.splitting()) {
            // A stored model keeps the rule by which its own file was applied.
            (Some(Splitting::Subwords(given)), own @ Splitting::Subwords(stored))
                if given.bytes() == stored.bytes() =>
            {
                own
            }
            (Some(given), _) => given,
            (None, own) => own,
        };
        let case = self.case.unwrap_or(tokenizer.case());
        let normalization = self.normalization.or(tokenizer.normalization());
        let applied = match self.splitting {
            Some(_) => Tokenizer::new(splitting.clone(), case),
            // A splitting that nobody has chosen is still left to a classifier's method.
            None => tokenizer.clone().with_case(case),
        };
        let alphabet = self.alphabet.as_ref().or(tokenizer.alphabet());
        applied
            .with_normalization(normalization)
            .with_sentence_splitting(self.split_sentences || tokenizer.splits_sentences())
            .with_alphabet(alphabet.cloned())
    }
}

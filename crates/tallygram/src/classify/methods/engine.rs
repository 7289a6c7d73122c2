//! What every kind of classifier provides: the evidence of a text for each class.
//!
//! Evidence is the part of a class's score that depends on the text, such as its log likelihood.

use std::fmt::Debug;

use super::shares::Shares;
use crate::JobContext;
use crate::classify::calibrate::refine::WordCounts;
use crate::classify::data::document::Document;
use crate::text::Tokenizer;

/// How many features [`Engine::strongest`] lists for each class.
pub(crate) const STRONGEST: usize = 10;

/// A method's loaded model, which all threads share.
pub(crate) trait Engine: Debug + Send + Sync {
    fn weigher<'a>(&'a self, tokenizer: &'a Tokenizer) -> Box<dyn Weigher + 'a>;

    /// How many features it knows.
    fn features(&self) -> usize;

    /// Their names, unless it keeps only hashes.
    fn names(&self) -> Option<Vec<String>> {
        None
    }

    /// For each class, the features that speak most for it. Empty if that is not known.
    fn strongest(&self) -> Vec<Vec<String>> {
        Vec::new()
    }

    /// Whether each class has a probability of its own even if just one is chosen, as in fastText's
    /// one-vs-all models.
    fn has_independent_classes(&self) -> bool {
        false
    }

    /// Warns of whatever it has noticed in the documents of its weighers, which must have been dropped.
    fn report(&self, _job: &JobContext) {}
}

/// An engine with one thread's buffers, which works out the evidence of one document after another.
pub(crate) trait Weigher: Send {
    /// Adds each class's evidence, without its prior, to the zeros in `scores`. Returns how many of
    /// the document's features are known.
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize;

    /// The parts of one class's evidence. Every class gets the same features in the same order.
    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares;

    /// How many known features even a blank text has. They tell nothing of a text, so with no more than
    /// these it reaches no threshold.
    fn features_of_blank_text(&self) -> usize {
        0
    }

    /// Those of the document that it weighed last. Only a linear model counts them.
    fn word_counts(&self) -> WordCounts {
        WordCounts::default()
    }

    /// The distinct words of `text` that it does not know. Likewise.
    fn unknown_words(&mut self, _text: &str) -> Vec<String> {
        Vec::new()
    }

    /// Only fastText has a token for the end of a line.
    fn omit_line_end(&mut self, _omits: bool) {}
}

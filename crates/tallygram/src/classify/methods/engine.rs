//! What every kind of classifier provides: the evidence of a text for each class.

use std::fmt::Debug;

use crate::classify::data::examples::Document;
use crate::classify::predict::explanation::Shares;
use crate::text::Tokenizer;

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
}

/// How many features [`Engine::strongest`] lists for each class.
pub(crate) const STRONGEST: usize = 10;

/// One thread's buffers.
pub(crate) trait Weigher: Send {
    /// Adds each class's evidence, without its prior, to the zeros in `scores`. Returns how many of
    /// the document's features are known.
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize;

    /// The parts of one class's evidence. Every class gets the same features in the same order.
    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares;
}

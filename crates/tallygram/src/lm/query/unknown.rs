//! The warning that a model knows too few of the words that it scored for its figures to mean much.

use std::borrow::Borrow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::scorer::Score;
use crate::lm::model::LanguageModel;
use crate::lm::options::{ScoreOptions, default_tokenizer};
use crate::text::END;
use crate::{JobContext, Setting};

/// A word or two that are unknown say nothing of the model.
const LEAST_WORDS: u64 = 3;

/// SentencePiece's mark of a word's start, which is a piece by itself in nearly every such model.
const WORD_START_PIECE: &str = "▁";

/// How many words a job has scored, and how many of them were unknown. Threads share it.
#[derive(Debug, Default)]
pub(crate) struct UnknownWords {
    words: AtomicU64,
    unknown: AtomicU64,
}

impl UnknownWords {
    pub fn add(&self, words: u64, unknown: u64) {
        self.words.fetch_add(words, Relaxed);
        self.unknown.fetch_add(unknown, Relaxed);
    }

    /// Adds the words of `scores`, which `model` gave with `options`. A sentence's end is no word.
    pub fn add_scores(&self, scores: &[Score], model: &LanguageModel, options: ScoreOptions) {
        let mut total = Score::default();
        for &score in scores {
            total += score;
        }
        let boundaries = options.boundaries.unwrap_or(model.boundaries());
        let has_ends = boundaries && !options.no_end;
        let ends = if has_ends { total.sentences } else { 0 };
        let mut unknown = total.oovs;
        if unknown > 0 && !model.any_tables().lists(END) {
            unknown = unknown.saturating_sub(ends);
        }
        self.add(total.tokens - ends, unknown);
    }

    /// Warns if most of the words were unknown to all of `models`, and starts counting anew.
    pub fn report(&self, models: &[impl Borrow<LanguageModel>], job: &JobContext) {
        let words = self.words.swap(0, Relaxed);
        let unknown = self.unknown.swap(0, Relaxed);
        if words < LEAST_WORDS || unknown <= words / 2 {
            return;
        }
        let subject = match models {
            [only] => only.borrow().name(),
            _ => "every model",
        };
        job.warn(format!(
            "most tokens are unknown to {subject} ({unknown} of {words}), so the scores say little; {}",
            remedy(models[0].borrow())
        ));
    }
}

fn remedy(model: &LanguageModel) -> String {
    let tokenizer = Setting::Tokenizer;
    let takes_tokenizer = model.format != "tallygram";
    let has_pieces = *model.tokenizer() == default_tokenizer()
        && model.lexicon().find(WORD_START_PIECE.as_bytes()).is_some();
    match (takes_tokenizer, has_pieces) {
        (true, true) => {
            format!("its words are pieces, so name their SentencePiece model with {tokenizer}")
        }
        (true, false) => format!(
            "such a file does not say how text is prepared, so give {tokenizer} and {} as in training, and any {}",
            Setting::Case,
            Setting::Alphabet
        ),
        (false, true) => {
            "its words are pieces, so split the text with their SentencePiece model first".into()
        }
        (false, false) => {
            "check that the text has the language and form of its training text".into()
        }
    }
}

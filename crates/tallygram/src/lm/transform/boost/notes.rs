//! What the user is told of a boost.

use super::tokens::{MOST_QUOTED, NumberedPhrase};
use super::weighted::WeightedModel;
use crate::error::{counted, excerpt, some_of};
use crate::text::{MARKERS, Vocabulary};
use crate::{JobContext, Setting};

/// Fewer words than this may all be in one case by chance.
const LEAST_WORDS_FOR_CASE: usize = 100;

/// The user is told if words that are not boosted lose this share of their probability.
const NOTABLE_LOSS: f64 = 0.1;

/// Quotes them, which shows a capital or a comma that was not meant.
pub(super) fn note_new_words(model: &WeightedModel<'_>, words: Vocabulary<'_>, job: &JobContext) {
    let new_words = model.tables.words() as u32..words.len() as u32;
    if !new_words.is_empty() {
        job.note(format!(
            "the phrases add {}: {}",
            counted(new_words.len() as u64, "word"),
            some_of(new_words.map(|word| excerpt(words.word(word))), MOST_QUOTED)
        ));
    }
}

pub(super) fn note_loss(
    model: &WeightedModel<'_>,
    phrases: &[NumberedPhrase],
    words: Vocabulary<'_>,
    job: &JobContext,
) {
    let loss = 1.0 - 1.0 / model.total(&[]);
    let gain = |word: u32| (model.factor(word) - 1.0) * model.unweighted(&[word]);
    let first_words = phrases.iter().map(|phrase| phrase.words[0]);
    let greediest = first_words.max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
    if let Some(word) = greediest.filter(|_| loss >= NOTABLE_LOSS) {
        job.note(format!(
            "all other words lose about {:.0}% of their probability, the most to {}; give lower factors, and start no phrase with a common word",
            100.0 * loss,
            excerpt(words.word(word))
        ));
    }
}

/// A decoder that spells in one case never finds a word in the other.
pub(super) fn warn_of_other_case(
    model: &WeightedModel<'_>,
    words: Vocabulary<'_>,
    job: &JobContext,
) {
    let first_new = model.tables.words() as u32;
    if model.tables.words() < LEAST_WORDS_FOR_CASE {
        return;
    }
    let capital = ("a capital", char::is_uppercase as fn(char) -> bool);
    for (letter, is_such) in [capital, ("a small letter", char::is_lowercase)] {
        let has_such = |&word: &u32| words.word(word).contains(is_such);
        let mut old_words = MARKERS.len() as u32..first_new;
        if let Some(word) = (first_new..words.len() as u32).find(has_such)
            && !old_words.any(|word| has_such(&word))
        {
            job.warn(format!(
                "{} has {letter}, and no word of the model does; write the phrases as its text was, or give an ARPA or KenLM file its {} or {} again",
                excerpt(words.word(word)),
                Setting::Alphabet,
                Setting::Case
            ));
        }
    }
}

//! Notices when splitting at white space has made words of whole phrases.

use super::fold::is_syllabic;
use super::normalize::is_han_or_kana;
use super::tokenizer::{Splitting, Tokenizer};
use super::vocabulary::Vocabulary;
use crate::{JobContext, Setting};

/// About how many words are looked at, so that it costs next to nothing for any vocabulary.
const SAMPLED_WORDS: usize = 1024;

/// Few words have so many characters of Chinese or Japanese, or of Thai and its kin.
const LEAST_HAN_OR_KANA: usize = 10;
const LEAST_SYLLABIC: usize = 20;

/// Text that was cut into words beforehand has some long names, but stays below this.
const LEAST_PERCENT_PHRASES: usize = 10;

/// Points to the `folded` tokeniser, if many of the `words` that `tokenizer` gave are phrases.
pub(crate) fn note_if_unspaced(words: Vocabulary<'_>, tokenizer: &Tokenizer, job: &JobContext) {
    if *tokenizer.splitting() != Splitting::Whitespace {
        return;
    }
    let step = words.len().div_ceil(SAMPLED_WORDS).max(1);
    let sample = (0..words.len() as u32).step_by(step);
    let sampled = sample.len();
    let is_phrase_at = |&number: &u32| is_phrase(&String::from_utf8_lossy(words.spelling(number)));
    let phrases = sample.filter(is_phrase_at).count();
    if phrases > 0 && 100 * phrases >= LEAST_PERCENT_PHRASES * sampled {
        job.note(format!(
            "much of the text is in a script without spaces, such as Chinese or Thai, so whole phrases count as one word; try {} {}",
            Setting::Tokenizer,
            Splitting::Folded
        ));
    }
}

fn is_phrase(word: &str) -> bool {
    let han_or_kana = word.chars().filter(|&c| is_han_or_kana(c)).count();
    let syllabic = word.chars().filter(|&c| is_syllabic(c)).count();
    han_or_kana >= LEAST_HAN_OR_KANA || syllabic >= LEAST_SYLLABIC
}

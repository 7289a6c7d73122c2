//! Where sentences end within one line.

use super::abbreviations::{Abbreviation, abbreviation, often_starts_sentence};
use super::quotations::{closer_of, quotation_at};

/// A word so long is hardly an abbreviation that the lists lack.
const LEAST_LETTERS_OF_FULL_WORD: usize = 5;
/// The most digits in the number of a list's item or of a footnote.
pub(super) const MOST_ITEM_DIGITS: usize = 3;

/// Whether `c` may end a sentence.
pub(super) fn is_stop(c: char) -> bool {
    is_wide_stop(c)
        || matches!(c, '.' | '!' | '?' | '…' | '‼' | '⁇' | '⁈' | '⁉')
        // Arabic, Urdu, Indic, Armenian, Ethiopic, Burmese and Khmer.
        || matches!(c, '؟' | '۔' | '।' | '॥' | '։' | '።' | '፧' | '။' | '។')
}

/// The stops of Chinese and Japanese, after which there is no space.
fn is_wide_stop(c: char) -> bool {
    matches!(c, '。' | '｡' | '．' | '！' | '？')
}

/// Han, kana, and their punctuation.
pub(super) fn is_wide(c: char) -> bool {
    matches!(u32::from(c),
        0x3001..=0x30FF | 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0xFF01..=0xFF9F | 0x20000..=0x3FFFF)
}

fn is_closing_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '”' | '’' | '»' | '›' | '」' | '』')
}

/// These open a quotation in most languages, and close one in German.
fn is_reversed_quote(c: char) -> bool {
    matches!(c, '“' | '‘' | '«' | '‹')
}

/// Brackets, and Markdown's marks of emphasis.
fn is_closing_bracket(c: char) -> bool {
    matches!(c, ')' | ']' | '}' | '）' | '】' | '》' | '〉' | '*' | '_')
}

/// A run of stops, and the text around it.
struct Candidate<'a> {
    /// The sentence up to the stops.
    before: &'a str,
    stops: &'a str,
    /// The quotes, brackets and footnote marks that follow them.
    closers: &'a str,
    after: &'a str,
}

/// Hands each sentence of `line` to `emit`, without the white space around it.
pub(super) fn split_line(line: &str, emit: &mut impl FnMut(&str)) {
    let mut rest = line.trim();
    while !rest.is_empty() {
        let (sentence, after) = rest.split_at(first_sentence_len(rest));
        emit(sentence);
        rest = after.trim_start();
    }
}

fn first_sentence_len(text: &str) -> usize {
    let mut searched = 0;
    while let Some(offset) = text[searched..].find(|c| is_stop(c) || closer_of(c).is_some()) {
        let offset = searched + offset;
        if let Some(rest) = text[offset..].strip_prefix(|c| !is_stop(c)) {
            // Only the stops at a quotation's end may end the sentence.
            let inner = quotation_at(text, offset).unwrap_or_default();
            let inner = inner.trim_end().trim_end_matches(is_closing_quote);
            searched = text.len() - rest.len() + inner.trim_end_matches(is_stop).len();
            continue;
        }
        let candidate = Candidate::at(text, offset);
        searched = text.len() - candidate.after.len();
        if candidate.ends_sentence() {
            return searched;
        }
    }
    text.len()
}

impl<'a> Candidate<'a> {
    fn at(text: &'a str, offset: usize) -> Self {
        let (before, rest) = text.split_at(offset);
        let (stops, rest) = rest.split_at(rest.find(|c| !is_stop(c)).unwrap_or(rest.len()));
        let is_wide = stops.contains(is_wide_stop);
        let mut after = rest;
        while let Some(shorter) = without_closer(after, is_wide) {
            after = shorter;
        }
        Self {
            before,
            stops,
            closers: &rest[..rest.len() - after.len()],
            after,
        }
    }

    fn ends_sentence(&self) -> bool {
        let next = self.after.trim_start();
        if next.starts_with([',', ';', ':', '.', '，', '、', '；']) {
            return false;
        }
        let is_between_wide = self.before.ends_with(is_wide) && self.after.starts_with(is_wide);
        if self.stops.contains(is_wide_stop) || is_between_wide && self.stops.contains(['!', '?']) {
            return self.ends_wide_sentence();
        }
        if next.len() == self.after.len() {
            return false;
        }
        let next_word = next.split(char::is_whitespace).next().unwrap_or_default();
        let next_word = next_word.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_before_small = next_word.starts_with(char::is_lowercase);
        if self.stops.ends_with("..") || self.stops.ends_with('…') {
            return next_word.starts_with(char::is_uppercase) && leading_letters(next_word) != "I";
        }
        let is_quoted = |c| is_closing_quote(c) || is_reversed_quote(c);
        if self.closers.contains(is_quoted) || (is_before_small && !self.closers.is_empty()) {
            return !is_before_small;
        }
        match self.stops {
            "." => self.is_full_stop(next_word),
            // As in `Yahoo! said` and `Alas! he`.
            "!" if is_before_small => self.starts_small(),
            _ => true,
        }
    }

    fn ends_wide_sentence(&self) -> bool {
        let is_decimal = self.stops == "．"
            && self.before.ends_with(char::is_numeric)
            && self.after.starts_with(char::is_numeric);
        // Japanese follows a quotation with one of these particles.
        let is_reported = !self.closers.is_empty() && self.after.starts_with(['と', 'っ']);
        !is_decimal && !is_reported
    }

    /// Whether one dot, which a space and `next_word` follow, ends the sentence.
    fn is_full_stop(&self, next_word: &str) -> bool {
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '.' | '\'' | '’');
        let start = self.before.trim_end_matches(is_in_word).len();
        let word = self.before[start..].trim_start_matches(['.', '\'', '’']);
        let is_item_number = (1..=MOST_ITEM_DIGITS).contains(&self.before.len())
            && self.before.bytes().all(|byte| byte.is_ascii_digit());
        if is_item_number {
            return false;
        }
        match abbreviation(word) {
            Some(Abbreviation::Leading) => false,
            Some(Abbreviation::Inner) => {
                let letters = leading_letters(next_word);
                let is_initial = letters.len() == 1 && next_word[1..].starts_with('.');
                often_starts_sentence(letters) && !is_initial
            }
            Some(Abbreviation::Trailing) => next_word.starts_with(char::is_uppercase),
            Some(Abbreviation::Numbering) if next_word.starts_with(char::is_numeric) => false,
            _ if next_word.starts_with(char::is_lowercase) => {
                self.starts_small() || word.chars().count() >= LEAST_LETTERS_OF_FULL_WORD
            }
            _ => true,
        }
    }

    /// Whether this writer starts sentences without a capital.
    fn starts_small(&self) -> bool {
        self.before.starts_with(char::is_lowercase)
    }
}

/// `text` without the closing quote, bracket or footnote mark that starts it, if one does.
fn without_closer(text: &str, follows_wide_stop: bool) -> Option<&str> {
    let is_closer = |c| {
        is_closing_quote(c) || is_closing_bracket(c) || (is_reversed_quote(c) && !follows_wide_stop)
    };
    if let Some(rest) = text.strip_prefix(is_closer) {
        return Some(rest);
    }
    if let Some(inner) = text.strip_prefix('[') {
        let rest = inner.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_footnote = (1..=MOST_ITEM_DIGITS).contains(&(inner.len() - rest.len()));
        return rest.strip_prefix(']').filter(|_| is_footnote);
    }
    // French puts a space before its closing quote.
    let rest = text.strip_prefix(char::is_whitespace)?.strip_prefix('»')?;
    (!rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

fn leading_letters(word: &str) -> &str {
    let rest = word.trim_start_matches(char::is_alphabetic);
    &word[..word.len() - rest.len()]
}

//! Text as a language model sees it: a line is a sentence, and three words are special.

use std::ops::Range;

use super::alphabet::Losses;
use super::markers::MARKERS;
use super::prose::for_each_sentence;
use super::tokenizer::{Splitting, Tokenizer};
use super::tokens::Tokens;
use super::vocabulary::ABSENT;

/// The numbers of the [`MARKERS`].
pub(crate) const UNKNOWN: u32 = 0;
pub(crate) const BEGIN: u32 = 1;
pub(crate) const END: u32 = 2;

/// A reusable buffer of tokenised lines.
#[derive(Debug, Default)]
pub(crate) struct Sentences {
    pub tokens: Tokens,
    /// How many tokens there are up to the end of each sentence.
    ends: Vec<usize>,
    /// What an alphabet has lost of all texts so far, cleared or not.
    pub losses: Losses,
}

impl Sentences {
    pub fn clear(&mut self) {
        self.tokens.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Adds each sentence of `text`. With `keep_blank`, one without tokens counts too, as does a
    /// blank line, or in prose a blank text.
    #[inline]
    pub fn add(&mut self, text: &str, tokenizer: &Tokenizer, keep_blank: bool) {
        if !tokenizer.splits_sentences() {
            return self.add_lines(text, tokenizer, keep_blank);
        }
        let sentences_before = self.len();
        for_each_sentence(text, |sentence| {
            self.add_lines(sentence, tokenizer, keep_blank)
        });
        if keep_blank && self.len() == sentences_before {
            self.ends.push(self.tokens.len());
        }
    }

    /// The same with each line as one sentence, even for a tokeniser that splits prose.
    pub fn add_lines(&mut self, text: &str, tokenizer: &Tokenizer, keep_blank: bool) {
        let text = tokenizer.spelled(text, &mut self.losses);
        let text = text.strip_suffix('\n').unwrap_or(&text);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            let line = without_boundaries(text[start..end].trim_end_matches('\r'));
            start = end + 1;
            let tokens_before = self.tokens.len();
            if matches!(tokenizer.splitting(), Splitting::Whitespace) {
                // This rule leaves the markers whole by itself.
                tokenizer.split(line, &mut self.tokens);
            } else if !line.trim().is_empty() {
                tokenizer.split_around_markers(line, &mut self.tokens);
            }
            if keep_blank || self.tokens.len() > tokens_before {
                self.ends.push(self.tokens.len());
            }
        }
    }

    /// Which tokens each sentence has.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        let mut next_start = 0;
        self.ends.iter().map(move |&end| {
            let start = std::mem::replace(&mut next_start, end);
            start..end
        })
    }

    /// Each sentence's words, given the numbers of all tokens. A boundary marker inside a line is
    /// the unknown word, like one that the vocabulary lacks.
    pub fn split<'a>(
        &'a self,
        numbers: &'a [u32],
    ) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        self.spans()
            .map(|span| numbers[span].iter().map(|&number| word_of(number)))
    }

    /// Replaces `out` by the words of [`split`](Self::split), with `</s>` after each sentence, and
    /// perhaps without the markers that the text itself has.
    pub fn terminated(&self, numbers: &[u32], skip_markers: bool, out: &mut Vec<u32>) {
        out.clear();
        for span in self.spans() {
            let sentence = numbers[span].iter().copied();
            if skip_markers {
                out.extend(sentence.filter(|&number| !is_marker(number)).map(word_of));
            } else {
                out.extend(sentence.map(word_of));
            }
            out.push(END);
        }
    }
}

#[inline(always)]
fn is_marker(number: u32) -> bool {
    number <= END
}

/// The word that a token inside a line stands for, given its number in the vocabulary.
#[inline(always)]
fn word_of(number: u32) -> u32 {
    if is_marker(number) || number == ABSENT {
        UNKNOWN
    } else {
        number
    }
}

/// A line without the `<s>` and `</s>` that it may be wrapped in.
fn without_boundaries(mut line: &str) -> &str {
    let begin = MARKERS[BEGIN as usize];
    let end = MARKERS[END as usize];
    let is_space = |c: char| c.is_ascii_whitespace();
    if let Some(rest) = line.trim_ascii_start().strip_prefix(begin)
        && rest.chars().next().is_none_or(is_space)
    {
        line = rest.trim_ascii_start();
    }
    if let Some(rest) = line.trim_ascii_end().strip_suffix(end)
        && rest.chars().next_back().is_none_or(is_space)
    {
        line = rest.trim_ascii_end();
    }
    line
}

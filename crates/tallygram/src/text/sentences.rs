//! Text as a language model sees it: a line is a sentence, and three words are special.

use std::ops::Range;

use super::tokenizer::{Splitting, Tokenizer};
use super::tokens::Tokens;
use super::vocabulary::ABSENT;

pub(crate) const UNKNOWN: u32 = 0;
pub(crate) const BEGIN: u32 = 1;
pub(crate) const END: u32 = 2;
/// The first three words of every language model.
pub(crate) const MARKERS: [&str; 3] = ["<unk>", "<s>", "</s>"];

#[derive(Debug, Default)]
pub(crate) struct Sentences {
    pub tokens: Tokens,
    /// How many tokens there are up to the end of each sentence.
    ends: Vec<usize>,
}

impl Sentences {
    pub fn clear(&mut self) {
        self.tokens.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn add(&mut self, text: &str, tokenizer: &Tokenizer, keep_blank: bool) {
        let text = tokenizer.normalized(text);
        let text = text.strip_suffix('\n').unwrap_or(&text);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            let line = without_boundaries(text[start..end].trim_end_matches('\r'));
            start = end + 1;
            let before = self.tokens.len();
            if matches!(tokenizer.splitting(), Splitting::Whitespace) {
                tokenizer.split(line, &mut self.tokens);
            } else if !line.trim().is_empty() {
                self.add_around_markers(line, tokenizer);
            }
            if keep_blank || self.tokens.len() > before {
                self.ends.push(self.tokens.len());
            }
        }
    }

    /// Tokenises a line in which a marker that stands between spaces must stay whole.
    fn add_around_markers(&mut self, line: &str, tokenizer: &Tokenizer) {
        let mut done = 0;
        for at in memchr::memchr_iter(b'<', line.as_bytes()) {
            let alone = |marker: &&&str| {
                line[at..]
                    .strip_prefix(**marker)
                    .is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
                    && line[..at]
                        .chars()
                        .next_back()
                        .is_none_or(char::is_whitespace)
            };
            if let Some(marker) = MARKERS.iter().find(alone) {
                tokenizer.split(&line[done..at], &mut self.tokens);
                self.tokens.push(marker.as_bytes());
                done = at + marker.len();
            }
        }
        tokenizer.split(&line[done..], &mut self.tokens);
    }

    /// Which tokens each sentence has.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends
            .iter()
            .scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
    }

    /// Replaces `out` by the words of [`split`](Self::split), with `</s>` after each sentence, and
    /// perhaps without the markers that the text itself has.
    pub fn terminated(&self, numbers: &[u32], skip_markers: bool, out: &mut Vec<u32>) {
        out.clear();
        for (sentence, span) in self.split(numbers).zip(self.spans()) {
            if skip_markers {
                out.extend(
                    sentence
                        .zip(&numbers[span])
                        .filter(|&(_, &found)| found > END)
                        .map(|(word, _)| word),
                );
            } else {
                out.extend(sentence);
            }
            out.push(END);
        }
    }

    /// Each sentence's words, given the numbers of all tokens. A boundary marker inside a line is
    /// the unknown word, like one that the vocabulary lacks.
    pub fn split<'a>(
        &'a self,
        numbers: &'a [u32],
    ) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        self.spans().map(|span| {
            numbers[span].iter().map(|&word| {
                if word <= END || word == ABSENT {
                    UNKNOWN
                } else {
                    word
                }
            })
        })
    }
}

/// A line without the `<s>` and `</s>` that it may be wrapped in.
fn without_boundaries(mut line: &str) -> &str {
    let is_space = |c: char| c.is_ascii_whitespace();
    if let Some(rest) = line
        .trim_ascii_start()
        .strip_prefix(MARKERS[BEGIN as usize])
        && rest.chars().next().is_none_or(is_space)
    {
        line = rest.trim_ascii_start();
    }
    match line.trim_ascii_end().strip_suffix(MARKERS[END as usize]) {
        Some(rest) if rest.chars().next_back().is_none_or(is_space) => rest.trim_ascii_end(),
        _ => line,
    }
}

//! Rows and queries as word numbers.

use std::ops::Range;

use super::layout::ROW_END;
use crate::Result;
use crate::text::{BEGIN, END, Interner, MARKERS, Sentences, Tokenizer, Vocabulary};

pub(super) const BEGIN_MARKER: &str = MARKERS[BEGIN as usize];
pub(super) const END_MARKER: &str = MARKERS[END as usize];

/// One thread's buffer of texts, each of which is one run of tokens whatever lines it has.
#[derive(Default)]
pub(super) struct Phrases {
    sentences: Sentences,
    /// The number of each token, once it has been looked up.
    numbers: Vec<u32>,
}

impl Phrases {
    pub fn tokenize<'t>(&mut self, texts: impl Iterator<Item = &'t str>, tokenizer: &Tokenizer) {
        self.sentences.clear();
        for text in texts {
            if memchr::memchr(b'\n', text.as_bytes()).is_none() {
                self.sentences.add_lines(text, tokenizer, true);
            } else {
                let line = text.trim_end().replace('\n', " ");
                self.sentences.add_lines(&line, tokenizer, true);
            }
        }
    }

    /// A word that `vocabulary` lacks gets a number that no token of the corpus has.
    pub fn look_up(&mut self, vocabulary: Vocabulary<'_>) {
        vocabulary.find_all(&self.sentences.tokens, &mut self.numbers);
    }

    pub fn intern(&mut self, words: &mut Interner) -> Result<()> {
        words.intern_all(&self.sentences.tokens, &mut self.numbers)
    }

    /// The words of all texts, with nothing between them.
    pub fn words(&self) -> &[u32] {
        &self.numbers
    }

    /// Which of the [`words`](Self::words) each text has.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.sentences.spans()
    }

    pub fn spellings(&self) -> Vec<String> {
        self.sentences.tokens.strings()
    }
}

/// Appends the `words` of the query `text`, tied to a row's start if it begins with `<s>`, and to a
/// row's end if it ends with `</s>`. Tokenising has left those two out.
pub(super) fn push_anchored(text: &str, words: &[u32], out: &mut Vec<u32>) {
    let text = text.trim_ascii();
    let is_space = |c: char| c.is_ascii_whitespace();
    let after_begin = text.strip_prefix(BEGIN_MARKER);
    if after_begin.is_some_and(|rest| rest.starts_with(is_space)) {
        out.push(ROW_END);
    }
    out.extend_from_slice(words);
    let before_end = text.strip_suffix(END_MARKER);
    if before_end.is_some_and(|rest| rest.ends_with(is_space)) {
        out.push(ROW_END);
    }
}

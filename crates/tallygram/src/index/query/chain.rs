//! The chain rule by counting and dividing, with the longest history that occurs.

use serde::Serialize;

use super::followers::{Follower, followers};
use crate::Result;
use crate::index::layout::{Occurrences, ROW_END, Shards};
use crate::index::model::Index;
use crate::index::options::ChainOptions;
use crate::index::phrases::{BEGIN_MARKER, END_MARKER, Phrases};
use crate::text::ABSENT;

/// One token's part in the probability of a text. It is serialised as `tallygram explain --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CountedFactor {
    /// The token, as the tokeniser gives it; `</s>` for the end of the row.
    pub word: String,
    /// Whether the corpus lacks it altogether.
    pub oov: bool,
    /// How often it follows its whole history: all of the text before it.
    pub whole_count: u64,
    /// How often that history occurs. Once this is 0, the chain rule has run out of data.
    pub whole_history_count: u64,
    /// How many of the tokens before it were used, counting `<s>`: as many as occur together, and
    /// as the order allows.
    pub history_length: usize,
    /// How often it follows those.
    pub count: u64,
    /// How often those occur.
    pub history_count: u64,
    /// `count` over `history_count`.
    pub probability: f64,
    /// Negative infinity if the probability is zero.
    pub log10_probability: f64,
    /// That of all factors up to and including this one.
    pub log10_product: f64,
}

/// What follows a text in the corpus. It is serialised as `tallygram lm next --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NextCounts<'a> {
    /// The last tokens of the text that were used, after `<s>` if that was used too.
    pub history: Vec<String>,
    /// How often they occur.
    pub history_count: u64,
    /// The commonest words after them.
    pub next: Vec<NextCount<'a>>,
}

/// A word that follows a history.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NextCount<'a> {
    /// The word; `</s>` for the end of the row.
    pub word: &'a str,
    /// Its count over that of the history.
    pub probability: f64,
    /// How often it follows the history.
    pub count: u64,
}

/// A text's tokens, and the same as word numbers.
pub(super) struct Tokenized {
    pub spellings: Vec<String>,
    pub words: Vec<u32>,
}

/// The words so far, and the longest end of them that occurs and that the order allows.
#[derive(Clone)]
pub(super) struct History<'a> {
    shards: &'a Shards<'a>,
    most_used: usize,
    words: Vec<u32>,
    pub used: Occurrences,
}

impl<'a> History<'a> {
    pub fn new(shards: &'a Shards<'a>, text: &[u32], options: ChainOptions) -> Result<Self> {
        let start: &[u32] = if options.boundaries { &[ROW_END] } else { &[] };
        let words = [start, text].concat();
        let most_used = options.longest_history()?;
        Ok(Self {
            used: longest_end(shards, &words, most_used),
            shards,
            most_used,
            words,
        })
    }

    pub fn used_words(&self) -> &[u32] {
        &self.words[self.words.len() - self.used.len..]
    }

    /// Adds `word`, and returns how often it follows what was used until now.
    pub fn push(&mut self, word: u32) -> u64 {
        let extended = self.shards.followed_by(&self.used, word);
        let count = extended.count();
        self.words.push(word);
        self.used = if count > 0 && extended.len <= self.most_used {
            extended
        } else {
            longest_end(self.shards, &self.words, self.used.len)
        };
        count
    }
}

/// The occurrences of the longest end of `words` that has any, and no more than `most` tokens.
fn longest_end(shards: &Shards<'_>, words: &[u32], most: usize) -> Occurrences {
    let allowed = &words[words.len().saturating_sub(most)..];
    let len = shards.longest_suffix(allowed);
    shards.occurrences(&allowed[allowed.len() - len..])
}

impl Index {
    /// Each token's factor in the chain rule, as a count over a count.
    ///
    /// ```
    /// use tallygram::JobContext;
    /// use tallygram::index::{ChainOptions, Index, IndexOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let text = Dataset::from_texts(["red fox runs", "red hen sits", "red fox sits"]);
    /// let index = Index::build(&text, &IndexOptions::default(), &JobContext::new())?;
    /// let factors = index.explain("red fox sits", ChainOptions::default())?;
    /// assert_eq!((factors[1].count, factors[1].history_count), (2, 3));
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn explain(&self, text: &str, options: ChainOptions) -> Result<Vec<CountedFactor>> {
        let mut text = self.tokenized(text);
        if options.boundaries {
            text.words.push(ROW_END);
            text.spellings.push(END_MARKER.into());
        }
        // Without boundaries, the rows' ends are not among the tokens that a word is one of.
        let count_of = |history: &Occurrences| match history.len {
            0 if !options.boundaries => self.tokens(),
            _ => history.count(),
        };
        let shards = self.shards();
        let mut history = History::new(&shards, &[], options)?;
        let mut whole = shards.occurrences(&history.words);
        let mut log10_product = 0.0;
        let mut factors = Vec::new();
        for (word, spelling) in text.words.into_iter().zip(text.spellings) {
            let whole_history_count = count_of(&whole);
            whole = shards.followed_by(&whole, word);
            let history_length = history.used.len;
            let history_count = count_of(&history.used);
            let count = history.push(word);
            let probability = share(count, history_count);
            log10_product += probability.log10();
            factors.push(CountedFactor {
                word: spelling,
                oov: word == ABSENT,
                whole_count: whole.count(),
                whole_history_count,
                history_length,
                count,
                history_count,
                probability,
                log10_probability: probability.log10(),
                log10_product,
            });
        }
        Ok(factors)
    }

    /// The `top` commonest words after the longest end of `text` that occurs.
    pub fn next_words(
        &self,
        text: &str,
        top: usize,
        options: ChainOptions,
    ) -> Result<NextCounts<'_>> {
        self.completions(text, "", top, options)
    }

    /// [`next_words`](Self::next_words), of only those that start with `prefix`. If that is several
    /// tokens, the last is completed.
    pub fn completions(
        &self,
        text: &str,
        prefix: &str,
        top: usize,
        options: ChainOptions,
    ) -> Result<NextCounts<'_>> {
        let mut text = self.tokenized(text);
        let mut typed = self.tokenized(prefix);
        let letters = typed.spellings.pop();
        text.words.extend(&typed.words[..typed.spellings.len()]);
        text.spellings.extend(typed.spellings);
        let shards = self.shards();
        let used = History::new(&shards, &text.words, options)?.used;
        let mut tokens = vec![BEGIN_MARKER.to_owned()];
        tokens.extend(text.spellings);

        let vocabulary = self.vocabulary();
        let mut next = Vec::new();
        let most = if letters.is_some() { usize::MAX } else { top };
        let is_wanted = |follower: &Follower| match &letters {
            Some(letters) => {
                follower.word != ROW_END && vocabulary.word(follower.word).starts_with(letters)
            }
            None => true,
        };
        let wanted = followers(&shards, &used, most)
            .into_iter()
            .filter(is_wanted);
        for follower in wanted.take(top) {
            next.push(NextCount {
                word: match follower.word {
                    ROW_END => END_MARKER,
                    word => vocabulary.word(word),
                },
                probability: share(follower.count, used.count()),
                count: follower.count,
            });
        }
        Ok(NextCounts {
            history: tokens.split_off(tokens.len() - used.len),
            history_count: used.count(),
            next,
        })
    }

    pub(super) fn tokenized(&self, text: &str) -> Tokenized {
        let mut phrases = Phrases::default();
        phrases.tokenize([text].into_iter(), self.tokenizer());
        phrases.look_up(self.vocabulary());
        Tokenized {
            spellings: phrases.spellings(),
            words: phrases.words().to_vec(),
        }
    }
}

/// Only in a damaged index is `all` zero.
fn share(count: u64, all: u64) -> f64 {
    count as f64 / all.max(1) as f64
}

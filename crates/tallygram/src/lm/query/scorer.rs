//! Texts to scores.

use std::ops::AddAssign;

use super::batch::Batch;
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::layout::lexicon::Lexicon;
use crate::lm::model::LanguageModel;
use crate::lm::options::ScoreOptions;
use crate::text::{BEGIN, END, Sentences, Tokenizer, UNKNOWN};

/// Texts are scored whenever so many tokens have gathered, which keeps the buffers in the cache.
const MOST_PENDING_TOKENS: usize = 4096;

/// How likely a model finds a text. Scores add up, with `+=`, to that of all their texts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// Negative infinity if the probability is zero.
    pub log10_probability: f64,
    /// The same over only the words that the model knows.
    pub log10_probability_excluding_oovs: f64,
    /// How many tokens were predicted, `</s>` among them.
    pub tokens: u64,
    /// How many of them are out of the vocabulary, or are a literal `<unk>`.
    pub oovs: u64,
    /// How many lines were scored.
    pub sentences: u64,
}

impl Score {
    /// The inverse of the geometric mean of the tokens' probabilities; 1 if there are none.
    pub fn perplexity(&self) -> f64 {
        perplexity(self.log10_probability, self.tokens)
    }

    /// The perplexity of the tokens that the model knows.
    pub fn perplexity_excluding_oovs(&self) -> f64 {
        let known_tokens = self.tokens - self.oovs;
        perplexity(self.log10_probability_excluding_oovs, known_tokens)
    }
}

fn perplexity(log10_probability: f64, tokens: u64) -> f64 {
    10f64.powf(-log10_probability / tokens.max(1) as f64)
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        self.log10_probability += other.log10_probability;
        self.log10_probability_excluding_oovs += other.log10_probability_excluding_oovs;
        self.tokens += other.tokens;
        self.oovs += other.oovs;
        self.sentences += other.sentences;
    }
}

impl LanguageModel {
    /// The score of a text, each line of which is a sentence. For many texts, use a [`Scorer`].
    pub fn score(&self, text: &str) -> Score {
        self.scorer(ScoreOptions::default()).score(text)
    }

    /// A scorer for one thread.
    pub fn scorer(&self, options: ScoreOptions) -> Scorer<'_> {
        Scorer {
            tables: self.any_tables(),
            lexicon: self.lexicon(),
            tokenizer: self.tokenizer(),
            boundaries: options.boundaries.unwrap_or(self.boundaries()),
            no_end: options.no_end,
            keep_blank_lines: options.keep_blank_lines,
            pending: Sentences::default(),
            numbers: Vec::new(),
            words: Vec::new(),
            scores: Vec::new(),
            batch: Batch::default(),
        }
    }
}

/// The word that ends a sentence. An ARPA file may lack `</s>`, which is then unknown like any other.
pub(super) fn sentence_end(tables: &AnyTables<'_>) -> u32 {
    if tables.lists(END) { END } else { UNKNOWN }
}

/// One thread's means of scoring, made by [`LanguageModel::scorer`]. It reuses its buffers from call to call.
///
/// ```
/// use tallygram::input::Dataset;
/// use tallygram::lm::{LanguageModel, ScoreOptions, TrainOptions};
///
/// let model = LanguageModel::train(&Dataset::from_texts(["hot tea", "hot soup"]), &TrainOptions::default())?;
/// let scores = model.scorer(ScoreOptions::default()).score_batch(["hot tea", "cold tea"]);
/// assert!(scores[0].perplexity() < scores[1].perplexity());
/// assert_eq!(scores[1].oovs, 1);
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Debug)]
pub struct Scorer<'a> {
    tables: AnyTables<'a>,
    lexicon: Lexicon<'a>,
    tokenizer: &'a Tokenizer,
    boundaries: bool,
    no_end: bool,
    keep_blank_lines: bool,
    /// The sentences that are split into tokens but not yet scored.
    pending: Sentences,
    /// The numbers of their tokens.
    numbers: Vec<u32>,
    /// The same, with the markers around each sentence.
    words: Vec<u32>,
    /// The log10 probability of each of `words`.
    scores: Vec<f32>,
    batch: Batch,
}

impl Scorer<'_> {
    /// The score of one text, each line of which is a sentence.
    pub fn score(&mut self, text: &str) -> Score {
        self.score_batch([text])[0]
    }

    /// A score for each text. This is several times faster than scoring short texts one by one.
    pub fn score_batch(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Score> {
        self.score_all(texts, true)
    }

    /// With `score_blank`, a text without a sentence is scored as one empty sentence.
    pub(crate) fn score_all(
        &mut self,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
        score_blank: bool,
    ) -> Vec<Score> {
        let mut results = Vec::new();
        let mut first_pending = 0;
        for text in texts {
            let sentences_before = self.pending.len();
            self.add(text.as_ref());
            if score_blank && self.pending.len() == sentences_before {
                self.pending.add("", self.tokenizer, true);
            }
            results.push(Score {
                sentences: (self.pending.len() - sentences_before) as u64,
                ..Score::default()
            });
            if self.pending.tokens.len() >= MOST_PENDING_TOKENS {
                self.flush(&mut results[first_pending..]);
                first_pending = results.len();
            }
        }
        self.flush(&mut results[first_pending..]);
        results
    }

    /// Each predicted token's number and log10 probability, over all of `texts`.
    pub(crate) fn token_scores<'t>(
        &mut self,
        texts: impl Iterator<Item = &'t str>,
    ) -> Vec<(u32, f32)> {
        for text in texts {
            self.add(text);
        }
        self.score_pending();
        let all = self.words.iter().copied().zip(self.scores.iter().copied());
        all.filter(|&(word, _)| word != BEGIN).collect()
    }

    fn add(&mut self, text: &str) {
        self.pending
            .add(text, self.tokenizer, self.keep_blank_lines);
    }

    /// Turns the pending sentences into `words` and `scores`, and returns where each starts and the last ends.
    fn score_pending(&mut self) -> Vec<usize> {
        self.lexicon
            .find_all(&self.pending.tokens, &mut self.numbers);
        let end = sentence_end(&self.tables);
        self.words.clear();
        let mut starts = Vec::with_capacity(self.pending.len() + 1);
        for sentence in self.pending.split(&self.numbers) {
            starts.push(self.words.len());
            self.words.push(BEGIN);
            self.words.extend(sentence);
            if self.boundaries && !self.no_end {
                self.words.push(end);
            }
        }
        starts.push(self.words.len());
        self.pending.clear();
        self.batch
            .score_any(&self.tables, &self.words, self.boundaries, &mut self.scores);
        starts
    }

    /// Scores the pending sentences into `results`, which say how many each has.
    fn flush(&mut self, results: &mut [Score]) {
        let starts = self.score_pending();
        // Each sentence's first word is <s>, which is not predicted.
        let mut spans = starts.windows(2).map(|pair| pair[0] + 1..pair[1]);
        for result in results {
            for span in spans.by_ref().take(result.sentences as usize) {
                result.tokens += span.len() as u64;
                for (&word, &score) in self.words[span.clone()].iter().zip(&self.scores[span]) {
                    // Multiplying the bits gives zero without a branch, even for an infinite score.
                    let if_known = f32::from_bits(score.to_bits() * u32::from(word != UNKNOWN));
                    result.log10_probability += f64::from(score);
                    result.log10_probability_excluding_oovs += f64::from(if_known);
                    result.oovs += u64::from(word == UNKNOWN);
                }
            }
        }
    }
}

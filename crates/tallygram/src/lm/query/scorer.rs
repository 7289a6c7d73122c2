//! Texts to scores.

use std::ops::AddAssign;

use super::batch::Batch;
use crate::lm::layout::lexicon::Lexicon;
use crate::lm::layout::tables::Tables;
use crate::lm::options::ScoreOptions;
use crate::text::{BEGIN, END, Sentences, Tokenizer, UNKNOWN};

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
        10f64.powf(-self.log10_probability / self.tokens.max(1) as f64)
    }

    /// The perplexity of the tokens that the model knows.
    pub fn perplexity_excluding_oovs(&self) -> f64 {
        10f64.powf(-self.log10_probability_excluding_oovs / (self.tokens - self.oovs).max(1) as f64)
    }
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

/// One thread's means of scoring, made by [`LanguageModel::scorer`](crate::lm::LanguageModel::scorer).
/// It reuses its buffers from call to call.
#[derive(Debug)]
pub struct Scorer<'a> {
    tables: Tables<'a>,
    lexicon: Lexicon<'a>,
    tokenizer: &'a Tokenizer,
    boundaries: bool,
    keep_blank_lines: bool,
    sentences: Sentences,
    numbers: Vec<u32>,
    words: Vec<u32>,
    scores: Vec<f32>,
    batch: Batch,
}

impl<'a> Scorer<'a> {
    pub(crate) fn new(
        tables: Tables<'a>,
        lexicon: Lexicon<'a>,
        tokenizer: &'a Tokenizer,
        boundaries: bool,
        options: ScoreOptions,
    ) -> Self {
        Self {
            tables,
            lexicon,
            tokenizer,
            boundaries: options.boundaries.unwrap_or(boundaries),
            keep_blank_lines: options.keep_blank_lines,
            sentences: Sentences::default(),
            numbers: Vec::new(),
            words: Vec::new(),
            scores: Vec::new(),
            batch: Batch::default(),
        }
    }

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
        let (mut results, mut done) = (Vec::new(), 0);
        for text in texts {
            let before = self.sentences.len();
            self.sentences
                .add(text.as_ref(), self.tokenizer, self.keep_blank_lines);
            if score_blank && self.sentences.len() == before {
                self.sentences.add("", self.tokenizer, true);
            }
            results.push(Score {
                sentences: (self.sentences.len() - before) as u64,
                ..Score::default()
            });
            // Scoring as we go keeps the buffers in the cache.
            if self.sentences.tokens.len() >= 4096 {
                self.flush(&mut results[done..]);
                done = results.len();
            }
        }
        self.flush(&mut results[done..]);
        results
    }

    /// Each predicted token's number and log10 probability, over all of `texts`.
    pub(crate) fn token_scores<'t>(
        &mut self,
        texts: impl Iterator<Item = &'t str>,
    ) -> Vec<(u32, f32)> {
        texts.for_each(|text| {
            self.sentences
                .add(text, self.tokenizer, self.keep_blank_lines)
        });
        self.score_pending();
        self.words
            .iter()
            .copied()
            .zip(self.scores.iter().copied())
            .filter(|&(word, _)| word != BEGIN)
            .collect()
    }

    /// Turns the pending sentences into `words` and `scores`, and returns where each starts and the last ends.
    fn score_pending(&mut self) -> Vec<usize> {
        self.lexicon
            .find_all(&self.sentences.tokens, &mut self.numbers);
        // An ARPA file may lack </s>, which is then a word like any other unknown one.
        let end = if self.tables.lists(END) { END } else { UNKNOWN };
        self.words.clear();
        let mut starts = Vec::with_capacity(self.sentences.len() + 1);
        for sentence in self.sentences.split(&self.numbers) {
            starts.push(self.words.len());
            self.words.push(BEGIN);
            self.words.extend(sentence);
            self.words.extend(self.boundaries.then_some(end));
        }
        starts.push(self.words.len());
        self.sentences.clear();
        self.batch
            .score(&self.tables, &self.words, self.boundaries, &mut self.scores);
        starts
    }

    /// Scores the pending sentences into `results`, which say how many each has.
    fn flush(&mut self, results: &mut [Score]) {
        let starts = self.score_pending();
        let mut spans = starts.windows(2).map(|pair| pair[0] + 1..pair[1]);
        for result in results {
            for span in spans.by_ref().take(result.sentences as usize) {
                result.tokens += span.len() as u64;
                for (&word, &score) in self.words[span.clone()].iter().zip(&self.scores[span]) {
                    let known = f32::from_bits(score.to_bits() * u32::from(word != UNKNOWN));
                    result.log10_probability += f64::from(score);
                    result.log10_probability_excluding_oovs += f64::from(known);
                    result.oovs += u64::from(word == UNKNOWN);
                }
            }
        }
    }
}

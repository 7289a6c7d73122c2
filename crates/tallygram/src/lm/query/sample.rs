//! The whole distribution of the next word: its likeliest words, and samples from it.

use crate::lm::layout::level::Level;
use crate::lm::layout::tables::{Tables, from_log10, listed, with_level};
use crate::lm::model::LanguageModel;
use crate::lm::options::GenerateOptions;
use crate::random::Random;
use crate::text::{BEGIN, END, Sentences};
use crate::{Error, Result};

/// A word that may come next.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct NextWord<'a> {
    /// The word; `</s>` for the end of the sentence, and `<unk>` for all unknown words together.
    pub word: &'a str,
    /// Its probability, or its score under stupid backoff.
    pub probability: f64,
}

impl Tables<'_> {
    /// Replaces `out` by every word's log10 probability after `history`.
    fn distribution(&self, history: &[u32], out: &mut Vec<f32>) {
        let lengths = 1..self.order().min(history.len() + 1);
        let contexts: Vec<_> = lengths
            .map_while(|len| self.locate(&history[history.len() - len..]))
            .collect();
        // A word listed after one context pays the backoffs of all longer ones.
        let backoff = |len: usize| {
            contexts[len..]
                .iter()
                .map(|context| context.log10_backoff)
                .sum::<f32>()
        };
        let to_unigrams = backoff(0);
        out.clear();
        if self.is_reversed() {
            // These cannot list what follows a context, so every word is tried.
            let before = || history.iter().rev().copied().take(contexts.len());
            let score = |word| {
                self.path(word, before())
                    .enumerate()
                    .last()
                    .map_or(0.0, |(len, entry)| listed(entry) + backoff(len))
            };
            return out.extend((0..self.words() as u32).map(|word| {
                if word == BEGIN {
                    f32::NEG_INFINITY
                } else {
                    score(word)
                }
            }));
        }
        with_level!(self.levels[0], level => {
            out.extend((0..level.slots()).map(|word| listed(level.entry(word).unwrap_or_default()) + to_unigrams));
        });
        for (len, context) in (1..).zip(&contexts) {
            let backoff = backoff(len);
            for entry in self.levels[len]
                .entries(context.block)
                .filter(|entry| !entry.log10_probability.is_nan())
            {
                if let Some(own) = out.get_mut(entry.word as usize) {
                    *own = entry.log10_probability + backoff;
                }
            }
        }
        out[BEGIN as usize] = f32::NEG_INFINITY;
    }
}

/// Leaves in `words` the `most` likeliest that are possible at all, in order.
fn rank(log10: &[f32], most: usize, words: &mut Vec<u32>) {
    let by_rank = |a: &u32, b: &u32| {
        log10[*b as usize]
            .total_cmp(&log10[*a as usize])
            .then(a.cmp(b))
    };
    words.clear();
    words.extend((0..log10.len() as u32).filter(|&word| log10[word as usize] > f32::NEG_INFINITY));
    if most < words.len() {
        words.select_nth_unstable_by(most, by_rank);
        words.truncate(most);
    }
    words.sort_unstable_by(by_rank);
}

impl LanguageModel {
    /// The last line of `text` as the start of a sentence: its words' numbers, and its tokens.
    fn history(&self, text: &str) -> (Vec<u32>, Vec<String>) {
        let (mut sentences, mut numbers) = (Sentences::default(), Vec::new());
        sentences.add(
            text.lines().last().unwrap_or_default(),
            self.tokenizer(),
            true,
        );
        self.lexicon().find_all(&sentences.tokens, &mut numbers);
        let history = self
            .boundaries()
            .then_some(BEGIN)
            .into_iter()
            .chain(sentences.split(&numbers).flatten());
        (history.collect(), sentences.tokens.strings())
    }

    /// The `top` likeliest words after `text`, which is taken as the start of a sentence.
    pub fn next_words(&self, text: &str, top: usize) -> Result<Vec<NextWord<'_>>> {
        let (mut log10, mut words, vocabulary) = (Vec::new(), Vec::new(), self.vocabulary()?);
        self.tables()
            .distribution(&self.history(text).0, &mut log10);
        rank(&log10, top, &mut words);
        let next = |word: u32| NextWord {
            word: vocabulary.word(word),
            probability: from_log10(log10[word as usize]),
        };
        Ok(words.into_iter().map(next).collect())
    }

    /// An endless run of random sentences, each starting with the prompt.
    pub fn generate(
        &self,
        options: &GenerateOptions,
    ) -> Result<impl Iterator<Item = String> + use<'_>> {
        let GenerateOptions {
            temperature,
            top_k,
            top_p,
            max_tokens,
            seed,
            ..
        } = *options;
        if !(0.0..f64::INFINITY).contains(&temperature)
            || top_k == Some(0)
            || !(f64::MIN_POSITIVE..=1.0).contains(&top_p)
        {
            let problem = "the temperature must be 0 or more, top-k at least 1, and top-p above 0 and at most 1";
            return Err(Error::Setting(problem.into()));
        }
        let top_k = if temperature == 0.0 {
            1
        } else {
            top_k.unwrap_or(usize::MAX)
        };
        let sharpness = (std::f64::consts::LOG2_10 / temperature).min(1e30) as f32;
        let mut sampler = Sampler {
            sharpness,
            top_k,
            top_p,
            random: Random::new(seed),
            words: Vec::new(),
            sums: Vec::new(),
        };
        let (tables, vocabulary, prompt) = (
            self.tables(),
            self.vocabulary()?,
            self.history(&options.prompt),
        );
        let mut log10 = Vec::new();
        Ok(std::iter::repeat_with(move || {
            let (mut history, mut tokens) = prompt.clone();
            for _ in 0..max_tokens {
                tables.distribution(&history, &mut log10);
                let Some(word) = sampler.draw(&log10).filter(|&word| word != END) else {
                    break;
                };
                history.push(word);
                tokens.push(vocabulary.word(word).to_owned());
            }
            self.tokenizer().join(tokens)
        }))
    }
}

struct Sampler {
    /// What turns a log10 probability into the base-2 logarithm of a weight.
    sharpness: f32,
    top_k: usize,
    top_p: f64,
    random: Random,
    words: Vec<u32>,
    /// The running sum of the weights of `words`.
    sums: Vec<f64>,
}

impl Sampler {
    fn draw(&mut self, log10: &[f32]) -> Option<u32> {
        if self.top_k < log10.len() || self.top_p < 1.0 {
            rank(log10, self.top_k, &mut self.words);
        } else if self.words.is_empty() {
            self.words.extend(0..log10.len() as u32);
        }
        let (best, mut sum) = (log10.iter().copied().fold(f32::NEG_INFINITY, f32::max), 0.0);
        self.sums.clear();
        self.sums.extend(self.words.iter().map(|&word| {
            sum += f64::from(((log10[word as usize] - best) * self.sharpness).exp2());
            sum
        }));
        let nucleus = self.sums.get(
            self.sums
                .partition_point(|&so_far| so_far < self.top_p * sum),
        )?;
        let point = self.random.fraction() * nucleus;
        self.words
            .get(self.sums.partition_point(|&so_far| so_far <= point))
            .copied()
            .filter(|_| sum > 0.0)
    }
}

//! What may come next: the likeliest words, and random sentences.

use std::f64::consts::LOG2_10;

use crate::lm::layout::tables::from_log10;
use crate::lm::model::LanguageModel;
use crate::lm::options::GenerateOptions;
use crate::random::Random;
use crate::text::{BEGIN, END, Sentences};
use crate::{Error, JobContext, Result};

/// Keeps [`Sampler::sharpness`] finite at the temperature 0.
const MOST_SHARPNESS: f64 = 1e30;

/// A word that may come next.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct NextWord<'a> {
    /// The word; `</s>` for the end of the sentence, and `<unk>` for all unknown words together.
    pub word: &'a str,
    /// Its probability, or its score under stupid backoff.
    pub probability: f64,
}

/// The start of a sentence.
#[derive(Clone)]
pub(super) struct Prefix {
    /// The words' numbers, after `<s>` if the model has boundaries.
    pub history: Vec<u32>,
    tokens: Vec<String>,
}

impl LanguageModel {
    /// The `top` likeliest words after `text`, which is taken as the start of a sentence.
    pub fn next_words(&self, text: &str, top: usize) -> Result<Vec<NextWord<'_>>> {
        let vocabulary = self.readable_vocabulary().map_err(Error::plain)?;
        let history = self.prefix(text).history;
        let mut log10_probabilities = Vec::new();
        let unused = self.unused_words().map_err(Error::plain)?;
        self.any_tables()
            .distribution(&history, unused, &mut log10_probabilities);
        let mut words = Vec::new();
        rank(&log10_probabilities, top, &mut words);
        let next_word = |word: u32| NextWord {
            word: vocabulary.word(word),
            probability: from_log10(log10_probabilities[word as usize]),
        };
        Ok(words.into_iter().map(next_word).collect())
    }

    /// An endless run of random sentences, each starting with the prompt.
    pub fn generate(
        &self,
        options: &GenerateOptions,
    ) -> Result<impl Iterator<Item = String> + use<'_>> {
        // Nothing can cancel this job, so no sentence is an error.
        let sentences = self.generate_in(options, &JobContext::new());
        Ok(sentences.map_err(Error::plain)?.flatten())
    }

    /// [`generate`](Self::generate) in a job's context, which can be cancelled within a sentence.
    pub fn generate_in(
        &self,
        options: &GenerateOptions,
        job: &JobContext,
    ) -> Result<impl Iterator<Item = Result<String>> + use<'_>> {
        let job = job.clone();
        let mut sampler = Sampler::new(options)?;
        let vocabulary = self.readable_vocabulary()?;
        let unused = self.unused_words()?;
        let tables = self.any_tables();
        let prompt = self.prefix(&options.prompt);
        let max_tokens = options.max_tokens;
        let mut log10_probabilities = Vec::new();
        Ok(std::iter::repeat_with(move || {
            let mut sentence = prompt.clone();
            for _ in 0..max_tokens {
                job.check_cancelled()?;
                tables.distribution(&sentence.history, unused, &mut log10_probabilities);
                let word = sampler.draw(&log10_probabilities).unwrap_or(END);
                if word == END {
                    break;
                }
                sentence.history.push(word);
                sentence.tokens.push(vocabulary.word(word).to_owned());
            }
            Ok(self.tokenizer().join(sentence.tokens))
        }))
    }

    /// The last sentence of `text`, as the start of one.
    pub(super) fn prefix(&self, text: &str) -> Prefix {
        let last_sentence = self.tokenizer().last_sentence(text);
        let mut sentences = Sentences::default();
        sentences.add_lines(&last_sentence, self.tokenizer(), true);
        let mut numbers = Vec::new();
        self.lexicon().find_all(&sentences.tokens, &mut numbers);

        let mut history = Vec::new();
        if self.boundaries() {
            history.push(BEGIN);
        }
        history.extend(sentences.split(&numbers).flatten());
        Prefix {
            history,
            tokens: sentences.tokens.strings(),
        }
    }
}

/// Leaves in `words` the `most` likeliest that are possible at all, in order.
fn rank(log10_probabilities: &[f32], most: usize, words: &mut Vec<u32>) {
    let log10_of = |word: u32| log10_probabilities[word as usize];
    let likeliest_first = |&a: &u32, &b: &u32| log10_of(b).total_cmp(&log10_of(a)).then(a.cmp(&b));
    let all_words = 0..log10_probabilities.len() as u32;
    words.clear();
    words.extend(all_words.filter(|&word| log10_of(word) > f32::NEG_INFINITY));
    if most < words.len() {
        words.select_nth_unstable_by(most, likeliest_first);
        words.truncate(most);
    }
    words.sort_unstable_by(likeliest_first);
}

/// Draws words with weights of p^(1 / temperature).
pub(crate) struct Sampler {
    /// What turns a log10 probability into the base-2 logarithm of a weight.
    sharpness: f32,
    top_k: usize,
    top_p: f64,
    random: Random,
    /// The words to draw from.
    candidates: Vec<u32>,
    /// The running sum of their weights.
    sums: Vec<f64>,
}

impl Sampler {
    pub fn new(options: &GenerateOptions) -> Result<Self> {
        let is_valid = (0.0..f64::INFINITY).contains(&options.temperature)
            && options.top_k != Some(0)
            && (f64::MIN_POSITIVE..=1.0).contains(&options.top_p);
        if !is_valid {
            let problem = "the temperature must be 0 or more, top-k at least 1, and top-p above 0 and at most 1";
            return Err(Error::Setting(problem.into()));
        }
        let top_k = if options.temperature == 0.0 {
            1
        } else {
            options.top_k.unwrap_or(usize::MAX)
        };
        Ok(Self {
            sharpness: (LOG2_10 / options.temperature).min(MOST_SHARPNESS) as f32,
            top_k,
            top_p: options.top_p,
            random: Random::new(options.seed),
            candidates: Vec::new(),
            sums: Vec::new(),
        })
    }

    /// `None` if no word is possible.
    pub fn draw(&mut self, log10_probabilities: &[f32]) -> Option<u32> {
        let words = log10_probabilities.len();
        if self.top_k < words || self.top_p < 1.0 {
            rank(log10_probabilities, self.top_k, &mut self.candidates);
        } else if self.candidates.len() != words {
            // Without a cut-off their order does not matter, so one list serves all draws from as many.
            self.candidates.clear();
            self.candidates.extend(0..words as u32);
        }
        let total = self.weigh(log10_probabilities);

        // The nucleus is the fewest candidates that have the share `top_p` of the weight.
        let last_of_nucleus = self.sums.partition_point(|&sum| sum < self.top_p * total);
        let nucleus_weight = *self.sums.get(last_of_nucleus)?;
        let point = self.random.fraction() * nucleus_weight;
        let drawn = self.sums.partition_point(|&sum| sum <= point);
        let word = *self.candidates.get(drawn)?;
        (total > 0.0).then_some(word)
    }

    /// Sets `sums`, and returns the total. The likeliest word weighs 1, so that it cannot underflow.
    fn weigh(&mut self, log10_probabilities: &[f32]) -> f64 {
        let all = log10_probabilities.iter().copied();
        let log10_best = all.fold(f32::NEG_INFINITY, f32::max);
        let mut total = 0.0;
        self.sums.clear();
        self.sums.extend(self.candidates.iter().map(|&word| {
            let log2_weight = (log10_probabilities[word as usize] - log10_best) * self.sharpness;
            total += f64::from(log2_weight.exp2());
            total
        }));
        total
    }
}

//! What may come next: the likeliest words, and random sentences.

use super::nucleus::Nucleus;
use super::sampler::{Sampler, rank};
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::layout::tables::from_log10;
use crate::lm::model::LanguageModel;
use crate::lm::options::GenerateOptions;
use crate::text::{BEGIN, END, Sentences};
use crate::{Error, JobContext, Result};

/// Up to so many words, scoring them all for each draw is quick enough.
const SMALL_VOCABULARY: usize = 1 << 14;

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
        let mut nucleus = match &tables {
            AnyTables::Native(native) if native.words() > SMALL_VOCABULARY => {
                Some(Nucleus::new(native.clone(), &sampler))
            }
            _ => None,
        };
        Ok(std::iter::repeat_with(move || {
            let mut sentence = prompt.clone();
            for _ in 0..max_tokens {
                job.check_cancelled()?;
                let history = &sentence.history;
                let quick_draw = nucleus
                    .as_mut()
                    .and_then(|nucleus| nucleus.draw(history, &mut sampler));
                let word = quick_draw.unwrap_or_else(|| {
                    tables.distribution(history, unused, &mut log10_probabilities);
                    sampler.draw(&log10_probabilities).unwrap_or(END)
                });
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

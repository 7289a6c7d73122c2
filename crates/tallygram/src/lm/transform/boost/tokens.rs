//! Phrases as a model's tokens.

use std::collections::BTreeMap;

use crate::error::{counted, excerpt, some_of};
use crate::lm::phrases::Phrase;
use crate::text::{Interner, MARKERS, Sentences, Tokenizer};
use crate::{Error, ErrorKind, JobContext, Result};

/// How many phrases or words a message quotes.
pub(super) const MOST_QUOTED: usize = 5;

/// Distinct phrases, each with the greatest factor that it was given. They are sorted, so that the
/// order of a file's lines does not show in the model.
pub(in crate::lm) struct PreparedPhrases {
    factors: BTreeMap<Vec<String>, f64>,
}

/// A phrase in a model's numbers. It has at least one word.
pub(super) struct NumberedPhrase {
    pub words: Vec<u32>,
    pub factor: f64,
}

impl PreparedPhrases {
    /// Leaves out, with a warning, those that the tokeniser makes no proper words of.
    pub fn new(phrases: &[Phrase], tokenizer: &Tokenizer, job: &JobContext) -> Result<Self> {
        let mut factors = BTreeMap::new();
        let mut unusable = Vec::new();
        let mut sentences = Sentences::default();
        for phrase in phrases {
            sentences.clear();
            sentences.add(phrase.text(), tokenizer, false);
            let tokens = sentences.tokens.strings();
            let is_marker = |token: &String| MARKERS.contains(&token.as_str());
            if tokens.is_empty() || tokens.iter().any(is_marker) {
                unusable.push(excerpt(phrase.text()));
                continue;
            }
            if tokens.len() > 1 && phrase.factor() < 1.0 {
                return Err(Error::Setting(format!(
                    "a factor below 1 can lower only a single word, and {} has {}",
                    excerpt(phrase.text()),
                    tokens.len()
                )));
            }
            let factor = factors.entry(tokens).or_insert(phrase.factor());
            *factor = phrase.factor().max(*factor);
        }
        let ends_so = |phrase: &&Phrase| ends_in_number(phrase.text());
        let with_numbers = phrases.iter().filter(ends_so).count();
        // One may be a header.
        if with_numbers > 1 && with_numbers + 1 >= phrases.len() {
            job.warn("every phrase ends in a number; if those are factors, put a tab before each");
        }
        if !unusable.is_empty() {
            let remedy = match tokenizer.alphabet() {
                Some(_) => "; write them as they are spoken, in the alphabet's letters",
                None => "",
            };
            job.warn(format!(
                "left out {} with no words, or with one that the model can only take as <unk>: {}{remedy}",
                counted(unusable.len() as u64, "phrase"),
                some_of(unusable, MOST_QUOTED)
            ));
        }
        if factors.is_empty() {
            let problem = "there is no phrase to boost";
            return Err(Error::refused(ErrorKind::NoData, problem));
        }
        Ok(Self { factors })
    }

    /// Adds to `vocabulary` the words that it lacks.
    pub(super) fn numbered(&self, vocabulary: &mut Interner) -> Result<Vec<NumberedPhrase>> {
        let mut phrases = Vec::new();
        for (tokens, &factor) in &self.factors {
            let mut words = Vec::new();
            for token in tokens {
                words.push(vocabulary.intern(token.as_bytes())?);
            }
            phrases.push(NumberedPhrase { words, factor });
        }
        Ok(phrases)
    }
}

fn ends_in_number(text: &str) -> bool {
    let parts = text.rsplit_once([' ', ',', ';', ':']);
    parts.is_some_and(|(_, last)| last.parse::<f64>().is_ok())
}

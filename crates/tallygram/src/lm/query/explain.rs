//! The chain rule, factor by factor.

use crate::error::excerpt;
use crate::lm::model::LanguageModel;
use crate::lm::options::ScoreOptions;
use crate::text::{BEGIN, END, MARKERS, Sentences, UNKNOWN};

/// One token's part in the probability of a text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Factor {
    /// The token, as the tokeniser gives it.
    pub word: String,
    /// Whether the model took it as `<unk>`.
    pub oov: bool,
    /// The words before it that decided its probability: the longest context in which the model
    /// lists it, or the one that rules it out.
    pub context: Vec<String>,
    /// Negative infinity if the probability is zero.
    pub log10_probability: f64,
    /// The part of that which is paid for leaving longer contexts.
    pub log10_backoff: f64,
    /// That of all factors up to and including this one.
    pub log10_product: f64,
}

impl LanguageModel {
    /// The factors whose product is the [`score`](Self::score) of `text`.
    pub fn explain(&self, text: &str, options: ScoreOptions) -> Vec<Factor> {
        let tables = self.tables();
        let boundaries = options.boundaries.unwrap_or(self.boundaries());
        let (mut sentences, mut numbers) = (Sentences::default(), Vec::new());
        sentences.add(
            text,
            self.tokenizer(),
            options.keep_blank_lines || text.trim().is_empty(),
        );
        self.lexicon().find_all(&sentences.tokens, &mut numbers);
        let mut spellings =
            (0..numbers.len()).map(|index| String::from_utf8_lossy(sentences.tokens.get(index)));
        let (mut factors, mut log10_product) = (Vec::new(), 0.0);
        for sentence in sentences.split(&numbers) {
            let end = (
                if tables.lists(END) { END } else { UNKNOWN },
                MARKERS[END as usize].into(),
            );
            let mut history: Vec<u32> = boundaries.then_some(BEGIN).into_iter().collect();
            let mut spelled: Vec<String> = boundaries
                .then(|| MARKERS[BEGIN as usize].into())
                .into_iter()
                .collect();
            for (word, spelling) in sentence
                .zip(&mut spellings)
                .chain(boundaries.then_some(end))
            {
                history.push(word);
                let found = tables.conditional(&history);
                log10_product += f64::from(found.log10_probability);
                let context = spelled[history.len() - found.length..].to_vec();
                spelled.push(
                    if word == UNKNOWN {
                        MARKERS[UNKNOWN as usize]
                    } else {
                        &spelling
                    }
                    .to_owned(),
                );
                factors.push(Factor {
                    word: spelling.into_owned(),
                    oov: word == UNKNOWN,
                    context,
                    log10_probability: found.log10_probability.into(),
                    log10_backoff: found.log10_backoff.into(),
                    log10_product,
                });
            }
        }
        factors
    }

    /// Says which factor makes the probability of `text` zero.
    pub(crate) fn cause_of_zero(&self, text: &str, options: ScoreOptions) -> Option<String> {
        let factors = self.explain(text, options);
        let zero = factors
            .iter()
            .find(|factor| factor.log10_probability == f64::NEG_INFINITY)?;
        let after = if zero.context.is_empty() {
            String::new()
        } else {
            format!(" after {}", excerpt(&zero.context.join(" ")))
        };
        Some(format!(
            "the probability is zero, because {} was never seen{after}",
            excerpt(&zero.word)
        ))
    }
}

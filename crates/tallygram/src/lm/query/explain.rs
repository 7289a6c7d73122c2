//! The chain rule, factor by factor.

use super::scorer::sentence_end;
use crate::error::excerpt;
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::model::LanguageModel;
use crate::lm::options::{ScoreOptions, Smoothing};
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
    /// lists it, or the one that rules it out. Add-k always uses the longest that the order allows.
    pub context: Vec<String>,
    /// Negative infinity if the probability is zero.
    pub log10_probability: f64,
    /// The part of that which is paid for leaving longer contexts. With add-k, it is the share of
    /// the context's probability that is spread evenly over all words.
    pub log10_backoff: f64,
    /// That of all factors up to and including this one.
    pub log10_product: f64,
}

impl LanguageModel {
    /// The factors whose product is the [`score`](Self::score) of `text`.
    pub fn explain(&self, text: &str, options: ScoreOptions) -> Vec<Factor> {
        let boundaries = options.boundaries.unwrap_or(self.boundaries());
        let keep_blank_lines = options.keep_blank_lines || text.trim().is_empty();
        let mut sentences = Sentences::default();
        sentences.add(text, self.tokenizer(), keep_blank_lines);
        let mut numbers = Vec::new();
        self.lexicon().find_all(&sentences.tokens, &mut numbers);

        let mut chain = Chain::new(self.any_tables());
        if self.smoothing() == Some(Smoothing::AddK) {
            chain.least_context = self.order() - 1;
        }
        let mut tokens = (0..numbers.len()).map(|index| sentences.tokens.get(index));
        for sentence in sentences.split(&numbers) {
            chain.start_sentence(boundaries);
            for (word, token) in sentence.zip(&mut tokens) {
                chain.add_factor(word, &String::from_utf8_lossy(token));
            }
            if boundaries && !options.no_end {
                chain.add_factor(sentence_end(&chain.tables), MARKERS[END as usize]);
            }
        }
        chain.factors
    }

    /// Says which factor makes the probability of `text` zero.
    pub(crate) fn cause_of_zero(&self, text: &str, options: ScoreOptions) -> Option<String> {
        let factors = self.explain(text, options);
        let is_zero = |factor: &&Factor| factor.log10_probability == f64::NEG_INFINITY;
        let zero = factors.iter().find(is_zero)?;
        let word = excerpt(&zero.word);
        let mut cause = format!("the probability is zero, because {word} was never seen");
        if !zero.context.is_empty() {
            cause += &format!(" after {}", excerpt(&zero.context.join(" ")));
        }
        Some(cause)
    }
}

/// The factors of a text so far.
struct Chain<'a> {
    tables: AnyTables<'a>,
    /// How many words of the history decide a probability even where no such n-gram is listed.
    least_context: usize,
    factors: Vec<Factor>,
    log10_product: f64,
    /// The words of the present sentence, and how a context spells each.
    history: Vec<u32>,
    spellings: Vec<String>,
}

impl<'a> Chain<'a> {
    fn new(tables: AnyTables<'a>) -> Self {
        Self {
            tables,
            least_context: 0,
            factors: Vec::new(),
            log10_product: 0.0,
            history: Vec::new(),
            spellings: Vec::new(),
        }
    }

    fn start_sentence(&mut self, boundaries: bool) {
        self.history.clear();
        self.spellings.clear();
        if boundaries {
            self.history.push(BEGIN);
            self.spellings.push(MARKERS[BEGIN as usize].into());
        }
    }

    fn add_factor(&mut self, word: u32, token: &str) {
        self.history.push(word);
        let conditional = self.tables.conditional(&self.history);
        let ngram_length = conditional.length.max(self.least_context + 1);
        let ngram_start = self.history.len().saturating_sub(ngram_length);
        let oov = word == UNKNOWN;
        self.log10_product += f64::from(conditional.log10_probability);
        self.factors.push(Factor {
            word: token.into(),
            oov,
            context: self.spellings[ngram_start..].to_vec(),
            log10_probability: conditional.log10_probability.into(),
            log10_backoff: conditional.log10_backoff.into(),
            log10_product: self.log10_product,
        });
        let spelling = if oov {
            MARKERS[UNKNOWN as usize]
        } else {
            token
        };
        self.spellings.push(spelling.into());
    }
}

//! Weighs a text by its log probability under each class's model, less that under its complement's.

use super::models::PerClassModels;
use crate::classify::data::document::Document;
use crate::classify::methods::engine::{Engine, Weigher};
use crate::classify::methods::finished::ln_probability;
use crate::classify::methods::shares::Shares;
use crate::lm::Batch;
use crate::text::{BEGIN, END, Sentences, Tokenizer, UNKNOWN};

impl Engine for PerClassModels {
    fn weigher<'a>(&'a self, tokenizer: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        Box::new(PerClassWeigher {
            models: self,
            tokenizer,
            sentences: Sentences::default(),
            token_numbers: Vec::new(),
            words: Vec::new(),
            batch: Batch::default(),
            log10_in_class: Vec::new(),
            log10_in_complement: Vec::new(),
        })
    }

    fn features(&self) -> usize {
        self.counts.features()
    }

    fn names(&self) -> Option<Vec<String>> {
        Some(self.counts.names())
    }

    fn strongest(&self) -> Vec<Vec<String>> {
        self.counts.strongest()
    }
}

struct PerClassWeigher<'a> {
    models: &'a PerClassModels,
    tokenizer: &'a Tokenizer,
    sentences: Sentences,
    token_numbers: Vec<u32>,
    /// The latest document's sentences, with their markers.
    words: Vec<u32>,
    batch: Batch,
    /// The log10 probability of each of `words`, under the latest class's two models.
    log10_in_class: Vec<f32>,
    log10_in_complement: Vec<f32>,
}

impl PerClassWeigher<'_> {
    /// Fills `words`, and returns how many of the document's tokens are known.
    fn find_words(&mut self, document: Document<'_>) -> usize {
        self.sentences.clear();
        self.sentences.add(document.text, self.tokenizer, false);
        let vocabulary = self.models.words.view();
        vocabulary.find_all(&self.sentences.tokens, &mut self.token_numbers);
        self.words.clear();
        for sentence in self.sentences.split(&self.token_numbers) {
            self.words.push(BEGIN);
            self.words.extend(sentence);
            if self.models.boundaries {
                self.words.push(END);
            }
        }
        // The markers have the lowest numbers, and `END` is the last of them.
        self.words.iter().filter(|&&word| word > END).count()
    }

    /// Each word with its evidence for a class. A token that no class has seen adds nothing.
    fn evidence_by_word(&mut self, class: usize) -> impl Iterator<Item = (u32, f64)> {
        let models = &self.models.classes[class];
        models
            .class
            .score(&mut self.batch, &self.words, &mut self.log10_in_class);
        if let Some(complement) = &models.complement {
            complement.score(&mut self.batch, &self.words, &mut self.log10_in_complement);
        }
        let words = self.words.iter().enumerate();
        let predicted = words.filter(|&(_, &word)| word != BEGIN && word != UNKNOWN);
        predicted.map(|(position, &word)| {
            let mut evidence = ln_probability(self.log10_in_class[position]);
            if let Some(&log10) = self.log10_in_complement.get(position) {
                evidence -= ln_probability(log10);
            }
            (word, evidence)
        })
    }
}

impl Weigher for PerClassWeigher<'_> {
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        let known = self.find_words(document);
        for (class, score) in scores.iter_mut().enumerate() {
            *score = self
                .evidence_by_word(class)
                .map(|(_, evidence)| evidence)
                .sum();
        }
        known
    }

    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        self.find_words(document);
        let vocabulary = self.models.words.view();
        let mut shares = Shares::default();
        for (word, evidence) in self.evidence_by_word(class) {
            shares.add(vocabulary.word(word).to_owned(), 1, evidence);
        }
        shares
    }
}

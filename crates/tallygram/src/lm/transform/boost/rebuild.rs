//! Lists a model's n-grams and those of the phrases with their new probabilities, and makes a model of them.

use std::collections::BTreeSet;

use super::continuations::{Continuation, Continuations};
use super::notes::{note_loss, note_new_words, warn_of_other_case};
use super::tokens::{NumberedPhrase, PreparedPhrases};
use super::weighted::WeightedModel;
use crate::lm::layout::assemble::Assembly;
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::from_log10;
use crate::lm::memory::run_within_budget;
use crate::lm::model::LanguageModel;
use crate::lm::phrases::Phrase;
use crate::lm::transform::normalize::normalized;
use crate::text::{BEGIN, Interner};
use crate::{JobContext, Result};

impl LanguageModel {
    /// The same model, in which `phrases` are likelier, and every context still sums to 1.
    ///
    /// A phrase's first word gains its factor over the other words, in every context, and the rest
    /// becomes the likely continuation. A word that the model lacks is added as a fairly rare one.
    ///
    /// ```
    /// use tallygram::JobContext;
    /// use tallygram::input::Dataset;
    /// use tallygram::lm::{LanguageModel, TrainOptions};
    ///
    /// let text = Dataset::from_texts(["call the office", "call the bank"]);
    /// let model = LanguageModel::train(&text, &TrainOptions::default())?;
    /// let boosted = model.boost(&["zorvex plus".parse()?], &JobContext::new())?;
    /// assert_eq!(boosted.next_words("call zorvex", 1)?[0].word, "plus");
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn boost(&self, phrases: &[Phrase], job: &JobContext) -> Result<Self> {
        let phrases = PreparedPhrases::new(phrases, self.tokenizer(), job)?;
        run_within_budget(self.vocabulary_size(), job, |job| {
            self.require_probabilities("boosted")?;
            let boosted = self.to_native("boosted", job)?.boosted(&phrases, job)?;
            if self.is_compact() {
                boosted.to_compact_in(job)
            } else {
                Ok(boosted)
            }
        })
    }

    /// This native model with `phrases`.
    pub(in crate::lm) fn boosted(
        &self,
        phrases: &PreparedPhrases,
        job: &JobContext,
    ) -> Result<Self> {
        let mut words = self.distinct_words()?;
        let phrases = phrases.numbered(&mut words)?;
        let words = Interner::stored(words.view().iter());

        let longer_ngrams = self.ngram_counts()[1..].iter().copied();
        let longer_ngrams = longer_ngrams.fold(0, u64::saturating_add);
        job.stage("boosting", Some(longer_ngrams.saturating_mul(2)));
        let model = WeightedModel::new(self.tables(), words.len(), &phrases, job)?;
        note_new_words(&model, words.view(), job);
        warn_of_other_case(&model, words.view(), job);
        note_loss(&model, &phrases, words.view(), job);

        let continuations = Continuations::new(&phrases, &model);
        let mut assembly = Assembly::new(self.order(), &unigrams(&model), job)?;
        for order in 2..=self.order() {
            let mut next = assembly.next_order();
            let lower = assembly.lower_orders();
            let boost = |ngrams: Ngrams<Entry>| {
                job.advance(ngrams.len());
                boosted_ngrams(&model, &continuations, &ngrams)
            };
            next.add_from(&model.tables, &boost, &lower, job)?;
            let mut new_ngrams = Ngrams::new(order);
            for ngram in missing_ngrams(&model, &phrases, order) {
                let applying = continuations.after(&ngram[..order - 1]);
                new_ngrams.push(ngram, node(ngram, model.probability(ngram), &applying));
            }
            next.add(lower.locate_shorter_forms(new_ngrams))?;
            assembly.add(next)?;
        }
        self.with_tables(normalized(assembly, job)?, words.view())
    }
}

/// The n-gram's node, once each of the continuations that apply has changed its `probability`.
fn node(ngram: &[u32], mut probability: f64, applying: &[&Continuation]) -> Node {
    let word = ngram[ngram.len() - 1];
    for continuation in applying {
        probability = continuation.applied(word, probability);
    }
    Node::new(word, probability.min(1.0).log10() as f32, 0.0)
}

fn unigrams(model: &WeightedModel<'_>) -> Vec<Node> {
    let mut list = Vec::new();
    for word in 0..model.words() as u32 {
        let stored = model.tables.unigram(word).log10_probability;
        if word == BEGIN || stored.is_nan() {
            list.push(Node::new(word, stored, 0.0));
        } else {
            list.push(node(&[word], model.probability(&[word]), &[]));
        }
    }
    list
}

/// Some of the model's n-grams with their new probabilities. Placeholders become real entries, since
/// they may get backoffs.
fn boosted_ngrams(
    model: &WeightedModel<'_>,
    continuations: &Continuations,
    ngrams: &Ngrams<Entry>,
) -> Ngrams {
    let order = ngrams.order;

    let mut boosted = Ngrams::new(order);
    let mut ngram = vec![0; order];
    for (context, entries) in ngrams.by_context() {
        let total = model.total(context);
        let applying = continuations.after(context);
        ngram[..order - 1].copy_from_slice(context);
        for entry in entries {
            ngram[order - 1] = entry.word;
            let probability = if entry.log10_probability.is_nan() || total == 0.0 {
                model.probability(&ngram)
            } else {
                model.factor(entry.word) * from_log10(entry.log10_probability) / total
            };
            boosted.push(&ngram, node(&ngram, probability, &applying));
        }
    }
    boosted
}

/// The n-grams of `order` that the phrases have and the model lacks.
fn missing_ngrams<'p>(
    model: &WeightedModel<'_>,
    phrases: &'p [NumberedPhrase],
    order: usize,
) -> BTreeSet<&'p [u32]> {
    let ngrams = phrases
        .iter()
        .flat_map(|phrase| phrase.words.windows(order));
    let is_missing = |ngram: &&[u32]| model.tables.locate(ngram).is_none();
    ngrams.filter(is_missing).collect()
}

//! Drops words from an interpolated model, with the result that pruning their counts would have.
//!
//! In such a model p(w|h) = u(w|h) + backoff(h) · p(w|h'), where h' is h without its first word, and
//! u is the discounted probability that the n-gram has from its count. What the dropped words had of u
//! goes to the backoff, and the others keep theirs.

use hashbrown::HashMap;

use crate::lm::layout::assemble::Assembly;
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::{Entry, Level};
use crate::lm::layout::listing::NgramList;
use crate::lm::layout::tables::{Tables, from_log10};
use crate::lm::model::LanguageModel;
use crate::text::{ABSENT, BEGIN, Interner, MARKERS, UNKNOWN, Vocabulary};
use crate::{JobContext, Result};

/// A context with fewer slots than this has its backoff summed each time, which spares remembering
/// the many small ones.
const REMEMBERED_FROM_SLOTS: u32 = 8;

impl LanguageModel {
    /// This model with only the markers and the words in `list`.
    pub(in crate::lm) fn limited_to(&self, list: &[String], job: &JobContext) -> Result<Self> {
        let tables = self.tables();
        let vocabulary = self.vocabulary()?;
        let kept = kept_words(list, vocabulary);
        let mut limiter = VocabularyLimiter::new(&tables, &kept, job);
        for &word in &kept {
            job.check_cancelled()?;
            limiter.list_from(&mut vec![word], tables.unigram(word))?;
        }
        let words = Interner::stored(kept.iter().map(|&word| vocabulary.spelling(word)));
        let mut assembly = Assembly::new(self.order(), limiter.lists[0].nodes(), job)?;
        for list in limiter.lists.into_iter().skip(1) {
            let mut next = assembly.next_order();
            next.add_list(&list, &assembly.lower_orders(), job)?;
            assembly.add(next)?;
        }
        self.with_tables(assembly.finish(), words.view())
    }
}

/// The old numbers of the words that stay, in their order.
fn kept_words(list: &[String], vocabulary: Vocabulary<'_>) -> Vec<u32> {
    let wanted = MARKERS.into_iter().chain(list.iter().map(String::as_str));
    let mut kept: Vec<u32> = wanted
        .filter_map(|word| vocabulary.find(word.as_bytes()))
        .collect();
    kept.sort_unstable();
    kept.dedup();
    kept
}

/// What every kept unigram gains. Below the unigrams lies the uniform distribution, which takes over
/// what the dropped words had and is spread over fewer words.
fn unigram_gain(old: &Tables<'_>, kept: &[u32]) -> f64 {
    let probability = |word: u32| from_log10(old.unigram(word).log10_probability);
    // The uniform share is all that an unseen word has.
    let old_share = (0..old.words() as u32)
        .map(probability)
        .fold(probability(UNKNOWN), f64::min);
    // <s> is never predicted, and so has no share.
    let predicted = kept.iter().filter(|&&word| word != BEGIN);
    let discounted: f64 = predicted.map(|&word| probability(word) - old_share).sum();
    let new_share = (1.0 - discounted) / (kept.len() - 1) as f64;
    new_share - old_share
}

/// The n-grams that continue `context`, which has `length` words.
fn continuations(old: &Tables<'_>, length: usize, context: Entry) -> impl Iterator<Item = Entry> {
    let level = old.levels.get(length).into_iter();
    level.flat_map(move |level| level.entries(context.block))
}

/// Lists the n-grams that stay, with their new values. Its methods take the old numbers of words.
struct VocabularyLimiter<'a> {
    old: &'a Tables<'a>,
    /// [`ABSENT`] for a dropped word.
    new_numbers: Vec<u32>,
    unigram_gain: f64,
    /// The new backoffs found so far, by their context's length and slot.
    backoffs: HashMap<(usize, usize), f64>,
    /// By order from 1.
    lists: Vec<NgramList>,
}

impl<'a> VocabularyLimiter<'a> {
    fn new(old: &'a Tables<'a>, kept: &[u32], job: &JobContext) -> Self {
        let mut new_numbers = vec![ABSENT; old.words()];
        for (new_number, &word) in (0..).zip(kept) {
            new_numbers[word as usize] = new_number;
        }
        Self {
            old,
            new_numbers,
            unigram_gain: unigram_gain(old, kept),
            backoffs: HashMap::new(),
            lists: (1..=old.order())
                .map(|order| NgramList::new(order, job.budget()))
                .collect(),
        }
    }

    /// Lists `ngram`, and all that starts with it and stays.
    fn list_from(&mut self, ngram: &mut Vec<u32>, entry: Entry) -> Result<()> {
        let order = ngram.len();
        let stored = |value: f64| value.log10().min(0.0) as f32;
        let log10_probability = stored(self.new_probability(ngram));
        let log10_backoff = stored(self.new_backoff(ngram, entry));
        let renumber = |&word: &u32| self.new_numbers[word as usize];
        let words: Vec<u32> = ngram.iter().map(renumber).collect();
        let node = Node::new(words[order - 1], log10_probability, log10_backoff);
        self.lists[order - 1].push(&words, node)?;

        for longer in continuations(self.old, order, entry) {
            if !self.is_dropped(longer.word) {
                ngram.push(longer.word);
                self.list_from(ngram, longer)?;
                ngram.pop();
            }
        }
        Ok(())
    }

    fn is_dropped(&self, word: u32) -> bool {
        self.new_numbers[word as usize] == ABSENT
    }

    fn new_probability(&mut self, ngram: &[u32]) -> f64 {
        let entry = self.old.locate(ngram).unwrap_or_default();
        let context_words = &ngram[..ngram.len() - 1];
        match self.old.locate(context_words) {
            None if ngram == [BEGIN] => 1.0,
            None => from_log10(entry.log10_probability) + self.unigram_gain,
            Some(context) => {
                let discounted = self.discounted_probability(ngram, entry, context);
                let backoff = self.new_backoff(context_words, context);
                discounted + backoff * self.new_probability(&ngram[1..])
            }
        }
    }

    fn new_backoff(&mut self, words: &[u32], context: Entry) -> f64 {
        if context.block.capacity < REMEMBERED_FROM_SLOTS {
            return self.sum_backoff(words, context);
        }
        let key = (words.len(), context.slot);
        if let Some(&backoff) = self.backoffs.get(&key) {
            return backoff;
        }
        let backoff = self.sum_backoff(words, context);
        self.backoffs.insert(key, backoff);
        backoff
    }

    /// The old backoff, and the u of each dropped word that followed the context.
    fn sum_backoff(&self, words: &[u32], context: Entry) -> f64 {
        let mut freed = 0.0;
        for entry in continuations(self.old, words.len(), context) {
            if self.is_dropped(entry.word) {
                let ngram = [words, &[entry.word]].concat();
                freed += self.discounted_probability(&ngram, entry, context);
            }
        }
        from_log10(context.log10_backoff) + freed
    }

    /// u(w|h), which rounding could otherwise leave just below zero.
    fn discounted_probability(&self, ngram: &[u32], entry: Entry, context: Entry) -> f64 {
        let shorter = self.old.conditional(&ngram[1..]).probability();
        let backed_off = from_log10(context.log10_backoff) * shorter;
        (from_log10(entry.log10_probability) - backed_off).max(0.0)
    }
}

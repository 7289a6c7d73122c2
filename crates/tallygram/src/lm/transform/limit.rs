//! Drops words from an interpolated model, with the result that pruning their counts would have.
//!
//! In such a model p(w|h) = u(w|h) + backoff(h) · p(w|h'). What the dropped words had of their own, u,
//! goes to the backoff, and the others keep theirs.

use crate::lm::layout::assemble::assemble;
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::{Entry, Level};
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::{Tables, from_log10};
use crate::lm::model::LanguageModel;
use crate::text::{ABSENT, BEGIN, Interner, MARKERS, UNKNOWN};
use crate::{JobContext, Result};

impl LanguageModel {
    pub(crate) fn limited_to(&self, list: &[String], job: &JobContext) -> Result<Self> {
        let (old, vocabulary) = (self.tables(), self.vocabulary()?);
        let mut kept: Vec<u32> = MARKERS
            .into_iter()
            .chain(list.iter().map(String::as_str))
            .filter_map(|word| vocabulary.find(word.as_bytes()))
            .collect();
        kept.sort_unstable();
        kept.dedup();
        let mut numbers = vec![ABSENT; old.words()];
        (0..)
            .zip(&kept)
            .for_each(|(new, &word)| numbers[word as usize] = new);

        // Below the unigrams lies the uniform distribution, whose share is all that an unseen word has.
        let unigram = |word: u32| from_log10(old.unigram(word).log10_probability);
        let floor = (0..old.words() as u32)
            .map(unigram)
            .fold(unigram(UNKNOWN), f64::min);
        let own: f64 = kept
            .iter()
            .filter(|&&word| word != BEGIN)
            .map(|&word| unigram(word) - floor)
            .sum();
        let change = Change {
            old,
            numbers,
            lift: (1.0 - own) / (kept.len() - 1) as f64 - floor,
        };

        let (mut lists, mut known): (Vec<Ngrams>, _) = (
            (1..=self.order()).map(Ngrams::new).collect(),
            Backoffs::new(),
        );
        for &word in &kept {
            change.descend(
                &mut vec![word],
                change.old.unigram(word),
                &mut known,
                &mut lists,
            );
        }
        let words = Interner::stored(kept.iter().map(|&word| vocabulary.spelling(word)));
        self.with_tables(assemble(lists, job)?, words.view())
    }
}

struct Change<'a> {
    old: Tables<'a>,
    /// Each word's new number.
    numbers: Vec<u32>,
    /// What every unigram gains.
    lift: f64,
}

/// The new backoffs found so far, by their context's length and slot.
type Backoffs = hashbrown::HashMap<(usize, u32), f64>;

impl Change<'_> {
    fn own(&self, ngram: &[u32], entry: Entry, context: Entry) -> f64 {
        (from_log10(entry.log10_probability)
            - from_log10(context.log10_backoff) * self.old.conditional(&ngram[1..]).probability())
        .max(0.0)
    }

    fn continuations(&self, length: usize, context: Entry) -> impl Iterator<Item = Entry> {
        self.old
            .levels
            .get(length)
            .into_iter()
            .flat_map(move |level| level.entries(context.block))
    }

    fn backoff(&self, words: &[u32], context: Entry, known: &mut Backoffs) -> f64 {
        let sum = || {
            let dropped = self
                .continuations(words.len(), context)
                .filter(|entry| self.numbers[entry.word as usize] == ABSENT);
            from_log10(context.log10_backoff)
                + dropped
                    .map(|entry| self.own(&[words, &[entry.word]].concat(), entry, context))
                    .sum::<f64>()
        };
        if context.block.capacity < 8 {
            sum()
        } else {
            *known.entry((words.len(), context.slot)).or_insert_with(sum)
        }
    }

    fn probability(&self, ngram: &[u32], known: &mut Backoffs) -> f64 {
        let (context, entry) = (
            &ngram[..ngram.len() - 1],
            self.old.locate(ngram).unwrap_or_default(),
        );
        match self.old.locate(context) {
            None if ngram == [BEGIN] => 1.0,
            None => from_log10(entry.log10_probability) + self.lift,
            Some(found) => {
                self.own(ngram, entry, found)
                    + self.backoff(context, found, known) * self.probability(&ngram[1..], known)
            }
        }
    }

    /// Lists `ngram`, and all that starts with it and survives.
    fn descend(
        &self,
        ngram: &mut Vec<u32>,
        entry: Entry,
        known: &mut Backoffs,
        lists: &mut [Ngrams],
    ) {
        let words: Vec<u32> = ngram
            .iter()
            .map(|&word| self.numbers[word as usize])
            .collect();
        let [probability, backoff] = [
            self.probability(ngram, known),
            self.backoff(ngram, entry, known),
        ]
        .map(|value| value.log10().min(0.0) as f32);
        lists[words.len() - 1].push(
            &words,
            Node::new(words[words.len() - 1], probability, backoff),
        );
        for next in self
            .continuations(words.len(), entry)
            .filter(|next| self.numbers[next.word as usize] != ABSENT)
        {
            ngram.push(next.word);
            self.descend(ngram, next, known, lists);
            ngram.pop();
        }
    }
}

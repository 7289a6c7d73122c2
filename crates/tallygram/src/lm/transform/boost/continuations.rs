//! How the rest of a phrase becomes the likely continuation of its start.
//!
//! A factor gives a first word more probability than it had. That gain is the *mass* of the phrases
//! which start with it, and follows them word by word. In each context on the way, it competes with
//! the probability that the context had anyway. So after the first word, other text is about as
//! likely as it was, and a common word within a phrase that is longer than the order is hardly affected.

use hashbrown::HashMap;

use super::tokens::NumberedPhrase;
use super::weighted::WeightedModel;

/// The most that phrases take after any context, so that other words stay possible.
const MOST_SHARE: f64 = 0.9;

/// Keeps a phrase's mass above 0 where the model rules out its first word.
const LEAST_PROBABILITY: f64 = 1e-30;

/// What phrases do after one context.
#[derive(Default)]
pub(super) struct Continuation {
    /// The mass of the phrases that go on, by their next word.
    next: HashMap<u32, f64>,
    /// The sum of that.
    going_on: f64,
    /// The context's own probability, and the mass of the phrases that end with it.
    other: f64,
}

impl Continuation {
    /// The probability of `word`, which was `before`.
    pub fn applied(&self, word: u32, before: f64) -> f64 {
        let share = MOST_SHARE.min(self.going_on / (self.going_on + self.other));
        let mass = self.next.get(&word).copied().unwrap_or(0.0);
        (1.0 - share) * before + share * mass / self.going_on
    }
}

pub(super) struct Continuations {
    by_context: HashMap<Vec<u32>, Continuation>,
}

impl Continuations {
    pub fn new(phrases: &[NumberedPhrase], model: &WeightedModel<'_>) -> Self {
        let longest_context = model.tables.order() - 1;
        let masses = masses(phrases, model);
        let mut by_context = HashMap::new();
        for (phrase, &mass) in phrases.iter().zip(&masses) {
            for (position, &word) in phrase.words.iter().enumerate().skip(1) {
                let context = last_words(&phrase.words[..position], longest_context);
                let untouched = || Continuation {
                    other: chained_probability(context, model),
                    ..Continuation::default()
                };
                let continuation = by_context.entry(context.to_vec()).or_insert_with(untouched);
                *continuation.next.entry(word).or_default() += mass;
                continuation.going_on += mass;
            }
        }
        for (phrase, mass) in phrases.iter().zip(masses) {
            let end = last_words(&phrase.words, longest_context);
            if let Some(continuation) = by_context.get_mut(end) {
                continuation.other += mass;
            }
        }
        Self { by_context }
    }

    /// Those of the ends of `context`, the shortest first, which is the order to apply them in.
    pub fn after(&self, context: &[u32]) -> Vec<&Continuation> {
        let ends = (1..=context.len()).map(|length| last_words(context, length));
        ends.filter_map(|end| self.by_context.get(end)).collect()
    }
}

/// Phrases with one first word divide its gain in proportion to their factors. With a factor below 2
/// the gain counts as if it were 2, so that the phrase is still the likeliest way to go on.
fn masses(phrases: &[NumberedPhrase], model: &WeightedModel<'_>) -> Vec<f64> {
    let mut factor_sums = HashMap::<u32, f64>::new();
    for phrase in phrases {
        *factor_sums.entry(phrase.words[0]).or_default() += phrase.factor;
    }
    let mut masses = Vec::new();
    for phrase in phrases {
        let first = phrase.words[0];
        let probability = model.unweighted(&[first]).max(LEAST_PROBABILITY);
        let gain = (model.factor(first) - 1.0).max(1.0) * probability;
        masses.push(gain * phrase.factor / factor_sums[&first]);
    }
    masses
}

fn last_words(words: &[u32], most: usize) -> &[u32] {
    &words[words.len().saturating_sub(most)..]
}

/// The probability of `words` in a row, before any factor.
fn chained_probability(words: &[u32], model: &WeightedModel<'_>) -> f64 {
    let starts = (1..=words.len()).map(|length| &words[..length]);
    starts.map(|ngram| model.unweighted(ngram)).product()
}

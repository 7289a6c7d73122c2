//! Every smoother, straight from its formulas and as slowly as that takes.

use std::collections::{BTreeMap, BTreeSet};

use tallygram::lm::{Smoothing, TrainOptions};

use crate::support::{Gram, words};

/// The largest count that Katz discounts.
const KATZ_LIMIT: usize = 5;
const STUPID_BACKOFF: f64 = 0.4;

/// The count of each word after one context.
type Followers = BTreeMap<String, usize>;

/// `t[k]` is how many n-grams of one order have the count k.
type CountsOfCounts = [f64; KATZ_LIMIT + 2];

/// Sums over the followers of one context.
struct ContextSums {
    total: f64,
    /// All the discounts.
    reserve: f64,
}

/// A model that keeps only its counts, and works out each probability when it is asked for.
pub struct Direct {
    options: TrainOptions,
    /// For Kneser-Ney, the counts are the adjusted ones.
    followers_by_context: BTreeMap<Gram, Followers>,
    sums_by_context: BTreeMap<Gram, ContextSums>,
    /// By the length of the context.
    counts_of_counts: Vec<CountsOfCounts>,
    /// The words that can be predicted.
    vocabulary: BTreeSet<String>,
}

impl Direct {
    pub fn new(lines: &[String], options: &TrainOptions) -> Self {
        let mut vocabulary = BTreeSet::from(["<unk>".to_owned(), "</s>".to_owned()]);
        for line in lines {
            vocabulary.extend(words(line, false));
        }
        let followers_by_context = count_ngrams(lines, options);
        let mut counts_of_counts = vec![CountsOfCounts::default(); options.order];
        for (context, followers) in &followers_by_context {
            for &count in followers.values() {
                if let Some(ngrams) = counts_of_counts[context.len()].get_mut(count) {
                    *ngrams += 1.0;
                }
            }
        }
        let mut sums_by_context = BTreeMap::new();
        for (context, followers) in &followers_by_context {
            let t = &counts_of_counts[context.len()];
            let discounts = followers
                .values()
                .map(|&count| discount(options.smoothing, t, count));
            let sums = ContextSums {
                total: followers.values().sum::<usize>() as f64,
                reserve: discounts.sum(),
            };
            sums_by_context.insert(context.clone(), sums);
        }
        Self {
            options: options.clone(),
            followers_by_context,
            sums_by_context,
            counts_of_counts,
            vocabulary,
        }
    }

    /// The logarithm, to base 10, of the line's probability.
    pub fn score(&self, line: &str) -> f64 {
        let mut sentence = words(line, self.options.boundaries);
        for word in &mut sentence {
            if word != "<s>" && !self.vocabulary.contains(word) {
                *word = "<unk>".into();
            }
        }
        let mut log10_probability = 0.0;
        for last in usize::from(self.options.boundaries)..sentence.len() {
            let context = &sentence[last.saturating_sub(self.options.order - 1)..last];
            log10_probability += self.probability(context, &sentence[last]).log10();
        }
        log10_probability
    }

    fn probability(&self, context: &[String], word: &str) -> f64 {
        let smoothing = self.options.smoothing;
        let vocabulary_size = self.vocabulary.len() as f64;
        let shorter = || self.after_shorter_context(context, word);
        let Some(followers) = self.followers_by_context.get(context) else {
            return match smoothing {
                Smoothing::AddK => 1.0 / vocabulary_size,
                _ => shorter(),
            };
        };
        let count = followers.get(word).copied().unwrap_or(0) as f64;
        let ContextSums { total, reserve } = self.sums_by_context[context];
        let distinct = followers.len() as f64;
        let alpha = self.options.alpha;
        match smoothing {
            Smoothing::Mle => count / total,
            Smoothing::AddK => (count + alpha) / (total + alpha * vocabulary_size),
            Smoothing::WittenBell => (count + distinct * shorter()) / (total + distinct),
            Smoothing::Stupid if count > 0.0 => count / total,
            Smoothing::Stupid if context.is_empty() => STUPID_BACKOFF / total,
            Smoothing::Stupid => STUPID_BACKOFF * shorter(),
            Smoothing::Katz => self.katz_probability(context, word),
            _ => (self.discounted_count(context, word) + reserve * shorter()) / total,
        }
    }

    fn after_shorter_context(&self, context: &[String], word: &str) -> f64 {
        if context.is_empty() {
            1.0 / self.vocabulary.len() as f64
        } else {
            self.probability(&context[1..], word)
        }
    }

    fn katz_probability(&self, context: &[String], word: &str) -> f64 {
        let followers = &self.followers_by_context[context];
        let ContextSums {
            mut total,
            mut reserve,
        } = self.sums_by_context[context];
        if followers.len() == self.vocabulary.len() {
            return self.discounted_count(context, word) / (total - reserve);
        }
        if reserve == 0.0 {
            reserve = 1.0;
            total += 1.0;
        }
        if followers.contains_key(word) {
            return self.discounted_count(context, word) / total;
        }
        let shorter = |word: &str| self.after_shorter_context(context, word);
        let seen_mass: f64 = followers.keys().map(|seen| shorter(seen)).sum();
        reserve / total * shorter(word) / (1.0 - seen_mass)
    }

    fn discounted_count(&self, context: &[String], word: &str) -> f64 {
        let t = &self.counts_of_counts[context.len()];
        match self.followers_by_context[context].get(word) {
            Some(&count) => count as f64 - discount(self.options.smoothing, t, count),
            None => 0.0,
        }
    }
}

fn count_ngrams(lines: &[String], options: &TrainOptions) -> BTreeMap<Gram, Followers> {
    let mut followers_by_context = BTreeMap::<Gram, Followers>::new();
    // Kneser-Ney counts a short n-gram once for each different word before it.
    let mut seen_with_word_before = BTreeSet::new();
    for line in lines {
        let sentence = words(line, options.boundaries);
        for last in usize::from(options.boundaries)..sentence.len() {
            for first in last.saturating_sub(options.order - 1)..=last {
                let counts_every_time = options.smoothing != Smoothing::KneserNey
                    || first == 0
                    || last - first + 1 == options.order;
                if counts_every_time
                    || seen_with_word_before.insert(sentence[first - 1..=last].to_vec())
                {
                    let context = sentence[first..last].to_vec();
                    let followers = followers_by_context.entry(context).or_default();
                    *followers.entry(sentence[last].clone()).or_default() += 1;
                }
            }
        }
    }
    followers_by_context
}

fn discount(smoothing: Smoothing, t: &CountsOfCounts, count: usize) -> f64 {
    match smoothing {
        Smoothing::KneserNey => kneser_ney_discount(t, count),
        Smoothing::Katz => katz_discount(t, count),
        _ => absolute_discount(t),
    }
}

fn absolute_discount(t: &CountsOfCounts) -> f64 {
    let y = t[1] / (t[1] + 2.0 * t[2]);
    if y > 0.0 && y < 1.0 { y } else { 0.75 }
}

fn kneser_ney_discount(t: &CountsOfCounts, count: usize) -> f64 {
    let y = t[1] / (t[1] + 2.0 * t[2]);
    let discount = |k: usize| k as f64 - (k + 1) as f64 * y * t[k + 1] / t[k];
    if (1..=3).all(|k| t[k] > 0.0 && discount(k) > 1e-6) {
        discount(count.min(3))
    } else {
        0.5 * count.min(3) as f64
    }
}

fn katz_discount(t: &CountsOfCounts, count: usize) -> f64 {
    let a = (KATZ_LIMIT + 1) as f64 * t[KATZ_LIMIT + 1] / t[1];
    let kept_share = |k: usize| ((k + 1) as f64 * t[k + 1] / (k as f64 * t[k]) - a) / (1.0 - a);
    if !(1..=KATZ_LIMIT).all(|k| kept_share(k) > 0.0 && kept_share(k) <= 1.0) {
        absolute_discount(t)
    } else if count <= KATZ_LIMIT {
        count as f64 * (1.0 - kept_share(count))
    } else {
        0.0
    }
}

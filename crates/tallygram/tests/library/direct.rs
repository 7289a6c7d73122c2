//! Every smoother, straight from its formulas and as slowly as that takes.

use std::collections::{BTreeMap, BTreeSet};

use tallygram::lm::{Smoothing, TrainOptions};

use crate::support::{Gram, words};

pub struct Direct {
    options: TrainOptions,
    /// The count of each word after each context; for Kneser-Ney, the adjusted one.
    counts: BTreeMap<Gram, BTreeMap<String, usize>>,
    /// For each length of context, how many n-grams have each count.
    t: Vec<[f64; 7]>,
    vocabulary: BTreeSet<String>,
}

impl Direct {
    pub fn new(lines: &[String], options: &TrainOptions) -> Self {
        let (mut counts, mut extended) = (
            BTreeMap::<Gram, BTreeMap<String, usize>>::new(),
            BTreeSet::new(),
        );
        let mut vocabulary = BTreeSet::from(["<unk>".to_owned(), "</s>".to_owned()]);
        for sentence in lines.iter().map(|line| words(line, options.boundaries)) {
            for last in usize::from(options.boundaries)..sentence.len() {
                vocabulary.insert(sentence[last].clone());
                for first in last.saturating_sub(options.order - 1)..=last {
                    let is_raw = options.smoothing != Smoothing::KneserNey
                        || first == 0
                        || last - first + 1 == options.order;
                    if is_raw || extended.insert(sentence[first - 1..=last].to_vec()) {
                        *counts
                            .entry(sentence[first..last].to_vec())
                            .or_default()
                            .entry(sentence[last].clone())
                            .or_default() += 1;
                    }
                }
            }
        }
        let mut t = vec![[0.0; 7]; options.order];
        for (context, after) in &counts {
            after
                .values()
                .filter(|&&count| count < 7)
                .for_each(|&count| t[context.len()][count] += 1.0);
        }
        Self {
            options: options.clone(),
            counts,
            t,
            vocabulary,
        }
    }

    fn discount(&self, length: usize, count: usize) -> f64 {
        let t = self.t[length];
        let y = t[1] / (t[1] + 2.0 * t[2]);
        let modified = |k: usize| k as f64 - (k + 1) as f64 * y * t[k + 1] / t[k];
        let a = 6.0 * t[6] / t[1];
        let katz = |c: usize| {
            if c > 5 {
                1.0
            } else {
                ((c + 1) as f64 * t[c + 1] / (c as f64 * t[c]) - a) / (1.0 - a)
            }
        };
        match self.options.smoothing {
            _ if count == 0 => 0.0,
            Smoothing::KneserNey if (1..4).all(|k| t[k] > 0.0 && modified(k) > 1e-6) => {
                modified(count.min(3))
            }
            Smoothing::KneserNey => 0.5 * count.min(3) as f64,
            Smoothing::Katz if (1..=5).all(|c| katz(c) > 0.0 && katz(c) <= 1.0) => {
                count as f64 * (1.0 - katz(count))
            }
            _ if y > 0.0 && y < 1.0 => y,
            _ => 0.75,
        }
    }

    fn probability(&self, context: &[String], word: &str) -> f64 {
        let (size, smoothing) = (self.vocabulary.len() as f64, self.options.smoothing);
        let shorter = |word: &str| {
            if context.is_empty() {
                1.0 / size
            } else {
                self.probability(&context[1..], word)
            }
        };
        let Some(after) = self.counts.get(context) else {
            return match smoothing {
                Smoothing::AddK => 1.0 / size,
                _ => shorter(word),
            };
        };
        let count = after.get(word).copied().unwrap_or(0);
        let (own, total, kinds) = (
            count as f64,
            after.values().sum::<usize>() as f64,
            after.len() as f64,
        );
        let kept = own - self.discount(context.len(), count);
        let held: f64 = after
            .values()
            .map(|&count| self.discount(context.len(), count))
            .sum();
        match smoothing {
            Smoothing::Mle => own / total,
            Smoothing::AddK => (own + self.options.alpha) / (total + self.options.alpha * size),
            Smoothing::WittenBell => (own + kinds * shorter(word)) / (total + kinds),
            Smoothing::Stupid if count > 0 => own / total,
            Smoothing::Stupid => {
                0.4 * if context.is_empty() {
                    1.0 / total
                } else {
                    shorter(word)
                }
            }
            Smoothing::Katz if kinds == size => kept / (total - held),
            Smoothing::Katz => {
                let (held, total) = if held == 0.0 {
                    (1.0, total + 1.0)
                } else {
                    (held, total)
                };
                let unseen = || 1.0 - after.keys().map(|word| shorter(word)).sum::<f64>();
                if count > 0 {
                    kept / total
                } else {
                    held / total * shorter(word) / unseen()
                }
            }
            _ => (kept + held * shorter(word)) / total,
        }
    }

    pub fn score(&self, line: &str) -> f64 {
        let known = |word: String| {
            if word == "<s>" || self.vocabulary.contains(&word) {
                word
            } else {
                "<unk>".into()
            }
        };
        let sentence: Gram = words(line, self.options.boundaries)
            .into_iter()
            .map(known)
            .collect();
        let factor = |at: usize| {
            self.probability(
                &sentence[at.saturating_sub(self.options.order - 1)..at],
                &sentence[at],
            )
            .log10()
        };
        (usize::from(self.options.boundaries)..sentence.len())
            .map(factor)
            .sum()
    }
}

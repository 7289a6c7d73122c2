//! Seeded properties of language models, against a direct and slow statement of the method.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tallygram::input::Dataset;
use tallygram::lm::{LanguageModel, TrainOptions};
use tempfile::TempDir;

type Gram = Vec<String>;

fn words(line: &str, boundaries: bool) -> Gram {
    let line = if boundaries { format!("<s> {line} </s>") } else { line.to_owned() };
    line.split_whitespace().map(str::to_owned).collect()
}

/// Interpolated modified Kneser-Ney, straight from its formulas.
struct Direct {
    order: usize,
    /// The adjusted count of each word after each context.
    counts: BTreeMap<Gram, BTreeMap<String, usize>>,
    discounts: Vec<[f64; 4]>,
    vocabulary: BTreeSet<String>,
}

impl Direct {
    fn new(lines: &[String], order: usize, boundaries: bool) -> Self {
        let (mut counts, mut extended) = (BTreeMap::<Gram, BTreeMap<String, usize>>::new(), BTreeSet::new());
        let mut vocabulary = BTreeSet::from(["<unk>".to_owned(), "</s>".to_owned()]);
        for sentence in lines.iter().map(|line| words(line, boundaries)) {
            for last in usize::from(boundaries)..sentence.len() {
                vocabulary.insert(sentence[last].clone());
                for first in last.saturating_sub(order - 1)..=last {
                    let is_longest = first == 0 || last - first + 1 == order;
                    if is_longest || extended.insert(sentence[first - 1..=last].to_vec()) {
                        *counts
                            .entry(sentence[first..last].to_vec())
                            .or_default()
                            .entry(sentence[last].clone())
                            .or_default() += 1;
                    }
                }
            }
        }
        let discounts = |length: usize| {
            let of_order = || {
                counts
                    .iter()
                    .filter(|(context, _)| context.len() == length)
                    .flat_map(|(_, after)| after.values())
            };
            let t = [0, 1, 2, 3, 4].map(|k| of_order().filter(|&&count| count == k).count() as f64);
            let d = [0, 1, 2, 3].map(|k| {
                if k == 0 {
                    0.0
                } else {
                    k as f64 - (k + 1) as f64 * t[1] / (t[1] + 2.0 * t[2]) * t[k + 1] / t[k]
                }
            });
            if (1..4).all(|k| t[k] > 0.0 && d[k] > 1e-6) { d } else { [0.0, 0.5, 1.0, 1.5] }
        };
        Self { order, discounts: (0..order).map(discounts).collect(), counts, vocabulary }
    }

    fn probability(&self, context: &[String], word: &str) -> f64 {
        let shorter = if context.is_empty() {
            1.0 / self.vocabulary.len() as f64
        } else {
            self.probability(&context[1..], word)
        };
        let Some(after) = self.counts.get(context) else { return shorter };
        let discount = |count: usize| self.discounts[context.len()][count.min(3)];
        let (count, held) = (
            after.get(word).copied().unwrap_or(0),
            after.values().map(|&count| discount(count)).sum::<f64>(),
        );
        (count as f64 - discount(count) + held * shorter) / after.values().sum::<usize>() as f64
    }

    fn score(&self, line: &str, boundaries: bool) -> f64 {
        let known = |word: String| {
            if word == "<s>" || self.vocabulary.contains(&word) { word } else { "<unk>".into() }
        };
        let sentence: Gram = words(line, boundaries).into_iter().map(known).collect();
        let factor = |at: usize| {
            self.probability(&sentence[at.saturating_sub(self.order - 1)..at], &sentence[at]).log10()
        };
        (usize::from(boundaries)..sentence.len()).map(factor).sum()
    }
}

/// The entries of an ARPA file: probability and backoff.
struct Entries(BTreeMap<Gram, (f64, f64)>);

impl Entries {
    fn parse(text: &str) -> Self {
        let entry = |line: &str| {
            let fields: Vec<_> = line.split('\t').collect();
            let value = |at: usize| 10f64.powf(fields.get(at).map_or(0.0, |field| field.parse().unwrap()));
            (words(fields[1], false), (value(0), value(2)))
        };
        Self(text.lines().filter(|line| line.contains('\t')).map(entry).collect())
    }

    fn probability(&self, gram: &[String]) -> f64 {
        let backed_off = || {
            self.0.get(&gram[..gram.len() - 1]).map_or(1.0, |entry| entry.1) * self.probability(&gram[1..])
        };
        self.0.get(gram).map_or_else(backed_off, |entry| entry.0)
    }
}

fn train(lines: &[String], order: usize, boundaries: bool) -> LanguageModel {
    let mut options = TrainOptions::default();
    options.order = order;
    options.boundaries = boundaries;
    LanguageModel::train(&Dataset::from_texts(lines), &options).unwrap()
}

fn lines(most: usize) -> impl Strategy<Value = Vec<String>> {
    let word = prop_oneof![6 => "[ab]", 3 => "[c-z]", 1 => "<unk>|a-word-too-long-for-its-key-[xy]"];
    prop::collection::vec(prop::collection::vec(word, 1..14).prop_map(|words| words.join(" ")), 1..most)
}

/// These orders take keys of every width.
fn orders() -> impl Strategy<Value = usize> {
    prop_oneof![4 => 1..6usize, 1 => prop::sample::select(vec![13, 30, 50, 64])]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn scores_follow_the_formulas(text in lines(60), test in lines(8), order in orders(), boundaries: bool) {
        let (model, direct) = (train(&text, order, boundaries), Direct::new(&text, order, boundaries));
        for line in test.iter().chain(&text) {
            prop_assert!((model.score(line).log10_probability - direct.score(line, boundaries)).abs() < 1e-4, "{line}");
        }
    }

    #[test]
    fn every_context_sums_to_one(text in lines(20), order in orders(), boundaries: bool) {
        let folder = TempDir::new().unwrap();
        let model = train(&text, order, boundaries);
        model.save(folder.path().join("m.arpa")).unwrap();
        let entries = Entries::parse(&std::fs::read_to_string(folder.path().join("m.arpa")).unwrap());
        for context in entries.0.keys().filter(|gram| gram.len() < order).chain([&Vec::new()]) {
            let after = |word: &str| entries.probability(&[&context[..], &[word.to_owned()]].concat());
            let sum: f64 = model.words().filter(|&word| word != "<s>").map(after).sum();
            prop_assert!((sum - 1.0).abs() < 1e-5, "{context:?}: {sum}");
        }
    }

    #[test]
    fn a_saved_model_scores_the_same(text in lines(40), test in lines(8), order in orders()) {
        let folder = TempDir::new().unwrap();
        let model = train(&text, order, true);
        for name in ["m.tgm", "m.arpa", "m.tgm.zst"] {
            model.save(folder.path().join(name)).unwrap();
            let opened = LanguageModel::open(folder.path().join(name)).unwrap();
            for line in test.iter().chain(&text) {
                prop_assert_eq!(opened.score(line), model.score(line));
            }
        }
    }
}

/// Enough text for several blocks and partitions, with about Zipf's frequencies.
fn large_text(seed: u64, lines: usize, length: usize) -> Vec<String> {
    let mut state = seed;
    let mut word = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        format!("w{}", 9000f64.powf((state >> 40) as f64 / f64::from(1 << 24)) as u32)
    };
    (0..lines).map(|line| (0..=line * 7 % length).map(|_| word()).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    for (seed, order, boundaries) in [(1, 2, true), (2, 5, true), (3, 12, false)] {
        let (text, folder) = (large_text(seed, 12_000, 30), TempDir::new().unwrap());
        let files = |threads| {
            let path = |name: &str| folder.path().join(name);
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let model = train(&text, order, boundaries);
                model.save(path("m.tgm")).unwrap();
                model.save(path("m.arpa")).unwrap();
                LanguageModel::open(path("m.arpa")).unwrap().save(path("back.tgm")).unwrap();
            });
            ["m.tgm", "m.arpa", "back.tgm"].map(|name| std::fs::read(path(name)).unwrap())
        };
        assert!(files(1) == files(5));
    }
}

#[test]
fn many_partitions_and_long_lines_follow_the_formulas() {
    for (order, boundaries) in [(4, true), (64, false)] {
        let mut text = large_text(4, if order == 4 { 5000 } else { 900 }, 20);
        text.push(text[..if order == 4 { 300 } else { 20 }].join(" "));
        let (model, direct) = (train(&text, order, boundaries), Direct::new(&text, order, boundaries));
        for line in text.iter().rev().take(30).chain(&large_text(5, 30, 20)) {
            let (found, expected) = (model.score(line).log10_probability, direct.score(line, boundaries));
            assert!((found - expected).abs() < 1e-6 * expected.abs() + 1e-5, "{found} is not {expected}");
        }
    }
}

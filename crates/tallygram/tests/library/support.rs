//! Random texts, and a model's entries as an ARPA file shows them.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tallygram::input::Dataset;
use tallygram::lm::{LanguageModel, Smoothing, TrainOptions};
use tempfile::TempDir;

pub type Gram = Vec<String>;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn words(line: &str, boundaries: bool) -> Gram {
    let line = if boundaries {
        format!("<s> {line} </s>")
    } else {
        line.to_owned()
    };
    line.split_whitespace().map(str::to_owned).collect()
}

pub fn lines(most: usize) -> impl Strategy<Value = Vec<String>> {
    let word =
        prop_oneof![6 => "[ab]", 3 => "[c-z]", 1 => "<unk>|a-word-too-long-for-its-key-[xy]"];
    prop::collection::vec(
        prop::collection::vec(word, 1..14).prop_map(|words| words.join(" ")),
        1..most,
    )
}

/// These orders take keys of every width.
pub fn orders() -> impl Strategy<Value = usize> {
    prop_oneof![4 => 1..6usize, 1 => prop::sample::select(vec![13, 30, 50, 64])]
}

/// Any smoother, with or without boundaries.
pub fn settings(orders: impl Strategy<Value = usize>) -> impl Strategy<Value = TrainOptions> {
    (
        orders,
        prop::sample::select(Smoothing::NAMES),
        any::<bool>(),
    )
        .prop_map(|(order, name, boundaries)| {
            let mut options = options(order, name.parse().unwrap());
            options.boundaries = boundaries || options.smoothing == Smoothing::AddK;
            options.alpha = 0.3;
            options
        })
}

pub fn options(order: usize, smoothing: Smoothing) -> TrainOptions {
    let mut options = TrainOptions::default();
    options.order = order;
    options.smoothing = smoothing;
    options
}

pub fn train(lines: &[String], options: &TrainOptions) -> LanguageModel {
    LanguageModel::train(&Dataset::from_texts(lines), options).unwrap()
}

/// Enough text for several blocks and partitions, with about Zipf's frequencies.
pub fn large_text(seed: u64, lines: usize, length: usize) -> Vec<String> {
    let mut state = seed;
    let mut word = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        format!(
            "w{}",
            9000f64.powf((state >> 40) as f64 / f64::from(1 << 24)) as u32
        )
    };
    (0..lines)
        .map(|line| {
            (0..=line * 7 % length)
                .map(|_| word())
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

pub fn saved(model: &LanguageModel, name: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    model.save(folder.path().join(name)).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

/// Each n-gram's probability and backoff.
#[derive(Clone)]
pub struct Entries(pub BTreeMap<Gram, (f64, f64)>);

impl Entries {
    pub fn of(model: &LanguageModel) -> Self {
        let entry = |line: &str| {
            let fields: Vec<_> = line.split('\t').collect();
            let value =
                |at: usize| 10f64.powf(fields.get(at).map_or(0.0, |field| field.parse().unwrap()));
            (words(fields[1], false), (value(0), value(2)))
        };
        let text = String::from_utf8(saved(model, "m.arpa")).unwrap();
        Self(
            text.lines()
                .filter(|line| line.contains('\t'))
                .map(entry)
                .collect(),
        )
    }

    pub fn probability(&self, gram: &[String]) -> f64 {
        let backed_off = || {
            self.0
                .get(&gram[..gram.len() - 1])
                .map_or(1.0, |entry| entry.1)
                * self.probability(&gram[1..])
        };
        self.0.get(gram).map_or_else(backed_off, |entry| entry.0)
    }

    /// `context` followed by each word that can be predicted.
    pub fn extensions(&self, context: &[String]) -> Vec<Gram> {
        let words = self
            .0
            .keys()
            .filter(|gram| gram.len() == 1 && gram[0] != "<s>");
        words.map(|word| [context, word].concat()).collect()
    }
}

#[track_caller]
pub fn assert_normalized(model: &LanguageModel) {
    let entries = Entries::of(model);
    for context in entries
        .0
        .keys()
        .filter(|gram| gram.len() < model.order())
        .chain([&Vec::new()])
    {
        let sum: f64 = entries
            .extensions(context)
            .iter()
            .map(|gram| entries.probability(gram))
            .sum();
        assert!((sum - 1.0).abs() < 2e-5, "{context:?}: {sum}");
    }
}

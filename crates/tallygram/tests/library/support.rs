//! Fixtures, random texts, and a model's entries as an ARPA file shows them.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tallygram::input::Dataset;
use tallygram::lm::{LanguageModel, Smoothing, TrainOptions};
use tempfile::TempDir;

pub type Gram = Vec<String>;

/// The models in `fixtures/format-1`.
pub const FORMAT_1_MODELS: [&str; 7] = [
    "language-model",
    "compact",
    "multinomial",
    "multi-label",
    "per-class",
    "linear",
    "linear-binary",
];

/// The path of a file in `fixtures`.
pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Knuth's linear congruential generator, whose high bits are random enough for test data.
pub struct TestRandom {
    state: u64,
}

impl TestRandom {
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        self.state >> (u64::BITS - count)
    }

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        self.bits(24) as f64 / f64::from(1 << 24)
    }

    /// From 0 up to, but not including, `limit`; 0 if that is 0.
    pub fn below(&mut self, limit: usize) -> usize {
        self.bits(31) as usize % limit.max(1)
    }
}

/// So many cases, which are the same in every run.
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

/// Fewer than `most` lines, in which two words are common, and some are `<unk>` or long.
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
    const VOCABULARY_SIZE: f64 = 9000.0;
    let mut random = TestRandom::new(seed);
    let mut text = Vec::new();
    for line in 0..lines {
        let mut words = Vec::new();
        for _ in 0..=line * 7 % length {
            let rank = VOCABULARY_SIZE.powf(random.fraction()) as u32;
            words.push(format!("w{rank}"));
        }
        text.push(words.join(" "));
    }
    text
}

/// The file that the model is saved as under this name.
pub fn saved(model: &LanguageModel, name: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    model.save(&path).unwrap();
    std::fs::read(path).unwrap()
}

/// Each n-gram's probability and backoff.
#[derive(Clone)]
pub struct Entries(pub BTreeMap<Gram, (f64, f64)>);

impl Entries {
    pub fn of(model: &LanguageModel) -> Self {
        let arpa = String::from_utf8(saved(model, "m.arpa")).unwrap();
        let from_log10 = |field: &str| 10f64.powf(field.parse().unwrap());
        let mut entries = BTreeMap::new();
        for line in arpa.lines().filter(|line| line.contains('\t')) {
            let fields: Vec<&str> = line.split('\t').collect();
            let probability = from_log10(fields[0]);
            let backoff = from_log10(fields.get(2).unwrap_or(&"0"));
            entries.insert(words(fields[1], false), (probability, backoff));
        }
        Self(entries)
    }

    /// The probability of the last word after the others, by the rule of backing off.
    pub fn probability(&self, gram: &[String]) -> f64 {
        if let Some(&(probability, _)) = self.0.get(gram) {
            return probability;
        }
        let context = self.0.get(&gram[..gram.len() - 1]);
        let backoff = context.map_or(1.0, |&(_, backoff)| backoff);
        backoff * self.probability(&gram[1..])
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

/// Asserts that after every context, the empty one too, the probabilities sum to 1.
#[track_caller]
pub fn assert_normalized(model: &LanguageModel) {
    let entries = Entries::of(model);
    let contexts = entries.0.keys().filter(|gram| gram.len() < model.order());
    for context in contexts.chain([&Vec::new()]) {
        let extensions = entries.extensions(context);
        let sum: f64 = extensions
            .iter()
            .map(|gram| entries.probability(gram))
            .sum();
        assert!((sum - 1.0).abs() < 2e-5, "{context:?}: {sum}");
    }
}

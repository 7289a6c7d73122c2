//! Training and pruning to a given size.

use proptest::prelude::*;
use tallygram::input::Dataset;
use tallygram::lm::{
    LanguageModel, OutputFormat, Pruning, SaveOptions, Smoothing, TrainOptions, Unknown,
};
use tallygram::{JobContext, Monitor};
use tempfile::TempDir;

use crate::support::{
    Entries, TestRandom, assert_normalized, lines, options, saved, seeded, train, words,
};

const FORMS: [(OutputFormat, bool); 6] = [
    (OutputFormat::Native, false),
    (OutputFormat::Native, true),
    (OutputFormat::Arpa, false),
    (OutputFormat::Kenlm, false),
    (OutputFormat::KenlmTrie, false),
    (OutputFormat::KenlmTrie, true),
];

/// Text in which a word depends on the two before it, on one, or on none.
fn patterned_text(seed: u64, lines: usize) -> Vec<String> {
    const VOCABULARY_SIZE: u32 = 600;
    let mut random = TestRandom::new(seed);
    let mut text = Vec::new();
    for _ in 0..lines {
        let mut line = vec![0, 0];
        for place in 0..4 + random.below(12) {
            let rank = f64::from(VOCABULARY_SIZE).powf(random.fraction()) as u32;
            let word = match random.below(3) {
                0 => rank,
                1 => 7 * line[place + 1] + rank % 3,
                _ => 5 * line[place] + 3 * line[place + 1],
            };
            line.push(word % VOCABULARY_SIZE);
        }
        let spelled: Vec<_> = line[2..].iter().map(|word| format!("w{word}")).collect();
        text.push(spelled.join(" "));
    }
    text
}

fn total(model: &LanguageModel) -> u64 {
    model.ngram_counts().iter().sum()
}

fn file_size(model: &LanguageModel, format: OutputFormat, compact: bool) -> u64 {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("model");
    let mut options = SaveOptions::default();
    options.format = Some(format);
    options.compact = compact;
    model.save_with(&path, &options).unwrap();
    path.metadata().unwrap().len()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_number_of_ngrams_is_met_exactly_by_a_whole_distribution(
        text in lines(12),
        order in 2..6usize,
        boundaries in any::<bool>(),
        skips in any::<bool>(),
        share in 0.0..1.0,
    ) {
        let text = [text, vec!["a b".to_owned()]].concat();
        let mut options = options(order, Smoothing::KneserNey);
        options.boundaries = boundaries;
        options.unknown = if skips { Unknown::Skip } else { Unknown::Train };
        let whole = train(&text, &options);
        let words = whole.ngram_counts()[0];
        let wanted = words + (share * (total(&whole) - words) as f64) as u64;
        options.max_ngrams = Some(wanted);
        let model = train(&text, &options);

        prop_assert_eq!(total(&model), wanted);
        prop_assert_eq!(model.ngram_counts()[0], words);
        assert_normalized(&model);
        let all = Entries::of(&whole).0;
        let kept = Entries::of(&model).0;
        for ngram in kept.keys().filter(|ngram| ngram.len() > 1) {
            prop_assert!(all.contains_key(ngram));
            prop_assert!(kept.contains_key(&ngram[1..]));
            prop_assert!(kept.contains_key(&ngram[..ngram.len() - 1]));
        }
    }
}

#[test]
fn pruned_ngrams_hand_their_whole_counts_to_the_words() {
    // Kneser-Ney counts one word before "francisco". Without bigrams it has its count of 5 again.
    let mut text = vec!["san francisco".to_owned(); 5];
    text.push("a b".into());
    let mut options = options(3, Smoothing::KneserNey);
    options.max_ngrams = Some(7);
    let model = train(&text, &options);
    assert_eq!(model.ngram_counts(), [7, 0]);
    // Of 18 tokens, the fallback discounts take 1.5 from three words and 0.5 from two. Six words share that.
    let expected = (5.0 - 1.5 + 5.5 / 6.0) / 18.0;
    let found = Entries::of(&model).probability(&words("francisco", false));
    assert!((found - expected).abs() < 1e-6, "{found}");
}

#[test]
fn a_model_that_fits_is_the_one_without_limits() {
    let text = patterned_text(1, 300);
    let mut options = options(3, Smoothing::KneserNey);
    let whole = train(&text, &options);
    options.max_ngrams = Some(total(&whole));
    options.max_size = Some(file_size(&whole, OutputFormat::Native, false));
    assert!(saved(&train(&text, &options), "m") == saved(&whole, "m"));
}

#[test]
fn it_beats_cutoffs_and_entropy_at_their_size() {
    let text = patterned_text(1, 4000);
    let held_out = patterned_text(2, 1000).join("\n");
    let perplexity = |model: &LanguageModel| model.score(&held_out).perplexity();
    let plain = options(3, Smoothing::KneserNey);
    let mut with_cutoffs = plain.clone();
    with_cutoffs.prune = vec![0, 5, 5];
    let by_cutoffs = train(&text, &with_cutoffs);
    let size = total(&by_cutoffs);
    let by_entropy = train(&text, &plain).prune(Pruning::MaxNgrams(size), &Monitor::default());
    let mut limited = plain;
    limited.max_ngrams = Some(size);
    let found = perplexity(&train(&text, &limited));
    assert!(found < perplexity(&by_cutoffs));
    assert!(found < perplexity(&by_entropy.unwrap()));
}

#[test]
fn every_kind_of_file_is_just_below_its_limit() {
    let text = patterned_text(1, 4000);
    let whole = train(&text, &options(4, Smoothing::KneserNey));
    for (format, compact) in FORMS {
        for bytes in [40_000, 100_000] {
            let pruning = Pruning::MaxSize {
                bytes,
                format,
                compact,
            };
            let mut models = vec![whole.prune(pruning, &Monitor::default()).unwrap()];
            for smoothing in [Smoothing::KneserNey, Smoothing::Katz] {
                let mut options = options(4, smoothing);
                options.max_size = Some(bytes);
                options.format = format;
                options.compact = compact;
                models.push(train(&text, &options));
            }
            for model in models {
                let share = file_size(&model, format, compact) as f64 / bytes as f64;
                assert!((0.97..=1.0).contains(&share), "{format} {compact}: {share}");
                assert_eq!(model.vocabulary_size(), whole.vocabulary_size());
            }
        }
    }
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_memory() {
    let text = Dataset::from_texts(patterned_text(1, 12_000));
    let mut options = options(4, Smoothing::KneserNey);
    options.max_size = Some(300_000);
    let bytes_in = |threads, memory| {
        let job = JobContext::new().with_threads(threads).unwrap();
        let model = LanguageModel::train_in(&text, &options, &job.with_memory(memory));
        saved(&model.unwrap(), "m")
    };
    let expected = bytes_in(1, u64::MAX);
    assert!(bytes_in(4, u64::MAX) == expected);
    assert!(bytes_in(1, 1 << 20) == expected);
}

#[test]
fn limits_that_cannot_be_met_are_refused() {
    let text = Dataset::from_texts(["red fox runs"]);
    type Change = fn(&mut TrainOptions);
    let cases: [(Change, &str); 5] = [
        (|options| options.max_ngrams = Some(5), "--max-vocabulary"),
        (|options| options.max_ngrams = Some(0), "--max-vocabulary"),
        (|options| options.max_size = Some(99), "--max-vocabulary"),
        (|options| options.prune = vec![0, 1], "drop --prune"),
        (|options| options.smoothing = Smoothing::Stupid, "stupid"),
    ];
    for order in [2, 3] {
        for (change, expected) in cases {
            let mut options = options(order, Smoothing::KneserNey);
            options.max_size = Some(1 << 20);
            change(&mut options);
            let error = LanguageModel::train(&text, &options).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}

//! A vocabulary of the commonest words, and leaving out the others.

use std::collections::BTreeMap;

use proptest::prelude::*;
use tallygram::Monitor;
use tallygram::input::Dataset;
use tallygram::lm::{CountStream, LanguageModel, Smoothing, TrainOptions, Unknown};

use crate::support::{
    Entries, assert_normalized, lines, options, saved, seeded, settings, train, words,
};

fn from_stream(text: &[String], options: &TrainOptions) -> LanguageModel {
    let mut counted = Vec::new();
    for part in text.chunks(2) {
        counted.extend(CountStream::count_words(part, options).unwrap());
    }
    let mut stream = CountStream::new(counted, options).unwrap();
    for (key, count) in stream.count_ngrams(text) {
        stream.push(&key, count).unwrap();
    }
    stream.finish(&Monitor::default()).unwrap()
}

fn from_count_file(text: &[String], options: &TrainOptions) -> LanguageModel {
    let mut counts = BTreeMap::<String, u64>::new();
    for line in text {
        let words = words(line, options.boundaries);
        for ngram in (1..=options.order).flat_map(|order| words.windows(order)) {
            *counts.entry(ngram.join(" ")).or_default() += 1;
        }
    }
    let mut file = String::new();
    for (ngram, count) in counts {
        file += &format!("{ngram}\t{count}\n");
    }
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("counts.txt");
    std::fs::write(&path, file).unwrap();
    let mut options = options.clone();
    options.counts = true;
    LanguageModel::train(
        &Dataset::open([path], Default::default()).unwrap(),
        &options,
    )
    .unwrap()
}

#[track_caller]
fn assert_same_entries(found: &LanguageModel, expected: &LanguageModel) {
    let found = Entries::of(found).0;
    let expected = Entries::of(expected).0;
    assert!(found.keys().eq(expected.keys()));
    for ((ngram, found), expected) in found.iter().zip(expected.values()) {
        let gap = (found.0 - expected.0).abs() + (found.1 - expected.1).abs();
        assert!(gap < 1e-5, "{ngram:?}: {found:?} and {expected:?}");
    }
}

/// With a last line, so that every order has an n-gram of known words.
fn texts() -> impl Strategy<Value = Vec<String>> {
    lines(10).prop_map(|text| [text, vec!["a a a a a a a a a a a a b".to_owned(); 9]].concat())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_commonest_words_are_a_closed_vocabulary(
        text in texts(),
        mut options in settings(1..5usize),
        most in 1..6usize,
    ) {
        let open = train(&text, &options);
        let commonest = open.words().unwrap().skip(3).take(most).map(str::to_owned);
        let mut closed = options.clone();
        closed.vocabulary = Some(commonest.collect());
        options.max_vocabulary = Some(most);
        prop_assert!(saved(&train(&text, &options), "m") == saved(&train(&text, &closed), "m"));
    }

    #[test]
    fn a_skipped_word_breaks_a_line_that_has_no_boundaries(
        text in texts(),
        mut options in settings(1..5usize),
    ) {
        prop_assume!(options.smoothing != Smoothing::AddK);
        options.boundaries = false;
        let broken: Vec<_> = text.iter().map(|line| line.replace("<unk>", "\n")).collect();
        let expected = train(&broken, &options);
        options.unknown = Unknown::Skip;
        assert_same_entries(&train(&text, &options), &expected);
    }

    #[test]
    fn text_streams_and_count_files_skip_alike(
        text in texts(),
        mut options in settings(1..5usize),
        most in 1..9usize,
        cutoff in 0..2u64,
    ) {
        prop_assume!(options.smoothing != Smoothing::AddK);
        options.unknown = Unknown::Skip;
        options.max_vocabulary = Some(most);
        options.prune = vec![cutoff];
        let model = train(&text, &options);
        let has_unknown = |ngram: &&Vec<String>| ngram.iter().any(|word| word == "<unk>");
        prop_assert_eq!(Entries::of(&model).0.keys().filter(has_unknown).count(), 1);
        if model.is_normalized() {
            assert_normalized(&model);
        }
        assert_same_entries(&from_stream(&text, &options), &model);
        assert_same_entries(&from_count_file(&text, &options), &model);
    }

    #[test]
    fn streams_and_count_files_are_pruned_to_a_size_too(text in texts(), more in 0..9u64) {
        let mut options = options(3, Smoothing::KneserNey);
        options.unknown = Unknown::Skip;
        options.max_vocabulary = Some(6);
        options.max_ngrams = Some(9 + more);
        let model = train(&text, &options);
        assert_same_entries(&from_stream(&text, &options), &model);
        // N-grams of equal importance come in another order here, so other ones may stay.
        let counted = from_count_file(&text, &options);
        assert_normalized(&counted);
        prop_assert_eq!(counted.ngram_counts(), model.ngram_counts());
    }
}

#[test]
fn skipping_leaves_the_worked_frequencies() {
    let text = ["red fox", "red hen fox", "red fox"].map(str::to_owned);
    let mut options = options(2, Smoothing::Mle);
    options.max_vocabulary = Some(2);
    let probability = |options: &TrainOptions, ngram: &str| {
        Entries::of(&train(&text, options)).probability(&words(ngram, false))
    };
    assert!((probability(&options, "red fox") - 2.0 / 3.0).abs() < 1e-6);
    options.unknown = Unknown::Skip;
    assert!((probability(&options, "red fox") - 1.0).abs() < 1e-6);
    // The fox after the hen still counts, among nine tokens.
    assert!((probability(&options, "fox") - 3.0 / 9.0).abs() < 1e-6);
}

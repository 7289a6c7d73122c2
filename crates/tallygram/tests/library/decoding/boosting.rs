use proptest::prelude::*;
use tallygram::JobContext;
use tallygram::lm::{LanguageModel, Phrase, Smoothing};

use crate::support::{
    Entries, assert_normalized, large_text, lines, options, seeded, settings, train, words,
};

fn boost(model: &LanguageModel, lines: &[&str]) -> LanguageModel {
    let phrases: Vec<Phrase> = lines.iter().map(|line| line.parse().unwrap()).collect();
    model.boost(&phrases, &JobContext::new()).unwrap()
}

fn probability(model: &LanguageModel, ngram: &str) -> f64 {
    Entries::of(model).probability(&words(ngram, false))
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-3, "{found} {expected}");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_context_of_a_boosted_model_sums_to_one(text in lines(6), options in settings(1..5usize)) {
        prop_assume!(options.smoothing != Smoothing::Stupid);
        let phrases = ["a b c", "a new\t3", "new", "new old a b a\t200", "b a\t1", "q\t0.1"];
        assert_normalized(&boost(&train(&text, &options), &phrases));
    }

    #[test]
    fn a_boosted_word_gains_its_factor_in_every_context(text in lines(6), order in 1..5usize) {
        let text = [text, vec!["a b".into()]].concat();
        let model = train(&text, &options(order, Smoothing::KneserNey));
        let before = Entries::of(&model);
        let after = Entries::of(&boost(&model, &["a\t7", "b\t0.5"]));
        for context in before.0.keys().filter(|gram| gram.len() < order).chain([&Vec::new()]) {
            let grams = before.extensions(context);
            let weight = |gram: &Vec<String>| match gram[gram.len() - 1].as_str() {
                "a" => 7.0 * before.probability(gram),
                "b" => 0.5 * before.probability(gram),
                _ => before.probability(gram),
            };
            let total: f64 = grams.iter().map(weight).sum();
            for gram in &grams {
                assert_close(after.probability(gram), weight(gram) / total);
            }
        }
    }
}

#[test]
fn the_rest_of_a_phrase_gets_what_its_first_word_gained() {
    let text = ["hot tea".to_owned(), "hot soup".into()];
    let model = train(&text, &options(2, Smoothing::Mle));
    // Of the four parts that "hot" now has, three are the phrases', which divide them 4 to 2.
    let boosted = boost(&model, &["hot pot\t4", "hot tea\t2"]);
    assert_close(probability(&boosted, "hot pot"), 0.5);
    assert_close(probability(&boosted, "hot tea"), 0.25 + 0.125);
    assert_close(probability(&boosted, "hot soup"), 0.125);
}

#[test]
fn a_common_word_within_a_long_phrase_keeps_its_continuations() {
    let model = train(&large_text(1, 400, 12), &options(2, Smoothing::KneserNey));
    let boosted = boost(&model, &["zorvex w1 blorg"]);
    assert!(probability(&boosted, "zorvex w1") > 0.9);
    assert!(probability(&boosted, "w1 blorg") > 20.0 * probability(&boosted, "w2 blorg"));
    assert!(probability(&boosted, "w1 w2") > 0.9 * probability(&model, "w1 w2"));
}

#[test]
fn a_compact_model_stays_so_and_keeps_its_backoffs_when_boosted() {
    let job = JobContext::new();
    let model = train(&large_text(1, 400, 12), &options(3, Smoothing::KneserNey));
    let compact = boost(&model.to_compact_in(&job).unwrap(), &["zorvex plus"]);
    assert!(compact.is_compact());
    let exact = boost(&model, &["zorvex plus"]);
    for line in large_text(2, 20, 12)
        .iter()
        .chain([&"w1 zorvex plus".into()])
    {
        let ratio = compact.score(line).perplexity() / exact.score(line).perplexity();
        assert!((0.7..1.4).contains(&ratio), "{line}: {ratio}");
    }
}

#[test]
fn boosting_depends_on_neither_threads_nor_the_order_of_phrases() {
    let model = train(&large_text(1, 400, 12), &options(3, Smoothing::KneserNey));
    let mut phrases = ["w9 x", "y w2 z", "w9 w3\t4"].map(|line| line.parse().unwrap());
    let bytes_with = |phrases: &[Phrase], threads| {
        let job = JobContext::new().with_threads(threads).unwrap();
        model.boost(phrases, &job).unwrap().to_bytes().unwrap()
    };
    let first = bytes_with(&phrases, 1);
    phrases.reverse();
    assert!(first == bytes_with(&phrases, 3));
}

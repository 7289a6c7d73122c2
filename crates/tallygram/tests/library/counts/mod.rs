//! Listed counts against a plain scan, and models from counts and weights against those from text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use proptest::prelude::*;
use tallygram::JobContext;
use tallygram::corpus::{CountOptions, NgramCounts, count};
use tallygram::input::Dataset;
use tallygram::lm::{CountStream, LanguageModel, Smoothing, TrainOptions};

use crate::support::{
    Entries, Gram, assert_normalized, large_text, lines, options, orders, saved, seeded, settings,
    train, words,
};

fn scan(lines: &[String], orders: RangeInclusive<usize>, boundaries: bool) -> Vec<(String, u64)> {
    let mut counts = BTreeMap::<Gram, u64>::new();
    for line in lines {
        let words = words(line, boundaries);
        for ngram in orders.clone().flat_map(|order| words.windows(order)) {
            *counts.entry(ngram.to_vec()).or_default() += 1;
        }
    }
    let spelled = counts
        .into_iter()
        .map(|(ngram, count)| (ngram.join(" "), count));
    let mut listed: Vec<_> = spelled.collect();
    listed.sort_by_key(|&(_, count)| Reverse(count));
    listed
}

fn counting(orders: RangeInclusive<usize>, boundaries: bool) -> CountOptions {
    let mut options = CountOptions::default();
    options.orders = Some(orders);
    options.boundaries = boundaries;
    options
}

fn pairs(counts: &NgramCounts) -> Vec<(String, u64)> {
    counts
        .iter()
        .map(|found| (found.ngram, found.count))
        .collect()
}

/// Its column of weights is called "weight".
fn weighted(rows: &[(String, u64)]) -> Dataset {
    let texts = Dataset::from_texts(rows.iter().map(|(text, _)| text));
    let weights = rows.iter().map(|&(_, weight)| weight as f64);
    texts.with_weights(weights).unwrap()
}

fn copies(rows: &[(String, u64)]) -> Vec<String> {
    let repeated = rows
        .iter()
        .map(|(text, weight)| vec![text.clone(); *weight as usize]);
    repeated.flatten().collect()
}

fn train_weighted(
    rows: &[(String, u64)],
    options: &TrainOptions,
) -> tallygram::Result<LanguageModel> {
    let mut options = options.clone();
    options.weight = Some("weight".into());
    LanguageModel::train(&weighted(rows), &options)
}

fn train_on_counts(counts: &[(String, u64)], options: &TrainOptions) -> LanguageModel {
    let mut options = options.clone();
    options.counts = true;
    train_weighted(counts, &options).unwrap()
}

/// A backoff shows in the probabilities of the words that do not follow its n-gram.
#[track_caller]
fn assert_alike(found: &LanguageModel, expected: &LanguageModel) {
    let [found, expected] = [found, expected].map(Entries::of);
    assert!(found.0.keys().eq(expected.0.keys()));
    for (ngram, &(probability, backoff)) in &expected.0 {
        let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-4 * b;
        assert!(is_near(found.0[ngram].0, probability), "{ngram:?}");
        assert!(is_near(found.0[ngram].1, backoff), "backoff of {ngram:?}");
    }
}

fn rows(of: &[(&str, u64)]) -> Vec<(String, u64)> {
    of.iter()
        .map(|&(text, count)| (text.into(), count))
        .collect()
}

fn weighted_lines() -> impl Strategy<Value = Vec<(String, u64)>> {
    let weights = prop::collection::vec(0..6u64, 12);
    (lines(12), weights).prop_map(|(lines, mut weights)| {
        weights[0] += 1;
        lines.into_iter().zip(weights).collect()
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn counts_are_those_of_a_plain_scan(
        rows in weighted_lines(), highest in orders(), lowest in 1..4usize, boundaries: bool,
        min_count in 1..4u64, top in prop::option::of(0..30usize),
    ) {
        let orders = lowest.min(highest)..=highest;
        let mut expected = scan(&copies(&rows), orders.clone(), boundaries);
        expected.retain(|&(_, count)| count >= min_count);
        expected.truncate(top.unwrap_or(usize::MAX));

        let mut options = counting(orders, boundaries);
        options.min_count = min_count;
        options.top = top;
        let job = JobContext::new();
        let of_copies = count(&Dataset::from_texts(copies(&rows)), &options, &job).unwrap();
        prop_assert_eq!(&pairs(&of_copies), &expected);
        options.weight = Some("weight".into());
        prop_assert_eq!(pairs(&count(&weighted(&rows), &options, &job).unwrap()), expected);
    }

    #[test]
    fn each_group_has_the_counts_of_its_own_rows(lines in lines(12), highest in orders()) {
        let groups = ["b", "c", "a"];
        let lines = [&lines[..], &lines[..1], &lines[..1]].concat();
        let dataset = Dataset::from_labelled(lines.iter().zip(groups.into_iter().cycle()));
        let mut options = counting(1..=highest, true);
        options.by = Some("label".into());
        let counts = count(&dataset, &options, &JobContext::new()).unwrap();
        for (first, group) in groups.into_iter().enumerate() {
            let own: Vec<_> = lines.iter().skip(first).step_by(groups.len()).cloned().collect();
            let found = counts.iter().filter(|found| found.group == Some(group));
            let found: BTreeMap<_, _> = found.map(|found| (found.ngram, found.count)).collect();
            prop_assert_eq!(found, BTreeMap::from_iter(scan(&own, 1..=highest, true)));
        }
    }

    #[test]
    fn weights_give_the_bytes_of_copies(rows in weighted_lines(), options in settings(orders())) {
        let model = train_weighted(&rows, &options).unwrap();
        prop_assert!(saved(&model, "m.tgm") == saved(&train(&copies(&rows), &options), "m.tgm"));
    }

    #[test]
    fn counts_give_the_model_of_their_text(
        lines in lines(12), mut options in settings(1..6usize), cutoff in 0..3u64, extra_orders in 0..2usize,
    ) {
        let lines = [&lines[..], &["a b a b a b".to_owned()]].concat();
        options.prune = vec![cutoff / 2, cutoff][..options.order.min(2)].to_vec();
        // Counts with boundaries also serve a model without them.
        let boundaries = options.boundaries || extra_orders > 0;
        let counts = scan(&lines, 1..=options.order + extra_orders, boundaries);
        assert_alike(&train_on_counts(&counts, &options), &train(&lines, &options));
    }

    #[test]
    fn any_part_of_the_counts_gives_probabilities(
        lines in lines(12), mut options in settings(1..5usize), kept in prop::collection::vec(any::<bool>(), 7),
    ) {
        prop_assume!(options.smoothing != Smoothing::Stupid);
        options.prune.clear();
        let all = scan(&lines, 1..=4, true).into_iter().zip(kept.iter().cycle());
        let mut counts: Vec<_> = all.filter_map(|(count, &is_kept)| is_kept.then_some(count)).collect();
        counts.push(("a".into(), 1));
        assert_normalized(&train_on_counts(&counts, &options));
    }
}

#[test]
fn the_highest_order_alone_implies_the_others() {
    let lines = large_text(1, 40, 9);
    let lines: Vec<_> = lines.iter().map(|line| format!("{line} end")).collect();
    let options = options(3, Smoothing::KneserNey);
    let model = train_on_counts(&scan(&lines, 3..=3, true), &options);
    assert_alike(&model, &train(&lines, &options));
}

#[test]
fn what_was_cut_away_goes_to_the_backoff() {
    let lines = large_text(2, 200, 9);
    let mut counts = scan(&lines, 1..=3, true);
    counts.retain(|(ngram, count)| *count > 1 || !ngram.contains(' '));
    let mut options = options(3, Smoothing::Mle);
    let model = train_on_counts(&counts, &options);
    options.prune = vec![0, 1];
    assert_alike(&model, &train(&lines, &options));
}

#[test]
fn neither_threads_nor_memory_change_the_counts() {
    let lines = large_text(3, 6000, 12);
    let expected = scan(&lines, 1..=3, true);
    let many_threads = JobContext::new().with_threads(3).unwrap();
    let one_thread = JobContext::new().with_memory(1 << 20);
    let mut models = Vec::new();
    for job in [many_threads, one_thread] {
        let counts = count(&Dataset::from_texts(&lines), &counting(1..=3, true), &job).unwrap();
        assert!(pairs(&counts) == expected);

        let mut options = options(3, Smoothing::KneserNey);
        options.counts = true;
        let model = LanguageModel::train_in(&weighted(&expected), &options, &job).unwrap();
        models.push(saved(&model, "m.tgm"));
    }
    assert!(models[0] == models[1]);
}

#[test]
fn sums_may_pass_32_bits() {
    let options = options(3, Smoothing::Mle);
    let assert_share = |model: &LanguageModel, text, share: f64| {
        assert!((model.score(text).log10_probability - share.log10()).abs() < 1e-5);
    };
    let queries = rows(&[("hot tea", 3_000_000_000), ("iced tea now", 4_000_000_000)]);
    let model = train_weighted(&queries, &options).unwrap();
    assert_share(&model, "hot tea", 3.0 / 7.0);
    assert_eq!(model.training_sentences(), Some(7_000_000_000));

    let counts = rows(&[
        ("<s> tea </s>", 30_000_000_000),
        ("<s> soup </s>", 10_000_000_000),
    ]);
    assert_share(&train_on_counts(&counts, &options), "soup", 0.25);
}

#[test]
fn a_weighted_pair_past_32_bits_is_learned_and_counted_rightly() {
    // Each trigram fits, and the bigram "tea now" does not.
    let queries = rows(&[
        ("hot tea now a", 3_000_000_000),
        ("iced tea now b", 4_000_000_000),
    ]);
    for order in [2, 3] {
        let model = train_weighted(&queries, &options(order, Smoothing::Mle)).unwrap();
        let next = model.next_words("hot tea now", 1).unwrap()[0];
        assert_eq!(next.word, "b");
        assert!((next.probability - 4.0 / 7.0).abs() < 1e-6);
    }
    let mut options = counting(2..=2, false);
    options.weight = Some("weight".into());
    let counts = count(&weighted(&queries), &options, &JobContext::new()).unwrap();
    assert_eq!(pairs(&counts)[0], ("tea now".into(), 7_000_000_000));
}

#[test]
fn a_stream_refuses_the_counts_and_weights_that_it_cannot_see() {
    for (counts, weight) in [(true, None), (false, Some("hits".into()))] {
        let mut options = TrainOptions::default();
        options.counts = counts;
        options.weight = weight;
        let errors = [
            CountStream::count_words(&["tea"], &options).err(),
            CountStream::new([("tea", 1)], &options).err(),
        ];
        for error in errors {
            assert!(error.unwrap().to_string().contains("text alone"));
        }
    }
}

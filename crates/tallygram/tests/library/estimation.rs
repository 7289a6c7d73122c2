//! Seeded properties of trained language models.

use std::collections::BTreeMap;

use proptest::prelude::*;
use tallygram::Monitor;
use tallygram::lm::{CountStream, LanguageModel, Smoothing};
use tempfile::TempDir;

use crate::direct::Direct;
use crate::support::*;

#[track_caller]
fn assert_same_score(model: &LanguageModel, direct: &Direct, line: &str) {
    let (found, expected) = (model.score(line).log10_probability, direct.score(line));
    assert!(
        found == expected || (found - expected).abs() < 2e-6 * expected.abs() + 1e-5,
        "{line}: {found} is not {expected}"
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn scores_follow_the_formulas(text in lines(60), test in lines(8), options in settings(orders())) {
        let (model, direct) = (train(&text, &options), Direct::new(&text, &options));
        test.iter().chain(&text).for_each(|line| assert_same_score(&model, &direct, line));
    }

    #[test]
    fn every_context_sums_to_one(text in lines(14), mut options in settings(orders()), cutoff in 0..6usize) {
        prop_assume!(options.smoothing != Smoothing::Stupid);
        options.prune = [&[][..], &[], &[0, 1], &[0, 0, 1], &[1, 1, 2], &[2]][cutoff].iter().copied().take(options.order).collect();
        assert_normalized(&train(&text, &options));
    }

    #[test]
    fn count_cutoffs_keep_exactly_the_frequent_ngrams(text in lines(30), mut options in settings(3..5usize)) {
        options.prune = vec![0, 1, 2];
        let mut counts = BTreeMap::<Gram, u64>::new();
        for sentence in text.iter().map(|line| words(line, options.boundaries)) {
            (2..=options.order).flat_map(|n| sentence.windows(n)).for_each(|gram| *counts.entry(gram.to_vec()).or_default() += 1);
        }
        counts.retain(|gram, count| *count > options.prune[gram.len().min(3) - 1]);
        prop_assert!(Entries::of(&train(&text, &options)).0.keys().filter(|gram| gram.len() > 1).eq(counts.keys()));
    }

    #[test]
    fn a_saved_model_scores_the_same(text in lines(40), test in lines(8), order in orders()) {
        let folder = TempDir::new().unwrap();
        let model = train(&text, &options(order, Smoothing::KneserNey));
        for name in ["m.tgm", "m.arpa", "m.tgm.zst"] {
            model.save(folder.path().join(name)).unwrap();
            let opened = LanguageModel::open(folder.path().join(name)).unwrap();
            for line in test.iter().chain(&text) {
                prop_assert_eq!(opened.score(line), model.score(line));
            }
        }
    }

    #[test]
    fn sorted_counts_give_the_model_of_their_text(text in lines(40), options in settings(1..7usize)) {
        let words = text.chunks(7).flat_map(|part| CountStream::count_words(part, &options).unwrap());
        let (mut stream, mut counts) = (CountStream::new(words, &options).unwrap(), BTreeMap::<Vec<u8>, u64>::new());
        text.chunks(5).flat_map(|part| stream.count_ngrams(part)).for_each(|(key, count)| *counts.entry(key).or_default() += count);
        counts.iter().for_each(|(key, &count)| stream.push(key, count).unwrap());
        prop_assert!(stream.push(counts.keys().next().unwrap(), 1).is_err());
        prop_assert!(saved(&stream.finish(&Monitor::default()).unwrap(), "m.tgm") == saved(&train(&text, &options), "m.tgm"));
    }
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_memory() {
    for (seed, order, boundaries) in [(1, 2, true), (2, 5, true), (3, 12, false)] {
        let (text, folder) = (large_text(seed, 12_000, 30), TempDir::new().unwrap());
        let files = |threads, memory| {
            let path = |name: &str| folder.path().join(name);
            let mut options = options(order, Smoothing::KneserNey);
            (options.boundaries, options.memory) = (boundaries, memory);
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| {
                    let model = train(&text, &options);
                    model.save(path("m.tgm")).unwrap();
                    model.save(path("m.arpa")).unwrap();
                    model
                        .to_compact(&Monitor::default())
                        .unwrap()
                        .save(path("small.tgm"))
                        .unwrap();
                    LanguageModel::open(path("m.arpa"))
                        .unwrap()
                        .save(path("back.tgm"))
                        .unwrap();
                });
            ["m.tgm", "m.arpa", "small.tgm", "back.tgm"]
                .map(|name| std::fs::read(path(name)).unwrap())
        };
        assert!(files(1, Some(1000)) == files(5, None));
    }
}

#[test]
fn many_partitions_and_long_lines_follow_the_formulas() {
    for (order, smoothing) in [
        (4, Smoothing::KneserNey),
        (64, Smoothing::KneserNey),
        (2, Smoothing::Katz),
        (3, Smoothing::Absolute),
    ] {
        let mut text = large_text(4, if order < 64 { 5000 } else { 900 }, 20);
        text.push(text[..if order < 64 { 300 } else { 20 }].join(" "));
        let mut options = options(order, smoothing);
        options.boundaries = order < 64;
        let (model, direct) = (train(&text, &options), Direct::new(&text, &options));
        text.iter()
            .rev()
            .take(30)
            .chain(&large_text(5, 30, 20))
            .for_each(|line| assert_same_score(&model, &direct, line));
    }
}

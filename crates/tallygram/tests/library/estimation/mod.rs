//! Seeded properties of trained language models, and training in a job's context.

mod direct;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use tallygram::input::Dataset;
use tallygram::lm::{CountStream, LanguageModel, Smoothing, TrainOptions};
use tallygram::{Cancellation, Error, ErrorKind, Event, JobContext, Monitor};
use tempfile::TempDir;

use self::direct::Direct;
use crate::support::*;

/// Values for [`TrainOptions::prune`], of which two in six drop nothing.
const CUTOFFS: [&[u64]; 6] = [&[], &[], &[0, 1], &[0, 0, 1], &[1, 1, 2], &[2]];

#[track_caller]
fn assert_same_score(model: &LanguageModel, direct: &Direct, line: &str) {
    let found = model.score(line).log10_probability;
    let expected = direct.score(line);
    // The model keeps 32 bits of each factor. Two scores that are infinite are only ever equal.
    let is_close = (found - expected).abs() < 2e-6 * expected.abs() + 1e-5;
    assert!(
        found == expected || is_close,
        "{line}: {found} is not {expected}"
    );
}

/// The n-grams of two words or more that occur more often than their cutoff.
fn frequent_ngrams(text: &[String], options: &TrainOptions) -> Vec<Gram> {
    let mut counts = BTreeMap::<Gram, u64>::new();
    for line in text {
        let sentence = words(line, options.boundaries);
        for length in 2..=options.order {
            for gram in sentence.windows(length) {
                *counts.entry(gram.to_vec()).or_default() += 1;
            }
        }
    }
    let cutoffs = &options.prune;
    counts.retain(|gram, count| *count > cutoffs[gram.len().min(cutoffs.len()) - 1]);
    counts.into_keys().collect()
}

/// A stream that has been given the counts of `text`, made a few lines at a time, and its first key.
fn filled_stream(text: &[String], options: &TrainOptions) -> (CountStream, Vec<u8>) {
    let mut words = Vec::new();
    for part in text.chunks(7) {
        words.extend(CountStream::count_words(part, options).unwrap());
    }
    let mut stream = CountStream::new(words, options).unwrap();
    let mut counts = BTreeMap::<Vec<u8>, u64>::new();
    for part in text.chunks(5) {
        for (key, count) in stream.count_ngrams(part) {
            *counts.entry(key).or_default() += count;
        }
    }
    for (key, &count) in &counts {
        stream.push(key, count).unwrap();
    }
    (stream, counts.into_keys().next().unwrap())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn scores_follow_the_formulas(text in lines(60), test in lines(8), options in settings(orders())) {
        let model = train(&text, &options);
        let direct = Direct::new(&text, &options);
        for line in test.iter().chain(&text) {
            assert_same_score(&model, &direct, line);
        }
    }

    #[test]
    fn every_context_sums_to_one(
        text in lines(14),
        mut options in settings(orders()),
        choice in 0..CUTOFFS.len(),
    ) {
        prop_assume!(options.smoothing != Smoothing::Stupid);
        options.prune = CUTOFFS[choice].to_vec();
        options.prune.truncate(options.order);
        assert_normalized(&train(&text, &options));
    }

    #[test]
    fn count_cutoffs_keep_exactly_the_frequent_ngrams(
        text in lines(30),
        mut options in settings(3..5usize),
    ) {
        options.prune = vec![0, 1, 2];
        let Entries(entries) = Entries::of(&train(&text, &options));
        let kept: Vec<Gram> = entries.into_keys().filter(|gram| gram.len() > 1).collect();
        prop_assert_eq!(kept, frequent_ngrams(&text, &options));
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
        let (mut stream, first_key) = filled_stream(&text, &options);
        prop_assert!(matches!(stream.push(&first_key, 1), Err(Error::Data(_))));
        let of_counts = stream.finish(&Monitor::default()).unwrap();
        let of_text = train(&text, &options);
        prop_assert!(saved(&of_counts, "m.tgm") == saved(&of_text, "m.tgm"));
    }
}

/// The files of a model: as trained, as ARPA, compact, and as read back from ARPA.
fn files_of_model(text: &[String], options: &TrainOptions, threads: usize) -> [Vec<u8>; 4] {
    let job = JobContext::new().with_threads(threads).unwrap();
    job.run(|| {
        let model = train(text, options);
        let compact = model.to_compact(&Monitor::default()).unwrap();
        let folder = TempDir::new().unwrap();
        let arpa = folder.path().join("m.arpa");
        model.save(&arpa).unwrap();
        let read_back = LanguageModel::open(&arpa).unwrap();
        [
            saved(&model, "m.tgm"),
            std::fs::read(&arpa).unwrap(),
            saved(&compact, "m.tgm"),
            saved(&read_back, "m.tgm"),
        ]
    })
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_memory() {
    for (seed, order, boundaries) in [(1, 2, true), (2, 5, true), (3, 12, false)] {
        let text = large_text(seed, 12_000, 30);
        let mut roomy = options(order, Smoothing::KneserNey);
        roomy.boundaries = boundaries;
        let mut cramped = roomy.clone();
        cramped.memory = Some(1000);
        assert!(files_of_model(&text, &cramped, 1) == files_of_model(&text, &roomy, 5));
    }
}

/// Trains on so many lines, and one more that joins the first `joined_lines` of them.
fn assert_large_text_follows_the_formulas(
    options: &TrainOptions,
    lines: usize,
    joined_lines: usize,
) {
    let mut text = large_text(4, lines, 20);
    text.push(text[..joined_lines].join(" "));
    let model = train(&text, options);
    let direct = Direct::new(&text, options);
    let unseen = large_text(5, 30, 20);
    for line in text.iter().rev().take(30).chain(&unseen) {
        assert_same_score(&model, &direct, line);
    }
}

#[test]
fn many_partitions_and_long_lines_follow_the_formulas() {
    for (order, smoothing) in [
        (4, Smoothing::KneserNey),
        (2, Smoothing::Katz),
        (3, Smoothing::Absolute),
    ] {
        assert_large_text_follows_the_formulas(&options(order, smoothing), 5000, 300);
    }
    let mut highest_order = options(64, Smoothing::KneserNey);
    highest_order.boundaries = false;
    assert_large_text_follows_the_formulas(&highest_order, 900, 20);
}

/// Trains, and cancels from the monitor at its `last_event`th report of a stage or of progress.
/// Returns the outcome, and the stage of each such report.
fn train_until(
    text: &Dataset,
    options: &TrainOptions,
    last_event: usize,
) -> (tallygram::Result<LanguageModel>, Vec<String>) {
    let cancellation = Cancellation::new();
    let stages = Arc::new(Mutex::new(Vec::<String>::new()));
    let canceller = cancellation.clone();
    let recorded = Arc::clone(&stages);
    let monitor = Monitor::new(move |event| {
        let mut stages = recorded.lock().unwrap();
        let stage = match event {
            Event::Stage { name, .. } => name.to_owned(),
            Event::Advance(_) => stages.last().cloned().unwrap_or_default(),
            _ => return,
        };
        stages.push(stage);
        if stages.len() == last_event {
            canceller.cancel();
        }
    });
    let job = JobContext::new().with_threads(2).unwrap();
    let job = job.with_monitor(monitor).with_cancellation(cancellation);
    let outcome = LanguageModel::train_in(text, options, &job);
    let stages = stages.lock().unwrap().clone();
    (outcome, stages)
}

#[test]
fn training_that_is_cancelled_at_any_stage_ends_as_cancelled() {
    let text = Dataset::from_texts(large_text(6, 3000, 30));
    // Each has the number of its stages: reading, sorting, estimating and packing, where it needs them.
    for (order, compact, stage_count) in [(1, false, 2), (3, false, 3), (3, true, 4)] {
        let mut options = options(order, Smoothing::KneserNey);
        options.compact = compact;
        let (uncancelled, stages) = train_until(&text, &options, usize::MAX);
        assert!(uncancelled.is_ok());
        assert_eq!(
            BTreeSet::from_iter(&stages).len(),
            stage_count,
            "{stages:?}"
        );

        for (last_event, stage) in (1..).zip(&stages) {
            let (outcome, reached) = train_until(&text, &options, last_event);
            let kind = outcome.err().map(|error| error.kind());
            assert_eq!(kind, Some(ErrorKind::Cancelled), "in {stage}");
            // The next stage may be announced, but none of its work is done.
            let later = reached[last_event..].iter().filter(|other| *other != stage);
            assert!(later.count() <= 1, "cancelled in {stage}: {reached:?}");
        }
    }
}

#[test]
fn a_temporary_folder_that_is_none_is_refused_wherever_it_is_set() {
    let folder = TempDir::new().unwrap();
    let missing = folder.path().join("missing");
    let text = Dataset::from_texts(["red fox"]);
    let job = JobContext::new().with_temp_dir(&missing);
    let defaults = TrainOptions::default();
    let with_folder = |folder: &Path| {
        let mut options = TrainOptions::default();
        options.temp_dir = Some(folder.to_owned());
        options
    };

    let of_option = LanguageModel::train(&text, &with_folder(&missing)).unwrap_err();
    assert!(matches!(of_option, Error::Unusable { .. }));
    assert!(of_option.to_string().contains("this is not a folder"));
    let of_job = LanguageModel::train_in(&text, &defaults, &job).unwrap_err();
    assert_eq!(of_job.to_string(), of_option.to_string());
    let of_stream = CountStream::new_in([("red", 1)], &defaults, &job).err();
    assert_eq!(of_stream.unwrap().to_string(), of_option.to_string());

    assert!(LanguageModel::train_in(&text, &with_folder(folder.path()), &job).is_ok());
}

/// Whether training makes a temporary file, which shows as a failure because their folder is
/// removed once training has begun.
fn spills(job_memory: u64, option_memory: Option<u64>) -> bool {
    let folder = TempDir::new().unwrap();
    let path = folder.path().to_owned();
    let job = JobContext::new()
        .with_memory(job_memory)
        .with_temp_dir(&path)
        .with_monitor(Monitor::new(move |_| drop(std::fs::remove_dir(&path))));
    let mut options = TrainOptions::default();
    options.memory = option_memory;
    let text = Dataset::from_texts(large_text(7, 3000, 30));
    match LanguageModel::train_in(&text, &options, &job) {
        Ok(_) => false,
        Err(Error::Spill { .. }) => true,
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn the_budget_is_the_jobs_unless_the_options_have_one() {
    const CRAMPED: u64 = 1000;
    const ROOMY: u64 = 1 << 30;
    assert!(spills(CRAMPED, None));
    assert!(!spills(ROOMY, None));
    assert!(spills(ROOMY, Some(CRAMPED)));
    assert!(!spills(CRAMPED, Some(ROOMY)));
}

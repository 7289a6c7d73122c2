//! Unit tests have few bits for a slot, so these models are wide. Each job must give on them what a
//! plain table of counts does.

use std::collections::BTreeMap;

use crate::input::Dataset;
use crate::lm::{CountStream, Decoder, LanguageModel, Pruning, Smoothing, TrainOptions, Word};
use crate::random::Random;
use crate::{ErrorKind, JobContext, OpenOptions};

const ORDER: usize = 4;

fn lines(seed: u64) -> Vec<String> {
    let mut random = Random::new(seed);
    let mut word = || format!("w{}", (120.0 * random.fraction().powi(2)) as u32);
    (0..2000)
        .map(|_| [(); 8].map(|()| word()).join(" "))
        .collect()
}

fn options(smoothing: Smoothing) -> TrainOptions {
    TrainOptions {
        order: ORDER,
        smoothing,
        ..TrainOptions::default()
    }
}

fn train(lines: &[String], options: &TrainOptions) -> LanguageModel {
    let model = LanguageModel::train(&Dataset::from_texts(lines), options).unwrap();
    assert!(!model.tables().is_narrow());
    model
}

/// Each word of a line with its history.
fn ngrams(line: &str) -> Vec<Vec<&str>> {
    let words: Vec<&str> = ["<s>"]
        .into_iter()
        .chain(line.split(' '))
        .chain(["</s>"])
        .collect();
    (2..=words.len())
        .map(|end| words[end.saturating_sub(ORDER)..end].to_vec())
        .collect()
}

fn assert_relative_frequencies(model: &LanguageModel, lines: &[String]) {
    let mut counts = BTreeMap::<Vec<&str>, f64>::new();
    let mut context_counts = counts.clone();
    for mut ngram in lines.iter().flat_map(|line| ngrams(line)) {
        *counts.entry(ngram.clone()).or_default() += 1.0;
        ngram.pop();
        *context_counts.entry(ngram).or_default() += 1.0;
    }
    let decoder: Decoder = model.decoder().unwrap();
    for line in lines.iter().step_by(7) {
        let share = |ngram: &Vec<&str>| counts[ngram] / context_counts[&ngram[..ngram.len() - 1]];
        let expected: f64 = ngrams(line).iter().map(share).map(f64::log10).sum();
        assert!((model.score(line).log10_probability - expected).abs() < 1e-4);

        let mut state = decoder.sentence_start();
        let mut sum = 0.0;
        for word in line
            .split(' ')
            .map(|word| decoder.word(word))
            .chain([Word::END])
        {
            let step = decoder.step(state, word);
            state = step.state;
            sum += f64::from(step.log10_probability);
        }
        assert!((sum - expected).abs() < 1e-4);
    }
}

#[test]
fn wide_models_are_trained_stored_mixed_and_read_from_arpa() {
    let lines = lines(1);
    let job = JobContext::new().with_threads(3).unwrap();
    let model = train(&lines, &options(Smoothing::Mle));
    assert_relative_frequencies(&model, &lines);

    let bytes = model.to_bytes().unwrap();
    assert_eq!(bytes[8], 2, "release 0.1.0 must refuse it by its version");
    let opened = LanguageModel::from_bytes(bytes, &OpenOptions::default()).unwrap();
    assert_relative_frequencies(&opened, &lines);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.arpa");
    model.save(&path).unwrap();
    assert_relative_frequencies(&LanguageModel::open(path).unwrap(), &lines);

    let mix = LanguageModel::mix_in(&[model.clone(), opened], &[0.3, 0.7], &job).unwrap();
    assert_relative_frequencies(&mix, &lines);
    assert_eq!(
        model.to_compact_in(&job).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_pruned_wide_model_sums_to_one() {
    let lines = lines(2);
    let model = train(&lines, &options(Smoothing::KneserNey));
    let pruned = model
        .prune_in(Pruning::MaxNgrams(25_000), &JobContext::new())
        .unwrap();
    assert!(!pruned.tables().is_narrow());
    assert!((24_000..=25_000).contains(&pruned.ngram_counts().iter().sum::<u64>()));
    for line in lines.iter().step_by(50) {
        let history = line.rsplit_once(' ').unwrap().0;
        let next = pruned.next_words(history, usize::MAX).unwrap();
        let sum: f64 = next.iter().map(|next| next.probability).sum();
        assert!((sum - 1.0).abs() < 1e-4);
    }
}

#[test]
fn parts_join_to_the_bytes_of_one_machine() {
    let lines = lines(3);
    let job = JobContext::new();
    let folder = tempfile::tempdir().unwrap();
    let pruned = TrainOptions {
        prune: vec![0, 0, 1],
        ..options(Smoothing::KneserNey)
    };
    let unbounded = TrainOptions {
        boundaries: false,
        ..options(Smoothing::Katz)
    };
    let unigrams = TrainOptions {
        order: 1,
        ..options(Smoothing::WittenBell)
    };
    for options in [pruned, unbounded, unigrams] {
        let words = CountStream::count_words(&lines, &options).unwrap();
        let mut stream = CountStream::new(words, &options).unwrap();
        let ngrams = stream.count_ngrams(&lines);
        let mut paths = Vec::new();
        let mut sums = Vec::new();
        for part in ngrams.chunk_by(|(a, _), (b, _)| a[3] / 25 == b[3] / 25) {
            for (key, count) in part {
                stream.push(key, *count).unwrap();
            }
            paths.push(folder.path().join(paths.len().to_string()));
            let of_part = stream.write_part(&paths[paths.len() - 1], &job).unwrap();
            sums.resize(of_part.len(), 0);
            for (sum, more) in sums.iter_mut().zip(of_part) {
                *sum += more;
            }
        }
        assert_eq!(paths.len(), 5);
        for path in &paths {
            stream.estimate_part(path, &sums, &job).unwrap();
        }
        let joined = stream.join_parts(&paths, &sums, &job).unwrap();
        let alone = LanguageModel::train(&Dataset::from_texts(&lines), &options).unwrap();
        assert!(joined.to_bytes().unwrap() == alone.to_bytes().unwrap());
    }
}

#[test]
fn a_stream_takes_counts_beyond_32_bits() {
    let options = options(Smoothing::Mle);
    let mut stream = CountStream::new([("red", 4), ("fox", 3), ("hen", 1)], &options).unwrap();
    for (key, count) in stream.count_ngrams(&["red fox", "red fox", "red fox", "red hen"]) {
        stream.push(&key, count << 40).unwrap();
    }
    let model = stream.finish_in(&JobContext::new()).unwrap();
    assert_eq!(model.training_tokens(), Some(12 << 40));
    assert!((model.score("red fox").log10_probability - 0.75f64.log10()).abs() < 1e-6);
}

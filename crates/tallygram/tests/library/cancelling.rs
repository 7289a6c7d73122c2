//! A job that is cancelled in any of its stages says so, and leaves no file behind.

use std::fs;
use std::path::Path;

use tallygram::corpus::{Condition, FilterOptions, filter_in};
use tallygram::input::{Dataset, ReadOptions};
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions, Smoothing};
use tallygram::{Cancellation, ErrorKind, Event, JobContext, Monitor, Result};
use tempfile::TempDir;

use crate::support::{large_text, options, train};

fn model(seed: u64) -> LanguageModel {
    train(
        &large_text(seed, 200, 12),
        &options(3, Smoothing::KneserNey),
    )
}

/// Runs `work` with an empty folder for its outputs and temporary files, and cancels it as `stage`
/// begins.
#[track_caller]
fn assert_stops_cleanly(stage: &'static str, work: impl FnOnce(&Path, &JobContext) -> Result<()>) {
    let cancellation = Cancellation::new();
    let trigger = cancellation.clone();
    let monitor = Monitor::new(move |event| {
        if matches!(event, Event::Stage { name, .. } if name == stage) {
            trigger.cancel();
        }
    });
    let folder = TempDir::new().unwrap();
    let job = JobContext::new()
        .with_temp_dir(folder.path())
        .with_monitor(monitor)
        .with_cancellation(cancellation);

    let error = work(folder.path(), &job).expect_err(stage);
    assert_eq!(error.kind(), ErrorKind::Cancelled, "{stage}: {error}");
    let left: Vec<_> = fs::read_dir(folder.path()).unwrap().collect();
    assert!(left.is_empty(), "{stage}: {left:?}");
}

#[test]
fn a_cancelled_filter_leaves_nothing() {
    let inputs = TempDir::new().unwrap();
    let input = inputs.path().join("rows.jsonl");
    fs::write(
        &input,
        "{\"text\":\"w1 w2\"}\n{\"text\":\"never seen\"}\n".repeat(50),
    )
    .unwrap();
    let dataset = Dataset::open([input], ReadOptions::default()).unwrap();
    let model = model(1);
    let most = model.score("w1 w2").perplexity() + 1.0;
    let conditions = [Condition::perplexity(model, 0.0..=most).unwrap()];

    // Rows that keep their format are written as they are read, and others in a stage of their own.
    for (stage, extension) in [("reading", "jsonl"), ("reading", "csv"), ("writing", "csv")] {
        assert_stops_cleanly(stage, |folder, job| {
            let kept = folder.join(format!("kept.{extension}"));
            let mut options = FilterOptions::default();
            options.rejected = Some(folder.join(format!("rejected.{extension}")));
            filter_in(&dataset, &conditions, kept, &options, job).map(drop)
        });
    }
}

#[test]
fn a_cancelled_save_leaves_nothing() {
    let model = model(1);
    for (stage, format) in [
        ("writing", OutputFormat::Native),
        ("writing", OutputFormat::Arpa),
        ("hashing", OutputFormat::Kenlm),
        ("sorting", OutputFormat::KenlmTrie),
    ] {
        let mut options = SaveOptions::default();
        options.format = Some(format);
        assert_stops_cleanly(stage, |folder, job| {
            model.save_in(folder.join("model"), &options, job)
        });
    }
}

#[test]
fn a_cancelled_mix_leaves_nothing() {
    let models = [model(1), model(2)];
    for stage in ["mixing", "normalising"] {
        assert_stops_cleanly(stage, |_, job| {
            LanguageModel::mix_in(&models, &[1.0, 1.0], job).map(drop)
        });
    }
}

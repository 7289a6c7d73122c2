//! A quick, seeded version of each fuzz target.

#[path = "../../../../fuzz/exercise.rs"]
mod exercise;

use std::fs;

use tallygram::Model;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const FIXTURES: &str = "crates/tallygram/tests/fixtures/format-1";

fn seeds(folder: &str) -> Vec<Vec<u8>> {
    let mut seeds: Vec<_> = fs::read_dir(format!("{ROOT}/{folder}"))
        .unwrap()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap())
        .collect();
    seeds.sort();
    seeds
}

/// Runs `target` on each seed, which it must accept, and on mutations, which must not make it panic.
fn mutate(seeds: Vec<Vec<u8>>, target: fn(&[u8]) -> tallygram::Result<()>) {
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit.max(1)
    };
    for seed in seeds {
        target(&seed).unwrap();
        for _ in 0..400 {
            let mut bytes = seed.clone();
            for _ in 0..=below(3) {
                let at = below(bytes.len());
                match below(8) {
                    _ if bytes.is_empty() => {}
                    0 => bytes.truncate(at),
                    1 => drop(bytes.remove(at)),
                    2 => bytes.insert(at, seed[below(seed.len())]),
                    3 | 4 => bytes[at] = seed[below(seed.len())],
                    _ => bytes[at] = below(256) as u8,
                }
            }
            if let Err(error) = target(&bytes) {
                assert!(!error.to_string().is_empty());
            }
        }
    }
}

#[test]
fn containers() {
    mutate(seeds(FIXTURES), exercise::container);
}

#[test]
fn kenlm_files() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), SaveOptions::default());
    options.format = Some(OutputFormat::Kenlm);
    let model = LanguageModel::open(format!("{ROOT}/{FIXTURES}/language-model.tgm")).unwrap();
    model
        .save_with(folder.path().join("m.bin"), &options)
        .unwrap();
    mutate(
        vec![fs::read(folder.path().join("m.bin")).unwrap()],
        exercise::foreign,
    );
}

#[test]
fn fasttext_models() {
    mutate(
        [1, 3, 4].map(crate::fasttext::tiny).to_vec(),
        exercise::foreign,
    );
}

#[test]
fn arpa_files() {
    mutate(seeds("fuzz/seeds/arpa"), exercise::arpa);
}

#[test]
fn fasttext_lines() {
    mutate(seeds("fuzz/seeds/fasttext"), exercise::fasttext);
}

#[test]
fn tables() {
    mutate(seeds("fuzz/seeds/table"), exercise::table);
}

#[test]
fn json() {
    mutate(seeds("fuzz/seeds/json"), exercise::json);
}

#[test]
#[cfg(feature = "mail")]
fn mailboxes() {
    mutate(seeds("fuzz/seeds/mbox"), exercise::mbox);
}

#[test]
fn every_cut_and_every_altered_byte_of_a_model_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.tgm");
    for model in seeds(FIXTURES) {
        for at in 0..model.len() {
            let mut altered = model.clone();
            altered[at] ^= 1;
            for bytes in [&altered[..], &model[..at]] {
                fs::write(&path, bytes).unwrap();
                assert!(Model::open(&path).is_err(), "byte {at}");
            }
        }
    }
}

//! A quick, seeded version of each fuzz target.

#[path = "../../../../fuzz/exercise.rs"]
mod exercise;

use std::fs;

use tallygram::index::{Index, IndexOptions};
use tallygram::input::Dataset;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{JobContext, Model, OpenOptions};

use crate::support::TestRandom;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const FIXTURES: &str = "crates/tallygram/tests/fixtures/format-1";
const MUTANTS_PER_SEED: usize = 400;

/// The files in a folder of the repository.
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
    let mut random = TestRandom::new(1);
    for seed in seeds {
        target(&seed).unwrap();
        for _ in 0..MUTANTS_PER_SEED {
            if let Err(error) = target(&mutant(&seed, &mut random)) {
                assert!(!error.to_string().is_empty());
            }
        }
    }
}

/// `seed` with one to three edits.
fn mutant(seed: &[u8], random: &mut TestRandom) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(bytes.len());
        match random.below(8) {
            _ if bytes.is_empty() => {}
            0 => bytes.truncate(at),
            1 => drop(bytes.remove(at)),
            // The seed's own bytes are likelier than others to mean something in its format.
            2 => bytes.insert(at, seed[random.below(seed.len())]),
            3 | 4 => bytes[at] = seed[random.below(seed.len())],
            _ => bytes[at] = random.below(256) as u8,
        }
    }
    bytes
}

#[test]
fn containers() {
    mutate(seeds(FIXTURES), exercise::container);
}

fn small_index() -> Vec<u8> {
    fs::read(format!(
        "{ROOT}/crates/tallygram/tests/fixtures/format-2/index.tgi"
    ))
    .unwrap()
}

#[test]
fn indexes() {
    mutate(vec![small_index()], exercise::index);
}

#[test]
fn indexes_with_whole_stretches_overwritten() {
    let mut random = TestRandom::new(1);
    let mut row = || {
        [(); 9]
            .map(|()| ["a", "a", "a", "b", "c"][random.below(5)])
            .join(" ")
    };
    let rows: Vec<String> = (0..1200).map(|_| row()).collect();
    let mut options = IndexOptions::default();
    options.shard_tokens = 8000;
    let index = Index::build(&Dataset::from_texts(rows), &options, &JobContext::new());
    let sound = index.unwrap().to_bytes().unwrap();
    let sections_start = 24 + u32::from_le_bytes(*sound[12..].first_chunk().unwrap()) as usize;
    for _ in 0..200 {
        let mut bytes = sound.clone();
        let start = sections_start + random.below(bytes.len() - sections_start);
        let filling = [Some(0), Some(u8::MAX), None][random.below(3)];
        for byte in bytes[start..].iter_mut().take(1 << random.below(15)) {
            *byte = filling.unwrap_or_else(|| random.below(256) as u8);
        }
        // No section has changed its size, so it opens, and then every question gets some answer.
        exercise::index(&bytes).unwrap();
    }
}

#[test]
fn kenlm_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.bin");
    let mut options = SaveOptions::default();
    options.format = Some(OutputFormat::Kenlm);
    let model = LanguageModel::open(format!("{ROOT}/{FIXTURES}/language-model.tgm")).unwrap();
    model.save_with(&path, &options).unwrap();
    mutate(vec![fs::read(path).unwrap()], exercise::foreign);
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
fn files_without_a_format() {
    for mut seed in seeds("fuzz/seeds/json") {
        // Trailing line ends change nothing, and choose UTF-8 as the encoding.
        seed.resize(seed.len().next_multiple_of(5), b'\n');
        mutate(vec![seed], exercise::unnamed);
    }
}

#[test]
fn cells_of_labels() {
    mutate(seeds("fuzz/seeds/labels"), exercise::labels);
}

#[test]
fn texts() {
    mutate(seeds("fuzz/seeds/text"), exercise::text);
}

#[test]
fn prose() {
    mutate(seeds("fuzz/seeds/prose"), exercise::prose);
}

#[test]
fn alphabets() {
    mutate(seeds("fuzz/seeds/alphabet"), exercise::alphabet);
}

#[test]
fn lists_of_phrases() {
    mutate(seeds("fuzz/seeds/phrases"), exercise::phrases);
}

#[test]
fn vocabularies() {
    mutate(seeds("fuzz/seeds/vocabulary"), exercise::vocabulary);
}

#[test]
fn count_files() {
    mutate(seeds("fuzz/seeds/counts"), exercise::counts);
}

#[test]
fn sentencepiece_models() {
    let path = format!("{ROOT}/crates/tallygram/tests/fixtures/subwords/bpe-symbols.model");
    mutate(vec![fs::read(path).unwrap()], exercise::subwords);
}

#[test]
fn every_cut_and_every_altered_byte_of_a_model_is_noticed() {
    let options = OpenOptions::default();
    for model in [seeds(FIXTURES), vec![small_index()]].concat() {
        for at in 0..model.len() {
            let mut altered = model.clone();
            altered[at] ^= 1;
            for bytes in [&altered[..], &model[..at]] {
                assert!(Model::from_bytes(bytes, &options).is_err(), "byte {at}");
            }
        }
    }
}

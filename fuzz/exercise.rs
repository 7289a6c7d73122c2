//! Feeds arbitrary bytes to each parser, and uses whatever it accepts. An error is a fine outcome;
//! a panic, a hang or a broken promise is not. The library's tests call these functions too.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use tallygram::classify::{Classifier, Method, PredictOptions, TrainOptions};
use tallygram::input::{Dataset, Format, ReadOptions};
use tallygram::lm::{LanguageModel, OutputFormat, Pruning, SaveOptions};
use tallygram::{Model, Monitor, Result};
use xxhash_rust::xxh3::xxh3_64;

const TEXT: &str = "a b c a j zzz a-word-longer-than-its-key\nChinese Tokyo x y";

fn with_file(bytes: &[u8], run: impl FnOnce(&Path) -> Result<()> + Send) -> Result<()> {
    static ONE_THREAD: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .unwrap()
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, bytes).unwrap();
    ONE_THREAD.install(|| run(&path))
}

/// A model file. Its checksums are made to fit, so that damage reaches the code behind them.
pub fn container(bytes: &[u8]) -> Result<()> {
    foreign(&resealed(bytes).unwrap_or_else(|| bytes.to_vec()))
}

/// A KenLM or fastText file, which has no checksums.
pub fn foreign(bytes: &[u8]) -> Result<()> {
    with_file(bytes, |path| {
        match Model::open(path)? {
            Model::Language(model) => {
                exercise(&model);
                let mut options = SaveOptions::default();
                for format in [OutputFormat::Arpa, OutputFormat::Kenlm] {
                    options.format = Some(format);
                    let _ = model.save_with(path.with_extension("out"), &options);
                }
            }
            Model::Classifier(model) => {
                let mut options = PredictOptions::default();
                options.top = 3;
                model.predictor(options).predict(TEXT);
                model.explain(TEXT);
                model.features();
                model.strongest_features();
                let _ = Classifier::merge(&[(*model).clone(), *model]);
            }
            _ => {}
        }
        Ok(())
    })
}

fn exercise(model: &LanguageModel) {
    let quiet = Monitor::default();
    model.score(TEXT);
    model.explain(TEXT, Default::default());
    let _ = model.next_words("a", 3);
    let _ = model
        .generate(&Default::default())
        .map(|mut sentences| sentences.next());
    if let Ok(decoder) = model.decoder::<5>() {
        TEXT.split(' ')
            .fold(decoder.sentence_start(), |state, word| {
                decoder.step(state, decoder.word(word)).state
            });
    }
    let _ = model.prune(Pruning::Entropy(1e-3), &quiet);
    let _ = LanguageModel::mix(&[model.clone(), model.clone()], &[1.0, 2.0], &quiet);
}

fn resealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut values = serde_json::Deserializer::from_slice(bytes.get(24..)?).into_iter::<Value>();
    let mut metadata = values.next()?.ok()?;
    let mut at = 24 + values.byte_offset();
    let mut sections = Vec::new();
    for listed in metadata.get_mut("sections")?.as_array_mut()? {
        at = at.next_multiple_of(64);
        let section = bytes.get(at..at.checked_add(listed.get("length")?.as_u64()? as usize)?)?;
        listed["checksum"] = format!("{:016x}", xxh3_64(section)).into();
        at += section.len();
        sections.push(section);
    }
    let metadata = metadata.to_string().into_bytes();
    let mut file = [
        &bytes[..12],
        &(metadata.len() as u32).to_le_bytes(),
        &xxh3_64(&metadata).to_le_bytes(),
        &metadata,
    ]
    .concat();
    for section in sections {
        file.resize(file.len().next_multiple_of(64), 0);
        file.extend_from_slice(section);
    }
    Some(file)
}

/// An ARPA file. One that is accepted can be written again.
pub fn arpa(bytes: &[u8]) -> Result<()> {
    with_file(bytes, |path| {
        let model = LanguageModel::open(path)?;
        exercise(&model);
        model.save(path.with_extension("arpa")).unwrap();
        Ok(())
    })
}

fn rows(bytes: &[u8], format: Format) -> Result<()> {
    with_file(bytes, |path| {
        let mut options = ReadOptions::default();
        options.format = Some(format);
        options.skip_bad_rows = bytes.len().is_multiple_of(2);
        let dataset = Dataset::open([path], options)?;
        let mut training = TrainOptions::default();
        training.method = Method::Multinomial;
        let classifier = Classifier::train(&dataset, &training)
            .or_else(|_| Classifier::train(&Dataset::from_labelled([("a", "b")]), &training))?;
        let output = path.with_extension("csv");
        tallygram::corpus::write_predictions(
            &classifier,
            &dataset,
            PredictOptions::default(),
            output,
            &Default::default(),
        )
        .map(drop)
    })
}

/// fastText's labelled lines.
pub fn fasttext(bytes: &[u8]) -> Result<()> {
    rows(bytes, Format::FastText)
}

/// CSV and TSV.
pub fn table(bytes: &[u8]) -> Result<()> {
    rows(
        bytes,
        if bytes.len().is_multiple_of(3) {
            Format::Tsv
        } else {
            Format::Csv
        },
    )
}

/// JSON Lines and arrays.
pub fn json(bytes: &[u8]) -> Result<()> {
    rows(
        bytes,
        if bytes.len().is_multiple_of(3) {
            Format::Json
        } else {
            Format::JsonLines
        },
    )
}

/// Mailboxes.
pub fn mbox(bytes: &[u8]) -> Result<()> {
    rows(bytes, Format::Mail)
}

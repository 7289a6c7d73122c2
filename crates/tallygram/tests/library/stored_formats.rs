//! Models stored by each format version must open in every later release. Never regenerate a
//! fixture once its version is released; `fixtures/README.md` says how each was made.

use serde_json::Value;
use tallygram::classify::{Classifier, PredictOptions};
use tallygram::lm::LanguageModel;
use tallygram::{Error, Model, OpenOptions};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::{FORMAT_1_MODELS, fixture};

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn format_1_language_models() {
    for name in ["language-model", "compact"] {
        check_language_model(
            &LanguageModel::open(fixture(&format!("format-1/{name}.tgm"))).unwrap(),
        );
    }
}

#[test]
#[cfg(feature = "tokenizer-json")]
fn format_1_subwords() {
    let model = LanguageModel::open(fixture("subwords-1.tgm")).unwrap();
    assert_near(
        model.score("a, z").log10_probability,
        (0.5f64 * 0.25 * 0.25 * 0.25).log10(),
    );
}

fn check_language_model(model: &LanguageModel) {
    assert_eq!(model.ngram_counts(), [14, 21, 20]);
    // Ten words follow "a", so its block is a hash table. All discounts are the fallback ones.
    // The adjusted unigram counts are 1 for "a" and each of the ten words after it, and 10 for </s>.
    let spread: f64 = (11.0 * 0.5 + 1.5) / 21.0 / 13.0;
    let word = 0.5 / 21.0 + spread;
    let end = 8.5 / 21.0 + spread;
    let first = 8.5 / 10.0 + 1.5 / 10.0 * word;
    let second = 0.05 + 0.5 * (0.05 + 0.5 * word);
    let third = 0.5 + 0.5 * (0.5 + 0.5 * end);
    for last in "b c d e f g h i j a-word-longer-than-its-key".split(' ') {
        assert_near(
            model.score(&format!("A {last}")).log10_probability,
            (first * second * third).log10(),
        );
    }
    assert_near(
        model.score("a zzz").log10_probability,
        (first * 0.25 * spread * end).log10(),
    );
}

#[test]
fn format_1_classifiers() {
    for name in ["multinomial", "per-class"] {
        let model = Classifier::open(fixture(&format!("format-1/{name}.tgm"))).unwrap();
        let prediction = model.predict("Chinese Chinese Chinese Tokyo Japan");
        assert_eq!(prediction.label(), Some("c"));
        assert_near(prediction.probability(), 0.68976);
    }
}

/// No formula gives an SVM's weights, so these probabilities are those that the writing release gave.
#[test]
fn format_1_linear_classifiers() {
    let model = Classifier::open(fixture("format-1/linear-binary.tgm")).unwrap();
    assert_eq!(
        ["ab", "abx", "cd"].map(|text| model.predict(text).label()),
        [Some("x"), Some("x"), Some("y")]
    );
    assert_near(model.predict("ab").probability(), 0.93219);

    let model = Classifier::open(fixture("format-1/linear.tgm")).unwrap();
    let mut predictor = model.predictor(PredictOptions::default());
    assert_eq!(predictor.predict("é17 w17").label(), Some("c17"));
    assert_near(predictor.predict("é17 w17").probability(), 0.92161);
    predictor.set_columns([("sender", "S23")]).unwrap();
    assert_eq!(predictor.predict("").label(), Some("c23"));
}

#[test]
fn format_1_multi_label_classifier() {
    let model = Classifier::open(fixture("format-1/multi-label.tgm")).unwrap();
    let mut predictor = model.predictor(PredictOptions::default());
    // For "y": a has odds 2 · (2/6) / (1/4), and b has odds 1/2 · (2/5) / (1/5).
    assert_near(predictor.probabilities("y")[0], 8.0 / 11.0);
    assert_near(predictor.probabilities("y")[1], 0.5);
}

#[test]
fn format_2_folded_classifier() {
    let path = fixture("format-2/folded.tgm");
    assert_eq!(std::fs::read(&path).unwrap()[8..12], 2u32.to_le_bytes());
    let model = Classifier::open(path).unwrap();
    // Class a has the 4 tokens "it ' s fine", and b the 2 tokens "คืน เงิน", of 6 words in all.
    // A word of a has 2/10 there and 1/8 in b, and a word of b has 2/8 there and 1/10 in a.
    for (text, label, probability) in [("Ｆi\u{AD}ne", "a", 8.0 / 13.0), ("ขอเงิน", "b", 5.0 / 7.0)]
    {
        let prediction = model.predict(text);
        assert_eq!(prediction.label(), Some(label));
        assert_near(prediction.probability(), probability);
    }
}

#[test]
fn format_2_model_of_prose() {
    let path = fixture("format-2/prose.tgm");
    assert_eq!(std::fs::read(&path).unwrap()[8..12], 2u32.to_le_bytes());
    let score = LanguageModel::open(path)
        .unwrap()
        .score("Zoë is\nout. Dr. Zoe is 5!");
    // ZOE IS OUT </s> and DR ZOE IS <unk> </s>.
    assert_eq!((score.sentences, score.tokens, score.oovs), (2, 9, 1));
}

#[test]
fn format_2_adjusted_classifiers() {
    let path = fixture("format-2/adjusted.tgm");
    assert_eq!(std::fs::read(&path).unwrap()[8..12], 2u32.to_le_bytes());
    let model = Classifier::open(path).unwrap();
    assert_eq!(model.note().as_deref(), Some("two steps"));
    // A class's own word has 2/7 there, and any other word 1/7.
    assert_eq!(model.predict("red").label(), Some("animal"));
    assert_near(model.predict("red").probability(), 4.0 / 5.0);
    assert_eq!(model.predict("tall oak").label(), None);
    assert_near(model.predict("tall oak").probability(), 4.0 / 6.0);
    assert!(model.only(["tree"]).unwrap().to_bytes().is_err());

    let wrapped = Classifier::open(fixture("format-2/fasttext.tgm")).unwrap();
    let original = Classifier::open(fixture("fasttext/dense.bin")).unwrap();
    let probability = |model: &Classifier, label: &str| {
        let place = model
            .labels()
            .iter()
            .position(|other| other == label)
            .unwrap();
        model
            .predictor(PredictOptions::default())
            .probabilities("my invoice")[place]
    };
    assert_eq!(
        probability(&wrapped, "money"),
        probability(&original, "billing")
    );
}

/// A model's file in pieces, as `docs/model-format.md` lays it out.
#[derive(Clone)]
struct StoredFile {
    version: u32,
    metadata: Value,
    /// From the start of the first section on.
    sections: Vec<u8>,
}

impl StoredFile {
    fn of_fixture(name: &str) -> Self {
        let file = std::fs::read(fixture(&format!("format-1/{name}.tgm"))).unwrap();
        let u32_at = |offset: usize| u32::from_le_bytes(*file[offset..].first_chunk().unwrap());
        let metadata_end = 24 + u32_at(12) as usize;
        Self {
            version: u32_at(8),
            metadata: serde_json::from_slice(&file[24..metadata_end]).unwrap(),
            sections: file[metadata_end.next_multiple_of(64)..].to_vec(),
        }
    }

    fn open(&self) -> tallygram::Result<Model> {
        let metadata = self.metadata.to_string().into_bytes();
        let mut file = b"\x89TGM\r\n\x1A\n".to_vec();
        file.extend(self.version.to_le_bytes());
        file.extend((metadata.len() as u32).to_le_bytes());
        file.extend(xxh3_64(&metadata).to_le_bytes());
        file.extend(metadata);
        file.resize(file.len().next_multiple_of(64), 0);
        file.extend(&self.sections);
        Model::from_bytes(file, &OpenOptions::default())
    }
}

/// Adds the JSON pointer of every object within `value`, whose own is `pointer`.
fn find_objects(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        // The keys of the dictionaries are the user's own names.
        Value::Object(object) if !pointer.ends_with("/dictionaries") => {
            for (key, inner) in object {
                find_objects(inner, format!("{pointer}/{key}"), found);
            }
            found.push(pointer);
        }
        Value::Array(items) => {
            for (index, inner) in items.iter().enumerate() {
                find_objects(inner, format!("{pointer}/{index}"), found);
            }
        }
        _ => {}
    }
}

#[test]
fn an_unknown_key_at_any_level_needs_a_newer_release() {
    let mut not_refused = Vec::new();
    for name in FORMAT_1_MODELS {
        let original = StoredFile::of_fixture(name);
        original.open().unwrap();
        let mut pointers = Vec::new();
        find_objects(&original.metadata, String::new(), &mut pointers);
        for pointer in pointers {
            let mut file = original.clone();
            file.metadata.pointer_mut(&pointer).unwrap()["novelty"] = true.into();
            match file.open() {
                Err(Error::Newer { found, .. }) if found.contains("novelty") => {}
                _ => not_refused.push(format!("{name}: {pointer}")),
            }
        }
    }
    assert!(not_refused.is_empty(), "{not_refused:#?}");
}

#[test]
fn an_unknown_version_or_rule_needs_a_newer_release() {
    let mut file = StoredFile::of_fixture("language-model");
    file.version = u32::MAX;
    assert!(matches!(file.open(), Err(Error::Newer { .. })));

    let mut file = StoredFile::of_fixture("language-model");
    file.metadata["model"]["tokenizer"]["splitting"] = "words-99".into();
    assert!(matches!(file.open(), Err(Error::Newer { .. })));
}

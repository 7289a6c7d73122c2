//! Models of any kind, from files and from bytes.

use std::fs;

use serde_json::json;
use tallygram::classify::Classifier;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{Cancellation, Case, Error, ErrorKind, JobContext, Model, OpenOptions};
use tempfile::TempDir;

use crate::support::{FORMAT_1_MODELS, fixture, saved};

const TEXT: &str = "a b Chinese Tokyo x y ab é17 up";

/// A language model's score of [`TEXT`], or the probability of a classifier's best label.
fn result_of(model: &Model) -> f64 {
    model.by_kind(
        |language| language.score(TEXT).log10_probability,
        |classifier| classifier.predict(TEXT).probability(),
        |index| index.count(TEXT) as f64,
    )
}

fn from_bytes(bytes: impl AsRef<[u8]>) -> tallygram::Result<Model> {
    Model::from_bytes(bytes, &OpenOptions::default())
}

fn language_model() -> LanguageModel {
    LanguageModel::open(fixture("format-1/language-model.tgm")).unwrap()
}

fn as_kenlm(model: &LanguageModel) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("m.bin");
    let mut options = SaveOptions::default();
    options.format = Some(OutputFormat::Kenlm);
    model.save_with(&path, &options).unwrap();
    fs::read(path).unwrap()
}

#[test]
fn native_models_go_to_bytes_and_back_from_any_alignment() {
    for name in FORMAT_1_MODELS {
        let path = fixture(&format!("format-1/{name}.tgm"));
        let file = fs::read(&path).unwrap();
        let opened = Model::open(&path).unwrap();
        assert_eq!(opened.to_bytes().unwrap(), file, "{name}");

        let shifted = [&[0][..], &file].concat();
        let copied = from_bytes(&shifted[1..]).unwrap();
        assert_eq!(result_of(&copied), result_of(&opened), "{name}");
        assert_eq!(copied.to_bytes().unwrap(), file, "{name}");
    }
}

#[test]
fn every_format_and_compression_opens_from_bytes_as_from_a_file() {
    let files = [
        ("tallygram", saved(&language_model(), "m.tgm")),
        ("arpa", saved(&language_model(), "m.arpa")),
        ("kenlm-probing", as_kenlm(&language_model())),
        ("fasttext", crate::fasttext::tiny(3)),
    ];
    let folder = TempDir::new().unwrap();
    // Any temporary file would fail.
    let job = JobContext::new().with_temp_dir(folder.path().join("absent"));
    for (format, content) in files {
        for name in ["m", "m.gz", "m.zst", "m.xz", "m.bz2"] {
            let path = folder.path().join(name);
            tallygram::write_output(&path, &content).unwrap();
            let expected = result_of(&Model::open(&path).unwrap());

            let bytes = fs::read(&path).unwrap();
            let model = Model::from_bytes_in(bytes, &OpenOptions::default(), &job).unwrap();
            assert_eq!(model.format(), format);
            assert_eq!(result_of(&model), expected, "{format} in {name}");

            let again = from_bytes(model.to_bytes().unwrap()).unwrap();
            assert_eq!(result_of(&again), expected, "{format} in {name}");
        }
    }
}

#[test]
fn unfit_bytes_are_refused_for_their_reason() {
    let language = fs::read(fixture("format-1/language-model.tgm")).unwrap();
    let classifier = fs::read(fixture("format-1/multinomial.tgm")).unwrap();
    let kind_of = |bytes: &[u8]| from_bytes(bytes).unwrap_err().kind();
    assert_eq!(kind_of(b"text,label\n"), ErrorKind::WrongFormat);
    for length in [0, 2, 30, language.len() - 1] {
        assert_eq!(kind_of(&language[..length]), ErrorKind::DamagedModel);
    }

    let mut options = OpenOptions::default();
    let error = Classifier::from_bytes(&language, &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongKindOfModel);
    let error = LanguageModel::from_bytes(&classifier, &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongKindOfModel);

    options.case = Some(Case::Keep);
    let error = Model::from_bytes(&language, &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
}

#[test]
fn only_the_forms_with_a_context_say_why_a_file_is_refused() {
    let path = fixture("format-1/compact.tgm");
    let outcome = Classifier::open_in(&path, &OpenOptions::default(), &JobContext::new());
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::WrongKindOfModel);
    let outcome = Classifier::open(&path);
    assert!(matches!(outcome, Err(Error::Unusable { .. })));
}

#[test]
fn a_compressed_model_is_copied_to_the_jobs_folder_unless_it_is_cancelled() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("m.tgm.gz");
    language_model().save(&path).unwrap();
    let open = |job: JobContext| Model::open_in(&path, &OpenOptions::default(), &job);
    open(JobContext::new().with_temp_dir(folder.path())).unwrap();

    let error = open(JobContext::new().with_temp_dir(folder.path().join("absent"))).unwrap_err();
    assert!(error.to_string().contains("absent"), "{error}");

    let cancellation = Cancellation::new();
    cancellation.cancel();
    let outcome = open(JobContext::new().with_cancellation(cancellation));
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

/// The figures follow from the texts in `fixtures/make.sh`. They are compared as text, since the
/// order of the keys is kept too.
#[test]
fn a_description_is_one_flat_object() {
    let expected = json!({
        "kind": "language-model", "order": 3, "smoothing": "kneser-ney", "normalized": true,
        "compact": false, "boundaries": true, "sentences": 10, "tokens": 30, "vocabulary": 14,
        "ngrams": [14, 21, 20], "tokenizer": "whitespace", "case": "lower", "normalize": null,
        "note": null,
    });
    let found = serde_json::to_string(&language_model().describe()).unwrap();
    assert_eq!(found, expected.to_string());

    let classifier = Model::open(fixture("format-1/multinomial.tgm")).unwrap();
    let found = serde_json::to_string(&classifier.describe()).unwrap();
    let start = r#"{"kind":"classifier","method":"multinomial","#;
    assert!(found.starts_with(start), "{found}");
    let end = json!({
        "multi_label": false, "documents": 4, "vocabulary": 6, "text_columns": ["text"],
        "label_column": "label", "weight_column": null, "category_columns": [], "number_columns": [],
        "labels": ["c", "j"], "label_documents": [3, 1], "min_probability": null,
        "tokenizer": "words", "case": "lower", "normalize": null, "note": null,
    });
    assert!(found.ends_with(&end.to_string()[1..]), "{found}");
}

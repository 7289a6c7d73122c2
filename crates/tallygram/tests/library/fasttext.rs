//! fastText's files: one that is small enough to work by hand, and some that fastText itself made.

use std::path::Path;

use tallygram::classify::{Classifier, PredictOptions};
use tallygram::{Error, Model, OpenOptions};

const HIERARCHICAL_SOFTMAX: i32 = 1;
const SOFTMAX: i32 = 3;
const ONE_VS_ALL: i32 = 4;

/// Where the header has the file's version.
const VERSION_AT: usize = 4;
/// Where it has the kind of model.
const MODEL_AT: usize = 36;

/// One dimension; the words `</s>`, `up` and `down` with the rows 0, 4 and -2; three labels with the
/// output rows 1, 0 and -1.
pub fn tiny(loss: i32) -> Vec<u8> {
    let signature_and_version = [793_712_314, 12];
    // dim, ws, epoch, minCount, neg, wordNgrams, loss, model, bucket, minn, maxn, lrUpdateRate
    let settings = [1, 5, 5, 1, 5, 1, loss, 3, 0, 0, 0, 100];
    let sampling_threshold = 0f64;
    let entries_words_and_labels = [6, 3, 3];
    let tokens_and_pruned_pairs = [9, -1];

    let mut file = Vec::new();
    file.extend(signature_and_version.map(i32::to_le_bytes).as_flattened());
    file.extend(settings.map(i32::to_le_bytes).as_flattened());
    file.extend(sampling_threshold.to_le_bytes());
    file.extend(
        entries_words_and_labels
            .map(i32::to_le_bytes)
            .as_flattened(),
    );
    file.extend(tokens_and_pruned_pairs.map(i64::to_le_bytes).as_flattened());
    let words = [("</s>", 9), ("up", 2), ("down", 1)];
    let labels = [("__label__a", 5), ("__label__b", 3), ("__label__c", 1)];
    for (is_label, entries) in [(false, words), (true, labels)] {
        for (spelling, count) in entries {
            file.extend(spelling.bytes().chain([0]));
            file.extend(i64::to_le_bytes(count));
            file.push(is_label.into());
        }
    }
    for rows in [[0.0, 4.0, -2.0], [1.0, 0.0, -1.0]] {
        let is_quantised = false;
        file.push(is_quantised.into());
        file.extend([3, 1].map(i64::to_le_bytes).as_flattened());
        file.extend(rows.map(f32::to_le_bytes).as_flattened());
    }
    file
}

fn open(bytes: &[u8], imitate_fasttext: bool) -> tallygram::Result<Classifier> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.bin");
    std::fs::write(&path, bytes).unwrap();
    let mut options = OpenOptions::default();
    options.imitate_fasttext = imitate_fasttext;
    match Model::open_with(&path, &options)? {
        Model::Classifier(model) => Ok(*model),
        _ => panic!("it is not a classifier"),
    }
}

#[test]
fn each_loss_follows_its_formula() {
    // Only `up` and `</s>` count, so the hidden value is 2, and the logits are 2, 0 and -2.
    let text = "up __label__c other </s> down";
    let odds = 2f64.exp();
    let sum = odds + 1.0 + 1.0 / odds;
    let sigmoid = odds / (1.0 + odds);
    // The tree joins c and b first, and then that node and a.
    let by_tree = [0.5, sigmoid / 2.0, (1.0 - sigmoid) / 2.0];
    for (loss, expected) in [
        (SOFTMAX, [odds / sum, 1.0 / sum, 1.0 / odds / sum]),
        (ONE_VS_ALL, [sigmoid, 0.5, 1.0 - sigmoid]),
        (HIERARCHICAL_SOFTMAX, by_tree),
    ] {
        let model = open(&tiny(loss), false).unwrap();
        assert_eq!(model.labels(), ["a", "b", "c"]);
        let mut predictor = model.predictor(PredictOptions::default());
        for (found, expected) in predictor.probabilities(text).iter().zip(expected) {
            assert!((found - expected).abs() < 1e-6, "{loss}: {found}");
        }
    }
}

#[test]
fn shares_sum_to_the_logarithm_of_the_probability() {
    for loss in [SOFTMAX, ONE_VS_ALL, HIERARCHICAL_SOFTMAX] {
        let explanation = open(&tiny(loss), false).unwrap().explain("up down up");
        let class = &explanation.classes[0];
        let sum: f64 = class.features.iter().map(|feature| feature.share).sum();
        assert!((sum - class.probability.ln()).abs() < 1e-9, "{loss}: {sum}");
    }
}

#[test]
fn imitation_keeps_the_prefix_and_the_offset() {
    let model = open(&tiny(HIERARCHICAL_SOFTMAX), true).unwrap();
    let prediction = model.predict("up");
    assert_eq!(prediction.label(), Some("__label__a"));
    assert!((prediction.probability() - 0.50001).abs() < 1e-9);
}

#[test]
fn a_fasttext_model_cannot_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let model = open(&tiny(SOFTMAX), false).unwrap();
    assert!(model.save(folder.path().join("model.tgm")).is_err());
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    let file = tiny(SOFTMAX);
    for length in 0..file.len() {
        assert!(open(&file[..length], false).is_err(), "{length}");
    }
}

#[test]
fn word_vectors_and_unknown_versions_are_refused() {
    for (at, value, cause) in [
        (MODEL_AT, 1, "word vectors"),
        (VERSION_AT, 13, "version 13"),
    ] {
        let mut file = tiny(SOFTMAX);
        file[at] = value;
        let error = open(&file, false).unwrap_err();
        assert!(matches!(error, Error::Unusable { .. }), "{error:?}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Compares with what `fasttext predict-prob` printed. `fixtures/fasttext/make.sh` has the settings.
fn assert_predicts_as_fasttext(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/fasttext");
    let model = open(&std::fs::read(folder.join(name)).unwrap(), true).unwrap();
    let texts = std::fs::read_to_string(folder.join("texts.txt")).unwrap();
    let printed = std::fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap();
    assert_eq!(texts.lines().count(), printed.lines().count());

    let mut predictor = model.predictor(PredictOptions::default());
    for (text, line) in texts.lines().zip(printed.lines()) {
        let probabilities = predictor.probabilities(text);
        let fields: Vec<&str> = line.split(' ').collect();
        assert!(fields.len() >= 2, "fastText gave no label for {text:?}");
        for pair in fields.chunks(2) {
            let label = model.labels().iter().position(|label| label == pair[0]);
            let found = probabilities[label.unwrap()];
            let expected: f64 = pair[1].parse().unwrap();
            // fastText prints six digits, and rounds each step to single precision.
            let is_near = (found - expected).abs() < 2e-5 * expected + 2e-7;
            assert!(is_near, "{text:?}: {found} for {pair:?}");
        }
    }
}

#[test]
fn dense_rows_with_word_pairs_and_sigmoids_predict_as_fasttext() {
    assert_predicts_as_fasttext("dense.bin");
}

#[test]
fn quantised_norms_with_subwords_and_word_triples_predict_as_fasttext() {
    assert_predicts_as_fasttext("norms.ftz");
}

#[test]
fn pruned_rows_with_hierarchical_softmax_predict_as_fasttext() {
    assert_predicts_as_fasttext("pruned-tree.ftz");
}

#[test]
fn a_quantised_output_matrix_predicts_as_fasttext() {
    assert_predicts_as_fasttext("quantised-output.ftz");
}

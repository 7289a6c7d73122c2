//! Models stored by each format version must open in every later release. Never regenerate a
//! fixture once its version is released; `fixtures/README.md` says how each was made.

use tallygram::classify::{Classifier, PredictOptions};
use tallygram::lm::LanguageModel;

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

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
    let (word, end) = (0.5 / 21.0 + spread, 8.5 / 21.0 + spread);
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

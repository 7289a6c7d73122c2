//! SentencePiece models, against what Google's library makes of the same texts.

use std::fs;

use serde::Deserialize;
use tallygram::lm::{LanguageModel, Smoothing};
use tallygram::{Case, OpenOptions, Splitting, Subwords, Tokenizer};

use crate::support::{fixture, options, train};

/// A line of `pieces.jsonl`.
#[derive(Deserialize)]
struct Expected {
    model: String,
    text: String,
    pieces: Vec<String>,
}

fn expected_of(model: &str) -> Vec<Expected> {
    let lines = fs::read_to_string(fixture("subwords/pieces.jsonl")).unwrap();
    let all = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let cases: Vec<Expected> = all.filter(|case: &Expected| case.model == model).collect();
    assert!(!cases.is_empty());
    cases
}

fn tokenizer_of(model: &str) -> Tokenizer {
    let subwords = Subwords::open(fixture(&format!("subwords/{model}"))).unwrap();
    Tokenizer::new(Splitting::Subwords(subwords), Case::Keep)
}

#[track_caller]
fn assert_cuts_as(tokenizer: &Tokenizer, model: &str) {
    for case in expected_of(model) {
        assert_eq!(tokenizer.tokenize(&case.text), case.pieces, "{model}");
    }
}

#[test]
fn pieces_are_those_of_sentencepiece() {
    let plain = ["unigram", "bpe", "byte-fallback"];
    for name in plain
        .iter()
        .chain(&["bpe-symbols", "unigram-symbols", "char", "word"])
    {
        let model = &format!("{name}.model");
        assert_cuts_as(&tokenizer_of(model), model);
    }
}

/// `plain-symbols.tgm` is release 0.1.0's model of the line `<url>`, cut by `bpe-symbols.model`.
#[test]
fn a_model_that_was_trained_with_split_symbols_keeps_its_pieces() {
    let mut options = OpenOptions::default();
    options.splitting = Some(tokenizer_of("bpe-symbols.model").splitting().clone());
    let model = LanguageModel::open_with(fixture("subwords/plain-symbols.tgm"), &options).unwrap();
    let pieces = model.tokenizer().tokenize("<url>");
    assert!(pieces.len() > 2, "{pieces:?}");
    assert_eq!(model.score("<url>").oovs, 0);
}

#[test]
fn a_stored_model_carries_its_tokeniser() {
    let case = expected_of("bpe.model").remove(0);
    let mut options = options(2, Smoothing::Mle);
    options.tokenizer = tokenizer_of("bpe.model");
    let bytes = train(&[case.text], &options).to_bytes().unwrap();

    let model = LanguageModel::from_bytes(bytes, &OpenOptions::default()).unwrap();
    assert_eq!(model.training_tokens(), Some(case.pieces.len() as u64 + 1));
    assert_cuts_as(model.tokenizer(), "bpe.model");
}

//! KenLM's own files, against what its `query` says of them. `fixtures/kenlm/make.sh` makes both.

use std::fs;

use tallygram::lm::{Decoder, LanguageModel, OutputFormat, SaveOptions, ScoreOptions, Word};
use tallygram::{Error, ErrorKind, JobContext, Model, OpenOptions};
use tempfile::TempDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/kenlm");
const ALL: [&str; 5] = ["probing", "trie", "quantised", "compressed", "wordless"];
const TRIES_WITH_WORDS: [&str; 3] = ["trie", "quantised", "compressed"];

/// A word's log10 probability is a sum of up to four `f32` values, in an order that may differ.
const TOLERANCE: f64 = 1e-5;

/// What `query` says of one token.
struct Expected {
    word: String,
    number: u32,
    ngram_length: usize,
    log10_probability: f64,
}

impl Expected {
    /// From `word=NUMBER LENGTH LOG10`.
    fn parse(field: &str) -> Self {
        let (word, values) = field.split_once('=').unwrap();
        let values: Vec<&str> = values.split(' ').collect();
        Self {
            word: word.to_owned(),
            number: values[0].parse().unwrap(),
            ngram_length: values[1].parse().unwrap(),
            log10_probability: values[2].parse().unwrap(),
        }
    }

    fn is_unknown(&self) -> bool {
        self.number == 0
    }

    #[track_caller]
    fn assert_scored(&self, log10_probability: f64, name: &str) {
        assert!(
            (log10_probability - self.log10_probability).abs() < TOLERANCE,
            "{name}, {}: {log10_probability} for {}",
            self.word,
            self.log10_probability
        );
    }
}

/// The tokens of each sentence, of which the last is `</s>`.
fn expected(name: &str) -> Vec<Vec<Expected>> {
    let scores = fs::read_to_string(format!("{FIXTURES}/{name}.scores")).unwrap();
    let mut sentences = Vec::new();
    for line in scores.lines() {
        let (tokens, _total) = line.rsplit_once('\t').unwrap();
        sentences.push(tokens.split('\t').map(Expected::parse).collect());
    }
    sentences
}

/// The words before the last of `tokens`.
fn text_before_last(tokens: &[Expected]) -> String {
    let earlier = &tokens[..tokens.len() - 1];
    let words: Vec<&str> = earlier.iter().map(|token| token.word.as_str()).collect();
    words.join(" ")
}

fn open(name: &str) -> LanguageModel {
    LanguageModel::open(format!("{FIXTURES}/{name}.bin")).unwrap()
}

fn assert_scorer_agrees(model: &LanguageModel, name: &str) {
    // Repeated, the sentences fill several of the scorer's windows, which then end at many places.
    let sentences = expected(name);
    let repeated = sentences.iter().cycle().take(30 * sentences.len());
    let texts = repeated.clone().map(|tokens| text_before_last(tokens));
    let scores = model.scorer(ScoreOptions::default()).score_batch(texts);
    assert_eq!(scores.len(), 30 * sentences.len());
    for (score, tokens) in scores.iter().zip(repeated) {
        let total: f64 = tokens.iter().map(|token| token.log10_probability).sum();
        let oovs = tokens.iter().filter(|token| token.is_unknown()).count();
        assert!(
            (score.log10_probability - total).abs() < TOLERANCE * tokens.len() as f64,
            "{name}: {score:?} for {total}"
        );
        assert_eq!(score.tokens, tokens.len() as u64);
        assert_eq!(score.oovs, oovs as u64);
    }
}

fn assert_decoder_agrees(model: &LanguageModel, name: &str) {
    let decoder: Decoder = model.decoder().unwrap();
    for tokens in expected(name) {
        let mut state = decoder.sentence_start();
        for token in tokens {
            let word = decoder.word(&token.word);
            let step = decoder.step(state, word);
            token.assert_scored(step.log10_probability.into(), name);
            assert_eq!(step.ngram_length, token.ngram_length, "{name}");
            assert_eq!(word == Word::UNKNOWN, token.is_unknown(), "{name}");
            state = step.state;
        }
    }
}

#[test]
fn the_sentences_have_unknown_words_and_matches_of_every_length() {
    let tokens: Vec<Expected> = expected("trie").into_iter().flatten().collect();
    assert!(tokens.iter().any(Expected::is_unknown));
    for length in 1..=4 {
        assert!(tokens.iter().any(|token| token.ngram_length == length));
    }
}

#[test]
fn the_scorer_agrees_with_query() {
    for name in ALL {
        assert_scorer_agrees(&open(name), name);
    }
}

#[test]
fn the_decoder_agrees_with_query() {
    for name in ALL {
        let model = open(name);
        assert_decoder_agrees(&model, name);
        let decoder: Decoder = model.decoder().unwrap();
        for token in expected(name).iter().flatten() {
            assert_eq!(decoder.number(decoder.word(&token.word)), token.number);
        }
    }
}

#[test]
fn explanations_agree_with_query() {
    for name in ALL {
        let model = open(name);
        for tokens in expected(name) {
            let factors = model.explain(&text_before_last(&tokens), ScoreOptions::default());
            assert_eq!(factors.len(), tokens.len());
            for (factor, token) in factors.iter().zip(&tokens) {
                token.assert_scored(factor.log10_probability, name);
                assert_eq!(factor.context.len() + 1, token.ngram_length);
            }
        }
    }
}

#[test]
fn next_words_agree_with_query() {
    for name in ["probing", "compressed"] {
        let model = open(name);
        for tokens in expected(name) {
            for (index, token) in tokens.iter().enumerate() {
                let history = text_before_last(&tokens[..=index]);
                let spelling = if token.is_unknown() {
                    "<unk>"
                } else {
                    &token.word
                };
                let all = model.next_words(&history, usize::MAX).unwrap();
                let next = all.iter().find(|next| next.word == spelling).unwrap();
                token.assert_scored(next.probability.log10(), name);
            }
        }
    }
}

#[test]
fn a_converted_trie_agrees_with_query() {
    let folder = TempDir::new().unwrap();
    for name in TRIES_WITH_WORDS {
        let trie = open(name);
        for (extension, format) in [("tgm", "tallygram"), ("arpa", "arpa")] {
            let path = folder.path().join(format!("{name}.{extension}"));
            trie.save(&path).unwrap();
            assert_eq!(Model::open(&path).unwrap().format(), format);
            let converted = LanguageModel::open(&path).unwrap();
            assert_eq!(converted.ngram_counts(), trie.ngram_counts());
            assert_scorer_agrees(&converted, name);
            assert_decoder_agrees(&converted, name);
        }
    }
}

/// The bytes of `model` as a trie, with the options that `choose` sets.
fn written_trie(model: &LanguageModel, choose: impl Fn(&mut SaveOptions)) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("written.bin");
    let mut options = SaveOptions::default();
    options.format = Some(OutputFormat::KenlmTrie);
    choose(&mut options);
    model.save_with(&path, &options).unwrap();
    fs::read(path).unwrap()
}

fn fixture_bytes(name: &str) -> Vec<u8> {
    fs::read(format!("{FIXTURES}/{name}.bin")).unwrap()
}

#[test]
fn an_exact_trie_has_the_bytes_of_build_binary() {
    let model = open("trie");
    assert!(written_trie(&model, |_| ()) == fixture_bytes("trie"));
    let compressed = written_trie(&model, |options| options.kenlm.pointer_bits = Some(64));
    assert!(compressed == fixture_bytes("compressed"));
}

#[test]
fn a_quantised_trie_has_the_size_of_build_binary_and_rounds_less() {
    let model = open("trie");
    let quantised = written_trie(&model, |options| {
        options.kenlm.probability_bits = Some(6);
        options.kenlm.backoff_bits = Some(5);
    });
    let wordless = written_trie(&model, |options| {
        options.kenlm.probability_bits = Some(7);
        options.kenlm.backoff_bits = Some(3);
        options.kenlm.pointer_bits = Some(3);
        options.kenlm.omit_words = true;
    });
    for (name, bytes) in [("quantised", quantised), ("wordless", wordless)] {
        assert_eq!(bytes.len(), fixture_bytes(name).len());
        let written = LanguageModel::from_bytes(bytes, &OpenOptions::default()).unwrap();
        let (mut our_error, mut their_error) = (0.0, 0.0);
        for (exact, rounded) in expected("trie").iter().zip(expected(name)) {
            let factors = written.explain(&text_before_last(exact), ScoreOptions::default());
            for ((exact, theirs), ours) in exact.iter().zip(rounded).zip(factors) {
                assert_eq!(ours.context.len() + 1, exact.ngram_length);
                our_error += (ours.log10_probability - exact.log10_probability).powi(2);
                their_error += (theirs.log10_probability - exact.log10_probability).powi(2);
            }
        }
        assert!(
            our_error <= their_error,
            "{name}: {our_error} for {their_error}"
        );
    }
}

#[test]
fn a_file_that_lacks_its_ngrams_or_words_cannot_be_converted() {
    for (name, cause) in [
        ("probing", "only hashes"),
        ("wordless", "without its words"),
    ] {
        let error = open(name).to_compact_in(&JobContext::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains(cause), "{error}");
    }
    let wordless = open("wordless");
    assert!(matches!(wordless.words(), Err(Error::Unusable { .. })));
}

#[test]
fn a_file_that_is_cut_off_is_damaged() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("cut.bin");
    for name in ALL {
        let bytes = fixture_bytes(name);
        for length in [40, 100, 200, bytes.len() / 2] {
            fs::write(&path, &bytes[..length]).unwrap();
            let error = Model::open(&path).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::DamagedModel, "{name}: {error}");
        }
    }
}

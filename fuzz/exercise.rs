//! Feeds arbitrary bytes to each parser, and uses whatever it accepts. An error is a fine outcome;
//! a panic, a hang or a broken promise is not. The library's tests call these functions too.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use tallygram::classify::{Classifier, Method, PredictOptions, TrainOptions};
use tallygram::corpus;
use tallygram::index::{ChainOptions, Index, OverlapOptions};
use tallygram::input::{Dataset, Format, ReadOptions};
use tallygram::lm::{self, LanguageModel, OutputFormat, Pruning, SaveOptions};
use tallygram::{
    Alphabet, Case, JobContext, Model, Monitor, Result, Splitting, Subwords, Tokenizer,
};
use xxhash_rust::xxh3::xxh3_64;

const TEXT: &str = "a b c a j zzz a-word-longer-than-its-key\nChinese Tokyo x y";

const SOFT_HYPHEN: char = '\u{AD}';

/// Reading is tried in each of these, by the input's length.
const ENCODINGS: [Option<&str>; 5] = [None, None, None, Some("shift_jis"), Some("utf-16le")];

fn with_file(bytes: &[u8], run: impl FnOnce(&Path) -> Result<()> + Send) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, bytes).unwrap();
    on_one_thread(|| run(&path))
}

fn on_one_thread(run: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    static JOB: LazyLock<JobContext> = LazyLock::new(|| JobContext::new().with_threads(1).unwrap());
    JOB.run(run)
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
                for format in [
                    OutputFormat::Arpa,
                    OutputFormat::Kenlm,
                    OutputFormat::KenlmTrie,
                ] {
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
            Model::Index(index) => exercise_index(&index)?,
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

/// An index, whose checksums are made to fit too.
pub fn index(bytes: &[u8]) -> Result<()> {
    let bytes = resealed(bytes).unwrap_or_else(|| bytes.to_vec());
    on_one_thread(|| exercise_index(&Index::from_bytes(&bytes, &Default::default())?))
}

fn exercise_index(index: &Index) -> Result<()> {
    index.describe();
    let own_words = index.words().take(12).collect::<Vec<_>>().join(" ");
    let mut overlap = OverlapOptions::default();
    overlap.order = 2;
    let mut chain = ChainOptions::default();
    for text in [
        TEXT,
        &own_words,
        "a",
        "<s> a b",
        "b </s>",
        &"a b ".repeat(9),
    ] {
        index.search(text, Default::default());
        index.overlap(text, overlap)?;
        index.explain(text, chain)?;
    }
    let mut generate = lm::GenerateOptions::default();
    generate.max_tokens = 10;
    for order in [None, Some(1), Some(2)] {
        chain.order = order;
        index.next_words("a", 1, chain)?;
        index.generate(&generate, chain, &JobContext::new())?.next();
    }
    Ok(())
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
        // Some of the seeds are KenLM's files, which may be impossible to convert.
        if Model::Language(model.clone().into()).format() == "arpa" {
            model.save(path.with_extension("arpa")).unwrap();
        }
        Ok(())
    })
}

fn rows(bytes: &[u8], format: Format) -> Result<()> {
    let mut options = ReadOptions::default();
    options.format = Some(format);
    rows_with(bytes, options)
}

/// Trains on the rows, and writes them again: all with their predictions, and some as they were.
fn rows_with(bytes: &[u8], mut options: ReadOptions) -> Result<()> {
    options.skip_bad_rows = bytes.len().is_multiple_of(2);
    with_file(bytes, |path| {
        let dataset = Dataset::open([path], options)?;
        let classifier = naive_bayes(&dataset)
            .or_else(|_| naive_bayes(&Dataset::from_labelled([("a", "b")])))?;
        let _ = corpus::filter(
            &dataset,
            &[],
            path.with_extension("kept"),
            &Default::default(),
        );
        let output = path.with_extension("csv");
        corpus::write_predictions(
            &classifier,
            &dataset,
            PredictOptions::default(),
            output,
            &Default::default(),
        )?;
        Ok(())
    })
}

fn naive_bayes(dataset: &Dataset) -> Result<Classifier> {
    let mut options = TrainOptions::default();
    options.method = Method::Multinomial;
    Classifier::train(dataset, &options)
}

/// A file whose compression and format only its content tells, in any encoding.
pub fn unnamed(bytes: &[u8]) -> Result<()> {
    let mut options = ReadOptions::default();
    options.encoding = ENCODINGS[bytes.len() % ENCODINGS.len()].map(str::to_owned);
    rows_with(bytes, options)
}

/// Cells of labels, one on each line, which may be lists or objects as JSON or Python writes them.
pub fn labels(bytes: &[u8]) -> Result<()> {
    let cells = String::from_utf8_lossy(bytes);
    let dataset = Dataset::from_labelled(cells.lines().map(|cell| ("a text", cell)));
    on_one_thread(|| {
        for label in naive_bayes(&dataset)?.labels() {
            assert!(!label.is_empty());
        }
        Ok(())
    })
}

/// Any text, through each tokeniser's rule.
pub fn text(bytes: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    for splitting in [Splitting::Folded, Splitting::Words, Splitting::Whitespace] {
        for case in [Case::Lower, Case::Keep] {
            for token in Tokenizer::new(splitting.clone(), case).tokenize(&text) {
                // Stored n-grams have spaces between their tokens.
                assert!(!token.is_empty() && !token.contains(' '), "{token:?}");
            }
        }
    }
    Ok(())
}

/// Prose, which loses no visible character when it is split into sentences.
pub fn prose(bytes: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    let mut options = corpus::PrepareOptions::default();
    options.tokenizer = options.tokenizer.with_sentence_splitting(true);
    let sentences = prepared(&text, &options)?;
    let is_visible = |c: &char| !c.is_whitespace() && !c.is_control() && *c != SOFT_HYPHEN;
    let visible = |text: &str| String::from_iter(text.chars().filter(is_visible));
    // The markers `<s>` and `</s>` around a sentence are dropped.
    if !text.contains("s>") {
        assert_eq!(visible(&sentences), visible(&text));
    }
    Ok(())
}

/// An alphabet's file. What it makes of a text has only its characters.
pub fn alphabet(bytes: &[u8]) -> Result<()> {
    with_file(bytes, |path| {
        let alphabet = Alphabet::open(path)?;
        let characters = alphabet.characters();
        let mut options = corpus::PrepareOptions::default();
        options.tokenizer = options.tokenizer.with_alphabet(Some(alphabet));
        let text = format!("Zoë’s ß-½ 中 {}", String::from_utf8_lossy(bytes));
        for word in prepared(&text, &options)?.split_ascii_whitespace() {
            let is_marker = ["<unk>", "<s>", "</s>"].contains(&word);
            let is_spelled = word.chars().all(|c| characters.contains(c));
            assert!(is_marker || is_spelled, "{word:?} in {characters:?}");
        }
        Ok(())
    })
}

fn prepared(text: &str, options: &corpus::PrepareOptions) -> Result<String> {
    let mut lines = String::new();
    let keep = |block: &str| {
        lines += block;
        Ok(())
    };
    let dataset = Dataset::from_texts([text]);
    on_one_thread(|| corpus::prepare(&dataset, options, keep, &JobContext::new()).map(drop))?;
    Ok(lines)
}

/// A list of phrases to boost. The words after the first of them still sum to 1.
pub fn phrases(bytes: &[u8]) -> Result<()> {
    static MODEL: LazyLock<LanguageModel> = LazyLock::new(|| {
        let mut options = lm::TrainOptions::default();
        options.order = 3;
        options.memory = Some(1 << 30);
        LanguageModel::train(&Dataset::from_texts([TEXT]), &options).unwrap()
    });
    with_file(bytes, |path| {
        let phrases = lm::Phrase::read_all(path)?;
        let boosted = MODEL.boost(&phrases, &JobContext::new())?;
        let first_word = phrases[0].text().split(' ').next().unwrap_or_default();
        let next_words = boosted.next_words(first_word, usize::MAX)?;
        let total: f64 = next_words.iter().map(|next| next.probability).sum();
        assert!((total - 1.0).abs() < 1e-3, "{total}");
        Ok(())
    })
}

/// A closed vocabulary, which may be a table of words with numbers or pronunciations.
pub fn vocabulary(bytes: &[u8]) -> Result<()> {
    let entries = String::from_utf8_lossy(bytes);
    let mut options = lm::TrainOptions::default();
    options.order = 2;
    options.memory = Some(1 << 30);
    options.vocabulary = Some(entries.lines().map(str::to_owned).collect());
    on_one_thread(|| LanguageModel::train(&Dataset::from_texts([TEXT]), &options).map(drop))
}

/// A count file, in any of its layouts. Its length chooses the smoother and whether there are boundaries.
pub fn counts(bytes: &[u8]) -> Result<()> {
    let mut reading = ReadOptions::default();
    reading.skip_bad_rows = bytes.len().is_multiple_of(2);
    let smoothers = lm::Smoothing::NAMES;
    let mut options = lm::TrainOptions::default();
    options.counts = true;
    options.memory = Some(1 << 30);
    options.smoothing = smoothers[bytes.len() / 4 % smoothers.len()].parse()?;
    options.boundaries = bytes.len() % 4 < 2 || options.smoothing == lm::Smoothing::AddK;
    with_file(bytes, |path| {
        let model = LanguageModel::train(&Dataset::open([path], reading)?, &options)?;
        assert!(!model.score(TEXT).log10_probability.is_nan());
        exercise(&model);
        Ok(())
    })
}

/// A SentencePiece model.
pub fn subwords(bytes: &[u8]) -> Result<()> {
    with_file(bytes, |path| {
        let splitting = Splitting::Subwords(Subwords::open(path)?);
        let tokenizer = Tokenizer::new(splitting, Case::Keep);
        tokenizer.tokenize(TEXT);
        tokenizer.tokenize("  Ünï <url> 你好 ");
        Ok(())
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
    let mut options = ReadOptions::default();
    options.format = Some(Format::Mail);
    options.encoding = bytes.len().is_multiple_of(3).then(|| "windows-1252".into());
    rows_with(bytes, options)
}

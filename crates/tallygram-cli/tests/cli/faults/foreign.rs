//! Other programs' tokenisers and classifiers.

use serde_json::{Value, json};

use crate::support::Folder;

/// A folder with some of the library's fixtures, each under its file's name.
fn with_fixtures(paths: &[&str]) -> Folder {
    let folder = Folder::new();
    for path in paths {
        let fixture = format!(
            "{}/../tallygram/tests/fixtures/{path}",
            env!("CARGO_MANIFEST_DIR")
        );
        let (_, name) = path.split_once('/').unwrap();
        folder.write(name, std::fs::read(fixture).unwrap());
    }
    folder
}

/// A softmax model of one dimension. The end of a text speaks for `a`, and `up` more for `b`.
fn with_fasttext() -> Folder {
    let mut file = Vec::new();
    // The signature, the version and the settings; then the sampling threshold.
    let header = [793_712_314, 12, 1, 5, 5, 1, 5, 1, 3, 3, 0, 0, 0, 100, 0, 0];
    file.extend(header.map(i32::to_le_bytes).as_flattened());
    // The numbers of entries, words and labels; then of tokens and of pruned buckets.
    file.extend([5, 3, 2].map(i32::to_le_bytes).as_flattened());
    file.extend([9, -1].map(i64::to_le_bytes).as_flattened());
    for spelling in [
        &b"</s>"[..],
        b"up",
        b"caf\xE9",
        b"__label__a",
        b"__label__b",
    ] {
        file.extend([spelling, b"\0", &1i64.to_le_bytes()].concat());
        file.push(spelling.starts_with(b"__label__").into());
    }
    for rows in [&[2.0f32, -10.0, 0.0][..], &[1.0, -1.0]] {
        file.push(0);
        file.extend([rows.len() as i64, 1].map(i64::to_le_bytes).as_flattened());
        file.extend(rows.iter().flat_map(|value| value.to_le_bytes()));
    }
    let folder = Folder::new();
    folder.write("ft.bin", file);
    folder
}

fn labels(folder: &Folder, flags: &str) -> Value {
    let rows = folder
        .run(&format!("predict ft.bin rows.jsonl --json {flags}"))
        .rows();
    rows.iter().map(|row| row["label"].clone()).collect()
}

#[test]
fn a_text_without_a_known_feature_reaches_no_threshold() {
    let folder = with_fasttext();
    let rows = ["", " \t", "unheard of", "</s> up", "up"]
        .map(|text| format!("{}\n", json!({"text": text})));
    folder.write("rows.jsonl", rows.concat());
    assert_eq!(
        labels(&folder, "--min-probability 0.4"),
        json!([null, null, null, null, "b"])
    );
    folder
        .run("filter rows.jsonl --keep ft.bin a,b 0.4 -o kept.jsonl")
        .ok();
    assert_eq!(folder.text("kept.jsonl"), rows[4]);
    folder
        .run("filter rows.jsonl --drop ft.bin a,b 0.4 -o kept.jsonl")
        .ok();
    assert_eq!(folder.text("kept.jsonl"), rows[..4].concat());
}

#[test]
fn capitals_can_be_lowered_for_a_fasttext_model() {
    let folder = with_fasttext();
    folder.write("rows.jsonl", "{\"text\": \"UP\", \"label\": \"b\"}\n");
    assert_eq!(labels(&folder, "--case keep"), json!(["a"]));
    assert_eq!(labels(&folder, "--case lower"), json!(["b"]));
    assert_eq!(
        folder
            .run("eval ft.bin rows.jsonl --case lower --json")
            .json()["accuracy"],
        1.0
    );
    let explained = folder.run("explain ft.bin UP --case lower --json").json();
    assert_eq!(explained["classes"][0]["label"], "b");
    for (test, kept) in [("keep", 1), ("drop", 0)] {
        let filter =
            format!("filter rows.jsonl --{test} ft.bin b 0.9 --case lower -o kept.jsonl --json");
        assert_eq!(folder.run(&filter).json()["rows_out"], kept);
    }

    folder.model_of("china.csv");
    folder
        .run("predict model.tgm china.csv --case keep")
        .fails(&["trained with", "--case lower"]);
}

#[test]
fn a_latin_1_word_keeps_its_readable_part() {
    let folder = with_fasttext();
    assert_eq!(
        folder.run("info ft.bin --words").ok().out,
        "</s>\nup\ncaf\u{FFFD}\n"
    );

    let folder = with_fixtures(&["kenlm/latin1.bin"]);
    for command in ["info latin1.bin --words", "lm next latin1.bin x"] {
        assert!(
            folder.run(command).ok().out.contains("caf\u{FFFD}"),
            "{command}"
        );
    }
}

#[test]
fn a_stored_model_keeps_user_defined_symbols_whole_and_needs_version_2() {
    const VERSION_AT: usize = 8;
    for (name, version) in [
        ("bpe-symbols", 2),
        ("unigram-symbols", 2),
        ("char", 2),
        ("bpe", 1),
    ] {
        let folder = with_fixtures(&[&format!("subwords/{name}.model")]);
        folder.write("text.txt", "see <NAME>\n");
        folder
            .run(&format!(
                "lm train text.txt --tokenizer {name}.model -o lm.tgm"
            ))
            .ok();
        assert_eq!(folder.read("lm.tgm")[VERSION_AT], version);
        let explained = folder.run("explain lm.tgm a<NAME>b --json").json();
        let mut factors = explained["factors"].as_array().unwrap().iter();
        assert_eq!(
            factors.any(|factor| factor["word"] == "<NAME>"),
            version == 2,
            "{name}"
        );
    }
}

#[test]
fn generated_byte_pieces_are_decoded() {
    let folder = with_fixtures(&["subwords/byte-fallback.model"]);
    folder.write("text.txt", "my 订单\n");
    folder
        .run("lm train text.txt --tokenizer byte-fallback.model --smoothing mle -o lm.tgm")
        .ok();
    assert_eq!(
        folder.run("lm generate lm.tgm").ok().out.lines().next(),
        Some("my 订单")
    );
}

#[test]
fn the_end_of_a_line_is_no_piece_in_a_query() {
    let folder = with_fixtures(&["subwords/byte-fallback.model"]);
    folder
        .run("lm train animals.txt --tokenizer byte-fallback.model -o lm.tgm")
        .ok();
    let query = |line| folder.feed("kenlm query lm.tgm", line).ok().out;
    assert_eq!(query("my order\n"), query("my order"));
}

#[test]
fn a_later_format_of_tokenizer_json_is_refused_by_its_version() {
    let folder = Folder::new();
    let model = json!({"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"});
    let train = |version| {
        folder.write(
            "tokenizer.json",
            json!({"model": model, "version": version}).to_string(),
        );
        folder.run("lm train animals.txt --tokenizer tokenizer.json -o lm.tgm")
    };
    train("2.0").fails(&["format \"2.0\"", "tokenizers<1"]);
    train("1.0").ok();
}

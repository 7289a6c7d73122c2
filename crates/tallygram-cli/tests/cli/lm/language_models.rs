use serde_json::json;

use crate::support::{Folder, assert_near};

fn model_of(folder: &Folder, text: &str, flags: &str) -> Vec<u8> {
    folder
        .feed(format!("lm train -o m.tgm {flags}").trim(), text)
        .ok();
    folder.read("m.tgm")
}

fn scores(folder: &Folder, model: &str, text: &str) -> Vec<f64> {
    let rows = folder
        .feed(&format!("lm score {model} --json"), text)
        .rows();
    rows.iter()
        .map(|row| row["log10_probability"].as_f64().unwrap())
        .collect()
}

#[test]
fn a_tiny_corpus_gives_the_hand_worked_probabilities() {
    let folder = Folder::new();
    folder
        .feed("lm train --order 2 -o m.tgm", "a b\n")
        .ok()
        .says(&["fallback", "orders 1, 2"]);
    // Each of a, b and </s> has one predecessor, and half of all mass is spread over four words.
    let seen: f64 = 0.5 / 3.0 + 0.5 / 4.0;
    let unknown: f64 = 0.5 / 4.0;
    let bigram = 0.5 + 0.5 * seen;
    let rows = folder.feed("lm score m.tgm --json", "a b\n\na zzz").rows();
    assert_near(&rows[0]["log10_probability"], 3.0 * bigram.log10(), 1e-6);
    assert_near(&rows[0]["perplexity"], 1.0 / bigram, 1e-6);
    assert_near(&rows[1]["log10_probability"], (0.5 * seen).log10(), 1e-6);
    assert_near(
        &rows[2]["log10_probability"],
        (bigram * 0.5 * unknown * seen).log10(),
        1e-6,
    );
    assert_eq!(
        (&rows[2]["tokens"], &rows[2]["oovs"]),
        (&json!(3), &json!(1))
    );

    let total = folder.feed("lm eval m.tgm --json", "\na zzz\n\n").json();
    assert_near(
        &total["perplexity"],
        (bigram * 0.5 * unknown * seen).powf(-1.0 / 3.0),
        1e-5,
    );
    assert_near(
        &total["perplexity_excluding_oovs"],
        (bigram * seen).powf(-0.5),
        1e-5,
    );
    assert_eq!(total["sentences"], 1);
    assert_eq!(
        folder
            .feed("lm eval m.tgm --json --keep-blank-lines", "\na zzz\n\n")
            .json()["sentences"],
        3
    );
    assert_near(
        &json!(scores(&folder, "m.tgm --no-boundaries", "a b")[0]),
        (seen * bigram).log10(),
        1e-6,
    );
}

#[test]
fn repetitive_text_trains() {
    let folder = Folder::new();
    folder
        .feed("lm train -o m.tgm", "a b a b\n".repeat(1000))
        .ok()
        .says(&["fallback"]);
    let found = scores(&folder, "m.tgm", "a b a b\nb b a a");
    assert!(found[0] > found[1] + 1.0);
    folder.run("lm train animals.txt animals.txt -o m.tgm").ok();
}

#[test]
fn extreme_orders_score_alike_natively_and_as_arpa() {
    let folder = Folder::new();
    for (flags, tokenizer) in [
        ("--order 20", "chars"),
        ("--order 1", "whitespace"),
        ("--order 64", "words"),
    ] {
        folder
            .run(&format!(
                "lm train tickets-test.csv {flags} --tokenizer {tokenizer} -o m.tgm"
            ))
            .ok();
        folder.run("lm convert m.tgm -o m.arpa.gz").ok();
        let text = "my parcel is late\nWhere is my refund?";
        assert_eq!(
            scores(&folder, "m.tgm", text),
            scores(&folder, &format!("m.arpa.gz --tokenizer {tokenizer}"), text)
        );
    }
    folder
        .run("lm train animals.txt --order 65 -o m.tgm")
        .misused(&["1 to 64"]);
    folder
        .run("lm train animals.txt -o 5")
        .misused(&["--order 5"]);
}

#[test]
fn the_same_text_saved_differently_gives_the_same_model() {
    let folder = Folder::new();
    for flags in ["--order 3", "--tokenizer chars", "--tokenizer words"] {
        let clean = model_of(&folder, "red fox\nred hen\n", flags);
        for text in [
            "red fox\nred hen",
            "\u{FEFF}red fox\r\n\r\n \r\nred hen\r\n",
            "red fox\rred hen\r",
            "<s> red fox </s>\n<s> red hen </s>\n",
        ] {
            assert!(model_of(&folder, text, flags) == clean, "{text:?} {flags}");
        }
    }
}

#[test]
fn markers_in_the_text_have_their_meaning() {
    let folder = Folder::new();
    for flags in ["--order 2", "--tokenizer words"] {
        let literal = model_of(&folder, "a <unk> b <unk> c", flags);
        assert!(model_of(&folder, "a <s> b </s> c", flags) == literal);
        assert_eq!(
            folder.run("info m.tgm --words").ok().out,
            "<unk>\n<s>\n</s>\na\nb\nc\n"
        );
        let found = scores(&folder, "m.tgm", "a <unk> b\na zzz b\na c b");
        assert!(found[0] == found[1] && found[1] > found[2]);
        assert_eq!(
            folder.feed("lm score m.tgm --json", "a <unk>").json()["oovs"],
            1
        );
    }
    model_of(&folder, "a <UNK>", "");
    assert_eq!(
        folder.feed("lm score m.tgm --json", "<UNK>").json()["oovs"],
        0
    );
}

#[test]
fn a_model_remembers_how_text_is_prepared() {
    let folder = Folder::new();
    model_of(
        &folder,
        "The Room\nthe hall",
        "--case lower --no-boundaries",
    );
    let rows = folder.feed("lm score m.tgm --json", "Room\nroom").rows();
    assert_eq!(
        (&rows[0], &rows[0]["oovs"], &rows[0]["tokens"]),
        (&rows[1], &json!(0), &json!(1))
    );
    folder
        .run("lm score m.tgm --case keep")
        .fails(&["--case lower"]);
    folder
        .run("lm convert m.tgm -o m.arpa")
        .ok()
        .says(&["--case lower --no-boundaries"]);
}

#[test]
fn a_line_is_a_sentence_inside_a_cell_too() {
    let folder = Folder::new();
    let plain = model_of(&folder, "a b\nb c\n", "--order 2");
    assert!(model_of(&folder, r#"{"text": "a b\n\nb c"}"#, "--order 2") == plain);
    let lines: f64 = scores(&folder, "m.tgm", "a b\nb c").iter().sum();
    assert_near(
        &json!(scores(&folder, "m.tgm", r#"{"text": "a b\nb c\n"}"#)[0]),
        lines,
        1e-9,
    );
}

#[test]
fn a_million_tokens_on_a_line_sum_accurately() {
    let folder = Folder::new();
    let row = folder
        .feed("lm score positive.arpa --json", "fun ".repeat(1_000_000))
        .json();
    assert_near(&row["log10_probability"], -1.30103e6 - 1.0, 0.1);
}

#[test]
fn bad_input_leaves_the_old_model() {
    let folder = Folder::new();
    folder.write("m.tgm", "precious");
    for text in ["", "\n \n"] {
        folder.feed("lm train -o m.tgm", text).fails(&["no text"]);
        folder
            .feed("lm train -o m.tgm --keep-blank-lines", text)
            .fails(&["no text"]);
        folder
            .feed("lm eval positive.arpa", text)
            .fails(&["no text"]);
    }
    folder
        .run("lm train missing.txt -o m.tgm")
        .fails(&["missing.txt"]);
    folder
        .run("lm train positive.arpa -o m.tgm")
        .fails(&["looks like a model", "lm convert"]);
    folder
        .feed("lm train -o m.tgm", b"fine\ncaf\xE9\n".to_vec())
        .fails(&["line 2", "--encoding"]);
    assert_eq!(folder.text("m.tgm"), "precious");
    folder
        .run("lm train animals.txt -o no/m.tgm")
        .fails(&["create the folder"]);
    folder
        .run("lm score animals.txt positive.arpa")
        .fails(&["neither"]);
    folder
        .run("predict positive.arpa animals.txt")
        .fails(&["not a classifier"]);
}

#[test]
fn info_describes_a_language_model() {
    let folder = Folder::new();
    let run = folder
        .run("lm train animals.txt --order 2 -o m.tgm --quiet")
        .ok();
    assert_eq!((&*run.out, &*run.err), ("", ""));
    let info = folder.run("info m.tgm --json --verify").json();
    assert_eq!(
        (&info["order"], &info["ngrams"], &info["tokens"]),
        (&json!(2), &json!([9, 11]), &json!(16))
    );
}

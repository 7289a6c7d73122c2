//! Text from phones, word processors and scripts without spaces.

use super::{folder_with_faults, follow_remedy};
use crate::support::Folder;

/// `text` as it might come from a word processor, with every third letter in its full-width form.
fn typeset(text: &str) -> String {
    let mut typeset = String::new();
    for (place, c) in text.chars().enumerate() {
        match c {
            '\'' => typeset.push('’'),
            '-' => typeset.push('–'),
            ' ' => typeset.push('\u{A0}'),
            _ if !c.is_ascii_alphabetic() => typeset.push(c),
            _ if place % 3 == 0 => typeset.extend(char::from_u32(u32::from(c) + 0xFEE0)),
            _ if place % 3 == 1 => typeset.extend([c, '\u{AD}']),
            _ => typeset.extend([c, '\u{200B}']),
        }
    }
    typeset
}

fn predicted_labels(folder: &Folder, texts: &str) -> Vec<String> {
    let rows = folder.feed("predict m.tgm --json", texts).rows();
    let labels = rows.iter().map(|row| row["label"].as_str().unwrap());
    labels.map(str::to_owned).collect()
}

#[test]
fn typeset_text_gives_the_same_model_and_results() {
    let folder = Folder::new();
    let texts = [
        "I can't pay - see www.bank.example",
        "My parcel hasn't come",
    ];
    let table = |[first, second]: [String; 2]| format!("text,label\n{first},a\n{second},b\n");
    folder.write("clean.csv", table(texts.map(str::to_owned)));
    folder.write("typeset.csv", table(texts.map(typeset)));
    folder.write("list.txt", "can’t pay\n");
    for method in ["auto", "svm", "multinomial --tokenizer folded"] {
        let flags = format!("--method {method} --feature urls --dictionary money=list.txt");
        folder
            .run(&format!("train clean.csv {flags} -o a.tgm"))
            .ok();
        folder
            .run(&format!("train typeset.csv {flags} -o b.tgm"))
            .ok();
        assert!(folder.read("a.tgm") == folder.read("b.tgm"), "{method}");

        let text = "I can't pay at www.bank.example";
        let predicted = |text: &str| folder.feed("predict a.tgm --json", text).json();
        assert_eq!(
            predicted(&typeset(text))["probability"],
            predicted(text)["probability"]
        );
        let explain = format!("explain a.tgm {}", typeset(text));
        let explanation = folder.run(&explain).ok().out;
        for feature in ["list:money", "url:bank.example"] {
            assert!(explanation.contains(feature), "{explanation}");
        }
    }
}

#[test]
fn each_method_has_its_default_and_only_folded_needs_version_2() {
    let folder = Folder::new();
    for (flags, tokenizer, version) in [
        ("--method auto", "folded", 2),
        ("--method svm --case keep", "folded", 2),
        ("--method auto --tokenizer words", "words", 1),
        ("--method multinomial", "words", 1),
        ("--method lm --case keep", "words", 1),
        ("--method bernoulli --tokenizer folded", "folded", 2),
    ] {
        folder
            .run(&format!("train china.csv {flags} -o m.tgm"))
            .ok();
        assert_eq!(
            folder.run("info m.tgm --json").json()["tokenizer"],
            tokenizer
        );
        assert_eq!(folder.read("m.tgm")[8], version, "{flags}");
    }
}

#[test]
fn language_models_and_updates_keep_version_2() {
    let folder = Folder::new();
    for command in [
        "lm train animals.txt --tokenizer folded -o a.tgm",
        "lm convert a.tgm --compact -o b.tgm",
        "train china.csv --method multinomial --tokenizer folded -o c.tgm",
        "update c.tgm --add china.csv -o d.tgm",
    ] {
        folder.run(command).ok();
        let output = command.rsplit(' ').next().unwrap();
        assert_eq!(folder.read(output)[8], 2, "{command}");
    }
}

#[test]
fn thai_is_learned_by_default_or_as_the_note_advises() {
    let folder = folder_with_faults();
    // "I want my money back" and "where is the parcel", neither of which is among the rows.
    let texts = "อยากได้เงินคืน\nพัสดุอยู่ที่ไหน\n";
    folder.run("train thai.csv -o m.tgm").ok();
    assert_eq!(predicted_labels(&folder, texts), ["refund", "delivery"]);

    for flags in ["multinomial", "complement --calibrate", "lm --order 1"] {
        let train = format!("train thai.csv --method {flags} -o m.tgm");
        let advised = follow_remedy(&folder, &train, "--tokenizer", 2);
        assert!(!advised.err.contains("--tokenizer"), "{}", advised.err);
        if !flags.contains("--calibrate") {
            assert_eq!(predicted_labels(&folder, texts), ["refund", "delivery"]);
        }
    }
    let validate = "cv thai.csv --method multinomial --folds 2";
    follow_remedy(&folder, validate, "--tokenizer", 2);
}

#[test]
fn a_thai_dictionary_matches_whatever_follows_its_entry() {
    let folder = folder_with_faults();
    // In the second text, the syllable "ค้า" takes the first letter of the next word for its last.
    folder.write("list.txt", "สินค้า\n");
    folder
        .run("train thai.csv --dictionary goods=list.txt -o m.tgm")
        .ok();
    for (text, has_hit) in [("สินค้าหมด", true), ("สินค้าลด", true), ("สินเชื่อ", false)]
    {
        let explanation = folder.run(&format!("explain m.tgm {text}")).ok().out;
        assert_eq!(explanation.contains("list:goods"), has_hit, "{explanation}");
    }
}

#[test]
fn the_note_comes_only_where_folding_would_help() {
    let folder = Folder::new();
    folder.write("curly.csv", "text,label\nI can’t pay,a\nİptal,b\n");
    let train = "train curly.csv --method multinomial -o m.tgm";
    follow_remedy(&folder, train, "--tokenizer", 2);
    assert_eq!(predicted_labels(&folder, "iptal\ncan't\n"), ["b", "a"]);

    folder.write(
        "plain.csv",
        "text,label\nGrüße aus Köln,a\n你好，世界！,b\n",
    );
    for arguments in [
        "plain.csv --method multinomial",
        "curly.csv --method multinomial --tokenizer words",
        "curly.csv",
    ] {
        let run = folder.run(&format!("train {arguments} -o m.tgm")).ok();
        assert!(!run.err.contains("--tokenizer"), "{}", run.err);
    }
}

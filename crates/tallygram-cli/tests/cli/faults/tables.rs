//! CSV and plain text: their quoting, line ends and encodings, in files and in pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{folder_with_faults, follow_remedy};
use crate::support::{Folder, PROGRAM};

const TRAIN: &str = "train --method multinomial -o m.tgm --json";

/// A folder whose `model.tgm` knows Tokyo as `j` and Macao as `c`.
fn folder_with_model() -> Folder {
    let folder = folder_with_faults();
    folder.model_of("china.csv");
    folder
}

/// The texts that are read from a file.
#[track_caller]
fn texts_of(folder: &Folder, arguments: &str) -> Vec<Value> {
    folder
        .run(&format!("predict model.tgm {arguments} -o out.jsonl"))
        .ok();
    let text_of = |line| serde_json::from_str::<Value>(line).unwrap()["text"].clone();
    folder.text("out.jsonl").lines().map(text_of).collect()
}

#[test]
fn a_sentence_that_starts_with_a_columns_name_is_no_header() {
    let folder = folder_with_model();
    for lines in [
        ["Text, call me", "yes, Tokyo"],
        ["Label; then ship", "no; Macao"],
        ["text,call me", "Tokyo"],
    ] {
        folder.write("d.txt", lines.join("\n"));
        assert_eq!(texts_of(&folder, "d.txt"), lines);
    }
    for table in ["id, text\n1,Tokyo\n", "owner,text\nme,Tokyo\n"] {
        folder.write("d.txt", table);
        assert_eq!(folder.run("predict model.tgm d.txt --json").rows().len(), 1);
    }
}

#[test]
fn carriage_returns_end_lines_in_spite_of_some_line_feeds() {
    let folder = folder_with_model();
    for lines in ["a\rb\rc\n", "a\nb\rc\r", "a\rb\r\nc\r", "a\r\nb\r\nc\r\n"] {
        folder.write("d.txt", lines);
        assert_eq!(texts_of(&folder, "d.txt"), ["a", "b", "c"], "{lines:?}");
    }
    folder.write("d.csv", "id,text\r1,\"a\nb\nc\nd\ne\"\r2,f\r");
    assert_eq!(texts_of(&folder, "d.csv"), ["a\nb\nc\nd\ne", "f"]);
    folder.write("d.csv", "id,text\n1,\"a\rb\rc\rd\"\n");
    assert_eq!(texts_of(&folder, "d.csv"), ["a\rb\rc\rd"]);
    folder.write("d.txt", "a\rb\nc\nd\n");
    assert_eq!(texts_of(&folder, "d.txt"), ["a\rb", "c", "d"]);
}

#[test]
fn bytes_of_another_encoding_are_named_by_their_line() {
    let folder = folder_with_model();
    let cases: [(&str, &[u8], &str); 7] = [
        ("d.txt", b"\x82\xA0\n\x82\nb\n", "shift_jis"),
        ("d.txt", b"a\n\x82", "shift_jis"),
        ("d.csv", b"id,text\n1,\xFF\n", "gbk"),
        ("d.csv", b"\nid\xFF,text\n1,a\n", "gbk"),
        (
            "d.jsonl",
            b"{\"text\":\"a\"}\n{\"text\":\"\xFF\"}\n",
            "euc-kr",
        ),
        ("d.txt", b"\xFF\xFEa\0\n\0\x00\xD8b\0", "utf-8"),
        ("d.txt", b"a\0\n\0b", "utf-16le"),
    ];
    for (name, bytes, encoding) in cases {
        folder.write(name, bytes);
        let run = folder.run(&format!("predict model.tgm {name} --encoding {encoding}"));
        run.fails(&["line 2", "some bytes here are not"]);
    }
    folder.write("d.txt", cases[0].1);
    let arguments = "predict model.tgm d.txt --encoding shift_jis";
    follow_remedy(&folder, arguments, "--skip-bad-rows", 1).says(&["not Shift_JIS"]);
    assert_eq!(
        texts_of(&folder, "d.txt --encoding shift_jis --skip-bad-rows"),
        ["あ", "b"]
    );

    folder.write("docs/a/1.txt", b"a\n\x82");
    folder
        .run("predict model.tgm docs --encoding shift_jis")
        .fails(&["1.txt, line 2"]);
    folder.write(
        "m.arpa",
        b"\\data\\\nngram 1=1\n\\1-grams:\n-1 \x82\n\\end\\\n",
    );
    folder
        .run("lm convert m.arpa -o m.tgm --encoding shift_jis")
        .fails(&["line 4", "not Shift_JIS"]);
}

#[test]
fn a_long_text_is_decoded_whole() {
    let folder = folder_with_model();
    folder.write("d.txt", b"\x82\xA0".repeat(100_001));
    assert_eq!(
        texts_of(&folder, "d.txt --encoding shift_jis"),
        ["あ".repeat(100_001)]
    );
}

#[test]
fn the_advice_for_utf16_has_the_right_byte_order() {
    let folder = folder_with_model();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = "Tokyo Japan\n".encode_utf16().flat_map(to_bytes).collect();
        folder.write("d.txt", bytes);
        let run = follow_remedy(&folder, "predict model.tgm d.txt --json", "--encoding", 2);
        assert_eq!(run.json()["label"], "j");
    }
}

#[test]
fn an_arpa_model_is_not_taken_for_data() {
    let folder = folder_with_model();
    for command in ["lm train -o m.tgm", "train -o m.tgm", "predict model.tgm"] {
        folder
            .run(&format!("{command} preamble.lm"))
            .fails(&["this looks like a model"]);
        folder
            .feed(command, folder.read("preamble.lm"))
            .fails(&["this looks like a model"]);
    }
    follow_remedy(&folder, "lm train preamble.lm -o m.tgm", "--format", 2);
}

#[test]
fn arff_is_refused_by_name() {
    let folder = folder_with_model();
    folder.write(
        "d.arff",
        "% Tickets\n@RELATION t\n\n@attribute text string\n@data\n'a b'\n",
    );
    folder
        .run(&format!("{TRAIN} d.arff"))
        .fails(&["ARFF", "CSV"]);
    follow_remedy(&folder, "predict model.tgm d.arff", "--format", 2);
}

#[test]
fn other_programs_quoting_is_recognised() {
    let folder = folder_with_model();
    let cases = [
        (
            "id,text\n1,\"say \\\"hi\\\", C:\\\\\"\n2,b\n",
            ["say \"hi\", C:\\", "b"],
        ),
        (
            "id\ttext\n1\t\"say \\\"hi\\\"\"\n2\tb\n",
            ["say \"hi\"", "b"],
        ),
        ("'id','text'\n'1','it''s'\n'2','b'\n", ["it's", "b"]),
        ("id,text\n1,'a, b'\n2,c\n", ["a, b", "c"]),
        ("id,text\n1,'it\\'s late'\n2,'b c'\n", ["it's late", "b c"]),
        (
            "id,text\n1,'tis late\n2,the dogs'\n",
            ["'tis late", "the dogs'"],
        ),
        ("id,text\n1,\"C:\\\"\n2,'b'\n", ["C:\\", "'b'"]),
    ];
    for (table, texts) in cases {
        folder.write("d.csv", table);
        assert_eq!(texts_of(&folder, "d.csv"), texts, "{table}");
    }
}

#[test]
fn other_quoting_in_a_late_row_names_its_setting() {
    let folder = Folder::new();
    for cell in [r#""say \"hi\"""#, "'a, b'", r"'it\'s, b'"] {
        let plain_rows = "a,x\n".repeat(1100);
        folder.write("d.csv", format!("text,label\n{plain_rows}{cell},y\n"));
        let run = follow_remedy(&folder, &format!("{TRAIN} d.csv"), "--quote", 2);
        assert_eq!(run.json()["label_documents"], json!([1100, 1]), "{cell}");
    }
}

/// Sends each of `pieces` to `predict` once the one before has been answered, and returns the labels.
fn converse(folder: &Folder, flags: &[&str], pieces: &[&str]) -> String {
    let mut child = Command::new("timeout")
        .args(["60", PROGRAM, "predict", "model.tgm", "--json", "-q"])
        .args(flags)
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut labels = String::new();
    for piece in pieces {
        child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(piece.as_bytes())
            .unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        labels += answer["label"].as_str().unwrap_or("-");
    }
    assert!(child.wait().unwrap().success());
    labels
}

#[test]
fn a_pipe_is_answered_at_once_however_it_starts() {
    let folder = folder_with_model();
    // A text without a known word gets the commoner class.
    let cases: [(&[&str], &[&str], &str); 8] = [
        (&["--format", "fasttext"], &["Tokyo\n", "a\n"], "jc"),
        (&[], &["\n", "\n", "Tokyo\n"], "ccj"),
        (&["--format", "text"], &["\r\n", "Tokyo\n"], "cj"),
        (&[], &["a\n", "b\n", "Tokyo\n"], "ccj"),
        (&["--encoding", "latin1"], &["a\n", "Tokyo\n"], "cj"),
        (&[], &["id,text\n1,Tokyo\n", "2,\"Macao, now\"\n"], "jc"),
        (
            &["--format", "tsv"],
            &["body\tn\nTokyo\t1\n", "Macao\t2\n"],
            "jc",
        ),
        (
            &["--header", "no", "--text", "2"],
            &["1,Tokyo\n", "2,Macao\n"],
            "jc",
        ),
    ];
    for (flags, pieces, labels) in cases {
        assert_eq!(converse(&folder, flags, pieces), labels, "{pieces:?}");
    }
}

#[test]
fn a_text_column_that_is_all_blank_gets_a_warning() {
    let folder = folder_with_faults();
    folder.model_of("china.csv");
    folder.write(
        "rows.csv",
        format!("text,note,label\n{}", ",Tokyo Japan,j\n".repeat(5)),
    );
    for command in ["predict", "eval"] {
        let run = folder.run(&format!("{command} model.tgm rows.csv")).ok();
        run.says(&["blank in all 5 rows", "--text"]);
    }
    let run = folder.run("eval model.tgm rows.csv --text note --json");
    assert!(!run.err.contains("blank"));
    assert_eq!(run.json()["accuracy"], 1.0);
}

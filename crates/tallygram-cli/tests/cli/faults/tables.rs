//! CSV and plain text: their quoting, line ends and encodings, in files and in pipes.

use serde_json::{Value, json};

use super::{folder_with_faults, follow_remedy};
use crate::support::Folder;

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
        .run("info m.arpa --encoding shift_jis")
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

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, Int8Array, RecordBatch, StructArray};
use arrow_schema::{DataType, Field};
use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};

use crate::support::Folder;

const ROWS: [(&str, i8); 4] = [
    ("red fox runs", 1),
    ("old hen sits", 2),
    ("red fox sits", 1),
    ("42", 2),
];

fn objects() -> Vec<Value> {
    ROWS.iter()
        .map(|(text, label)| json!({"text": text, "label": label}))
        .collect()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// A folder, and the model of the rows as clean JSON Lines.
fn start() -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    let clean = folder
        .write("clean.jsonl", lines(&objects()))
        .model_of("clean.jsonl");
    (folder, clean)
}

pub fn parquet(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_shape_of_json_gives_the_same_model() {
    let (folder, clean) = start();
    let pretty = |value: &Value| serde_json::to_string_pretty(value).unwrap();
    for text in [
        json!(objects()).to_string(),
        pretty(&json!(objects())),
        objects().iter().map(pretty).collect(),
        lines(&objects())
            .replace("\"42\"", "42")
            .replace('\n', "\r\n\r\n"),
        lines(&objects()).replacen("text", "Text", 2),
    ] {
        for name in ["d.json", "d.jsonl"] {
            assert!(folder.write(name, &text).model_of(name) == clean, "{text}");
        }
    }
    folder
        .feed("train --method multinomial -o m.tgm", lines(&objects()))
        .ok()
        .says(&["--format jsonl"]);
    assert!(folder.read("m.tgm") == clean);

    let nested: Vec<_> = ROWS
        .iter()
        .map(|(text, label)| json!({"all": [{"text": 0}], "text": text, "meta": {"label": label}}))
        .collect();
    folder
        .write("d.jsonl", lines(&nested))
        .model_of("d.jsonl --label meta.label");
    assert_eq!(
        folder.run("eval model.tgm d.jsonl --json").json()["accuracy"],
        1.0
    );
}

#[test]
fn a_long_json_array_is_read_whole_and_a_cut_off_one_refused() {
    let folder = Folder::new();
    let text = serde_json::to_string_pretty(&vec![objects(); 5000].concat()).unwrap();
    assert_eq!(
        folder
            .write("d.json", &text)
            .run("train d.json --method multinomial -o m.tgm --json")
            .json()["documents"],
        20_000
    );
    folder
        .write("d.json", &text[..text.len() - 1])
        .run("train d.json -o m.tgm")
        .fails(&["cut off"]);
    folder
        .write("d.json", &text[..text.len() - 9])
        .run("train d.json -o m.tgm")
        .fails(&["line 80000", "JSON"]);
}

#[test]
fn bad_json_rows_are_named() {
    let (folder, clean) = start();
    let deep = format!(
        "{{\"text\": \"a\", \"x\": {}{}}}",
        "[".repeat(200),
        "]".repeat(200)
    );
    for (row, cause) in [
        ("{\"text\": oops}", "not valid JSON"),
        ("7", "object"),
        ("{\"text\": [1], \"label\": 1}", "not text"),
        (&deep, "limit"),
    ] {
        folder.write("d.jsonl", format!("{}{row}\n", lines(&objects())));
        folder
            .run("train d.jsonl -o m.tgm")
            .fails(&["d.jsonl, line 5", cause]);
        assert!(folder.model_of("d.jsonl --skip-bad-rows") == clean);
    }
    folder
        .write("d.jsonl", "oops\n")
        .run("train d.jsonl -o m.tgm")
        .fails(&["line 1", "not valid JSON"]);
}

#[test]
fn compression_is_known_by_content_and_read_to_the_end() {
    let (folder, clean) = start();
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let bzip2 = |bytes: &[u8]| {
        let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    type Packer = fn(&[u8]) -> Vec<u8>;
    let packers: [Packer; 4] = [
        gzip,
        bzip2,
        |bytes| zstd::encode_all(bytes, 0).unwrap(),
        |bytes| liblzma::encode_all(bytes, 1).unwrap(),
    ];
    for pack in packers {
        let members = [
            pack(lines(&objects()[..1]).as_bytes()),
            pack(lines(&objects()[1..]).as_bytes()),
        ]
        .concat();
        for name in ["d.jsonl.gz", "d.jsonl"] {
            assert!(folder.write(name, &members).model_of(name) == clean);
        }
        folder
            .feed("train --method multinomial -o m.tgm", members.clone())
            .ok();
        assert!(folder.read("m.tgm") == clean);
        folder.write("d.jsonl.gz", &members[..members.len() - 6]);
        folder
            .run("train d.jsonl.gz -o m.tgm --skip-bad-rows")
            .fails(&["d.jsonl.gz", "cut off"]);
    }
}

#[test]
fn several_files_and_folders_of_shards_are_one_dataset() {
    let (folder, clean) = start();
    folder
        .write("shards/a.jsonl", lines(&objects()[..2]))
        .write("shards/b.csv", "label,text\n1.0,red fox sits\n2,42\n");
    folder
        .write("shards/empty.jsonl", "")
        .write("shards/README.md", "About")
        .write("shards/_SUCCESS", "");
    assert!(folder.model_of("shards/a.jsonl shards/b.csv") == clean);
    assert!(folder.model_of("shards") == clean);
}

#[test]
fn a_folder_per_class_gives_the_same_model() {
    let (folder, clean) = start();
    for (index, (text, label)) in ROWS.iter().enumerate() {
        folder.write(
            &format!("docs/{label}/{index}.txt"),
            text.replace(' ', "\n"),
        );
    }
    folder.write("docs/1/.DS_Store", [0xFF, 0]);
    assert!(folder.model_of("docs") == clean);
    assert!(folder.model_of("docs/1 docs/2") == clean);
    assert_eq!(
        folder
            .run("predict model.tgm docs/1")
            .ok()
            .out
            .lines()
            .count(),
        2
    );
    folder
        .write("docs/2/bad.txt", b"ok\n\xE9")
        .run("train docs -o m.tgm")
        .fails(&["bad.txt, line 2", "--encoding"]);
}

#[test]
fn fasttext_lines_give_the_same_model() {
    let (folder, clean) = start();
    folder.write(
        "d.txt",
        "__label__1 red fox runs\n\nold hen sits __label__2\n__label__1\tred fox sits\n__label__2 42",
    );
    assert!(folder.model_of("d.txt") == clean);
    let info = folder
        .feed(
            "train -o m.tgm --json",
            "__label__a __label__b x\n__label__a y",
        )
        .json();
    assert_eq!(
        (&info["multi_label"], &info["label_documents"]),
        (&json!(true), &json!([2, 1]))
    );
    for flag in ["", " --format fasttext"] {
        folder
            .run(&format!("train animals.txt -o m.tgm{flag}"))
            .fails(&["__label__", "CSV"]);
    }
}

#[test]
fn parquet_gives_the_same_model() {
    let (folder, clean) = start();
    let texts: ArrayRef = Arc::new(BinaryArray::from_iter_values(ROWS.map(|row| row.0)));
    let labels: ArrayRef = Arc::new(Int8Array::from_iter_values(ROWS.map(|row| row.1)));
    let bytes = parquet(vec![("label", labels.clone()), ("text", texts.clone())]);
    assert!(folder.write("d.parquet", &bytes).model_of("d.parquet") == clean);
    folder
        .feed("train --method multinomial -o m.tgm", bytes.clone())
        .ok();
    assert!(folder.read("m.tgm") == clean);
    folder
        .write("d.parquet", &bytes[..bytes.len() - 20])
        .run("train d.parquet -o m.tgm")
        .fails(&["cut off"]);

    let meta = StructArray::from(vec![(
        Arc::new(Field::new("label", DataType::Int8, false)),
        labels,
    )]);
    folder.write(
        "d.parquet",
        parquet(vec![("text", texts), ("meta", Arc::new(meta))]),
    );
    assert_eq!(
        folder
            .run("eval model.tgm d.parquet --label meta.label --json")
            .json()["accuracy"],
        1.0
    );
}

#[test]
fn a_workbook_gives_the_same_model() {
    let (folder, clean) = start();
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Empty").unwrap();
    let sheet = workbook.add_worksheet().set_name("Rows").unwrap();
    sheet
        .write(0, 0, "Animals by kind")
        .unwrap()
        .write_row(2, 1, ["Text", "Label"])
        .unwrap();
    for (row, (text, label)) in (4..).step_by(2).zip(ROWS) {
        sheet
            .write(row, 1, text)
            .unwrap()
            .write(row, 2, label)
            .unwrap();
    }
    sheet.write(10, 1, 42).unwrap();
    let other = workbook.add_worksheet().set_name("Other").unwrap();
    other
        .write_row(0, 0, ["text", "label"])
        .unwrap()
        .write(1, 0, "yes")
        .unwrap()
        .write(1, 1, true)
        .unwrap();
    let bytes = workbook.save_to_buffer().unwrap();

    assert!(folder.write("d.xlsx", &bytes).model_of("d.xlsx") == clean);
    folder
        .run("train d.xlsx -o m.tgm")
        .ok()
        .says(&["only the sheet \"Rows\"", "\"Other\""]);
    assert_eq!(
        folder
            .run("train d.xlsx --sheet other -o m.tgm --json")
            .json()["labels"],
        json!(["true"])
    );
    folder
        .run("train d.xlsx --sheet nope -o m.tgm")
        .fails(&["\"Empty\", \"Rows\", \"Other\""]);
    folder
        .write("d.xlsx", &bytes[..bytes.len() / 2])
        .run("train d.xlsx -o m.tgm")
        .fails(&["not a readable xlsx"]);
}

#[test]
fn a_workbook_that_unpacks_to_too_much_is_refused() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let fast = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    archive.start_file("xl/sharedStrings.xml", fast).unwrap();
    for _ in 0..513 {
        archive.write_all(&vec![b' '; 1 << 20]).unwrap();
    }
    let folder = Folder::new();
    folder.write("d.xlsx", archive.finish().unwrap().into_inner());
    folder
        .run("train d.xlsx -o m.tgm")
        .fails(&["512 MB", "limit"]);
}

#[test]
fn mail_is_decoded() {
    let folder = Folder::new();
    let encoded = "From: Shop <Sales@example.com>\r\nSubject: =?iso-8859-1?q?caf=E9?=\r\nContent-Type: text/html; charset=utf-8\r\n\
        Content-Transfer-Encoding: base64\r\n\r\nPGI+Y2hlYXA8L2I+\r\n";
    let raw = b"From: a@example.org\nSubject: lunch\nContent-Type: text/plain; charset=windows-1252\n\nd\xE9j\xE0 vu\n";
    let mailbox = "From a@example.org Mon Jan  1 10:00:00 2024\nSubject: one\n\nFrom here on\n\n\
        From b@example.org Mon Jan  1 11:00:00 2024\nSubject: two\n\n>From there\n";
    folder
        .write("mail/spam/1.eml", encoded)
        .write("mail/ham/1.eml", raw)
        .write("mail/ham/old.mbox", mailbox);
    folder.write(
        "d.csv",
        "text,label\ncafé cheap,spam\nlunch déjà vu,ham\none From here on,ham\ntwo From there,ham\n",
    );
    // The models differ only in that one remembers that it reads mail.
    let [of_mail, of_table] = ["mail", "d.csv"].map(|data| {
        folder.model_of(data);
        folder.run("predict model.tgm d.csv --json").rows()
    });
    assert_eq!(of_mail, of_table);

    folder
        .run("predict model.tgm mail/spam/1.eml -o out.jsonl")
        .ok();
    assert_eq!(
        serde_json::from_str::<Value>(&folder.text("out.jsonl")).unwrap()["sender"],
        "sales@example.com"
    );
    assert_eq!(
        folder
            .feed("predict model.tgm --format mail", mailbox)
            .ok()
            .out
            .lines()
            .count(),
        2
    );
    folder
        .write("mail/ham/notes.txt", "just notes")
        .run("train mail --format mail -o m.tgm")
        .fails(&["notes.txt", "not an e-mail"]);
}

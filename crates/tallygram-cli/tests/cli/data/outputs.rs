use std::fs::File;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, RecordBatch, StringArray, TimestampMillisecondArray};
use arrow_schema::DataType;
use calamine::{Data, Reader, Xlsx, open_workbook};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

fn start() -> Folder {
    let folder = Folder::new();
    folder.model_of("china.csv");
    folder
}

fn json_rows(folder: &Folder, name: &str) -> Vec<Value> {
    folder
        .text(name)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn batch(folder: &Folder, name: &str) -> RecordBatch {
    let builder =
        ParquetRecordBatchReaderBuilder::try_new(File::open(folder.path(name)).unwrap()).unwrap();
    builder.build().unwrap().next().unwrap().unwrap()
}

#[test]
fn every_format_can_be_read_back() {
    let folder = start();
    let expected = folder.model_of("tickets-test.csv");
    let accuracy = folder.run("eval model.tgm tickets-train.csv --json").json()["accuracy"].clone();
    folder.write("m.tgm", &expected);
    for name in [
        "o.csv",
        "o.tsv.gz",
        "o.xlsx",
        "o.jsonl.zst",
        "o.json.xz",
        "o.parquet",
        "o.csv.bz2",
    ] {
        folder
            .run(&format!("predict m.tgm tickets-train.csv -o {name}"))
            .ok()
            .says(&["480 rows"]);
        assert_eq!(
            folder.run(&format!("metrics {name} --json")).json()["accuracy"],
            accuracy,
            "{name}"
        );
        folder
            .run(&format!("predict m.tgm tickets-test.csv -o {name}"))
            .ok();
        assert!(folder.model_of(name) == expected, "{name}");
    }
    assert_eq!(folder.read("o.tsv.gz")[..2], [0x1F, 0x8B]);
    folder
        .run("predict m.tgm china.csv -o out.docx")
        .misused(&[".csv"]);
}

#[test]
fn no_column_is_lost_or_overwritten() {
    let folder = start();
    let rows = "{\"text\": \"Tokyo\", \"id\": 12345678901234567890123, \"meta\": {\"a\": [1]}}\n{\"text\": \"Macao\", \"predicted_label\": \"mine\"}\n";
    folder
        .write("d.jsonl", rows)
        .run("predict model.tgm d.jsonl -o o.jsonl")
        .ok()
        .says(&["predicted_label_2"]);
    assert!(folder.text("o.jsonl").contains("12345678901234567890123"));
    let written = json_rows(&folder, "o.jsonl");
    assert_eq!(
        [
            &written[1]["predicted_label"],
            &written[1]["predicted_label_2"]
        ],
        ["mine", "c"]
    );

    folder.run("predict model.tgm d.jsonl -o o.csv").ok();
    let text = folder.text("o.csv");
    assert!(text.starts_with("text,id,meta,predicted_label,predicted_label_2,predicted_probability\nTokyo,12345678901234567890123,\"{\"\"a\"\": [1]}\",,j,"), "{text}");

    folder
        .write("d.csv", "text,note,note,,\nTokyo,007,b,,spilled\n")
        .run("predict model.tgm d.csv --top 1 -o o.jsonl")
        .ok();
    let row = &json_rows(&folder, "o.jsonl")[0];
    assert_eq!(
        [
            &row["note"],
            &row["note_3"],
            &row["column_5"],
            &row["top_1_label"]
        ],
        ["007", "b", "spilled", "j"]
    );
}

#[test]
fn scores_are_added_to_every_line() {
    let folder = Folder::new();
    folder
        .feed("lm score positive.arpa -o o.jsonl", "fun film\n\n")
        .ok();
    let rows = json_rows(&folder, "o.jsonl");
    assert_near(&rows[0]["log10_probability"], -3.30103, 1e-6);
    assert_eq!(
        rows[1],
        json!({"text": "", "log10_probability": -1.0, "tokens": 1, "oovs": 0, "perplexity": 10.0})
    );
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        "text,=head\n=1+1,-5\n@cmd,\"+1,5\"\n-2+3,-1e-3\n<script>,+x\n",
    );
    folder
        .run("lm score positive.arpa d.csv -o o.tsv")
        .ok()
        .says(&["5 cells", "--no-escape"]);
    let starts = |text: String| {
        text.lines()
            .map(|line| line.split('\t').take(2).collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        starts(folder.text("o.tsv")),
        [
            "text '=head",
            "'=1+1 -5",
            "'@cmd +1,5",
            "'-2+3 -1e-3",
            "<script> '+x"
        ]
    );
    assert!(!folder.text("o.tsv").contains("\t'-"));
    folder
        .run("lm score positive.arpa d.csv -o o.tsv --no-escape")
        .ok();
    assert_eq!(starts(folder.text("o.tsv"))[1], "=1+1 -5");

    folder.run("lm score positive.arpa d.csv -o o.xlsx").ok();
    let mut workbook: Xlsx<_> = open_workbook(folder.path("o.xlsx")).unwrap();
    let sheet = workbook.worksheet_range("Sheet1").unwrap();
    assert_eq!(
        (&sheet[(1, 0)], &sheet[(1, 3)]),
        (&Data::String("=1+1".into()), &Data::Float(2.0))
    );
    assert!(workbook.worksheet_formula("Sheet1").unwrap().is_empty());
}

#[test]
fn a_text_too_long_for_excel_is_not_cut() {
    let folder = start();
    folder
        .feed("predict model.tgm -o o.xlsx", "a".repeat(40_000))
        .fails(&["row 1", "32767"]);
    assert!(!folder.path("o.xlsx").exists());
}

#[test]
fn parquet_keeps_its_types_and_json_gets_fitting_ones() {
    let folder = start();
    let columns: Vec<(&str, ArrayRef)> = vec![
        (
            "text",
            Arc::new(StringArray::from(vec![Some("Tokyo"), None])),
        ),
        (
            "sent",
            Arc::new(TimestampMillisecondArray::from(vec![1, 2]).with_timezone("UTC")),
        ),
        (
            "score",
            Arc::new(Float32Array::from(vec![f32::INFINITY, 0.1])),
        ),
    ];
    folder
        .write("d.parquet", super::formats::parquet(columns))
        .run("predict model.tgm d.parquet -o o.parquet")
        .ok();
    assert_eq!(
        batch(&folder, "o.parquet").columns()[..3],
        *batch(&folder, "d.parquet").columns()
    );

    folder.write("d.jsonl", "{\"text\":\"a\",\"n\":1,\"x\":1,\"mixed\":1}\n{\"text\":\"b\",\"n\":2,\"x\":0.5,\"mixed\":\"one\",\"late\":true}\n");
    folder.run("predict model.tgm d.jsonl -o o.parquet").ok();
    let types: Vec<_> = batch(&folder, "o.parquet")
        .columns()
        .iter()
        .map(|column| column.data_type().clone())
        .collect();
    use DataType::{Boolean, Float64, Int64, Utf8};
    assert_eq!(types, [Utf8, Int64, Float64, Utf8, Boolean, Utf8, Float64]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let folder = Folder::new();
    let label = "\u{1B}[2J\u{9B}\u{202E}x";
    folder.write(
        "d.jsonl",
        format!(
            "{}\n{}\n",
            json!({"text": label, "label": label}),
            json!({"text": "b", "label": "b", label: label})
        ),
    );
    for command in [
        "train d.jsonl -o m.tgm",
        "info m.tgm",
        "predict m.tgm d.jsonl --top 2",
        "predict m.tgm d.jsonl --json",
        "eval m.tgm d.jsonl",
        "eval m.tgm d.jsonl --json",
        "train d.jsonl --text nope -o m.tgm",
        "lm train d.jsonl -o l.tgm --json",
        "info l.tgm --words",
    ] {
        let run = folder.run(command);
        let all = run.out + &run.err;
        assert!(
            !all.is_empty() && !all.contains(['\u{1B}', '\u{9B}', '\u{202E}']),
            "{command}: {all:?}"
        );
    }
    assert_eq!(
        folder.run("predict m.tgm d.jsonl --json").rows()[0]["label"],
        label
    );
}

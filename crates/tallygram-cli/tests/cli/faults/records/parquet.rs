use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BinaryArray, Date32Array, Decimal128Array, Float64Array, Int8Array, ListArray,
    NullArray, RecordBatch, StringArray, StructArray, UInt64Array,
};
use arrow_schema::{DataType, Field, Schema};
use calamine::{Data, Reader, Xlsx, open_workbook};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::{Value, json};

use super::{KEEP_ALL, KEEP_NONE, labels_of};
use crate::faults::follow_remedy;
use crate::support::Folder;

const SPARK_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

fn texts(texts: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(texts.to_vec()))
}

fn batch(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    let nullable = columns.into_iter().map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(nullable).unwrap()
}

fn write(folder: &Folder, name: &str, batch: &RecordBatch) {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    folder.write(name, writer.into_inner().unwrap());
}

pub(super) fn schema_of(folder: &Folder, name: &str) -> Schema {
    let file = File::open(folder.path(name)).unwrap();
    let reader = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
    reader.schema().as_ref().clone()
}

#[test]
fn a_shard_without_rows_keeps_its_schema() {
    let folder = Folder::new();
    // Only the rows tell which of these is the text.
    let full = batch(vec![
        ("said", texts(&["a fun film"])),
        ("n", Arc::new(Int8Array::from(vec![1]))),
    ]);
    write(&folder, "in/0.parquet", &full.slice(0, 0));
    write(&folder, "in/1.parquet", &full);
    folder.run(&format!("{KEEP_ALL} in -o all")).ok();
    folder.run(&format!("{KEEP_NONE} in -o none")).ok();
    for name in ["all/0.parquet", "all/1.parquet", "none/1.parquet"] {
        assert_eq!(schema_of(&folder, name), *full.schema(), "{name}");
    }
    folder
        .run("lm score positive.arpa in/0.parquet -o o.parquet")
        .ok();
    assert_eq!(
        schema_of(&folder, "o.parquet").fields()[..2],
        full.schema().fields()[..]
    );
}

#[test]
fn shards_that_differ_keep_the_types_that_they_share() {
    let folder = Folder::new();
    let day: ArrayRef = Arc::new(Date32Array::from(vec![1]));
    let small: ArrayRef = Arc::new(Int8Array::from(vec![7]));
    let first = vec![
        ("text", texts(&["a"])),
        ("n", Arc::new(NullArray::new(1))),
        ("id", small.clone()),
    ];
    let second = vec![
        ("day", day),
        ("text", texts(&["b"])),
        ("n", small),
        ("id", texts(&["x"])),
    ];
    write(&folder, "a.parquet", &batch(first));
    write(&folder, "b.parquet", &batch(second));
    folder
        .run("lm score positive.arpa a.parquet b.parquet -o o.parquet")
        .ok()
        .says(&["differ", "\"id\""]);
    let schema = schema_of(&folder, "o.parquet");
    let types = [1, 2, 3].map(|column| schema.field(column).data_type().clone());
    assert_eq!(types, [DataType::Int8, DataType::Utf8, DataType::Date32]);
    folder.run(&format!("{KEEP_ALL} o.parquet -o o.csv")).ok();
    let written = folder.text("o.csv");
    assert!(
        written.contains("\na,,7,,") && written.contains("\nb,7,x,1970-01-02,"),
        "{written}"
    );
}

#[test]
fn metadata_is_kept_and_stays_true() {
    let folder = Folder::new();
    let range = json!({"kind": "range", "name": "id", "start": 10, "stop": 14, "step": 2});
    let pandas = json!({"index_columns": [range], "columns": []});
    let spark = json!({"type": "struct", "fields": [{"name": "text", "type": "string"}]});
    let rows = batch(vec![("text", texts(&["a", "b"]))]);
    let write_with = |key: &str, value: &Value| {
        let metadata = HashMap::from([(key.to_owned(), value.to_string())]);
        let schema = rows.schema().as_ref().clone().with_metadata(metadata);
        write(
            &folder,
            "d.parquet",
            &rows.clone().with_schema(Arc::new(schema)).unwrap(),
        );
    };
    let written = |key: &str| -> Value {
        let schema = schema_of(&folder, "o.parquet");
        serde_json::from_str(schema.metadata().get(key).unwrap()).unwrap()
    };

    write_with("pandas", &pandas);
    folder
        .run(&format!("{KEEP_ALL} d.parquet -o o.parquet"))
        .ok();
    assert_eq!(written("pandas")["index_columns"], json!(["id"]));
    folder.run(&format!("{KEEP_ALL} o.parquet -o o.csv")).ok();
    assert_eq!(folder.text("o.csv"), "text,id\na,10\nb,12\n");

    write_with(SPARK_KEY, &spark);
    folder
        .run(&format!("{KEEP_ALL} d.parquet -o o.parquet"))
        .ok();
    assert_eq!(written(SPARK_KEY), spark);
    folder
        .run("lm score positive.arpa d.parquet -o o.parquet")
        .ok();
    assert_eq!(written(SPARK_KEY)["fields"][1]["name"], "log10_probability");
}

#[test]
fn every_value_reaches_every_format() {
    let folder = Folder::new();
    let decimals = Decimal128Array::from(vec![1_234_567_890_123_456_789_012, 150, 0]);
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("text", texts(&["a", "b", "c"])),
        (
            "x",
            Arc::new(Float64Array::from(vec![f64::NEG_INFINITY, 0.5, f64::NAN])),
        ),
        ("id", Arc::new(UInt64Array::from(vec![u64::MAX, 1, 2]))),
        (
            "sum",
            Arc::new(decimals.with_precision_and_scale(30, 2).unwrap()),
        ),
        ("day", Arc::new(Date32Array::from(vec![0, 1, 2]))),
    ];
    write(&folder, "d.parquet", &batch(columns));
    for name in ["o.csv", "o.jsonl", "o.xlsx"] {
        folder.run(&format!("{KEEP_ALL} d.parquet -o {name}")).ok();
    }
    assert_eq!(
        folder.text("o.csv"),
        "text,x,id,sum,day\na,-inf,18446744073709551615,12345678901234567890.12,1970-01-01\n\
         b,0.5,1,1.50,1970-01-02\nc,,2,0.00,1970-01-03\n"
    );
    folder.run(&format!("{KEEP_ALL} o.jsonl -o o.parquet")).ok();
    assert_eq!(
        schema_of(&folder, "o.parquet").field(1).data_type(),
        &DataType::Float64
    );

    let mut workbook: Xlsx<_> = open_workbook(folder.path("o.xlsx")).unwrap();
    let sheet = workbook.worksheet_range("Sheet1").unwrap();
    assert_eq!(sheet[(1, 1)], "-inf");
    assert_eq!(sheet[(1, 3)], "12345678901234567890.12");
    assert_eq!(sheet[(2, 3)], 1.5);
    // Excel's number for the first day of 1970.
    assert!(matches!(sheet[(1, 4)], Data::DateTime(day) if day.as_f64() == 25_569.0));
}

#[test]
fn a_bad_byte_spoils_only_its_row() {
    let folder = Folder::new();
    let bytes: ArrayRef = Arc::new(BinaryArray::from_vec(vec![b"fun", b"caf\xE9", b"film"]));
    let inner = StructArray::from(batch(vec![("body", bytes.clone())]));
    let columns = vec![
        ("text", bytes),
        ("mail", Arc::new(inner)),
        ("title", texts(&["a", "b", "c"])),
    ];
    write(&folder, "d.parquet", &batch(columns));
    for column in ["text", "mail.body"] {
        let command = format!("{KEEP_ALL} d.parquet --text {column} -o o.csv");
        folder.run(&command).fails(&["row 2", "0xE9"]);
        follow_remedy(&folder, &command, "--skip-bad-rows", 1);
        assert_eq!(folder.text("o.csv").matches("film").count(), 2);
    }
    folder
        .run(&format!("{KEEP_ALL} d.parquet --text title -o o.csv"))
        .ok();
    let written = folder.text("o.csv");
    assert!(
        written.contains("\nfun,") && written.contains("\n636166e9,"),
        "{written}"
    );
}

#[test]
fn columns_come_from_the_schema() {
    const ROWS: usize = 1100;
    let folder = Folder::new();
    let mut maps = MapBuilder::new(None, Int32Builder::new(), StringBuilder::new());
    for _ in 0..ROWS {
        maps.keys().append_value(7);
        maps.values().append_value("seven");
        maps.append(true).unwrap();
    }
    let is_last: Vec<bool> = (1..=ROWS).map(|row| row == ROWS).collect();
    let fields = vec![Field::new("label", DataType::Utf8, true)];
    let meta = StructArray::new(
        fields.into(),
        vec![texts(&["x"; ROWS])],
        Some(is_last.clone().into()),
    );
    let lists = is_last
        .iter()
        .map(|is_last| is_last.then_some([Some(4), Some(5)]));
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("text", texts(&["a"; ROWS])),
        ("names", Arc::new(maps.finish())),
        ("meta", Arc::new(meta)),
        (
            "votes",
            Arc::new(ListArray::from_iter_primitive::<Int8Type, _, _>(lists)),
        ),
    ];
    write(&folder, "d.parquet", &batch(columns));
    assert_eq!(
        labels_of(&folder, "d.parquet --label meta.label"),
        json!({"x": 1})
    );
    assert_eq!(
        labels_of(&folder, "d.parquet --label votes.1"),
        json!({"5": 1})
    );
    folder.run(&format!("{KEEP_ALL} d.parquet -o o.jsonl")).ok();
    assert!(
        folder
            .text("o.jsonl")
            .starts_with(r#"{"text":"a","names":{"7":"seven"},"#)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_entry_of_a_dictionary_is_not_unpacked_for_many_rows_at_once() {
    let folder = Folder::new();
    let long = "x".repeat(500_000);
    let rows = batch(vec![("text", texts(&[&long]))]);
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), None).unwrap();
    for _ in 0..400 {
        writer.write(&rows).unwrap();
    }
    folder.write("rows.parquet", writer.into_inner().unwrap());
    assert!(folder.read("rows.parquet").len() < 2 * long.len());
    // The limit counts only what is allocated. All rows together, with their copies, would pass it.
    let counted =
        folder.shell("ulimit -d 400000; $T count rows.parquet --no-boundaries --threads 1");
    assert_eq!(counted.ok().out, format!("{long}\t400\n"));
}

//! Tables in memory as datasets.

use std::fs;

use serde_json::json;
use tallygram::classify::{Classifier, Method, TrainOptions};
use tallygram::input::{Dataset, ReadOptions, Table, Value};
use tallygram::{Error, Place};
use tempfile::TempDir;

fn saved_model(dataset: &Dataset, method: Method) -> Vec<u8> {
    let mut options = TrainOptions::default();
    options.method = method;
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("model.tgm");
    let model = Classifier::train(dataset, &options).unwrap();
    model.save(&path).unwrap();
    fs::read(path).unwrap()
}

fn value_of(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Null => Value::Missing,
        serde_json::Value::Bool(truth) => Value::Bool(*truth),
        serde_json::Value::Number(number) => match number.as_i64() {
            Some(integer) => Value::Integer(integer),
            None => Value::Number(number.as_f64().unwrap()),
        },
        serde_json::Value::String(text) => text.into(),
        serde_json::Value::Array(items) => Value::List(items.iter().map(value_of).collect()),
        serde_json::Value::Object(_) => panic!("a table holds no objects"),
    }
}

/// Rows with every kind of value. As JSON Lines they fill several blocks.
fn tickets() -> Vec<serde_json::Value> {
    let senders = json!(["Ann", null, true, 7, 2.0, 1e20, ""]);
    let amounts = json!([19.5, null, 3, -0.001, "1 234,5"]);
    let tags = json!([["a", "b"], [], [1, 2.0, null], ["b", false]]);
    let mut rows = Vec::new();
    for row in 0..2500 {
        let class = row % 3;
        rows.push(json!({
            "Subject": (row % 4 > 0).then(|| format!("topic{class}")),
            "body": format!("a \"café\" w{} about\nitem{}", row % 11, row % 6),
            "sender": senders[row % 7],
            "amount.due": amounts[row % 5],
            "(weight)": 0.5 + (row % 4) as f64 / 2.0,
            "class": class,
            "tags": tags[row % 4],
        }));
    }
    rows
}

#[test]
fn a_table_gives_the_same_model_as_its_rows_in_json_lines() {
    let rows = tickets();
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("tickets.jsonl");
    let lines: Vec<String> = rows.iter().map(ToString::to_string).collect();
    fs::write(&path, lines.join("\n")).unwrap();
    let mut table = Table::new();
    for name in rows[0].as_object().unwrap().keys() {
        table = table.with_column(name, rows.iter().map(|row| value_of(&row[name])));
    }

    for (label, method) in [("class", Method::Svm), ("tags", Method::Multinomial)] {
        let mut options = ReadOptions::default();
        options.columns.text = vec!["subject".into(), "body".into()];
        options.columns.label = Some(label.into());
        options.columns.categories = vec!["sender".into()];
        options.columns.numbers = vec!["amount.due".into()];
        options.columns.weight = Some("(weight)".into());
        let in_file = Dataset::open([&path], options.clone()).unwrap();
        let in_memory = Dataset::from_table(table.clone(), options).unwrap();
        assert!(saved_model(&in_memory, method) == saved_model(&in_file, method));
    }
}

#[test]
fn columns_are_recognised_by_their_content_and_nan_is_missing() {
    let table = Table::new().with_column("a", ["x", "x", "y"]).with_column(
        "b",
        [
            Value::from("one two three"),
            f64::NAN.into(),
            "four five".into(),
        ],
    );
    let dataset = Dataset::from_table(table, ReadOptions::default()).unwrap();
    assert_eq!(dataset.texts().unwrap(), ["one two three", "", "four five"]);
}

#[test]
fn columns_of_unequal_length_are_refused() {
    let table = Table::new()
        .with_column("text", ["a", "b"])
        .with_column("label", [1]);
    let Err(Error::Setting(problem)) = Dataset::from_table(table, ReadOptions::default()) else {
        panic!("the table was taken");
    };
    assert_eq!(
        problem,
        r#"the column "label" has 1 value where the column "text" has 2"#
    );
}

#[test]
fn a_bad_cell_is_named_by_its_row_or_skipped() {
    let table = Table::new().with_column("text", [Value::from("a"), vec!["b"].into(), 3.into()]);
    let mut options = ReadOptions::default();
    let outcome = Dataset::from_table(table.clone(), options.clone())
        .unwrap()
        .texts();
    assert!(matches!(
        outcome,
        Err(Error::Malformed {
            place: Place::Row(2),
            ..
        })
    ));

    options.skip_bad_rows = true;
    let texts = Dataset::from_table(table, options).unwrap().texts();
    assert_eq!(texts.unwrap(), ["a", "3"]);
}

#[test]
fn added_weights_leave_a_column_called_weight_alone() {
    let table = Table::new()
        .with_column("text", ["small parcel", "large parcel", "large crate"])
        .with_column("label", ["post", "freight", "freight"])
        .with_column("weight", [0.2, 30.0, 400.0]);
    let weights = [3.0, 1.0, 2.0];
    let mut options = ReadOptions::default();
    options.columns.numbers = vec!["weight".into()];
    let added = Dataset::from_table(table.clone(), options.clone()).unwrap();
    let added = added.with_weights(weights).unwrap();

    options.columns.weight = Some("(weight)".into());
    let in_column = Dataset::from_table(table.with_column("(weight)", weights), options).unwrap();
    let method = Method::Multinomial;
    assert!(saved_model(&added, method) == saved_model(&in_column, method));
}

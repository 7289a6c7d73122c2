use serde_json::json;

use crate::support::{Folder, assert_near};

const CHINA: &str = "Chinese Chinese Chinese Tokyo Japan";

#[test]
fn the_textbook_example_holds() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    let row = folder
        .feed("predict model.tgm --json --top 5", CHINA)
        .json();
    assert_eq!(
        (&row["label"], &row["top"][1]["label"]),
        (&json!("c"), &json!("j"))
    );
    assert_near(&row["probability"], 0.68976, 5e-6);
    assert_near(&row["top"][1]["probability"], 0.31024, 5e-6);
    assert_eq!(
        folder.feed("predict model.tgm", CHINA).ok().out,
        "c\t0.6898\n"
    );

    folder.model_of("china.csv --alpha 0.5");
    let c = 0.75 * 0.5 / 11.0;
    let j = 0.25 * 1.5 / 6.0;
    assert_near(
        &folder.feed("predict model.tgm --json", "Tokyo").json()["probability"],
        j / (c + j),
        1e-9,
    );
    folder
        .run("train china.csv --method multinomial --alpha 0 -o m.tgm")
        .misused(&["alpha"]);
}

#[test]
fn every_row_gets_a_result_and_unknown_text_the_priors() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    let rows = folder
        .feed("predict model.tgm --json", "pear\n\na </s> b\n")
        .rows();
    assert_eq!(rows.len(), 3);
    for row in &rows {
        assert_near(&row["probability"], 0.75, 1e-9);
    }
    let rows = folder
        .feed(
            "predict model.tgm --json --min-probability 0.7",
            format!("pear\n{CHINA}\nMacao"),
        )
        .rows();
    assert_eq!(
        rows.iter()
            .map(|row| row["label"].as_str())
            .collect::<Vec<_>>(),
        [None, None, Some("c")]
    );
}

#[test]
fn labels_are_spelled_one_way() {
    let folder = Folder::new();
    let labels = [
        "1",
        "1.0",
        "\"1\"",
        "\"card issue\"",
        "\"spam\"",
        "\" spam\"",
        "\"Spam\"",
        "true",
    ];
    folder.write(
        "d.jsonl",
        labels
            .map(|label| format!("{{\"text\": \"some words\", \"label\": {label}}}\n"))
            .concat(),
    );
    let run = folder
        .run("train d.jsonl -o m.tgm --json")
        .says(&["\"Spam\" and \"spam\""]);
    assert_eq!(
        run.json()["labels"],
        json!(["1", "spam", "Spam", "card issue", "true"])
    );
}

#[test]
fn labels_that_look_alike_are_pointed_out() {
    let folder = Folder::new();
    folder.write("d.csv", "text,label\na,ham\nb,ham.\nc,spam\nd,ｓｐａｍ\n");
    folder
        .run("train d.csv -o m.tgm")
        .ok()
        .says(&["\"ham\" and \"ham.\"", "\"spam\" and \"ｓｐａｍ\""]);
}

#[test]
fn a_column_of_ids_is_not_taken_for_the_text() {
    let folder = Folder::new();
    folder
        .write("d.csv", "ticket_id,label\nT-1,a\nT-2,b\n")
        .run("train d.csv -o m.tgm")
        .fails(&["--text"]);
}

#[test]
fn rows_that_lack_something_are_counted() {
    let folder = Folder::new();
    let clean = folder.model_of("china.csv");
    folder.write("d.csv", folder.text("china.csv") + ",c\nKyoto,\nOsaka, \n");
    folder
        .run("train d.csv --method multinomial -o m.tgm")
        .ok()
        .says(&["1 row with a missing text", "2 rows with a missing label"]);
    assert!(folder.read("m.tgm") == clean);
    folder
        .write("d.csv", "text,label\n")
        .run("train d.csv -o m.tgm")
        .fails(&["no row"]);
    folder
        .write("d.csv", "")
        .run("train d.csv -o m.tgm")
        .fails(&["no row"]);
}

#[test]
fn unique_ids_are_not_taken_for_classes() {
    let folder = Folder::new();
    folder
        .run("train tickets-train.csv --label id -o m.tgm")
        .fails(&["unique ids", "--label"]);
    let run = folder
        .run("train tickets-test.csv --label id --allow-unique-labels --method multinomial -o m.tgm --json");
    assert_eq!(run.json()["labels"].as_array().unwrap().len(), 120);
}

#[test]
fn several_labels_get_a_binary_classifier_each() {
    let folder = Folder::new();
    folder.write("d.csv", "text,label\nx y,a;b\nx,a\nz,\n");
    folder.model_of("d.csv --label-separator ;");
    // For "y": a has odds 2 · (2/6) / (1/4), and b has odds 1/2 · (2/5) / (1/5).
    let row = folder
        .feed("predict model.tgm --json --min-probability 0.1", "y")
        .json();
    assert_eq!(row["labels"], json!(["a", "b"]));
    assert_near(&row["probabilities"][0], 8.0 / 11.0, 1e-9);
    assert_near(&row["probabilities"][1], 0.5, 1e-9);
    assert_eq!(
        folder.feed("predict model.tgm --json", "z z").json()["labels"],
        json!([])
    );
    assert_eq!(
        folder.run("eval model.tgm d.csv --json").json()["labels"]["a"]["support"],
        2
    );

    folder
        .write("d.csv", "text,label\nx y,a;b\nx,a\nz,b\n")
        .run("train d.csv -o m.tgm")
        .ok()
        .says(&["--label-separator ';'"]);
}

#[test]
fn the_example_tickets_are_routed_far_better_than_by_chance() {
    let folder = Folder::new();
    folder
        .run("train tickets-train.csv -o m.tgm")
        .ok()
        .says(&["text from column \"text\"", "label from column \"label\""]);
    let figures = folder.run("eval m.tgm tickets-test.csv --json").json();
    assert_near(&figures["baseline"], 24.0 / 120.0, 1e-9);
    assert!(figures["accuracy"].as_f64().unwrap() > 0.6);
}

#[test]
fn the_bytes_do_not_depend_on_threads_or_row_order() {
    let folder = Folder::new();
    let rows: Vec<_> = (0..40_000u64)
        .map(|n| {
            format!(
                "w{} w{} w{},c{}\n",
                n % 977,
                n * n % 5003,
                n % 13,
                n * n % 19
            )
        })
        .collect();
    folder.write("a.csv", format!("text,label\n{}", rows.concat()));
    folder.write(
        "b.csv",
        format!("text,label\n{}", rows.into_iter().rev().collect::<String>()),
    );
    assert!(folder.model_of("a.csv --threads 1") == folder.model_of("b.csv --threads 4"));
    assert!(
        folder.run("predict model.tgm a.csv --threads 1").ok().out
            == folder.run("predict model.tgm a.csv --threads 4").ok().out
    );
}

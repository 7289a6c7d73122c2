use serde_json::json;

use crate::support::{Folder, assert_near};

#[test]
fn the_newswire_table_holds() {
    let folder = Folder::new();
    let figures = folder
        .run("metrics newswire-predictions.csv --truth truth --predicted predicted --json")
        .json();
    let order = ["UK", "poultry", "wheat", "coffee", "interest", "trade"];
    let table = [
        [95, 1, 13, 0, 1, 0],
        [0, 1, 0, 0, 0, 0],
        [10, 90, 0, 1, 0, 0],
        [0, 0, 0, 34, 3, 7],
        [0, 1, 2, 13, 26, 5],
        [0, 0, 2, 14, 5, 10],
    ];
    let at = order.map(|label| {
        figures["confusion"]["labels"]
            .as_array()
            .unwrap()
            .iter()
            .position(|other| other == label)
            .unwrap()
    });
    assert_eq!(
        at.map(
            |truth| at.map(|predicted| figures["confusion"]["rows"][truth][predicted]
                .as_i64()
                .unwrap())
        ),
        table
    );
    assert_near(&figures["labels"]["UK"]["precision"], 95.0 / 105.0, 1e-12);
    assert_near(&figures["labels"]["UK"]["recall"], 95.0 / 110.0, 1e-12);
    assert_near(&figures["accuracy"], 166.0 / 334.0, 1e-12);
    assert!(
        folder
            .run("metrics newswire-predictions.csv")
            .ok()
            .out
            .contains("49.7%")
    );
}

#[test]
fn micro_pools_decisions_and_macro_gives_each_label_a_vote() {
    let figures = Folder::new()
        .run("metrics two-class-predictions.jsonl --json")
        .json();
    assert_eq!(
        ["tp", "fp", "fn", "tn"].map(|count| figures["labels"]["class2"][count].as_i64().unwrap()),
        [90, 10, 10, 890]
    );
    assert_near(&figures["micro"]["precision"], 100.0 / 120.0, 1e-12);
    assert_near(&figures["macro"]["precision"], 0.7, 1e-12);
    assert!(figures.get("confusion").is_none());
}

#[test]
fn a_hand_worked_case_holds() {
    let figures = Folder::new()
        .feed("metrics --json", "truth,predicted\na,a\na,b\nb,b\nb,b\n")
        .json();
    assert_eq!(
        figures["confusion"],
        json!({"labels": ["a", "b"], "rows": [[1, 1], [0, 2]]})
    );
    for (label, expected) in [("a", [1.0, 0.5, 2.0 / 3.0]), ("b", [2.0 / 3.0, 1.0, 0.8])] {
        for (name, value) in ["precision", "recall", "f1"].iter().zip(expected) {
            assert_near(&figures["labels"][label][name], value, 1e-12);
        }
    }
    // Wilson's interval for 3 of 4.
    assert_near(&figures["accuracy_interval"][0], 0.3006, 1e-4);
    assert_near(&figures["accuracy_interval"][1], 0.9544, 1e-4);
}

#[test]
fn undefined_ratios_are_zero_with_a_note() {
    let run = Folder::new()
        .feed("metrics --json", "truth,predicted\na,b\na,\n")
        .says(&["undefined", "1 row without a prediction"]);
    assert_eq!(
        run.json()["macro"],
        json!({"precision": 0.0, "recall": 0.0, "f1": 0.0})
    );
}

#[test]
fn eval_measures_calibration_and_names_new_labels() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    // Unknown words get the prior 0.75, and one answer of two is right.
    let run = folder
        .write("t.csv", "text,label\npear,c\nplum,k\n")
        .run("eval model.tgm t.csv --json");
    assert_near(
        &run.says(&["never predict them: \"k\""]).json()["calibration_error"],
        0.25,
        1e-9,
    );
}

#[test]
fn many_labels_show_the_worst_and_the_most_confused() {
    let rows: String = (0..150).map(|n| format!("l{n},l{n}\n")).collect();
    let out = Folder::new()
        .feed("metrics", format!("truth,predicted\n{rows}l7,l9\nl7,l9\n"))
        .ok()
        .out;
    assert!(
        out.lines().count() < 30
            && out
                .lines()
                .last()
                .unwrap()
                .split_whitespace()
                .eq(["l7", "l9", "2"]),
        "{out}"
    );
}

//! `eval --against`, and what reports say they are about.

use serde_json::json;

use crate::support::{Folder, assert_near};

/// `new.tgm` reads the subject and `old.tgm` the body. Each takes "red" for a, and "blue" for b.
fn two_models() -> Folder {
    let folder = Folder::new();
    folder.write("train.csv", "subject,body,label\nred,red,a\nblue,blue,b\n");
    for (column, name) in [("subject", "new"), ("body", "old")] {
        folder
            .run(&format!(
                "train train.csv --text {column} --method multinomial -o {name}.tgm"
            ))
            .ok();
    }
    let rows = [
        "red,red,a\n",
        "red,red,\n",
        "red <b>,blue,b\n",
        &"red,blue,a\n".repeat(8),
        "red,red,b\n",
    ];
    folder.write("test.csv", format!("subject,body,label\n{}", rows.concat()));
    folder
}

#[test]
fn two_models_are_compared_row_by_row_even_from_a_pipe() {
    let folder = two_models();
    let arguments = "eval new.tgm --format csv --against old.tgm --json";
    let mut figures = folder.feed(arguments, folder.read("test.csv")).json();
    let against = figures.as_object_mut().unwrap().remove("against").unwrap();
    assert_eq!(figures, folder.run("eval new.tgm test.csv --json").json());

    assert_near(&against["accuracy"], 2.0 / 11.0, 1e-12);
    assert_eq!(
        [&against["only_this_right"], &against["only_other_right"]],
        [8, 1]
    );
    assert_near(&against["p_value"], 2.0 * (1.0 + 9.0) / 512.0, 1e-12);
    let labels = json!([
        {"label": "a", "only_this_right": 8, "only_other_right": 0},
        {"label": "b", "only_this_right": 0, "only_other_right": 1},
    ]);
    assert_eq!(against["labels"], labels);
    let lost = json!({
        "file": "standard input", "row": 3, "text": "red <b>",
        "truth": ["b"], "this": ["a"], "other": ["b"], "this_is_right": false,
    });
    assert_eq!(against["rows"][0], lost);

    let verdict = |models: &str| folder.run(&format!("eval {models} test.csv")).ok().out;
    assert!(verdict("new.tgm --against old.tgm").contains("this model is better"));
    assert!(verdict("old.tgm --against new.tgm").contains("the other model is better"));
    assert!(verdict("old.tgm --against old.tgm").contains("may be chance"));
}

#[test]
fn each_model_goes_by_its_own_threshold_and_names() {
    let folder = two_models();
    folder
        .run("adjust new.tgm --rename a=x -o renamed.tgm")
        .ok();
    folder
        .run("adjust new.tgm --min-probability 0.9 -o shy.tgm")
        .ok();
    let against = |other: &str| {
        folder
            .run(&format!("eval new.tgm test.csv --json --against {other}"))
            .json()["against"]
            .clone()
    };
    assert_eq!(against("renamed.tgm")["rows"], json!([]));
    assert_eq!(against("shy.tgm")["only_this_right"], 9);
    assert_eq!(against("shy.tgm --min-probability 0.5")["p_value"], 1.0);
}

#[test]
fn reports_name_their_models_data_and_settings() {
    let folder = two_models();
    folder.run("adjust new.tgm --note <i>March -o new.tgm").ok();
    let page = |arguments: &str| {
        folder.run(&format!("{arguments} --report page.html")).ok();
        folder.text("page.html")
    };
    let id = |name: &str| {
        folder.run(&format!("info {name} --json")).json()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let comparison = "eval new.tgm test.csv --against old.tgm --min-probability 0.25";
    let cases: [(&str, &[&str]); 4] = [
        (
            comparison,
            &[
                &id("new.tgm"),
                &id("old.tgm"),
                "March",
                "test.csv",
                "method: multinomial",
                "0.25",
                "McNemar",
            ],
        ),
        (
            "cv tickets-test.csv --method complement --alpha 0.5",
            &["tickets-test.csv", "method: complement", "alpha: 0.5"],
        ),
        (
            "metrics newswire-predictions.csv",
            &["newswire-predictions.csv"],
        ),
        (
            "lm compare animals.txt --valid china.csv --orders 1",
            &["animals.txt", "china.csv", "whitespace"],
        ),
    ];
    for (arguments, parts) in cases {
        let page = page(arguments);
        for part in parts {
            assert!(
                page.contains(part),
                "{part} is not in the page of {arguments}"
            );
        }
    }
    let first = page(comparison);
    assert!(!first.contains("<i>") && !first.contains("red <b>"));
    assert_eq!(first, page(comparison));
    folder
        .run("eval new.tgm test.csv --against old.tgm --report old.tgm")
        .fails(&["old.tgm"]);
}

//! `cv` by group and by time, its output, and what it says of new texts.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

const BAYES: &str = "--method multinomial";

/// A made-up word for each number.
fn word(number: usize) -> String {
    let digits = number.to_string().into_bytes();
    digits.iter().map(|d| char::from(d - b'0' + b'a')).collect()
}

fn rows_of(folder: &Folder, name: &str) -> Vec<Value> {
    let text = folder.text(name);
    let rows = text.lines().map(|line| serde_json::from_str(line).unwrap());
    rows.collect()
}

/// Each row's fold, where the rows have these dates.
fn folds_of(dates: &[&str], flags: &str) -> Value {
    let folder = dated(dates);
    folder
        .run(&format!("cv d.tsv --time when {BAYES} -o out.jsonl{flags}"))
        .ok();
    let rows = rows_of(&folder, "out.jsonl");
    rows.iter().map(|row| row["fold"].clone()).collect()
}

fn dated(dates: &[&str]) -> Folder {
    let mut table = "text\tlabel\twhen\n".to_owned();
    for (row, date) in dates.iter().enumerate() {
        table += &format!("{}\t{}\t{date}\n", word(row), ["a", "b"][row % 2]);
    }
    let folder = Folder::new();
    folder.write("d.tsv", table);
    folder
}

/// Ten copies of each template, which has eight words of its own and so tells nothing of another.
fn templates(count: usize) -> String {
    let mut table = "text,label,day\n".to_owned();
    for row in 0..10 * count {
        let template = row % count;
        let words: Vec<String> = (0..8)
            .map(|place| word(1000 + 10 * template + place))
            .collect();
        let greeting = ["", "Hi", "Dear team"][row / count % 3];
        let label = if template % 5 < 3 { "a" } else { "b" };
        let name = word(900_000 + row);
        table += &format!(
            "{greeting} {} order {row} from {name},{label},{row}\n",
            words.join(" ")
        );
    }
    table
}

#[test]
fn a_group_stays_in_one_fold() {
    // Only the customer's name tells the label, so without that the prior decides: 6 of 10 are "a".
    let mut table = "text,label,customer\n".to_owned();
    for row in 0..60 {
        let customer = row % 10;
        let label = if customer < 6 { "a" } else { "b" };
        let spelled = if row < 30 { "C" } else { " c" };
        table += &format!(
            "{} {},{label},{spelled}{customer}\n",
            word(customer),
            word(100 + row)
        );
    }
    let folder = Folder::new();
    folder.write("d.csv", table);
    let plain = folder.run(&format!("cv d.csv --folds 2 {BAYES} --json"));
    assert_near(&plain.json()["accuracy"], 1.0, 0.15);

    let arguments = format!("cv d.csv --folds 2 --group customer {BAYES} --json -o out.jsonl");
    assert_near(&folder.run(&arguments).json()["accuracy"], 0.6, 1e-9);
    let mut folds = BTreeMap::<usize, BTreeSet<u64>>::new();
    for (row, cells) in rows_of(&folder, "out.jsonl").iter().enumerate() {
        folds
            .entry(row % 10)
            .or_default()
            .extend(cells["fold"].as_u64());
    }
    assert!(folds.values().all(|folds| folds.len() == 1));

    folder
        .run("cv d.csv --group customer --folds 11")
        .fails(&["10 groups", "--folds"]);
    folder
        .run("cv d.csv --group client")
        .fails(&["\"client\"", "--group", "customer"]);
    folder
        .run("cv d.csv --group customer --time customer")
        .misused(&["not both"]);
    folder.run("cv d.csv --date-order dmy").misused(&["--time"]);
}

#[test]
fn each_period_is_tested_with_the_rows_before_it() {
    // The newest rows come first. "x" means "a" for four days, and then "b", which never catches up.
    let mut table = "text,label,day\n".to_owned();
    for day in (1..=6).rev() {
        let label = if day <= 4 { "a" } else { "b" };
        table += &format!("x,{label},2024-03-0{day}\n").repeat(2);
    }
    let folder = Folder::new();
    folder.write("d.csv", table + "x,b,\n");
    let run = folder.run(&format!("cv d.csv --time day {BAYES} --json"));
    let figures = run.says(&["1 row without a date"]).json();
    assert_eq!(figures["folds"], json!([1.0, 1.0, 1.0, 0.0, 0.0]));
    assert_eq!(figures["documents"], 10);

    let run = folder.run(&format!("cv d.csv --time day --folds 9 {BAYES}"));
    run.ok().says(&["6 different dates make only 5 folds"]);
    dated(&["2024-03-01"; 6])
        .run("cv d.tsv --time when")
        .fails(&["the same date"]);
}

#[test]
fn dates_are_ordered_by_what_they_mean() {
    let in_order = json!([2, null, 1]);
    for dates in [
        ["01/03/2024", "13/01/2024", "02/02/2024"],
        ["3/1/24", "12/1/23", "12/31/23"],
        ["1/1/00 1:00 PM", "12/31/99 11:00 PM", "1/1/00 9:00 AM"],
        ["April 2, 2024", "9 Feb 2024", "45352"],
        [
            "2024-03-01T09:00-08:00",
            "2024-03-01T15:00+01:00",
            "Fri, 1 Mar 2024 15:00:00 GMT",
        ],
        ["1709251201", "999999999", "1709251200000"],
        ["2050", "7", "1999"],
    ] {
        assert_eq!(folds_of(&dates, " --folds 2"), in_order, "{dates:?}");
    }
}

#[test]
fn a_date_that_could_be_two_is_refused_until_its_order_is_given() {
    let dates = ["01/03/2024", "03/01/2024", "02/02/2024"];
    let remedies = ["--date-order dmy", "--date-order mdy"];
    let run = dated(&dates).run("cv d.tsv --time when --folds 2");
    run.fails(&["\"01/03/2024\"", "line 2", "ambiguous"])
        .says(&remedies);
    assert_eq!(
        folds_of(&dates, " --folds 2 --date-order dmy"),
        json!([2, null, 1])
    );
    assert_eq!(
        folds_of(&dates, " --folds 2 --date-order mdy"),
        json!([null, 2, 1])
    );

    let dates = ["24-03-01", "24-01-28", "24-02-15"];
    dated(&dates)
        .run("cv d.tsv --time when --folds 2")
        .fails(&["--date-order ymd"]);
    assert_eq!(
        folds_of(&dates, " --folds 2 --date-order ymd"),
        json!([2, null, 1])
    );

    let mixed = dated(&["13/01/2024", "01/14/2024", "02/02/2024"]);
    mixed
        .run("cv d.tsv --time when --folds 2")
        .fails(&["different orders", "line 2", "line 3"]);
    mixed
        .run("cv d.tsv --time when --folds 2 --date-order dmy")
        .fails(&["01/14/2024", "line 3"]);

    let dates = ["2024-03-01", "soon", "2024-01-01", "2024-02-01"];
    dated(&dates).run("cv d.tsv --time when --folds 2").fails(&[
        "\"soon\"",
        "line 3",
        "--skip-bad-rows",
    ]);
    assert_eq!(
        folds_of(&dates, " --folds 2 --skip-bad-rows"),
        json!([2, null, null, 1])
    );
}

#[test]
fn mail_is_ordered_by_its_date_header() {
    let folder = Folder::new();
    for (file, day) in [("a/1", 3), ("a/2", 1), ("b/1", 2)] {
        let message = format!(
            "From: ann@example.com\nDate: {day} Mar 2024 10:00:00 +0100\nSubject: hi\n\nhello\n"
        );
        folder.write(&format!("mail/{file}.eml"), message);
    }
    folder
        .run(&format!(
            "cv mail --time date --folds 2 {BAYES} -o out.jsonl"
        ))
        .ok();
    let rows = rows_of(&folder, "out.jsonl");
    let folds: Value = rows.iter().map(|row| row["fold"].clone()).collect();
    assert_eq!(folds, json!([2, null, 1]));
}

#[test]
fn the_output_has_every_row_of_a_pipe_with_its_prediction() {
    let table = "id,text,label\n1,red fox,a\n2,red hen,a\n3,no label,\n4,old oak,b\n5,Old oak,b\n";
    let folder = Folder::new();
    let arguments = format!("cv --format csv --folds 4 {BAYES} -o");
    folder.feed(&format!("{arguments} out.jsonl"), table).ok();
    let rows = rows_of(&folder, "out.jsonl");
    let column = |name: &str| -> Value { rows.iter().map(|row| row[name].clone()).collect() };
    assert_eq!(column("id"), json!(["1", "2", "3", "4", "5"]));
    assert_eq!(column("predicted_label"), json!(["a", "a", null, "b", "b"]));
    assert_eq!(column("new_text"), json!([true, true, null, false, false]));

    for name in ["out.csv", "out.xlsx", "out.parquet"] {
        folder.feed(&format!("{arguments} {name}"), table).ok();
        assert_eq!(
            folder.run(&format!("metrics {name} --json")).json()["accuracy"],
            1.0
        );
    }
    folder
        .write("d.csv", table)
        .run("cv d.csv -o d.csv")
        .fails(&["d.csv"]);
    assert_eq!(folder.text("d.csv"), table);
}

#[test]
fn templates_are_tested_apart_from_their_twins() {
    let folder = Folder::new();
    folder.write("d.csv", templates(25));
    let validate = format!("cv d.csv {BAYES}");
    let figures = folder.run(&format!("{validate} --json")).json();
    assert_eq!(figures["accuracy"], 1.0);
    assert_eq!(figures["new_texts"], 0);
    // An unseen template gets the commoner label, which three in five have.
    assert_near(&figures["accuracy_on_new_texts"], 0.6, 1e-9);
    let shown = folder.run(&validate).ok().out;
    assert!(shown.contains("60.0% (in a second run"), "{shown}");

    let by_time = folder.run(&format!("{validate} --time day --json")).json();
    assert_eq!(by_time["accuracy"], 1.0);
    assert_near(&by_time["accuracy_on_new_texts"], 0.6, 0.15);

    // With 50 texts that have no twin, they alone give the figure.
    let mut table = templates(25);
    for row in 0..50 {
        table += &format!("{} refund,c,0\n", word(5000 + row));
    }
    let figures = folder
        .write("d.csv", table)
        .run(&format!("{validate} --json"))
        .json();
    assert_eq!(figures["new_texts"], 50);
    assert_eq!(figures["accuracy_on_new_texts"], 1.0);
}

#[test]
fn rows_that_are_all_twins_say_nothing_of_new_texts() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        "text,label\n".to_owned() + &"order 1,a\norder 22,b\n".repeat(30),
    );
    let run = folder.run("cv d.csv --json --report r.html");
    let figures = run.says(&["say nothing of new texts"]).json();
    assert!(figures["accuracy_on_new_texts"].is_null() && figures["new_texts"] == 0);
}

#[test]
fn a_model_of_templates_knows_them_and_is_unsure_of_others() {
    let folder = Folder::new();
    folder.write("d.csv", templates(40));
    for method in ["auto", "multinomial --calibrate"] {
        folder
            .run(&format!("train d.csv --method {method} -o m.tgm"))
            .ok();
        assert_eq!(
            folder.run("eval m.tgm d.csv --json").json()["accuracy"],
            1.0,
            "{method}"
        );
    }
}

#[test]
fn a_lone_row_is_not_offered_as_a_wrong_label() {
    let mut table = "text,label\nforgot my password,account\n".to_owned();
    for row in 0..5 {
        table += &format!("invoice {0},billing\nparcel {0},delivery\n", word(row));
    }
    let folder = Folder::new();
    let run = folder
        .write("d.csv", table)
        .run("cv d.csv --report r.html --json");
    let figures = run.says(&["1 row cannot be judged", "\"account\""]).json();
    assert_eq!(figures["unjudged_labels"], json!(["account"]));
    let page = folder.text("r.html");
    assert!(page.contains("cannot be judged") && !page.contains("password"));
}

#[test]
fn the_report_says_whether_more_labels_would_help() {
    let folder = Folder::new();
    // With 200 words to tell the label, most are unknown to a model of few rows. With 2, none is.
    for (words, answer) in [(200, "Yes."), (2, "Hardly.")] {
        let mut table = "text,label\n".to_owned();
        for row in 0..400 {
            table += &format!("{} {},{}\n", word(row % words), word(1000 + row), row % 2);
        }
        let arguments = format!("cv d.csv {BAYES} --report r.html --json");
        let figures = folder.write("d.csv", table).run(&arguments).json();
        let points = figures["learning_curve"]["points"].as_array().unwrap();
        let rows: Value = points
            .iter()
            .map(|point| point["training_rows"].clone())
            .collect();
        assert_eq!(rows, json!([40, 80, 160, 320]));
        assert_eq!(points[3]["accuracy"], figures["accuracy_on_new_texts"]);
        assert!(folder.text("r.html").contains(&format!("<b>{answer}</b>")));
    }
}

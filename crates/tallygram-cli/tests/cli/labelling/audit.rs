use serde_json::json;

use crate::support::{Folder, assert_near};

const BILLING: [&str; 5] = [
    "the invoice is wrong",
    "send me my invoice",
    "invoice shows a double charge",
    "why this charge on the invoice",
    "cancel that invoice please",
];
const DELIVERY: [&str; 5] = [
    "the parcel is late",
    "where is my parcel",
    "parcel never came",
    "courier lost a parcel",
    "track that parcel please",
];

fn folder_with(further_rows: &str) -> Folder {
    let mut table = String::from("text,label\n");
    for (texts, label) in [(BILLING, "billing"), (DELIVERY, "delivery")] {
        table.extend(texts.map(|text| format!("{text},{label}\n")));
    }
    let folder = Folder::new();
    folder.write("rows.csv", table + further_rows);
    folder
}

#[test]
fn a_wrong_label_comes_first_with_a_better_one_and_its_words() {
    let folder = folder_with("a damp parcel arrived,billing\n");
    let first = folder.run("audit rows.csv --top 1 --json").json();
    assert_eq!(
        (&first["file"], &first["row"]),
        (&json!("rows.csv"), &json!(11))
    );
    assert_eq!(first["label"], "billing");
    assert_eq!(first["suggested_label"], "delivery");
    assert_eq!(first["reason"], "unlikely");
    assert_eq!(first["words"], json!(["parcel"]));
    assert!(first["label_probability"].as_f64().unwrap() < 0.5);
    assert!(
        folder
            .run("audit rows.csv")
            .ok()
            .out
            .contains("delivery (parcel)")
    );
}

#[test]
fn copies_of_a_wrong_label_do_not_vouch_for_each_other() {
    let copies = (1..=3).map(|n| format!("damp parcel {n} arrived today,billing\n"));
    let folder = folder_with(&String::from_iter(copies));
    let rows = folder.run("audit rows.csv --top 3 --json").rows();
    let numbers = Vec::from_iter(rows.iter().map(|row| row["row"].clone()));
    assert_eq!(numbers, [11, 12, 13]);
}

#[test]
fn the_only_row_of_a_label_cannot_be_judged() {
    let folder = folder_with("reset my password,account\n");
    let run = folder.run("audit rows.csv --top 99 --json -o checked.csv");
    let rows = run.says(&["cannot be judged: \"account\""]).rows();
    assert_eq!(rows.len(), 10);
    assert!(rows.iter().all(|row| row["label"] != "account"));
    let table = folder.text("checked.csv");
    assert!(table.ends_with("reset my password,account,,,cannot be judged,\n"));
}

#[test]
fn equal_texts_with_different_labels_are_a_conflict() {
    let folder = folder_with("call me,billing\nCall  me,billing\ncall me,delivery\n");
    let first = folder.run("audit rows.csv --top 1 --json").json();
    assert_eq!(
        (&first["row"], &first["reason"]),
        (&json!(13), &json!("conflict"))
    );
    assert_eq!(first["suggested_label"], "billing");

    // With nothing else to go by, the other row is right ten times in eleven.
    let rows = folder
        .feed("audit --format csv --json", "text,label\nhi,a\nhi,b\n")
        .rows();
    assert_eq!(rows.len(), 2);
    for row in rows {
        assert_near(&row["label_probability"], 1.0 / 11.0, 1e-9);
    }
}

#[test]
fn two_names_for_one_label_are_pointed_out() {
    let folder = Folder::new();
    let mut table = String::from("text,label\n");
    let word = |n: u8| format!("{}{}", char::from(b'a' + n % 7), char::from(b'k' + n / 7));
    for n in 0..40 {
        let name = if n % 3 == 0 { "shipping" } else { "delivery" };
        table += &format!("parcel p{0}x,{name}\ninvoice i{0}x,billing\n", word(n));
    }
    folder.write("rows.csv", table);
    let run = folder.run("audit rows.csv --report page.html").ok();
    let run = run.says(&["may be one: \"delivery\" and \"shipping\""]);
    assert!(!run.err.contains("billing"), "{}", run.err);
    assert!(folder.text("page.html").contains("Labels that may be one"));
}

#[test]
fn a_missing_label_is_found_among_several() {
    let folder = Folder::new();
    let mut lines = String::new();
    let mut add = |text: String, labels: &[&str]| {
        lines += &format!("{}\n", json!({"text": text, "labels": labels}));
    };
    for other in 'a'..='t' {
        add(format!("parcel {other}a"), &["delivery"]);
        add(format!("invoice {other}b"), &["billing"]);
        add(format!("parcel {other}c invoice"), &["billing", "delivery"]);
    }
    add("parcel uc invoice".into(), &["billing"]);
    folder.write("rows.jsonl", lines);
    let first = folder.run("audit rows.jsonl --top 1 --json").json();
    assert_eq!(first["label"], json!(["billing"]));
    assert_eq!(first["suggested_label"], json!(["billing", "delivery"]));
}

#[test]
fn users_text_stays_text() {
    let folder = folder_with("<script>\u{1b}[2J parcel,<b>\n<script>\u{1b}[2J parcel,billing\n");
    let run = folder.run("audit rows.csv --report page.html").ok();
    assert!(run.out.contains("<script>") && !run.out.contains('\u{1b}'));
    let page = folder.text("page.html");
    assert!(page.contains("Equal texts") && !page.contains("<script>") && !page.contains("<b>"));
}

#[test]
fn data_without_labels_is_refused() {
    let run = Folder::new().feed("audit --format csv", "text,label\nred fox,\n");
    run.fails(&["no row with both a text and a label"]);
}

#[test]
fn a_mistyped_label_is_listed_with_the_one_that_was_meant() {
    for (typed, meant) in [
        ("Billing.", Some("billing")),
        ("biling", Some("billing")),
        ("billling", Some("billing")),
        ("Bolling", Some("billing")),
        ("bliling", Some("billing")),
        ("billing2", None),
        ("billing b", None),
        ("building", None),
    ] {
        // The text speaks for the other label.
        let folder = folder_with(&format!("a damp parcel arrived,{typed}\n"));
        let rows = folder.run("audit rows.csv --json -o checked.csv").rows();
        let listed = rows.iter().find(|row| row["label"] == typed);
        let suggested = listed.and_then(|row| row["suggested_label"].as_str());
        assert_eq!(suggested, meant, "{typed}");
        let table = folder.text("checked.csv");
        let first = table.lines().nth(1).unwrap();
        assert_eq!(first.contains(",spelling,"), meant.is_some(), "{table}");
    }
}

#[test]
fn with_several_inputs_a_listed_row_names_its_file() {
    let folder = folder_with("");
    folder.write("more.csv", "text,label\na damp parcel arrived,billing\n");
    let run = folder.run("audit rows.csv more.csv --top 1 --report page.html");
    assert!(run.ok().out.contains("more.csv:1"));
    assert!(folder.text("page.html").contains("more.csv:1"));
}

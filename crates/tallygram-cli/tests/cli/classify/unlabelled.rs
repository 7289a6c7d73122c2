//! Learning from rows without a label, and from the labels' names.

use serde_json::Value;

use crate::support::Folder;

/// Each class has a word that its labelled rows have, and one that only occurs beside that one.
const CLASSES: [[&str; 3]; 3] = [
    ["billing", "invoice", "vat"],
    ["delivery", "parcel", "truck"],
    ["account", "login", "sms"],
];

/// A different made-up word for each number, which says nothing of the class.
fn filler(number: usize) -> String {
    let letter = |digit: u8| char::from(b'a' + digit - b'0');
    format!("{number:04}").bytes().map(letter).collect()
}

/// Rows with the first so many of the [`CLASSES`], without a header.
fn labelled_rows(classes: usize, rows: usize) -> String {
    let row = |row: usize| {
        let [label, known, _] = CLASSES[row % classes];
        format!("{known} {},{label}\n", filler(row / classes))
    };
    (0..rows).map(row).collect()
}

/// Their label cells are empty.
fn unlabelled_rows(classes: usize, rows: usize) -> String {
    let row = |row: usize| {
        let [_, known, new] = CLASSES[row % classes];
        format!("{known} {new} {},\n", filler(row / classes))
    };
    (0..rows).map(row).collect()
}

/// A folder with `few.csv`, `pool.csv`, and `all.csv`, which has the rows of both.
fn tickets(classes: usize, labelled: usize) -> Folder {
    let few = labelled_rows(classes, labelled);
    let pool = unlabelled_rows(classes, 120);
    let folder = Folder::new();
    folder.write("few.csv", format!("text,label\n{few}"));
    folder.write("pool.csv", format!("text,label\n{pool}"));
    folder.write("all.csv", format!("text,label\n{pool}{few}"));
    folder
}

fn labels_of(folder: &Folder, texts: &[&str]) -> Vec<Value> {
    let rows = folder.feed("predict m.tgm --json", texts.join("\n")).rows();
    rows.iter().map(|row| row["label"].clone()).collect()
}

#[track_caller]
fn assert_learns_new_words(folder: &Folder, classes: usize, unlabelled_rows: usize) {
    let summary = folder.run("train few.csv --unlabelled pool.csv -o m.tgm --json");
    assert_eq!(summary.json()["unlabelled_rows"], unlabelled_rows);
    let new_words = CLASSES.map(|[_, _, new]| new);
    let expected = CLASSES.map(|[label, _, _]| label);
    let found = labels_of(folder, &new_words[..classes]);
    assert_eq!(found, expected[..classes]);
}

#[test]
fn new_words_are_learned_with_too_few_rows_to_hold_any_out() {
    for classes in [2, 3] {
        assert_learns_new_words(&tickets(classes, 12), classes, 120);
    }
}

#[test]
fn new_words_are_learned_where_held_out_rows_show_that_guesses_help() {
    for classes in [2, 3] {
        let folder = tickets(classes, 60);
        let mut few = folder.text("few.csv");
        let mut pool = folder.text("pool.csv");
        // Once such a row is held out, only the pool links its word to its class.
        for row in 0..30 {
            let [label, known, _] = CLASSES[row % classes];
            let rare = filler(1000 + row);
            few += &format!("{rare},{label}\n");
            pool += &format!("{known} {rare},\n");
        }
        folder.write("few.csv", few).write("pool.csv", pool);
        assert_learns_new_words(&folder, classes, 150);
    }
}

#[test]
fn the_same_texts_give_the_same_model_however_they_come() {
    let folder = tickets(3, 60);
    folder
        .run("train few.csv --unlabelled pool.csv -o m.tgm")
        .ok();
    let mislabelled = folder.text("pool.csv").replace(",\n", ",other\n");
    folder.write("mislabelled.csv", mislabelled);
    folder.write("pool.txt", unlabelled_rows(3, 120).replace(",\n", "\n\n"));
    for arguments in [
        "all.csv --unlabelled ./all.csv",
        "few.csv --unlabeled all.csv --threads 1",
        "few.csv --unlabelled mislabelled.csv --unlabelled pool.csv",
        "few.csv --text text --label label --unlabelled pool.txt",
    ] {
        let run = folder.run(&format!("train {arguments} -o other.tgm")).ok();
        assert!(!run.err.contains("warning"), "{arguments}: {}", run.err);
        assert!(
            folder.read("other.tgm") == folder.read("m.tgm"),
            "{arguments}"
        );
    }
}

#[test]
fn many_rows_without_a_label_point_to_the_flag() {
    let folder = tickets(3, 60);
    let run = folder.run("train all.csv -o m.tgm").ok();
    run.says(&["120 rows with a missing label", "--unlabelled"]);
    folder.write("d.csv", folder.text("few.csv") + "late,\n");
    assert!(
        !folder
            .run("train d.csv -o m.tgm")
            .ok()
            .err
            .contains("--unlabelled")
    );
}

#[test]
fn what_cannot_use_the_rows_says_so() {
    let folder = tickets(3, 60);
    for (flags, need) in [
        ("--method multinomial", "--method auto"),
        ("--method svm", "--method auto"),
        ("--multi-label", "one label to a row"),
    ] {
        folder
            .run(&format!("train few.csv {flags} -o plain.tgm"))
            .ok();
        let run = folder.run(&format!(
            "train few.csv {flags} --unlabelled pool.csv -o m.tgm"
        ));
        run.ok().says(&["--unlabelled needs", need]);
        assert!(folder.read("m.tgm") == folder.read("plain.tgm"));
    }
    let run = folder.run("train few.csv --unlabelled few.csv -o m.tgm");
    run.ok()
        .says(&["no text beside those of the labelled rows"]);
}

#[test]
fn the_unlabelled_file_is_not_overwritten_and_a_pipe_is_not_read_twice() {
    let folder = tickets(3, 60);
    let run = folder.run("train few.csv --unlabelled pool.csv -o pool.csv");
    run.fails(&["pool.csv"]);
    let arguments = "train - --unlabelled - --format csv -o m.tgm";
    folder
        .feed(arguments, folder.text("all.csv"))
        .misused(&["only once"]);
}

#[test]
fn cross_validation_does_not_see_the_labels_of_held_out_rows() {
    // Texts that share no character, so that only a row's own label could tell its class.
    let mut rows = String::from("text,label\n");
    let mut pool = String::new();
    for (row, text) in ('\u{4E00}'..).take(200).enumerate() {
        rows += &format!("{text},{}\n", ["a", "b"][row % 2]);
        pool += &format!("{text} {text}\n");
    }
    let folder = Folder::new();
    folder.write("d.csv", rows).write("pool.txt", pool);
    let run = folder.run("cv d.csv --unlabelled d.csv --unlabelled pool.txt --json");
    let accuracy = run.says(&["200 unlabelled rows"]).json()["accuracy"].as_f64();
    // Four standard deviations above chance.
    assert!(accuracy.unwrap() < 0.5 + 4.0 * (0.25f64 / 200.0).sqrt());
}

#[test]
fn a_name_is_an_example_of_its_label() {
    let folder = Folder::new();
    let rows = "text,label\nwhere is it,CardArrival\nsend it back,refund_request\n";
    folder.write("d.csv", rows);
    for flags in ["--method auto", "--method complement", "--multi-label"] {
        folder
            .run(&format!("train d.csv --use-label-names {flags} -o m.tgm"))
            .ok();
        let found = folder.feed("predict m.tgm", "arrival\nrefund").ok().out;
        let labels = Vec::from_iter(found.lines().filter_map(|line| line.split('\t').next()));
        assert_eq!(labels, ["CardArrival", "refund_request"], "{flags}");
    }
    let names = "card arrival,CardArrival\nrefund request,refund_request\n";
    folder.write("named.csv", format!("{rows}{names}"));
    assert!(folder.model_of("d.csv --use-label-names") == folder.model_of("named.csv"));
}

#[test]
fn a_mark_for_no_label_gets_a_warning_whose_remedy_works() {
    let folder = Folder::new();
    let rows = format!("text,label\n{}", labelled_rows(2, 10));
    for mark in ["-1", "?", "N/A", "unlabelled"] {
        let marked = unlabelled_rows(2, 3).replace(",\n", &format!(",{mark}\n"));
        folder.write("d.csv", rows.clone() + &marked);
        let run = folder.run("train d.csv -o m.tgm").ok();
        run.says(&[
            mark,
            "3 rows",
            "may mean no label",
            "empty those cells",
            "--unlabelled",
        ]);
    }
    let run = folder.run("train d.csv --none-label unlabelled -o m.tgm");
    assert!(!run.ok().err.contains("may mean no label"));

    folder.write("d.csv", rows.clone() + &unlabelled_rows(2, 3));
    let summary = folder
        .run("train d.csv --unlabelled d.csv -o m.tgm --json")
        .json();
    assert_eq!(summary["unlabelled_rows"], 3);

    folder.write(
        "d.csv",
        rows.replace("billing", "-1").replace("delivery", "1"),
    );
    assert!(
        !folder
            .run("train d.csv -o m.tgm")
            .ok()
            .err
            .contains("no label")
    );
}

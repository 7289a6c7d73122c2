//! Texts that belong to no class, or that are unlike those of training.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

const TRAIN: &str = "train tickets-train.csv -o model.tgm";

fn version(folder: &Folder) -> u8 {
    folder.read("model.tgm")[8]
}

/// Naive Bayes gives "x" 2/4 in `a`, and 1/4 in the others. Likewise "y" in `b`, and "z" in `other`.
fn with_three_words() -> Folder {
    let folder = Folder::new();
    folder.write("rows.csv", "text,label\nx,a\ny,b\nz,other\n");
    folder.model_of("rows.csv --none-label other");
    folder
}

#[test]
fn the_none_label_keeps_its_probability_and_is_never_given() {
    let folder = with_three_words();
    assert_eq!(version(&folder), 2);
    let info = folder.run("info model.tgm --json").json();
    assert_eq!(info["labels"], json!(["a", "b"]));
    assert_eq!(info["none_label"], "other");

    for flags in ["", " --min-probability 0.1"] {
        let command = format!("predict model.tgm --top 5 --json{flags}");
        let rows = folder.feed(&command, "x\nz\n").rows();
        assert_eq!(rows[0]["label"], "a");
        assert_near(&rows[0]["probability"], 0.5, 1e-6);
        assert_eq!(rows[1]["label"], Value::Null);
        assert_near(&rows[1]["probability"], 0.25, 1e-6);
        assert_eq!(rows[1]["top"].as_array().unwrap().len(), 2);
    }
    // The label that is left takes the other's share, but not the none-label's.
    let rows = folder
        .feed("predict model.tgm --only b --json", "x\nz\n")
        .rows();
    assert_near(&rows[0]["probability"], 0.75, 1e-6);
    assert_eq!(rows[1]["label"], Value::Null);
}

#[test]
fn an_abstention_is_right_where_the_truth_is_the_none_label() {
    let folder = with_three_words();
    folder.write(
        "test.csv",
        "text,label\nx,a\nz,other\nz,other\nz,b\ny,other\n",
    );
    let run = folder.run("eval model.tgm test.csv --json");
    assert!(!run.err.contains("not trained"), "{}", run.err);
    let figures = run.json();
    assert_eq!(figures["accuracy"], 0.6);
    assert_eq!(figures["answered"], 0.4);
    assert_eq!(figures["accuracy_when_answered"], 0.5);
    assert_near(&figures["labels"]["other"]["recall"], 2.0 / 3.0, 1e-9);

    folder.write(
        "many.csv",
        format!("text,label\n{}", "x,a\ny,b\nz,other\n".repeat(5)),
    );
    let figures = folder
        .run("cv many.csv --method multinomial --none-label other --json")
        .json();
    assert_eq!(figures["accuracy"], 1.0);
    assert_eq!(figures["folds"], json!([1.0, 1.0, 1.0, 1.0, 1.0]));
    assert_near(&figures["answered"], 2.0 / 3.0, 1e-9);
}

#[test]
fn a_comparison_credits_both_models_for_turning_a_stranger_away() {
    let folder = with_three_words();
    // It gives no row a label.
    folder
        .run("train rows.csv --method multinomial -o plain.tgm")
        .ok();
    folder
        .run("adjust plain.tgm --min-probability 0.9 -o plain.tgm")
        .ok();
    folder.write("test.csv", "text,label\nx,a\nz,other\nz,other\ny,other\n");
    let run = folder.run("eval model.tgm test.csv --against plain.tgm --json");
    assert!(run.err.contains("(3 in all)"), "{}", run.err);
    let figures = run.json();
    assert_eq!(figures["accuracy"], 0.75);
    assert_eq!(figures["against"]["accuracy"], 0.0);

    for (this, other, gained_row) in [("model", "plain", 0), ("plain", "model", 1)] {
        let command = format!("eval {this}.tgm test.csv --against {other}.tgm --json");
        let against = &folder.run(&command).json()["against"];
        assert_eq!(against["only_this_right"], 1);
        assert_eq!(against["only_other_right"], 1);
        let rows = &against["rows"];
        assert_eq!([&rows[0]["row"], &rows[1]["row"]], [1, 4]);
        assert_eq!(rows[gained_row]["this_is_right"], true);
    }
}

#[test]
fn the_none_label_cannot_be_chosen_or_renamed() {
    let folder = with_three_words();
    for command in [
        "predict model.tgm rows.csv --only a,other",
        "adjust model.tgm --rename other=rest -o new.tgm",
    ] {
        folder.run(command).fails(&["that is its none-label"]);
    }
}

#[test]
fn a_threshold_that_outlives_a_merge_gets_a_warning() {
    let folder = with_three_words();
    let warns = |flags: &str| {
        let run = folder.run(&format!("adjust model.tgm {flags} -o new.tgm"));
        run.ok().err.contains("find it again")
    };
    assert!(!warns("--rename a=b"));
    folder
        .run("adjust model.tgm --min-probability 0.4 -o model.tgm")
        .ok();
    assert!(warns("--rename a=b"));
    assert!(!warns("--rename a=c"));
    assert!(!warns("--rename a=b --min-probability 0.6"));
    assert!(!warns("--rename a=b --no-min-probability"));
}

#[test]
fn the_none_label_survives_updates_and_takes_in_renamed_labels() {
    let folder = with_three_words();
    folder.write("more.csv", "text,label\nw,other\n");
    folder
        .run("update model.tgm --add more.csv -o new.tgm")
        .ok();
    assert_eq!(
        folder.read("new.tgm"),
        folder.model_of("rows.csv more.csv --none-label other")
    );
    folder
        .run("adjust new.tgm --rename b=other -o new2.tgm")
        .ok();
    let rows = folder.feed("predict new2.tgm --json", "x\ny\n").rows();
    assert_eq!(
        [&rows[0]["label"], &rows[1]["label"]],
        [&json!("a"), &Value::Null]
    );

    folder.model_of("rows.csv");
    folder
        .run("merge model.tgm new.tgm -o all.tgm")
        .fails(&["--none-label"]);
}

#[test]
fn with_several_labels_the_none_label_is_the_empty_set() {
    let folder = Folder::new();
    let rows = "x,a\ny,b\nx y,a;b\nz,other\n".repeat(3);
    folder.write("rows.csv", format!("text,label\n{rows}"));
    folder
        .run("train rows.csv --label-separator ; --none-label other -o model.tgm")
        .ok();
    let answer = folder.feed("predict model.tgm --json", "z\n").json();
    assert_eq!(answer["labels"], json!([]));
    assert_eq!(
        folder.run("eval model.tgm rows.csv --json").json()["accuracy"],
        1.0
    );
}

#[test]
fn a_none_label_needs_rows_and_company() {
    let folder = with_three_words();
    folder
        .run("train rows.csv --none-label Other -o model.tgm")
        .fails(&["no row has the label \"Other\"", "the labels are \"other\""]);
    folder.write("rows.csv", "text,label\nz,other\n");
    folder
        .run("train rows.csv --none-label other -o model.tgm")
        .fails(&["no class to learn"]);
}

#[test]
fn the_default_method_turns_away_most_rows_of_the_none_label() {
    let folder = Folder::new();
    folder.run(&format!("{TRAIN} --none-label product")).ok();
    let figures = folder.run("eval model.tgm tickets-test.csv --json").json();
    let product = &figures["labels"]["product"];
    assert!(product["recall"].as_f64().unwrap() > 0.5, "{product}");
    assert!(product["precision"].as_f64().unwrap() > 0.5, "{product}");
}

#[test]
fn a_foreign_text_gets_a_low_probability_that_is_explained() {
    let folder = Folder::new();
    folder.run(TRAIN).ok();
    let text = "Passwortzurücksetzung für meinen Accountzugang funktioniert leider seit gestern überhaupt nicht";
    let answer = folder.feed("predict model.tgm --json", text).json();
    // Its character n-grams still point to one label, of six.
    assert_eq!(answer["label"], "account");
    assert!(answer["probability"].as_f64().unwrap() < 0.4, "{answer}");

    let command = format!("explain model.tgm {} --json", text.replace(' ', "␣"));
    let best = &folder.run(&command).json()["classes"][0];
    let shares = best["features"].as_array().unwrap().iter();
    let sum: f64 = shares.map(|share| share["share"].as_f64().unwrap()).sum();
    assert_near(&best["score"], best["prior"].as_f64().unwrap() + sum, 1e-4);
    assert_eq!(best["probability"], answer["probability"]);

    folder.run(&format!("{TRAIN} --tokenizer words")).ok();
    assert_eq!(version(&folder), 1);
}

#[test]
fn a_batch_that_departs_from_the_training_rows_gets_a_note() {
    let folder = Folder::new();
    folder.run(TRAIN).ok();
    let foreign = |rows: usize| -> String {
        let lines = (0..rows).map(|row| format!("Lieferung{row} meine Bestellung fehlt\n"));
        lines.collect()
    };
    let note_for = |arguments: &str, input: &str| {
        let run = folder
            .feed(&format!("predict model.tgm {arguments}"), input)
            .ok();
        run.err
            .lines()
            .find(|line| line.contains("differ"))
            .map(str::to_owned)
    };
    assert_eq!(note_for("tickets-test.csv", ""), None);
    assert_eq!(note_for("tickets-test.csv --only billing", ""), None);
    assert_eq!(note_for("-", &foreign(19)), None);

    let note = note_for("--threads 1", &foreign(5000)).unwrap();
    assert!(
        note.contains("these 5000 texts") && note.contains("100% of a text's words"),
        "{note}"
    );
    assert!(
        note.ends_with(r#"new words are "bestellung", "fehlt", "meine""#),
        "{note}"
    );
    assert_eq!(
        note_for("--threads 3 -o out.csv", &foreign(5000)).unwrap(),
        note
    );

    let note = note_for("-", &"I forgot my password\n".repeat(50)).unwrap();
    assert!(
        note.contains("\"account\" is the likeliest label of 100%"),
        "{note}"
    );
}

#[test]
fn the_calibration_error_of_several_labels_counts_each_that_is_given() {
    let folder = Folder::new();
    folder.write("rows.csv", "text,label\nx,a;b\nx,a;b\ny,c\n");
    folder.model_of("rows.csv --label-separator ;");
    // For "x", a and b have the odds 2 · (3/4) / (1/3), which is 9/11. One of the two is right.
    folder.write("test.csv", "text,label\nx,a\n");
    let figures = folder.run("eval model.tgm test.csv --json").json();
    assert_near(&figures["calibration_error"], 2.0 / 11.0, 1e-6);
    assert_near(
        &figures["calibration_error_of_labels"],
        9.0 / 11.0 - 0.5,
        1e-6,
    );
}

#[test]
fn the_calibration_of_several_labels_needs_format_version_2() {
    let folder = Folder::new();
    // It is fitted only where there are 200 rows to hold out.
    for (copies, expected) in [(10, 1), (100, 2)] {
        let rows = "x,a\ny,b\nx y,a;b\ny,a;b\n".repeat(copies);
        folder.write("rows.csv", format!("text,label\n{rows}"));
        folder
            .run("train rows.csv --label-separator ; --tokenizer words -o model.tgm")
            .ok();
        assert_eq!(version(&folder), expected, "{copies}");
    }
}

//! Labels that hold structure.

use serde_json::{Value, json};

use super::{folder_with_faults, follow_remedy};
use crate::support::{Folder, Run};

const TRAIN: &str = "train --method multinomial -o m.tgm --json";
const INDICATORS: &str = "--label billing --label delivery --label urgent";

/// How many rows have each label, in the model that a run describes.
#[track_caller]
fn label_counts(run: Run) -> Value {
    let model = run.json();
    let labels = model["labels"].as_array().unwrap().iter();
    let names = labels.map(|label| label.as_str().unwrap().to_owned());
    let counts = model["label_documents"].as_array().unwrap().clone();
    Value::Object(names.zip(counts).collect())
}

#[track_caller]
fn trained_counts(folder: &Folder, arguments: &str) -> Value {
    label_counts(folder.run(&format!("{TRAIN} {arguments}")))
}

/// Writes `d.csv` with a row for each of these label cells.
fn write_cells(folder: &Folder, cells: &[&str]) {
    let mut table = String::from("text,label\n");
    for cell in cells {
        table += &format!("some words,\"{}\"\n", cell.replace('"', "\"\""));
    }
    folder.write("d.csv", table);
}

#[test]
fn lists_are_taken_as_programs_print_them() {
    let folder = Folder::new();
    let cells = [
        r#"['technical', "won't fix"]"#,
        r#"['technical' "won't fix"]"#,
        r#"('technical', 'won\'t fix')"#,
        r#"{'technical', "won't fix"}"#,
        r#"array(['technical', "won't fix"], dtype=object)"#,
        "('__label__technical',)",
        "set()",
    ];
    let expected = json!({"technical": 6, "won't fix": 5});
    write_cells(&folder, &cells);
    assert_eq!(trained_counts(&folder, "d.csv"), expected);
    let rows = cells.map(|cell| json!({"text": "some words", "label": cell}));
    folder.write("d.json", json!(rows).to_string());
    assert_eq!(trained_counts(&folder, "d.json"), expected);
}

#[test]
fn brackets_that_make_no_list_stay_in_the_label() {
    let folder = Folder::new();
    write_cells(&folder, &["[deleted]", "(0, 10]", "card (lost, stolen)"]);
    let expected = json!({"[deleted]": 1, "(0, 10]": 1, "card (lost, stolen)": 1});
    assert_eq!(trained_counts(&folder, "d.csv"), expected);
}

#[test]
fn a_list_without_quotes_needs_its_separator() {
    let folder = Folder::new();
    write_cells(&folder, &["[a]", "[a, b c]", r#"{a,"b c"}"#]);
    let run = follow_remedy(&folder, &format!("{TRAIN} d.csv"), "--label-separator", 2);
    assert_eq!(label_counts(run), json!({"a": 3, "b c": 2}));
}

#[test]
fn other_structure_is_refused_with_its_line() {
    let folder = Folder::new();
    for cell in [r#"[{"name": "a"}]"#, "{'a': 0.9}", "['a', 'b", "[0 1 0]"] {
        write_cells(&folder, &["a", cell]);
        folder
            .run(&format!("{TRAIN} d.csv"))
            .fails(&["d.csv, line 3", "\"label\" holds"]);
    }
}

#[test]
fn a_labelling_tools_choices_are_labels() {
    let counts = trained_counts(&folder_with_faults(), "choices.csv");
    assert_eq!(counts, json!({"billing": 3, "delivery": 3}));
}

#[test]
fn fasttexts_prefix_is_no_part_of_a_label() {
    let folder = folder_with_faults();
    let lines = folder.text("fasttext.tsv").replace('\t', " ");
    folder.write("spaced.csv", lines.replace("me today", "me, today"));
    folder.write(
        "pasted.txt",
        lines.replace("delivery the parcel is lost", "delivery\u{A0}lost"),
    );
    folder.write("joined.txt", lines.replace('\n', "\n\u{FEFF}"));
    for name in ["fasttext.tsv", "spaced.csv", "pasted.txt", "joined.txt"] {
        let expected = json!({"billing": 2, "delivery": 1, "urgent": 1});
        assert_eq!(trained_counts(&folder, name), expected, "{name}");
    }
    write_cells(&folder, &["a", "b __label__c"]);
    folder
        .run(&format!("{TRAIN} d.csv"))
        .ok()
        .says(&["together with its __label__"]);
}

#[test]
fn a_label_that_a_model_has_stands_for_itself() {
    let folder = Folder::new();
    write_cells(&folder, &[r#"["(1, 2)"]"#]);
    trained_counts(&folder, "d.csv");
    write_cells(&folder, &["(1, 2)"]);
    let run = folder.run("update m.tgm --add d.csv -o m.tgm --json");
    assert_eq!(label_counts(run), json!({"(1, 2)": 2}));
}

#[test]
fn indicator_columns_are_suggested_and_remembered() {
    let folder = folder_with_faults();
    let run = follow_remedy(
        &folder,
        &format!("{TRAIN} indicators.tsv"),
        "--label billing",
        6,
    );
    assert_eq!(
        label_counts(run),
        json!({"billing": 2, "delivery": 2, "urgent": 1})
    );
    let remembered = folder.run("eval m.tgm indicators.tsv --json").json();
    let given = folder.run(&format!("eval m.tgm indicators.tsv --json {INDICATORS}"));
    assert_eq!(remembered, given.json());
    folder
        .run(&format!(
            "cv indicators.tsv --folds 2 --method multinomial {INDICATORS}"
        ))
        .ok();

    folder.write(
        "more.csv",
        "Urgent,text,Delivery,Billing\nx,help now,,FALSE\n1.0,late,yes,0\n",
    );
    let run = folder.run("update m.tgm --add more.csv -o n.tgm --json");
    assert_eq!(
        label_counts(run),
        json!({"billing": 2, "delivery": 3, "urgent": 3})
    );
    for model in ["m.tgm", "n.tgm"] {
        // The format's version follows the signature of eight bytes.
        assert_eq!(folder.read(model)[8], 2);
    }
    folder.write("few.csv", "text,billing\nlate,0\n");
    folder
        .run("eval m.tgm few.csv")
        .fails(&["not all are here"]);
}

#[test]
fn a_score_in_an_indicator_column_is_refused() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        "text,billing,delivery,urgent\nlate,0,1,0\nfee,0.7,0,0\n",
    );
    folder
        .run(&format!("{TRAIN} d.csv {INDICATORS}"))
        .fails(&["line 3", "\"0.7\"", "1 or 0"]);
}

#[test]
fn several_columns_may_name_labels() {
    let folder = Folder::new();
    folder.write("d.csv", "text,tag1,tag2\nlate,1,2\nfee,3,\n");
    let counts = trained_counts(&folder, "d.csv --label tag1 --label tag2");
    assert_eq!(counts, json!({"1": 1, "2": 1, "3": 1}));
    // By themselves these would pass for indicators.
    folder.write("more.csv", "text,tag1,tag2\nlost,1,\n");
    let run = folder.run("update m.tgm --add more.csv -o m.tgm --json");
    assert_eq!(label_counts(run), json!({"1": 2, "2": 1, "3": 1}));
}

#[test]
fn columns_of_one_name_are_gathered_or_joined() {
    let folder = folder_with_faults();
    let arguments = "repeated-columns.csv --label Labels --text Comment";
    let counts = trained_counts(&folder, arguments);
    assert_eq!(counts, json!({"web": 2, "auth": 2, "api": 1}));
    let run = folder.run("update m.tgm --add repeated-columns.csv -o m.tgm --json");
    let model = run.json();
    assert_eq!(model["label_documents"], json!([4, 4, 2]));
    // seen, again, fixed, nice, to, have, on, staging
    assert_eq!(model["vocabulary"], 8);
    folder
        .run(&format!("{TRAIN} repeated-columns.csv"))
        .fails(&["more columns"]);

    trained_counts(&folder, "repeated-columns.csv --label 3 --text Summary");
    let run = folder.run("update m.tgm --add repeated-columns.csv -o m.tgm --json");
    assert_eq!(label_counts(run), json!({"web": 4, "auth": 2}));
}

#[test]
fn brackets_mean_the_same_alone_and_beside_a_separator() {
    let folder = Folder::new();
    write_cells(&folder, &["[urgent];[bug]", "[urgent]", "{x}"]);
    let counts = trained_counts(&folder, "d.csv --label-separator ;");
    assert_eq!(counts, json!({"[urgent]": 2, "[bug]": 1, "{x}": 1}));
    write_cells(&folder, &["[urgent],[bug]", "[urgent]"]);
    let counts = trained_counts(&folder, "d.csv --label-separator ,");
    assert_eq!(counts, json!({"urgent": 2, "bug": 1}));
    write_cells(&folder, &["[a]", "[a;b]"]);
    folder
        .run(&format!("{TRAIN} d.csv --label-separator ;"))
        .fails(&["line 3", "brackets"]);
}

#[test]
fn none_in_brackets_is_a_label_and_an_empty_vector_is_not() {
    let folder = Folder::new();
    write_cells(&folder, &["[High]", "[Low]", "[None]"]);
    let model = folder.run(&format!("{TRAIN} d.csv")).json();
    assert_eq!(model["labels"], json!(["[High]", "[Low]", "[None]"]));
    assert_eq!(model["multi_label"], false);
    write_cells(&folder, &[r#"c("a", "b")"#, "character(0)", "list()"]);
    assert_eq!(trained_counts(&folder, "d.csv"), json!({"a": 1, "b": 1}));
}

#[test]
fn indicators_may_be_words() {
    let folder = Folder::new();
    let write = |yes: &str, no: &str| {
        let rows = format!("fee,{yes},{no}\nbill,{yes},{no}\nlate,{no},{yes}\n");
        folder.write("d.csv", format!("text,a,b\n{rows}"));
    };
    let arguments = "d.csv --label a --label b";
    for (yes, no) in [("Checked", "Unchecked"), ("t", "f"), ("WAHR", "FALSCH")] {
        write(yes, no);
        assert_eq!(trained_counts(&folder, arguments), json!({"a": 2, "b": 1}));
    }
    write("kyllä", "ei");
    for command in [TRAIN, "train -o m.tgm", "cv --folds 2"] {
        folder
            .run(&format!("{command} {arguments}"))
            .fails(&["every row has the same labels", "yes and no"]);
    }
}

#[test]
fn lists_of_marks_are_refused() {
    let folder = Folder::new();
    let train = format!("{TRAIN} d.csv");
    for cell in ["[True, False, True]", "[true,false]", "[ True False]"] {
        write_cells(&folder, &[cell]);
        folder.run(&train).fails(&["line 2", "marks labels"]);
    }
    write_cells(&folder, &["[0, 1]", "[1, 0]"]);
    folder.run(&train).fails(&["every row has the same labels"]);
    write_cells(&folder, &["[0, 1]", "['true', 'false']", r#"["true"]"#]);
    let expected = json!({"0": 1, "1": 1, "true": 2, "false": 1});
    assert_eq!(trained_counts(&folder, "d.csv"), expected);
}

#[test]
fn an_output_keeps_repeated_names() {
    let folder = Folder::new();
    folder.write("d.csv", "text,Labels,Labels\nfee,a,b\nlate,c,b\nbill,a,\n");
    trained_counts(&folder, "d.csv --label Labels");
    let expected = folder.run("eval m.tgm d.csv --json").json();
    for output in ["o.csv", "o.tsv", "o.xlsx"] {
        folder.run(&format!("predict m.tgm d.csv -o {output}")).ok();
        let found = folder.run(&format!("eval m.tgm {output} --json")).json();
        assert_eq!(found, expected, "{output}");
    }
    assert!(folder.text("o.csv").starts_with("text,Labels,Labels,"));
}

#[test]
fn a_prefix_in_quotes_gets_no_warning() {
    let folder = Folder::new();
    write_cells(&folder, &["b", r#""__label__a""#]);
    let run = folder.run(&format!("{TRAIN} d.csv")).ok();
    assert!(!run.err.contains("together with"), "{}", run.err);
}

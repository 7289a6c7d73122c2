//! The tables that `suggest` and `audit` write. Python's tests fill in the workbooks.

use serde_json::{Value, json};

use crate::support::Folder;

const TEXTS: [&str; 4] = ["red fox", "tall oak", "blue sky", "wet stone"];

fn lines(folder: &Folder, name: &str) -> Vec<Value> {
    let text = folder.text(name);
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Gives the first rows of `round.jsonl` these labels.
fn fill_in(folder: &Folder, column: &str, labels: &[Value]) {
    let mut rows = lines(folder, "round.jsonl");
    for (row, label) in rows.iter_mut().zip(labels) {
        assert_eq!(row.get(column), Some(&Value::Null));
        row[column] = label.clone();
    }
    folder.write(
        "round.jsonl",
        String::from_iter(rows.iter().map(|row| format!("{row}\n"))),
    );
}

/// The labels and the number of rows of the model that a file gives without flags.
#[track_caller]
fn learned(folder: &Folder, files: &str) -> (Value, Value) {
    folder.run(&format!("train {files} -o model.tgm")).ok();
    let info = folder.run("info model.tgm --json").json();
    (info["labels"].clone(), info["documents"].clone())
}

#[test]
fn a_partly_filled_round_trains_without_the_flags_that_its_input_needed() {
    for (header, row, flags, column) in [
        ("id,text", "7,{}", "", "label"),
        ("id,Summary", "7,{}", "", "label"),
        (
            "subject,notes,queue,id",
            "{},x,,7",
            " --text subject --text notes --label queue",
            "queue",
        ),
        ("text,category", "{},x", " --label queue", "queue"),
        ("a,b,c", ",7,{}", " --header yes --text 3 --label 1", "a"),
    ] {
        let folder = Folder::new();
        let rows = TEXTS.map(|text| row.replace("{}", text));
        folder.write("pool.csv", format!("{header}\n{}\n", rows.join("\n")));
        folder
            .run(&format!("suggest pool.csv --count 3 -o round.jsonl{flags}"))
            .ok();
        fill_in(&folder, column, &[json!("a"), json!("b")]);
        assert_eq!(
            learned(&folder, "round.jsonl"),
            (json!(["a", "b"]), json!(2))
        );

        let next = format!("suggest pool.csv --labelled round.jsonl --json{flags}");
        assert_eq!(folder.run(&next).rows().len(), 2, "{header}");
        for output in [
            "out.csv",
            "out.tsv.gz",
            "out.xlsx",
            "out.json",
            "out.parquet",
        ] {
            folder.run(&format!("audit round.jsonl -o {output}")).ok();
            assert_eq!(learned(&folder, output), (json!(["a", "b"]), json!(2)));
        }
    }
}

#[test]
fn a_guess_is_never_taken_for_a_label() {
    let folder = Folder::new();
    let command = "suggest animals.txt --labelled china.csv -o";
    for output in ["round.csv", "round.xlsx", "round.jsonl", "round.parquet"] {
        let rows = folder.run(&format!("{command} {output} --json")).rows();
        assert!(rows[0]["suggested_label"].is_string());
        let run = folder.run(&format!("train {output} -o model.tgm"));
        run.fails(&["no row with both a text and a label"]);
    }
    folder.write("cut.csv", "text,suggested_label\nred fox,a\ntall oak,b\n");
    let run = folder.run("train cut.csv -o model.tgm");
    run.fails(&["not evident which column holds the label"]);
}

#[test]
fn a_file_with_labels_is_never_replaced() {
    let folder = Folder::new();
    folder.write("other.csv", "id,subject,body,queue\n1,a,red fox,billing\n");
    folder.write("broken.xlsx", "PK\u{3}\u{4}");
    folder.run("suggest animals.txt -o round.jsonl").ok();
    folder.run("suggest animals.txt -o round.jsonl").ok();
    fill_in(&folder, "label", &[json!("a")]);
    for (file, finding) in [
        ("round.jsonl", "holds the labels of 1 row"),
        ("other.csv", "may hold labels"),
        ("broken.xlsx", "may hold labels"),
    ] {
        let before = folder.read(file);
        for command in [
            "suggest animals.txt -o",
            "audit china.csv -o",
            "audit china.csv --report",
        ] {
            folder.run(&format!("{command} {file}")).fails(&[finding]);
        }
        assert_eq!(folder.read(file), before);
    }
}

#[test]
fn with_several_labels_a_blank_is_not_labelled_and_brackets_are_none() {
    let folder = Folder::new();
    folder.write("pool.txt", TEXTS.join("\n"));
    folder
        .run("suggest pool.txt --label-separator ; -o round.jsonl")
        .ok();
    fill_in(
        &folder,
        "label",
        &[json!("a;b"), json!("a"), json!("[]"), json!("")],
    );
    assert_eq!(
        learned(&folder, "round.jsonl"),
        (json!(["a", "b"]), json!(3))
    );

    // In other tables, a blank among lists of labels means that none applies.
    folder.write(
        "lists.csv",
        "text,tags\nred fox,a;b\ntall oak,a\nblue sky,\n",
    );
    folder.write(
        "marks.csv",
        "text,a,b\nred fox,x,x\ntall oak,x,\nblue sky,,\n",
    );
    folder
        .run("audit lists.csv --label-separator ; -o one.csv")
        .ok();
    folder
        .run("audit marks.csv --label a --label b -o two.xlsx")
        .ok();
    for checked in ["one.csv", "two.xlsx"] {
        assert_eq!(learned(&folder, checked), (json!(["a", "b"]), json!(3)));
    }
}

#[test]
fn inputs_with_different_columns_make_one_table() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "id,message,category\n1,red fox,+\n2,tall oak,-ve\n",
    );
    folder.write("b.jsonl", "{\"text\":\"blue sky\",\"label\":\"+\"}\n");
    folder.run("audit a.csv b.jsonl -o checked.csv").ok();
    folder.run("audit checked.csv -o again.csv").ok();
    let header = |name| folder.text(name).lines().next().unwrap().to_owned();
    assert_eq!(header("checked.csv"), header("again.csv"));
    assert_eq!(
        learned(&folder, "again.csv"),
        (json!(["+", "-ve"]), json!(3))
    );
}

#[test]
fn a_round_with_a_new_label_in_each_row_is_not_taken_for_ids() {
    let folder = Folder::new();
    folder
        .run("suggest tickets-export.csv --count 30 -o round.jsonl")
        .ok();
    fill_in(
        &folder,
        "label",
        &Vec::from_iter((0..30).map(|n| json!(format!("kind {n}")))),
    );
    let next = "suggest tickets-export.csv --labelled round.jsonl --count 5 --json";
    assert_eq!(folder.run(next).rows().len(), 5);
    folder.run("audit round.jsonl -o checked.xlsx").ok();
    assert_eq!(learned(&folder, "checked.xlsx").1, 30);
}

#[test]
fn predictions_do_not_replace_a_filled_table_but_do_replace_their_own_copy_of_it() {
    let folder = Folder::new();
    folder.write(
        "rows.csv",
        "text,label\nred fox,a\nred hen,a\ntall oak,b\ntall elm,b\n",
    );
    folder
        .run("train rows.csv --method multinomial -o model.tgm")
        .ok();
    for kind in ["csv", "xlsx", "jsonl", "parquet"] {
        let checked = format!("checked.{kind}");
        folder.run(&format!("audit rows.csv -o {checked}")).ok();
        let before = folder.read(&checked);
        for command in ["predict model.tgm", "cv --folds 2 --method multinomial"] {
            let run = folder.run(&format!("{command} rows.csv -o {checked}"));
            run.fails(&["holds the labels of 4 rows"]);
            for _ in 0..2 {
                folder
                    .run(&format!("{command} {checked} -o copy.{kind}"))
                    .ok();
            }
        }
        assert_eq!(folder.read(&checked), before);
    }
    folder.run("suggest animals.txt -o blank.csv").ok();
    folder.run("predict model.tgm rows.csv -o blank.csv").ok();
}

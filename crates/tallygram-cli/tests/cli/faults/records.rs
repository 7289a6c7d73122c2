//! JSON, Parquet and workbooks, in and out.

mod json;
mod parquet;
mod workbooks;

use serde_json::Value;

use crate::support::Folder;

/// A filter that keeps every row, and one that keeps none. The inputs and the output follow.
const KEEP_ALL: &str = "filter --perplexity positive.arpa 0 inf";
const KEEP_NONE: &str = "filter --perplexity positive.arpa 0 0.5";

/// The labels, and the number of rows with each, that these arguments train on.
#[track_caller]
fn labels_of(folder: &Folder, arguments: &str) -> Value {
    let command = format!("train {arguments} --method multinomial -o m.tgm --json");
    let summary = folder.run(&command).json();
    let labels = summary["labels"].as_array().unwrap().iter();
    let names = labels.map(|label| label.as_str().unwrap().to_owned());
    let counts = summary["label_documents"].as_array().unwrap().clone();
    Value::Object(names.zip(counts).collect())
}

#[test]
fn a_table_without_rows_keeps_its_columns() {
    let folder = Folder::new();
    folder.write("none.csv", "id,text\n");
    folder.write("one.csv", "id,text\n1,fun film\n");
    folder.write("other.csv", "text,note\n");
    for filter in [
        format!("{KEEP_ALL} none.csv"),
        format!("{KEEP_NONE} one.csv"),
    ] {
        for output in ["o.csv", "o.xlsx", "o.parquet"] {
            folder.run(&format!("{filter} -o {output}")).ok();
            folder.run(&format!("{KEEP_ALL} {output} -o back.tsv")).ok();
            assert_eq!(folder.text("back.tsv"), "id\ttext\n", "{filter} {output}");
        }
    }
    folder.run("lm score positive.arpa none.csv -o o.csv").ok();
    assert!(
        folder
            .text("o.csv")
            .starts_with("id,text,log10_probability")
    );
    folder
        .run(&format!("{KEEP_ALL} other.csv one.csv -o o.csv"))
        .ok();
    assert_eq!(folder.text("o.csv"), folder.text("one.csv"));
}

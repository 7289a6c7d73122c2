//! Filters, and folders of shards and documents.

use std::fs;

use serde_json::{Value, json};

use super::follow_remedy;
use crate::support::Folder;

/// `model.tgm` keeps "Beijing" and "Macao", and drops "Tokyo".
const KEEP: &str = "--keep model.tgm c 0.5";

fn with_model() -> Folder {
    let folder = Folder::new();
    folder.model_of("china.csv");
    folder
}

fn objects(folder: &Folder, name: &str) -> Vec<Value> {
    let text = folder.text(name);
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_model_reads_its_own_columns() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        "title,body,shop,label\nred,cat,north,yes\nblue,dog,south,no\n",
    );
    for (model, flags) in [
        ("title", "--text title"),
        ("body", "--text body --category shop"),
    ] {
        folder.write(
            &format!("{model}.tgm"),
            folder.model_of(&format!("d.csv {flags}")),
        );
    }
    folder.run("lm train d.csv --text shop -o shop.tgm").ok();
    folder.write(
        "e.jsonl",
        r#"{"title": "red", "body": "dog", "shop": "south"}"#,
    );
    let conditions = [
        "--keep title.tgm yes 0",
        "--keep body.tgm no 0",
        "--perplexity shop.tgm 0 inf",
    ];
    let scored = |conditions: &str| {
        folder
            .run(&format!(
                "filter e.jsonl {conditions} --scores -o out.jsonl"
            ))
            .ok();
        objects(&folder, "out.jsonl").remove(0)
    };
    let together = scored(&conditions.join(" "));
    for (condition, score) in
        conditions
            .iter()
            .zip(["probability_yes", "probability_no", "perplexity"])
    {
        assert_eq!(together[score], scored(condition)[score], "{condition}");
    }
    assert!(together["probability_no"].as_f64() > Some(0.7));

    // A model that remembers no column follows the other where the table does not tell.
    folder.write("f.csv", "title,a,b\nred,x,y\n");
    folder
        .run("filter f.csv --perplexity positive.arpa 0 inf --keep title.tgm yes 0.6 -o out.csv")
        .ok();
    assert_eq!(folder.text("out.csv"), "title,a,b\nred,x,y\n");
}

#[test]
fn documents_are_kept_or_dropped_whole() {
    let folder = with_model();
    let kept = "\u{FEFF}Beijing Macao\r\n\r\nShanghai\r\nTokyo";
    folder
        .write("in/a/1.txt", kept)
        .write("in/b/2.txt", "Tokyo Japan\nChinese\nTokyo\n");
    folder
        .run(&format!("filter in {KEEP} -o out --rejected no"))
        .ok();
    assert_eq!(folder.text("out/a/1.txt"), kept);
    assert_eq!(folder.read("no/b/2.txt"), folder.read("in/b/2.txt"));
    assert!(!folder.path("out/b").exists() && !folder.path("no/a").exists());

    follow_remedy(
        &folder,
        &format!("filter in {KEEP} -o lines"),
        "--format text",
        2,
    );
    assert_eq!(folder.text("lines/b/2.txt"), "Chinese\n");
    folder
        .run(&format!("filter in/b {KEEP} -o lines.txt"))
        .ok()
        .says(&["filtering lines"]);
    assert_eq!(folder.text("lines.txt"), "Chinese\n");
}

#[test]
fn large_text_files_are_shards_of_lines() {
    let folder = with_model();
    folder.write("in/0.txt", "Beijing\nTokyo\n".repeat(10_000));
    let filter = format!("filter in {KEEP} -o out --json");
    assert_eq!(folder.run(&filter).json()["rows_out"], 10_000);
    assert_eq!(
        follow_remedy(&folder, &filter, "--format folder", 2).json()["rows_in"],
        1
    );
}

#[test]
fn the_working_files_of_spark_are_passed_over() {
    let folder = with_model();
    for (extension, content) in [("csv", "text\nBeijing\n"), ("txt", "Beijing\n")] {
        for name in ["part-0", "_temporary/0/task/part-0", ".part-0.crc"] {
            folder.write(&format!("{extension}/{name}.{extension}"), content);
        }
        folder.write(&format!("{extension}/_SUCCESS"), "");
        let run = folder.run(&format!("predict model.tgm {extension}")).ok();
        assert_eq!(
            run.says(&["passing over _temporary"]).out.lines().count(),
            1
        );
    }
    folder.write("csv/_old.csv", "text\nTokyo\n");
    folder
        .run(&format!("filter csv {KEEP} -o out"))
        .ok()
        .says(&["_old.csv"]);
    assert!(!folder.path("out/_old.csv").exists() && !folder.path("out/_temporary").exists());
    folder.write("failed/_temporary/0/part-0.csv", "text\nTokyo\n");
    folder
        .run("predict model.tgm failed")
        .fails(&["has not finished"]);
}

#[test]
fn partition_values_are_columns() {
    let folder = with_model();
    let partitions = [
        "city=New%20York%2FNY/year=2024",
        "city=__HIVE_DEFAULT_PARTITION__/year=2025",
    ];
    folder.write("one.csv", "text\nBeijing\n");
    // Hive gives its Parquet files no extension.
    for (format, name) in [
        ("csv", "0.csv"),
        ("jsonl", "0.jsonl"),
        ("xlsx", "0.xlsx"),
        ("parquet", "000000_0"),
    ] {
        folder
            .run(&format!("filter one.csv {KEEP} -o shard.{format}"))
            .ok();
        for partition in partitions {
            let content = folder.read(&format!("shard.{format}"));
            folder.write(&format!("{format}/{partition}/{name}"), content);
        }
        let expected = [
            json!({"text": "Beijing", "city": "New York/NY", "year": "2024"}),
            json!({"text": "Beijing", "city": null, "year": "2025"}),
        ];
        folder
            .run(&format!("filter {format} {KEEP} -o all.jsonl"))
            .ok();
        assert_eq!(objects(&folder, "all.jsonl"), expected, "{format}");
        folder
            .run(&format!("filter {format} {KEEP} -o all.parquet"))
            .ok();
        folder
            .run(&format!("filter all.parquet {KEEP} -o all.jsonl"))
            .ok();
        assert_eq!(objects(&folder, "all.jsonl"), expected, "{format}");

        folder.model_of(&format!("{format} --label year"));
        assert_eq!(
            folder.run("info model.tgm --json").json()["labels"],
            json!(["2024", "2025"])
        );
        folder.model_of("china.csv");

        // In a folder the values stay in the path.
        folder
            .run(&format!("filter {format} {KEEP} -o out-{format}"))
            .ok();
        let shard = format!("out-{format}/{}/{name}", partitions[0]);
        folder
            .run(&format!("filter {shard} {KEEP} -o all.jsonl"))
            .ok();
        assert_eq!(objects(&folder, "all.jsonl"), [json!({"text": "Beijing"})]);
    }
}

#[test]
fn a_partition_neither_doubles_a_column_nor_hides_the_evident_ones() {
    let folder = with_model();
    folder.write("both/lang=de/0.csv", "text,lang\nBeijing,de\n");
    folder.run(&format!("filter both {KEEP} -o all.csv")).ok();
    assert_eq!(folder.text("all.csv"), "text,lang\nBeijing,de\n");
    folder.write(
        "bare/day=1/0.csv",
        "a red fox,animal\na tall oak,tree\nan old hen,animal\n",
    );
    folder.model_of("bare");
    assert_eq!(
        folder.run("info model.tgm --json").json()["labels"],
        json!(["animal", "tree"])
    );
}

#[test]
fn versioned_tables_are_refused_by_name() {
    let folder = with_model();
    for (kind, log, shards) in [
        ("Delta", "_delta_log/0.json", "lang=de"),
        ("Hudi", ".hoodie/hoodie.properties", "lang=de"),
        ("Iceberg", "metadata/v1.metadata.json", "data/lang=de"),
    ] {
        let table = format!("{kind}-lake/t");
        folder.write(&format!("{table}/{log}"), "{}");
        folder.write(&format!("{table}/{shards}/0.csv"), "text\nBeijing\n");
        for data in [format!("{kind}-lake"), format!("{table}/{shards}"), table] {
            let run = folder.run(&format!("predict model.tgm {data}"));
            run.fails(&[&format!("{kind} table"), "Parquet"]);
        }
    }
}

#[test]
fn the_output_of_a_deleted_shard_is_remarked() {
    let folder = with_model();
    folder
        .write("in/0.csv", "text\nBeijing\n")
        .write("in/1.csv", "text\nTokyo\n");
    let filter = format!("filter in {KEEP} -o out --rejected no");
    assert!(!folder.run(&filter).ok().err.contains("also holds"));
    fs::remove_file(folder.path("in/1.csv")).unwrap();
    folder
        .run(&filter)
        .ok()
        .says(&["warning", "out/1.csv", "no/1.csv"]);
}

#[test]
fn a_failure_leaves_neither_the_kept_nor_the_rejected_file() {
    let folder = with_model();
    // A cell of a workbook holds 32,767 characters, which shows only when all rows are read.
    folder.write(
        "d.csv",
        format!("text\nTokyo\n{}\n", "Beijing ".repeat(5000)),
    );
    folder
        .run(&format!(
            "filter d.csv {KEEP} -o yes.xlsx --rejected no.xlsx"
        ))
        .fails(&["yes.xlsx"]);
    assert!(!folder.path("yes.xlsx").exists() && !folder.path("no.xlsx").exists());
}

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

#[test]
fn inputs_of_different_quoting_get_that_of_the_first() {
    let folder = with_model();
    let doubled = "\"say \"\"hi\"\" now\",x\n";
    let escaped = "\"5\\\" disk, ok\",y\n";
    folder
        .write("p.csv", format!("text,label\n{doubled}"))
        .write("s.csv", format!("text,label\n{escaped}"))
        .write("w.csv", "text,label\n'a, b',z\n'c, d',z\n");
    let all = "--like china.csv --fraction 1 -o both.csv";
    folder.run(&format!("select p.csv s.csv w.csv {all}")).ok();
    assert_eq!(
        folder.text("both.csv"),
        format!("text,label\n{doubled}\"5\"\" disk, ok\",y\n\"a, b\",z\n\"c, d\",z\n")
    );
    folder.run(&format!("select s.csv p.csv {all}")).ok();
    assert_eq!(
        folder.text("both.csv"),
        format!("text,label\n{escaped}\"say \\\"hi\\\" now\",x\n")
    );
}

#[test]
fn quotes_that_are_text_do_not_join_quotes_that_are_not() {
    let folder = with_model();
    let bare = "\"so\" he said\tx\n5\" disk\tx\n";
    folder
        .write("none.tsv", "text\tlabel\nplain\tx\n")
        .write("bare.tsv", format!("text\tlabel\n{bare}"))
        .write("quoted.tsv", "text\tlabel\n\"a\tb\"\tx\n");
    let all = "--keep model.tgm c 0 -o";
    folder
        .run(&format!("filter none.tsv bare.tsv {all} both.tsv"))
        .ok();
    assert_eq!(
        folder.text("both.tsv"),
        format!("text\tlabel\nplain\tx\n{bare}")
    );
    let unlike = format!("filter quoted.tsv bare.tsv {all}");
    folder
        .run(&format!("{unlike} both.tsv"))
        .fails(&["quoting", "write a folder, or Parquet"]);
    folder.run(&format!("{unlike} both/")).ok();
    folder.run(&format!("{unlike} both.parquet")).ok();
}

#[test]
fn added_cells_are_quoted_as_the_input_is() {
    let folder = Folder::new();
    folder.write("d.csv", "text,label\nred,\"5\"\", wide\"\nblue,other\n");
    folder.model_of("d.csv");
    folder
        .write("s.csv", "text,n\n\"red \\\" red\",1\n")
        .write("w.csv", "text,n\n'red, red',1\n'red, red',2\n");
    for input in ["s.csv", "w.csv"] {
        folder
            .run(&format!("predict model.tgm {input} -o out.csv"))
            .ok();
        folder.run("predict model.tgm out.csv -o out.jsonl").ok();
        let label = &objects(&folder, "out.jsonl")[0]["predicted_label"];
        assert_eq!(label, "5\", wide", "{input}");
    }
    folder.write("e.csv", "text,label\nred,a\nblue,it's\n");
    folder.model_of("e.csv");
    folder
        .run("filter w.csv --keep model.tgm it's 0.99 --scores -o kept.csv --rejected rest.csv")
        .ok();
    let rest = folder.text("rest.csv");
    assert!(
        rest.ends_with(",'probability of it''s at least 0.99'\n"),
        "{rest}"
    );
}

#[test]
fn small_text_shards_are_lines() {
    let folder = with_model();
    let lines = "Beijing\nTokyo\nMacao\n";
    folder
        .write("named/part-00000-ab-c000.txt", lines)
        .write("named/_committed_12", "{\"added\":[]}\n")
        .write("named/_started_12", "")
        .write("marked/a.txt", lines)
        .write("marked/_SUCCESS", "");
    for (input, shard) in [("named", "part-00000-ab-c000.txt"), ("marked", "a.txt")] {
        for flags in ["", " --format text"] {
            folder
                .run(&format!("filter {input} {KEEP} -o {input}-kept{flags}"))
                .ok();
            assert_eq!(
                folder.text(&format!("{input}-kept/{shard}")),
                "Beijing\nMacao\n"
            );
            let predicted = folder.run(&format!("predict model.tgm {input}{flags}"));
            assert_eq!(predicted.ok().out.lines().count(), 3);
        }
    }
}

#[test]
fn text_shards_have_the_columns_of_their_partitions() {
    let folder = Folder::new();
    folder
        .write("t/label=billing/part-00000.txt", "refund\ninvoice\n")
        .write("t/label=delivery/part-00000.txt", "parcel\n");
    folder.model_of("t");
    folder.run("predict model.tgm t -o rows.jsonl").ok();
    let rows = objects(&folder, "rows.jsonl");
    assert_eq!(rows.len(), 3);
    assert_eq!(rows[2]["label"], "delivery");
    assert_eq!(rows[0]["predicted_label"], "billing");
    for output in ["all.txt", "all/"] {
        folder
            .run(&format!("filter t --keep model.tgm billing 0 -o {output}"))
            .ok();
    }
    assert_eq!(folder.text("all.txt"), "refund\ninvoice\nparcel\n");
    assert_eq!(folder.text("all/label=delivery/part-00000.txt"), "parcel\n");
}

#[test]
fn an_empty_parquet_shard_leaves_the_partition_columns() {
    let folder = with_model();
    folder.write("rows.csv", "text\nBeijing\n");
    for (part, condition) in [("a", "--drop"), ("b", "--keep")] {
        fs::create_dir_all(folder.path(&format!("t/lang={part}"))).unwrap();
        let output = format!("t/lang={part}/0.parquet");
        folder
            .run(&format!(
                "filter rows.csv {condition} model.tgm c 0.5 -o {output}"
            ))
            .ok();
    }
    folder.run(&format!("filter t {KEEP} -o one.parquet")).ok();
    folder
        .run(&format!("filter one.parquet {KEEP} -o one.jsonl"))
        .ok();
    assert_eq!(
        objects(&folder, "one.jsonl"),
        [json!({"text": "Beijing", "lang": "b"})]
    );
}

#[test]
fn scores_stand_beside_the_only_column() {
    let folder = with_model();
    folder.write(
        "one.csv",
        "text\nBeijing, Macao\n\"a \"\"b\"\"\"\nTokyo\nMacao\n",
    );
    folder
        .run("filter one.csv --keep model.tgm c 0 --scores -o two.csv")
        .ok();
    assert!(
        folder
            .text("two.csv")
            .starts_with("text,probability_c\n\"Beijing, Macao\",0.")
    );
    folder.run("predict model.tgm two.csv -o two.jsonl").ok();
    let rows = objects(&folder, "two.jsonl");
    let texts: Vec<&Value> = rows.iter().map(|row| &row["text"]).collect();
    assert_eq!(texts, ["Beijing, Macao", "a \"b\"", "Tokyo", "Macao"]);
}

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::Folder;

fn numbers(rows: &[Value]) -> Vec<u64> {
    let mut numbers = Vec::from_iter(rows.iter().map(|row| row["row"].as_u64().unwrap()));
    numbers.sort_unstable();
    numbers
}

#[test]
fn twins_are_offered_once() {
    let folder = Folder::new();
    let pool = "box is late\n".repeat(5) + &"refund me\n".repeat(5);
    folder.write("pool.txt", pool);
    let run = folder.run("suggest pool.txt --count 6 --json");
    let rows = run.says(&["only 2 rows", "the rest are twins"]).rows();
    assert_eq!(numbers(&rows), [1, 6]);
    let first =
        json!({"file": "pool.txt", "row": 1, "text": "box is late", "suggested_label": null});
    assert!(rows.contains(&first));
}

#[test]
fn labelled_rows_and_their_twins_are_not_offered() {
    let folder = Folder::new();
    let pool = "text,label\norder 17 is late,delivery\nOrder 99 is late!,\nrefund me,\n,\nwrong invoice again,\nlate parcel,\n";
    folder.write("pool.csv", pool);
    folder.write(
        "done.csv",
        "text,label\nREFUND ME,billing\nwrong invoice,billing\n",
    );
    let rows = folder
        .run("suggest pool.csv --labeled done.csv --json")
        .rows();
    let guesses = rows
        .iter()
        .map(|row| format!("{} {}", row["text"], row["suggested_label"]));
    let expected = [
        r#""wrong invoice again" "billing""#,
        r#""late parcel" "delivery""#,
    ];
    assert_eq!(
        HashSet::<String>::from_iter(guesses),
        expected.map(String::from).into()
    );
}

#[test]
fn each_cluster_gets_a_row_before_any_gets_two() {
    let folder = Folder::new();
    let mut pool = String::new();
    for topic in ["invoice", "parcel", "password"] {
        for other in 'a'..='h' {
            pool += &format!("{topic} {other}{topic}\n");
        }
    }
    let rows = folder.feed("suggest --count 3 --json", pool).rows();
    let clusters = numbers(&rows).into_iter().map(|row| (row - 1) / 8);
    assert_eq!(Vec::from_iter(clusters), [0, 1, 2]);
}

#[test]
fn a_column_is_taken_for_labels_only_if_it_has_gaps_or_the_name() {
    let folder = Folder::new();
    let offered = |table: &str, flags: &str| {
        folder.write("pool.csv", table);
        folder.run(&format!("suggest pool.csv --json{flags}"))
    };
    assert_eq!(
        numbers(&offered("id,text\n7,red fox\n8,tall oak\n", "").rows()),
        [1, 2]
    );
    assert_eq!(
        numbers(&offered("queue,text\na,red fox\n,tall oak\n", "").rows()),
        [2]
    );
    let full = "category,text\na,red fox\nb,tall oak\n";
    let run = offered(full, "").says(&["every row has a label", "--label 'my_label'"]);
    assert!(run.rows().is_empty());
    assert_eq!(numbers(&offered(full, " --label my_label").rows()), [1, 2]);
    offered("text\n", "").fails(&["no row with a text"]);
    offered(full, " --count 0").misused(&["--count"]);
}

#[test]
fn rows_are_counted_within_each_file_with_the_skipped_ones() {
    let folder = Folder::new();
    folder.write(
        "a.jsonl",
        "{\"text\":\"red fox\"}\n{oops\n{\"text\":\"tall oak\"}\n",
    );
    folder.write(
        "b.csv",
        "Export\nid,text,more\n1,\"two\nlines\",x\n2,blue sky,y\n",
    );
    let rows = folder
        .run("suggest a.jsonl b.csv --skip-bad-rows --json")
        .rows();
    let mut places = Vec::from_iter(
        rows.iter()
            .map(|row| format!("{}{}", row["file"], row["row"])),
    );
    places.sort();
    assert_eq!(
        places,
        ["\"a.jsonl\"1", "\"a.jsonl\"3", "\"b.csv\"1", "\"b.csv\"2"]
    );
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let folder = Folder::new();
    for command in [
        "suggest tickets-export.csv --labelled tickets-test.csv --count 30",
        "audit tickets-test.csv --top 120",
    ] {
        let [one, three] = [1, 3].map(|n| {
            folder
                .run(&format!("{command} --json --threads {n}"))
                .rows()
        });
        assert!(one.len() >= 30);
        assert_eq!(one, three);
    }
}

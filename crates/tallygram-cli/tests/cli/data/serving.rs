//! `predict` as a long-lived process: ids, and answers to bad rows.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, PROGRAM};

/// With `model.tgm`, to which Tokyo is `j` and anything else `c`.
fn with_model() -> Folder {
    let folder = Folder::new();
    folder.model_of("china.csv");
    folder
}

/// Sends each line once the one before has been answered.
fn converse(folder: &Folder, flags: &str, lines: &[&[u8]]) -> Vec<Value> {
    let mut child = Command::new("timeout")
        .args(["60", PROGRAM, "predict", "model.tgm", "--json", "-q"])
        .args(flags.split(' '))
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut input = child.stdin.take().unwrap();
    let mut answers = Vec::new();
    for line in lines {
        input.write_all(&[line, &b"\n"[..]].concat()).unwrap();
        let answer = output.next().expect("an answer").unwrap();
        answers.push(serde_json::from_str(&answer).unwrap());
    }
    drop(input);
    assert!(output.next().is_none());
    assert!(child.wait().unwrap().success());
    answers
}

/// Each answer's label, or `!` for an error.
fn labels(answers: &[Value]) -> String {
    let label = |answer: &Value| match answer.get("error") {
        Some(_) => "!".to_owned(),
        None => answer["label"].as_str().unwrap().to_owned(),
    };
    answers.iter().map(label).collect()
}

const BAD_LINES: [&[u8]; 10] = [
    b"",
    b"  \r",
    b"not json",
    b"{\"id\": 1, \"text\": ",
    b"{",
    b"[1, 2]",
    b"\"Tokyo\"",
    b"{\"text\": \"\xFF\"}",
    b"\0\0\0\0\0\0",
    b"a\rb\rc",
];

#[test]
fn a_bad_line_of_json_is_answered_wherever_it_stands() {
    let folder = with_model();
    let good: &[u8] = br#"{"id": 7, "text": "Tokyo"}"#;
    for flags in ["--format jsonl", "--id id"] {
        for bad in BAD_LINES {
            let flags = format!("{flags} --answer-bad-rows");
            let answers = converse(&folder, &flags, &[bad, bad, good, bad, good]);
            assert_eq!(labels(&answers), "!!j!j", "{flags} {bad:?}");
        }
    }
}

#[test]
fn an_id_comes_back_with_its_type_even_with_an_error() {
    let lines: [&[u8]; 6] = [
        br#"{"id": "ping"}"#,
        br#"{"body": "Tokyo"}"#,
        br#"{"id": 18446744073709551615, "body": "Macao"}"#,
        br#"{"id": {"queue": [1, "a"]}, "body": "Tokyo"}"#,
        br#"{"body": ["Tokyo"], "id": "007"}"#,
        b"oops",
    ];
    let answers = converse(&with_model(), "--id id --answer-bad-rows", &lines);
    assert_eq!(labels(&answers), "!jcj!!");
    let ids: Vec<&Value> = answers.iter().flat_map(|answer| answer.get("id")).collect();
    assert_eq!(
        json!(ids),
        json!(["ping", null, u64::MAX, {"queue": [1, "a"]}, "007"])
    );
    assert!(answers[0]["error"].as_str().unwrap().contains("--text"));
    assert!(answers[5]["error"].as_str().unwrap().contains("line 6"));
}

#[test]
fn every_plain_line_gets_one_answer() {
    let folder = with_model();
    let lines: [&[u8]; 6] = [b"a\rb", b"", b"\xFF", b"Tokyo", b"{\"a\"", b"Tokyo"];
    for flags in ["--answer-bad-rows", "--answer-bad-rows --format text"] {
        assert_eq!(labels(&converse(&folder, flags, &lines)), "cc!jcj");
        assert_eq!(labels(&converse(&folder, flags, &lines[1..4])), "c!j");
        assert_eq!(labels(&converse(&folder, flags, &lines[2..4])), "!j");
    }
}

#[test]
fn a_feature_that_the_first_line_lacks_counts_in_later_ones() {
    let folder = Folder::new();
    folder.write(
        "rows.csv",
        "text,sender,label\nhi,ann,a\nhi,ann,a\nhi,bob,b\nhi,bob,b\nhi,,a\n",
    );
    folder.model_of("rows.csv --category sender");
    let lines: [&[u8]; 2] = [br#"{"text": "hi"}"#, br#"{"text": "hi", "sender": "bob"}"#];
    assert_eq!(
        labels(&converse(&folder, "--answer-bad-rows", &lines)),
        "ab"
    );
}

#[test]
fn the_rows_of_a_file_keep_their_ids_and_places() {
    let folder = with_model();
    let mut table = b"ticket,text\n".to_vec();
    for row in 0..20_000 {
        table.extend(format!("0{row},").bytes());
        table.extend(if row % 7 == 0 {
            &b"\xFF\n"[..]
        } else {
            b"Tokyo\n"
        });
    }
    folder.write("rows.csv", table);
    let command = "predict model.tgm rows.csv --id ticket";
    let answers = folder
        .run(&format!("{command} --answer-bad-rows --json"))
        .rows();
    assert_eq!(answers.len(), 20_000);
    for (row, answer) in answers.iter().enumerate() {
        if row % 7 == 0 {
            assert!(answer["error"].is_string());
        } else {
            assert_eq!(answer["id"], format!("0{row}"));
        }
    }

    let printed = folder.run(&format!("{command} --answer-bad-rows")).ok().out;
    let lines: Vec<&str> = printed.lines().collect();
    assert!(lines[0].starts_with("(error)\t"));
    assert!(lines[1].starts_with("j\t") && lines[1].ends_with("\t01"));
    folder.run(command).fails(&["line 2"]);
    folder
        .run("predict model.tgm china.csv --id ticket")
        .fails(&["no column \"ticket\"", "--id COL"]);
    folder
        .run(&format!("{command} --answer-bad-rows --skip-bad-rows"))
        .misused(&["--skip-bad-rows"]);
}

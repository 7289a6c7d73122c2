//! `index`, `search`, `overlap`, and the other commands on an index.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

fn with_animals() -> Folder {
    let folder = Folder::new();
    folder.run("index animals.txt -o animals.tgi").ok();
    folder
}

fn column(rows: &Value, name: &str) -> Value {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row[name].clone()).collect()
}

#[test]
fn occurrences_may_overlap_but_cross_no_row() {
    let folder = Folder::new();
    folder.write("la.txt", "la la la la\nla\n");
    for flags in ["", " --shard-tokens 1"] {
        folder.run(&format!("index la.txt -o la.tgi{flags}")).ok();
        assert_eq!(folder.run("search la.tgi la␣la --json").json()["count"], 3);
    }
}

#[test]
fn places_have_their_file_and_row_of_data() {
    let folder = Folder::new();
    folder.write("a.txt", "one red fox\r\n\r\nno fox\r\nred fox two\r\n");
    folder.write(
        "b.csv",
        "id,text\n1,\"first\nline\"\n2,\"a red\nfox ran\"\n",
    );
    folder
        .run("index a.txt b.csv -o i.tgi --shard-tokens 6")
        .ok();
    let place = |file, row, before, after| json!({"file": file, "row": row, "before": before, "match": "red fox", "after": after});
    let matches = [
        place("a.txt", 1, "one", ""),
        place("a.txt", 4, "", "two"),
        place("b.csv", 2, "a", "ran"),
    ];
    let found = folder.run("search i.tgi red fox --json").json();
    assert_eq!(found, json!({"count": 3, "matches": matches}));
    let shown = folder.run("search i.tgi red fox --top 2").ok().out;
    assert_eq!(
        shown,
        "3\n  a.txt:1  one  red fox\n  a.txt:4       red fox  two\n"
    );
}

#[test]
fn rows_keep_their_numbers_past_skipped_ones_and_in_a_file_given_twice() {
    let folder = Folder::new();
    folder.write(
        "a.jsonl",
        "{\"text\":\"x\"}\n{oops\n{\"text\":\"y x\"}\n{oops\n",
    );
    folder
        .run("index a.jsonl a.jsonl --skip-bad-rows -o i.tgi")
        .ok();
    let found = folder.run("search i.tgi x --json").json();
    assert_eq!(column(&found["matches"], "row"), json!([1, 3, 1, 3]));
}

#[test]
fn each_line_of_standard_input_is_a_phrase() {
    let folder = with_animals();
    let phrases = "text,label\nred fox\n\n<s> red\nhen </s>\nsits </s>\nwolf\n";
    let counts = folder.feed("search animals.tgi --top 0", phrases).ok().out;
    assert_eq!(counts, "0\n2\n0\n3\n0\n2\n0\n");
    let rows = folder.feed("search animals.tgi --json", phrases).rows();
    assert_eq!(
        column(&rows[1]["matches"], "after"),
        json!(["runs", "sits"])
    );
}

#[test]
fn queries_are_prepared_as_the_corpus_was() {
    let folder = Folder::new();
    folder.write("a.txt", "Hello, World!\nsay \u{1b}[31m hello\n");
    for (flags, phrase, count, shown) in [
        ("--case keep", "hello", 1, "hello"),
        ("--tokenizer words --case lower", "HELLO,", 1, "hello ,"),
        ("--tokenizer chars", "o,␣W", 1, "o, W"),
        ("--normalize plain", "héllo␣WORLD?", 1, "hello world"),
    ] {
        folder.run(&format!("index a.txt -o i.tgi {flags}")).ok();
        let found = folder.run(&format!("search i.tgi {phrase} --json")).json();
        assert_eq!(found["count"], count, "{flags}");
        assert_eq!(found["matches"][0]["match"], shown);
        assert!(!folder.run("search i.tgi say").ok().out.contains('\u{1b}'));
    }
}

#[test]
fn the_chain_rule_runs_out_of_data_unless_the_order_is_low() {
    let folder = with_animals();
    let whole = folder.run("explain animals.tgi old␣hen␣sits --json").json();
    let of_whole = |name| column(&whole["factors"], name);
    assert_eq!(of_whole("whole_count"), json!([1, 1, 0, 0]));
    assert_eq!(of_whole("whole_history_count"), json!([4, 1, 1, 0]));
    assert_eq!(of_whole("history_length"), json!([1, 2, 3, 2]));
    assert_eq!(of_whole("probability"), json!([0.25, 1.0, 0.0, 1.0]));
    assert_eq!(whole["log10_probability"], Value::Null);
    let shown = folder.run("explain animals.tgi old␣hen␣sits").ok().out;
    assert!(shown.contains("0/1 (stops here)") && shown.contains("never occurs"));

    let bigrams = folder.run("explain animals.tgi old␣hen␣sits --order 2 --json");
    assert_near(
        &bigrams.json()["log10_probability"],
        0.125f64.log10(),
        1e-12,
    );
    // Without boundaries the factors cancel, down to the phrase's count over the 12 tokens.
    let inner = folder.run("explain animals.tgi red␣fox --no-boundaries --json");
    assert_near(
        &inner.json()["log10_probability"],
        (2f64 / 12.0).log10(),
        1e-12,
    );
}

#[test]
fn next_words_and_sentences_use_the_longest_history_that_occurs() {
    let folder = with_animals();
    let next = |arguments: &str| {
        folder
            .run(&format!("lm next animals.tgi {arguments} --json"))
            .json()
    };
    let expected = json!({"history": ["<s>", "red"], "history_count": 3, "next": [
        {"word": "fox", "probability": 2.0 / 3.0, "count": 2},
        {"word": "hen", "probability": 1.0 / 3.0, "count": 1},
    ]});
    assert_eq!(next("red"), expected);
    assert_eq!(next("my old hen")["history"], json!(["old", "hen"]));
    assert_eq!(next("my old hen --order 2")["history_count"], 2);
    assert_eq!(next("wolf")["history"], json!([]));
    let sentence = folder
        .run("lm generate animals.tgi --prompt my␣old")
        .ok()
        .out;
    assert_eq!(sentence, "my old hen runs\n");
}

#[test]
fn overlap_is_printed_or_added_to_the_rows() {
    let folder = with_animals();
    folder.write(
        "test.csv",
        "id,text\n7,my old hen runs\n8,a wolf\n9,hen fox\n",
    );
    let rows = folder
        .run("overlap animals.tgi test.csv --order 2 --json")
        .rows();
    let overlap = |tokens, longest, covered, file: Option<&str>, row: Option<u64>| json!({"tokens": tokens, "longest_match": longest, "covered": covered, "match_file": file, "match_row": row});
    let file = Some("animals.txt");
    assert_eq!(rows[0], overlap(4, 3, 0.75, file, Some(4)));
    assert_eq!(rows[1], overlap(2, 0, 0.0, None, None));
    assert_eq!(rows[2], overlap(2, 1, 0.0, file, Some(2)));

    folder
        .run("overlap animals.tgi test.csv --order 3 -o out.csv")
        .ok();
    let written = folder.text("out.csv");
    let mut lines = written.lines();
    assert_eq!(
        lines.next(),
        Some("id,text,tokens,longest_match,covered,match_file,match_row")
    );
    assert_eq!(
        lines.next(),
        Some("7,my old hen runs,4,3,0.75,animals.txt,4")
    );
    folder
        .run("overlap animals.tgi test.csv --order 0")
        .misused(&["--order"]);
}

#[test]
fn info_describes_an_index_and_finds_damage() {
    let folder = with_animals();
    let facts = folder.run("info animals.tgi --verify --json").json();
    let expected = json!({"kind": "index", "rows": 4, "tokens": 12, "vocabulary": 6, "shards": 1, "verified": true});
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&facts[name], value);
    }
    let words = folder.run("info animals.tgi --words").ok().out;
    assert_eq!(words, "red\nfox\nhen\nruns\nsits\nold\n");

    let mut bytes = folder.read("animals.tgi");
    *bytes.last_mut().unwrap() ^= 1;
    folder.write("bad.tgi", bytes);
    folder
        .run("info bad.tgi --verify")
        .fails(&["bad.tgi is damaged"]);
}

#[test]
fn commands_refuse_the_wrong_kind_by_name() {
    let folder = with_animals();
    for command in [
        "predict animals.tgi animals.txt",
        "lm score animals.tgi animals.txt",
        "lm convert animals.tgi -o x.arpa",
        "adjust animals.tgi --note x -o x.tgm",
    ] {
        folder
            .run(command)
            .fails(&["animals.tgi: this is an index, not a"]);
    }
    let is_model = ["positive.arpa: this is a language model, not an index"];
    folder.run("search positive.arpa a").fails(&is_model);
    folder
        .run("search animals.txt a")
        .fails(&["this is not an index"]);
    folder
        .run("lm next positive.arpa a --order 2")
        .misused(&["--order"]);
    folder
        .run("index animals.txt -o animals.txt")
        .fails(&["overwritten"]);
    folder.feed("index -o x.tgi", "\n \n").fails(&["no text"]);
}

#[test]
fn too_many_shards_are_refused_with_a_size_that_works() {
    let folder = Folder::new();
    folder.write("la.txt", "la ".repeat(70_000));
    let refused = folder.run("index la.txt -o la.tgi --shard-tokens 1");
    refused.fails(&["--shard-tokens 2"]);
    folder.run("index la.txt -o la.tgi --shard-tokens 2").ok();
    assert_eq!(
        folder.run("search la.tgi la␣la --top 0").ok().out,
        "69999\n"
    );
}

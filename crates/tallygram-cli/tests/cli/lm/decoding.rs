//! Boosting phrases, completing words and rescoring lists.

use std::f64::consts::LN_10;

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

/// A folder with a model of two calls, and a product's name.
fn calls() -> Folder {
    let folder = Folder::new();
    folder.write("calls.txt", "call the office\ncall the bank\n");
    folder.write("names.txt", "zorvex plus\n");
    folder.run("lm train calls.txt -o calls.tgm").ok();
    folder
}

/// A folder with the unsmoothed bigrams of `animals.txt`.
fn animals() -> Folder {
    let folder = Folder::new();
    let training = "lm train animals.txt --order 2 --smoothing mle --case lower -o m.tgm";
    folder.run(training).ok();
    folder
}

fn log10_of(folder: &Folder, model: &str, text: &str) -> f64 {
    let score = folder
        .feed(&format!("lm score {model} --json"), text)
        .json();
    score["log10_probability"].as_f64().unwrap()
}

#[test]
fn a_boosted_name_beats_its_old_score_and_its_reverse() {
    let folder = calls();
    let before = log10_of(&folder, "calls.tgm", "call zorvex plus");
    folder.run("lm convert calls.tgm -o calls.arpa").ok();
    folder
        .run("lm convert calls.tgm --to kenlm-trie -o calls.trie")
        .ok();
    for model in ["calls.tgm", "calls.arpa", "calls.trie"] {
        let boosting = format!("lm boost {model} --phrases names.txt --to kenlm-trie -o b.bin");
        folder
            .run(&boosting)
            .ok()
            .says(&["add 2 words", "\"zorvex\""]);
        let score = folder.feed("lm score b.bin --json", "call zorvex plus");
        assert_eq!(score.json()["oovs"], 0);
        let after = log10_of(&folder, "b.bin", "call zorvex plus");
        assert!(after > before && after > log10_of(&folder, "b.bin", "call plus zorvex"));
    }
}

#[test]
fn training_with_phrases_is_boosting_afterwards() {
    let folder = calls();
    folder
        .run("lm boost calls.tgm --phrases names.txt -o b.tgm")
        .ok();
    folder
        .run("lm train calls.txt --phrases names.txt -o t.tgm")
        .ok();
    assert!(folder.read("b.tgm") == folder.read("t.tgm"));
    folder
        .run("lm train calls.txt --phrases names.txt --smoothing stupid -o t.tgm")
        .misused(&["--phrases", "stupid"]);
    for command in ["lm train calls.txt", "lm boost calls.tgm"] {
        let run = folder.run(&format!("{command} --phrases names.txt -o names.txt"));
        assert_ne!(run.status, Some(0));
        assert_eq!(folder.text("names.txt"), "zorvex plus\n");
    }
}

#[test]
fn phrases_are_spelled_in_the_alphabet_and_fit_within_a_size() {
    let folder = Folder::new();
    let names: String = ('a'..='z')
        .map(|c| format!("Zorvex{c} Plus {c}\n"))
        .collect();
    folder.write("names.txt", names + "Zorvex 5\n");
    folder.write("letters.txt", "ABCDEFGHIJKLMNOPQRSTUVWXYZ'\n");
    let training = "lm train tickets-test.csv --order 3 --alphabet letters.txt --max-vocabulary 100 --unknown skip --phrases names.txt --max-size 9000 --to kenlm-trie --compact -o m.bin";
    let run = folder.run(training).ok();
    assert_eq!(
        run.err.matches("left out 1 phrase").count(),
        1,
        "{}",
        run.err
    );
    let size = folder.read("m.bin").len();
    assert!((8730..=9000).contains(&size), "{size}");
    let next = folder.run("lm next m.bin MY ZORVEXQ --top 1 --json").json();
    assert_eq!(next["next"][0]["word"], "PLUS");
}

#[test]
fn phrases_are_read_as_people_save_them() {
    let folder = animals();
    let boosting = "lm boost m.tgm --phrases p.txt -o b.tgm";
    let boost = |phrases: &str| folder.write("p.txt", phrases).run(boosting);
    boost("blue jay\t2.5\nowl\n").ok();
    let clean = folder.read("b.tgm");
    boost("\u{FEFF}Phrase\tFactor\r\n\r\n Blue  Jay \t 2,5\r\nOWL\t\r\nowl\t3\r\n").ok();
    assert!(folder.read("b.tgm") == clean);

    for line in [
        "jay\tmuch",
        "jay\t0",
        "jay\t-2",
        "jay\tinf",
        "jay\t1\t2",
        "\t5",
    ] {
        boost(&format!("owl\n\n{line}\n")).fails(&["p.txt", "line 3", "factor"]);
    }
    boost("\n").fails(&["p.txt", "no phrases"]);
    boost("red fox\t0.1").misused(&["only a single word"]);
    boost("owl,5\njay,20").ok().says(&["put a tab before each"]);
    boost("owl\nbig <unk>").ok().says(&["left out 1 phrase"]);
    boost("red kite")
        .ok()
        .says(&["other words lose", "\"red\""]);
}

#[test]
fn a_prefix_narrows_the_next_words() {
    let folder = animals();
    folder.run("index animals.txt --case lower -o m.tgi").ok();
    for model in ["m.tgm", "m.tgi"] {
        let next = |arguments: &str| -> Value {
            let run = folder.run(&format!("lm next {model} {arguments} --json"));
            run.json()["next"].take()
        };
        for arguments in [
            "red --prefix h",
            "red --prefix HEN --top 1",
            "--prefix red␣h",
        ] {
            let next = next(arguments);
            assert_eq!(next.as_array().unwrap().len(), 1);
            assert_eq!(next[0]["word"], "hen");
            assert_near(&next[0]["probability"], 1.0 / 3.0, 1e-6);
        }
        assert_eq!(next("red --prefix x"), json!([]));
        assert_eq!(next("red fox runs --prefix <"), json!([]));
    }
}

#[test]
fn an_unfinished_sentence_is_scored_without_its_end() {
    let score = animals()
        .feed("lm score m.tgm --no-end --json", "red fox")
        .json();
    assert_near(&score["log10_probability"], 0.5f64.log10(), 1e-6);
    assert_eq!(score["tokens"], 2);
}

/// The model gives 1/4 to "red fox sits" and "red fox runs", 1/8 to "old hen sits", and 0 to the rest.
const LISTS: &str = "clip,text,score,truth
a,old hen sits,-1,red fox sits
b,fox red,-1,red fox runs
a,red fox sits,-1.5,
b,red fox runs,-9,red fox runs
a,red fox,-1.2,
";
const RESCORING: &str = "lm rescore m.tgm lists.csv --group clip --score score";

#[test]
fn rescoring_picks_the_best_total_of_each_group() {
    let folder = animals();
    folder.write("lists.csv", LISTS);
    let best = |flags: &str| folder.run(&format!("{RESCORING} {flags}")).ok().out;
    // ln 2 is more than the 0.5 between the two scores, and 0.7 of it is less.
    assert_eq!(best("-q"), "a\tred fox sits\nb\tred fox runs\n");
    assert_eq!(
        best("--lm-weight 0.7"),
        "a\told hen sits\nb\tred fox runs\n"
    );
    assert_eq!(
        best("--lm-weight 0 --word-bonus -1"),
        "a\tred fox\nb\tfox red\n"
    );

    let rows = folder
        .run(&format!("{RESCORING} --word-bonus 2 --json"))
        .rows();
    assert_eq!(
        [&rows[0]["group"], &rows[0]["row"]],
        [&json!("a"), &json!(3)]
    );
    assert_near(&rows[0]["total_score"], -1.5 + 0.25f64.ln() + 6.0, 1e-5);

    let piped = "lm rescore m.tgm --format csv --group 1 --score 3 -o best.jsonl";
    folder.feed(piped, LISTS).ok().says(&["wrote 2 rows"]);
    let written = folder.text("best.jsonl");
    let last: Value = serde_json::from_str(written.lines().nth(1).unwrap()).unwrap();
    assert_eq!([&last["clip"], &last["text"]], ["b", "red fox runs"]);
    assert_near(&last["log10_probability"], 0.25f64.ln() / LN_10, 1e-6);
}

#[test]
fn rescoring_learns_its_weights_from_the_truth() {
    let folder = animals();
    folder.write("lists.csv", LISTS);
    let summary = |flags: &str| {
        folder
            .run(&format!("{RESCORING} --truth truth {flags}"))
            .json()
    };
    let learned = summary("--json");
    assert_eq!(learned["word_error_rate"], 0.0);
    // "old hen sits" has two wrong words, and "fox red" takes two edits as well.
    assert_near(&learned["word_error_rate_before"], 4.0 / 6.0, 1e-9);
    assert!(learned["lm_weight"].as_f64().unwrap() > 0.5 / 2f64.ln());

    let given = summary("--lm-weight 0.7 --word-bonus 0 --json");
    assert_near(&given["word_error_rate"], 2.0 / 6.0, 1e-9);
    assert_eq!(given["oracle_word_error_rate"], 0.0);
}

#[test]
fn rescoring_names_what_is_wrong_with_a_list() {
    let folder = animals();
    let run = |from: &str, to: &str, flags: &str| {
        let folder = folder.write("lists.csv", LISTS.replacen(from, to, 1));
        folder.run(&format!("{RESCORING} {flags}"))
    };
    run("-9", "low", "-q").fails(&["line 5", "\"low\", not a number"]);
    run("-9", "", "-q").fails(&["line 5", "no score"]);
    let skipping = run("-9", "", "--skip-bad-rows").ok().says(&["skipped 1"]);
    assert!(skipping.out.ends_with("b\tfox red\n"));
    run("b,fox", ",fox", "-q").fails(&["line 3", "its group"]);
    run("-1.5,", "-1.5,old hen", "--truth truth").fails(&["line 4", "earlier row"]);
    run("clip", "id", "-q").fails(&["no column \"clip\"", "--group"]);
    run("", "", "--lm-weight -1").misused(&["--lm-weight"]);

    let renamed = "heard,score,text";
    run("text,score,truth", renamed, "--truth text").fails(&["--text"]);
    run("text,score,truth", renamed, "--truth text --text heard").ok();
}

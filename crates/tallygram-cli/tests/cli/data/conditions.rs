//! `filter`'s overlap with a benchmark and its percentiles, and `--normalize plain`.

use serde_json::json;

use crate::support::Folder;

#[test]
fn rows_that_share_a_run_with_the_benchmark_are_dropped() {
    let folder = Folder::new();
    folder.write(
        "quiz.txt",
        "Who wrote the Iliad?\nName a river\n谁写了史记\n",
    );
    folder.write(
        "d.txt",
        "WHO wrote the ÍLIAD, you ask? Homer did\nthe Iliad name a\n问：谁写了史记\n",
    );
    let filter = "filter d.txt --drop-overlap quiz.txt 4";
    folder
        .run(&format!("{filter} -o o.txt --rejected r.txt --scores"))
        .ok()
        .says(&["1 row with fewer than 4 tokens"]);
    assert_eq!(folder.text("o.txt"), "the Iliad name a\t0.0\n");
    assert!(
        folder
            .text("r.txt")
            .contains("did\t0.5\tno run of 4 tokens from quiz.txt\n")
    );
    let strict = folder
        .run(&format!("{filter} --normalize none -o /dev/stdout"))
        .ok();
    assert_eq!(strict.out, folder.text("d.txt"));

    folder
        .run(&format!("{filter} -o quiz.txt"))
        .fails(&["also an input"]);
    folder.write("tests/d.txt", "a b c d\n");
    folder
        .run("filter d.txt --drop-overlap tests 4 -o tests/")
        .fails(&["also an input"]);
    for tokens in ["0", "1.5"] {
        let arguments = format!("filter d.txt --drop-overlap quiz.txt {tokens} -o o.txt");
        folder.run(&arguments).misused(&["token"]);
    }
}

#[test]
fn a_benchmark_has_columns_of_its_own_and_a_changed_one_redoes_the_shards() {
    let folder = Folder::new();
    folder.write("in/1.txt", "a b c\nd e f\n");
    let quiz = |one| json!({"one": one, "other": "x y z"}).to_string();
    folder.write("quiz.jsonl", quiz("a b c"));
    let filter = "filter in -o out --json --drop-overlap quiz.jsonl 3";
    folder.run(filter).fails(&["--overlap-text"]);
    let filter = format!("{filter} --overlap-text one");
    folder.run(&filter).ok();
    assert_eq!(folder.run(&filter).json()["shards_skipped"], 1);
    assert_eq!(folder.text("out/1.txt"), "d e f\n");
    folder.write("quiz.jsonl", quiz("d e f")).run(&filter).ok();
    assert_eq!(folder.text("out/1.txt"), "a b c\n");
}

#[test]
fn percentiles_are_of_the_rows_that_reach_them_in_all_shards() {
    let folder = Folder::new();
    // The word wN is seen N times, so the higher N is, the lower the perplexity.
    let training: String = (1..=9).map(|n| format!("w{n}\n").repeat(n)).collect();
    folder.write("train.txt", training);
    folder
        .run("lm train train.txt --order 1 --smoothing mle -o m.tgm")
        .ok();
    folder
        .write("in/1.txt", "w1\nw9\nw2\nw6\n")
        .write("in/2.txt", "w8\nw3\nw7\n");
    folder.write("quiz.txt", "w9\n");
    let kept = |bounds: &str| {
        let conditions = format!("--drop-overlap quiz.txt 1 --perplexity m.tgm {bounds}");
        let summary = folder
            .run(&format!("filter in -o out --json {conditions}"))
            .json();
        let rows = folder.text("out/1.txt") + &folder.text("out/2.txt");
        (rows, summary["conditions"][1]["thresholds"].clone())
    };
    let (best, thresholds) = kept("0% 50%");
    assert_eq!(best, "w6\nw8\nw7\n");
    // Of 90 tokens, 6 are w6 and 45 end a line: (6/90 · 45/90)^(−1/2).
    crate::support::assert_near(&thresholds[1], 30f64.sqrt(), 1e-4);
    assert_eq!(kept(&format!("0 {}", thresholds[1])).0, best);
    assert_eq!(kept("50% 100%").0, "w1\nw2\nw3\n");
    assert_eq!(kept("50% inf").0, "w1\nw2\nw3\n");
    assert_eq!(kept("30% 60%").0, "w6\nw3\n");

    let filter = "filter -o o.txt --perplexity m.tgm";
    let shown = folder.run(&format!("{filter} 0% 50% in/1.txt")).ok().out;
    assert!(
        shown.contains(&format!("MODEL 0 {}", thresholds[1])),
        "{shown}"
    );
    folder
        .feed(&format!("{filter} 0% 30%"), "w1\n")
        .misused(&["pipe"]);
    folder
        .run(&format!("{filter} 40% 30% in"))
        .misused(&["least comes first"]);
    folder
        .run(&format!("{filter} 0% 130% in"))
        .misused(&["100%"]);
}

#[test]
fn a_model_of_plain_text_stores_that_in_format_2() {
    let folder = Folder::new();
    folder
        .run("lm train animals.txt --order 2 --normalize plain -o m.tgm")
        .ok();
    assert_eq!(folder.read("m.tgm")[8..12], 2u32.to_le_bytes());
    let scores = folder
        .feed("lm score m.tgm --json", "red fox\n«RÉD», fox!\n")
        .rows();
    assert_eq!(
        scores[0]["log10_probability"],
        scores[1]["log10_probability"]
    );
    assert_eq!(scores[1]["oovs"], 0);
}

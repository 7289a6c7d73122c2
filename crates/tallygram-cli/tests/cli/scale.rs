//! Large counts, many classes, and little memory.

use std::fmt::Write;

use serde_json::json;

use crate::support::{Folder, assert_near};

/// Numbers below `limit` that look random.
fn numbers(seed: u64) -> impl FnMut(usize) -> usize {
    let mut state = seed;
    move |limit| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    }
}

/// Each row has some common words, one that its class shares with nine others, and one of its own.
fn labelled_rows(rows: usize, classes: usize, common_words: usize, seed: u64) -> String {
    let mut below = numbers(seed);
    let mut table = String::from("text,label\n");
    for row in 0..rows {
        let class = row * classes / rows;
        for _ in 0..common_words {
            write!(table, "w{} ", below(300)).unwrap();
        }
        writeln!(table, "kind{} name{class}x,c{class}", class / 10).unwrap();
    }
    table
}

fn sentences(count: usize, seed: u64) -> String {
    let mut below = numbers(seed);
    let mut text = String::new();
    for _ in 0..count {
        for _ in 0..10 {
            let rarest = 1 + below(200);
            write!(text, "w{} ", below(rarest)).unwrap();
        }
        text.push('\n');
    }
    text
}

#[track_caller]
fn output_of(folder: &Folder, command: &str) -> Vec<u8> {
    folder.run(&format!("{command} -o output")).ok();
    folder.read("output")
}

#[test]
fn counts_and_weights_may_pass_32_bits() {
    let folder = Folder::new();
    folder.write(
        "log.csv",
        "query,hits\nred fox,9000000000\nred fox,6000000000\nred hen,5000000000\n",
    );
    let train = "lm train log.csv --weight hits --order 3 --smoothing mle -o m.tgm";
    folder.run(train).ok();
    let score = folder.feed("lm score m.tgm --json", "red fox\n").json();
    assert_near(&score["log10_probability"], 0.75f64.log10(), 1e-6);

    // Pruning goes by the whole count, not by its low bits.
    folder.run(&format!("{train} --prune 0,5000000000")).ok();
    assert_eq!(
        folder.run("info m.tgm --json").json()["ngrams"],
        json!([6, 3, 2])
    );

    let counts = folder
        .run("count log.csv --weight hits --no-boundaries")
        .ok()
        .out;
    assert_eq!(
        counts,
        "red\t20000000000\nfox\t15000000000\nhen\t5000000000\n"
    );

    folder.write("log.csv", "query,hits\nred fox,100000000000000\n");
    folder
        .run(train)
        .fails(&["more than 281474976710655 tokens", "divide the weights"]);
}

#[test]
fn models_are_changed_within_a_budget_to_the_same_bytes() {
    let folder = Folder::new();
    folder.write("a.txt", sentences(2000, 1));
    folder.write("b.txt", sentences(1000, 2));
    folder.write("names.txt", "zorvex plus\n");
    folder.run("lm train a.txt --order 4 -o a.arpa").ok();
    folder
        .run("lm train a.txt --order 4 --to kenlm-trie -o a.bin")
        .ok();
    folder.run("lm train b.txt --order 3 -o b.tgm").ok();
    for change in [
        "lm convert a.arpa",
        "lm convert a.bin",
        "lm mix a.arpa b.tgm",
        "lm prune b.tgm --max-ngrams 9000",
        "lm boost b.tgm --phrases names.txt",
    ] {
        let spilled = output_of(&folder, &format!("{change} --memory 1M --temp-dir ."));
        assert!(spilled == output_of(&folder, change), "{change}");
        let nowhere = format!("{change} --memory 1M --temp-dir absent -o out");
        folder
            .run(&nowhere)
            .fails(&["create that folder", "--temp-dir"]);
    }
}

#[test]
fn many_classes_are_told_apart_by_any_number_of_threads() {
    let folder = Folder::new();
    folder.write("train.csv", labelled_rows(1200, 300, 3, 1));
    folder.write("test.csv", labelled_rows(300, 300, 3, 2));
    let train = "train train.csv --char-ngrams 0";
    let model = output_of(&folder, &format!("{train} --threads 3"));
    assert!(model == output_of(&folder, &format!("{train} --threads 1")));

    // Each text names its class.
    folder.write("m.tgm", model);
    let figures = folder
        .run("eval m.tgm test.csv --json --sparse-confusion")
        .json();
    assert_eq!(figures["accuracy"], 1.0);
    let diagonal: Vec<_> = (0..300).map(|class| json!([class, class, 1])).collect();
    assert_eq!(figures["confusion"]["cells"], json!(diagonal));
    assert!(figures["confusion"].get("rows").is_none());
}

#[test]
fn rows_beyond_memory_are_learned_in_batches() {
    let folder = Folder::new();
    for classes in [2, 12] {
        // The rows are sorted by class, and the last class has only three.
        let rare = "kind9 seldom,rare\n".repeat(3 * usize::from(classes > 2));
        folder.write("train.csv", labelled_rows(12_000, classes, 12, 1) + &rare);
        folder.write("test.csv", labelled_rows(120, classes, 12, 2) + &rare);
        let train = "train train.csv --char-ngrams 0 --memory 1M";
        let run = folder.run(&format!("{train} --threads 3 -o m.tgm"));
        run.ok().says(&["learned in batches", "--memory"]);
        assert_eq!(
            folder.run("eval m.tgm test.csv --json").json()["accuracy"],
            1.0
        );
        assert!(folder.read("m.tgm") == output_of(&folder, &format!("{train} --threads 1")));
    }
    let resampled = folder.run("train train.csv --memory 1M --balance oversample -o m.tgm");
    resampled.fails(&["do not fit in memory", "--balance weights"]);
}

#[test]
fn a_row_too_long_for_the_budget_is_refused() {
    let folder = Folder::new();
    folder.write("long.txt", format!("red fox\n{}\n", "a".repeat(6 << 20)));
    let run = folder.run("lm train long.txt --memory 50M -o m.tgm");
    run.fails(&["long.txt", "line 2", "longer than 5 MB", "greater --memory"]);
    folder.run("lm train long.txt --memory 100M -o m.tgm").ok();
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_an_error_that_leaves_no_file() {
    let folder = Folder::new();
    folder.run("train tickets-train.csv -o m.tgm").ok();
    let before = folder.names();
    // Endless rows, each of which is kept.
    let rows = "{ echo text,label; yes \"$(printf '%01000d' 0),a\"; }";
    for command in [
        "train - -o new.tgm",
        "cv - -o new.csv",
        "audit - -o new.xlsx",
    ] {
        let limited = format!("{rows} | (ulimit -v 600000; $T {command} --format csv --threads 2)");
        folder
            .shell(&limited)
            .fails(&["out of memory", "less input"]);
        assert_eq!(folder.names(), before);
    }
}

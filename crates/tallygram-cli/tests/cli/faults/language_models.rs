//! What language models are trained on, and the figures and files that they give.

use serde_json::json;

use super::{folder_with_faults, follow_remedy};
use crate::support::{Folder, assert_near};

const PIECES: &str = "▁ ▁red ▁fox ▁run s\n▁red ▁hen ▁sit s\n";

#[test]
fn a_table_of_counts_is_not_learned_as_text_unremarked() {
    let folder = Folder::new();
    for table in [
        "red fox\t30\nred hen\t10\n",
        "ngram\tcount\nred fox\t30\nred hen\t10\n",
        "red fox 30\nred hen 10\n",
        "     30 red fox\n     10 red hen\n",
    ] {
        let run = folder
            .write("t.txt", table)
            .run("lm train t.txt -q -o m.tgm");
        run.ok().says(&["warning", "--counts"]);
    }
    for text in [
        "born in 1999.\ndied in 2020.\n",
        "7 8 9\n8 9 7\n",
        "gate 3\ngate 4\nno gate\n",
    ] {
        let run = folder
            .write("t.txt", text)
            .run("lm train t.txt -q -o m.tgm");
        assert_eq!(run.ok().err, "");
    }
}

/// The words, sorted and without the markers, of a model with the vocabulary in `file`.
fn words_of(folder: &Folder, file: &str) -> String {
    let train = format!("lm train animals.txt --vocabulary {file} -o m.tgm");
    folder.run(&train).ok();
    let listed = folder.run("info m.tgm --words").ok().out;
    let mut words: Vec<&str> = listed.lines().skip(3).collect();
    words.sort_unstable();
    words.join(" ")
}

#[test]
fn only_the_words_of_a_vocabulary_are_taken() {
    let folder = folder_with_faults();
    assert_eq!(
        words_of(&folder, "kaldi-words.txt"),
        "<UNK> lamp off on the turn"
    );
    assert_eq!(words_of(&folder, "lexicon.txt"), "off on turn");
    for list in [
        "<eps>\non\nturn\n#0\n#1\n",
        ";;; A comment\non  AA1 N\non(2)  AO1 N\nturn  T ER1 N\n",
        "on 1.0 AA_B N_E\nturn 0.5 T_B ER_I N_E\n",
        "on\to n |\nturn\tt u r n |\n",
        "on ɒ n\nturn t ɜː n\n",
        "word,count\non,3\nturn,2\n",
        "word\tcount\non\t3\nturn\t2\n",
        "      3 on\n      2 turn\n",
        "## Made by a toolkit\non\nturn\n",
    ] {
        assert_eq!(
            words_of(folder.write("v.txt", list), "v.txt"),
            "on turn",
            "{list}"
        );
    }
    for (list, words) in [
        ("#1\non\n", "#1 on"),
        ("red fox\nold hen\n", "fox hen old red"),
    ] {
        assert_eq!(words_of(folder.write("v.txt", list), "v.txt"), words);
    }
}

#[test]
fn a_vocabulary_that_cannot_be_read_is_refused_by_cause() {
    let folder = Folder::new();
    let train = "lm train animals.txt --vocabulary v.txt -o m.tgm";
    for list in ["{\"on\": 0, \"turn\": 1}", "[\n  \"on\",\n  \"turn\"\n]"] {
        folder.write("v.txt", list).run(train).fails(&["JSON"]);
    }
    let latin1 = folder.write("v.txt", b"on\ncaf\xE9\n").run(train);
    latin1.fails(&["line 2", "save the list as UTF-8"]);
}

#[test]
fn an_arpa_file_with_both_spellings_of_the_unknown_word_gets_a_warning() {
    folder_with_faults()
        .run("lm train animals.txt --vocabulary kaldi-words.txt -o m.arpa")
        .ok()
        .says(&["warning", "both <unk> and <UNK>"]);
}

#[test]
fn only_ngrams_of_the_full_length_count_as_seen() {
    let folder = Folder::new();
    folder
        .write("t.txt", "a b c d\n")
        .write("v.txt", "a b x y\n");
    let found = folder.run("lm compare t.txt --valid v.txt --orders 1-7 --smoothing katz --json");
    let results = &found.json()["results"];
    // Seen are a, b and </s>; then <s> a and a b; then <s> a b.
    let coverages = [3.0 / 5.0, 2.0 / 5.0, 1.0 / 4.0, 0.0, 0.0, 0.0, 0.0];
    for (index, coverage) in coverages.into_iter().enumerate() {
        assert_near(&results[index]["coverage"], coverage, 1e-9);
    }
    assert_eq!(results[4]["held_out_ngrams"], 2);
    assert_eq!(results[6]["held_out_ngrams"], 0);
    assert_near(&results[0]["oov_share"], 2.0 / 5.0, 1e-9);
}

#[test]
fn smoothers_are_ranked_without_unknown_words() {
    let folder = Folder::new();
    let compare = "lm compare tickets-train.csv --valid tickets-test.csv --orders 2 --smoothing katz,kneser-ney";
    let results = &folder.run(&format!("{compare} --json")).json()["results"];
    assert!(results[0]["perplexity"].as_f64() < results[1]["perplexity"].as_f64());

    let table = folder.run(&format!("{compare} --report r.html")).ok().out;
    for shown in [table, folder.text("r.html")] {
        assert!(
            shown.contains("The best is kneser-ney at order 2."),
            "{shown}"
        );
        assert!(shown.contains("Unknown words are"));
        let [with, without] = ["perplexity", "perplexity_excluding_oovs"]
            .map(|name| format!("{:.2}", results[0][name].as_f64().unwrap()));
        assert!(shown.contains(&without) && !shown.contains(&with));
    }
}

#[test]
fn an_explanation_has_the_context_that_was_used_and_the_backoffs() {
    let folder = folder_with_faults();
    let train = "lm train animals.txt --order 3 --smoothing add-k -o m.tgm";
    folder.run(train).ok();
    let factors = &folder.run("explain m.tgm fox red zzz --json").json()["factors"];
    assert_eq!(factors[0]["context"], json!(["<s>"]));
    assert_eq!(factors[1]["context"], json!(["<s>", "fox"]));
    assert_eq!(factors[3]["context"], json!(["red", "<unk>"]));

    // The backoff of <s> is 10^-0.3, and the probability 10^-0.7.
    let table = folder.run("explain no-end-marker.arpa door").ok().out;
    let cells: Vec<&str> = table.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(cells, ["door", "0.5012", "0.1995", "0.1995"]);
}

#[test]
fn mostly_unknown_tokens_get_a_warning_wherever_rows_are_scored() {
    let folder = Folder::new();
    folder.feed("lm train --order 2 -o m.arpa", PIECES).ok();
    folder.write("pieces.txt", PIECES);
    for command in [
        "lm score m.arpa DATA",
        "lm score m.arpa DATA -o out.csv",
        "lm eval m.arpa DATA",
        "lm classify --class a=m.arpa --class b=m.arpa DATA",
        "lm classify --class a=m.arpa --class b=m.arpa DATA -o out.csv",
        "filter DATA --perplexity m.arpa 0 5 -o out.txt",
        "lm mix m.arpa m.arpa --valid DATA -o out.tgm",
    ] {
        let run = |data| {
            folder
                .run(&format!("{} -q", command.replace("DATA", data)))
                .ok()
        };
        let warned =
            run("animals.txt").says(&["most tokens are unknown", "(12 of 12)", "--tokenizer"]);
        assert_eq!(warned.err.lines().count(), 1, "{command}");
        assert_eq!(run("pieces.txt").err, "", "{command}");
    }
}

#[test]
fn a_huge_perplexity_has_an_exponent() {
    let folder = folder_with_faults();
    // The unknown word has -100.3 after <s>, and the end -0.3.
    for command in ["lm score", "lm eval", "kenlm query"] {
        let run = folder.feed(&format!("{command} count-too-high.arpa"), "zzz\n");
        let out = run.ok().out;
        assert!(out.contains("1.995") && out.contains("e50"), "{out}");
    }
}

#[test]
#[cfg(unix)]
fn the_format_is_named_and_a_name_that_means_another_gets_a_warning() {
    let folder = Folder::new();
    for (name, format) in [
        ("G.fst", "arpa"),
        ("en.lm", "arpa"),
        ("en.LM.gz", "arpa"),
        ("en.binary", "kenlm-probing"),
    ] {
        let train = format!("lm train animals.txt --json -q -o {name}");
        let native = folder.run(&train).says(&["warning", "native format"]);
        assert_eq!(native.json()["format"], "tallygram");
        let mended = follow_remedy(&folder, &train, "--to", 2);
        assert_eq!(mended.err, "");
        assert_eq!(mended.json()["format"], format);
    }
    for (flags, warning) in [
        ("-o en.bin --compact", ".tgm"),
        ("-o en.arpa --to kenlm", "means ARPA"),
        ("-o en.bin.gz --to kenlm", "compressed"),
    ] {
        let run = folder.run(&format!("lm train animals.txt {flags}"));
        run.ok().says(&[warning]);
    }
    for flags in ["-o en.tgm", "-o en.lm --to native"] {
        let run = folder.run(&format!("lm train animals.txt -q {flags}"));
        assert_eq!(run.ok().err, "");
    }
}

#[test]
fn a_kenlm_file_does_not_depend_on_the_budget() {
    let folder = Folder::new();
    let train = "lm train tickets-train.csv --to kenlm";
    folder.run(&format!("{train} -o roomy.bin")).ok();
    folder
        .run(&format!("{train} --memory 1M --temp-dir . -o tight.bin"))
        .ok();
    assert!(folder.read("roomy.bin") == folder.read("tight.bin"));
}

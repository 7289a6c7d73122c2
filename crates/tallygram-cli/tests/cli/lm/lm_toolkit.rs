//! Smoothers, and what is done with finished language models.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[name].clone())
        .collect()
}

#[test]
fn the_chain_rule_has_the_worked_factors() {
    let folder = Folder::new();
    for (flags, text, factors) in [
        (
            "--order 2 --smoothing mle",
            "red␣fox␣sits",
            [3.0 / 4.0, 2.0 / 3.0, 0.5, 1.0],
        ),
        (
            "--order 2 --smoothing mle",
            "old␣hen␣sits",
            [0.25, 1.0, 0.5, 1.0],
        ),
        (
            "--order 2 --smoothing add-k",
            "red␣fox␣sits",
            [4.0 / 12.0, 3.0 / 11.0, 0.2, 0.3],
        ),
    ] {
        folder
            .run(&format!("lm train animals.txt {flags} -o m.tgm"))
            .ok();
        let log10 = factors.iter().product::<f64>().log10();
        assert_near(
            &folder
                .feed("lm score m.tgm --json", text.replace('␣', " "))
                .json()["log10_probability"],
            log10,
            1e-6,
        );
        let found = folder.run(&format!("explain m.tgm {text} --json")).json();
        assert_near(&found["log10_probability"], log10, 1e-6);
        for (at, &factor) in factors.iter().enumerate() {
            assert_near(&found["factors"][at]["probability"], factor, 1e-6);
        }
        assert_eq!(found["factors"][0]["context"], json!(["<s>"]));
    }
}

#[test]
fn a_zero_is_shown_with_its_cause() {
    let folder = Folder::new();
    folder
        .run("lm train animals.txt --smoothing mle -o m.tgm")
        .ok();
    let cause = ["\"sits\" was never seen after \"<s> old hen\""];
    let row = folder
        .feed("lm score m.tgm --json", "old hen sits")
        .says(&cause)
        .json();
    assert_eq!(
        (&row["log10_probability"], &row["perplexity"]),
        (&Value::Null, &Value::Null)
    );
    let factors = folder.run("explain m.tgm old␣hen␣sits --json").json();
    assert_eq!(
        (
            &factors["factors"][2]["probability"],
            &factors["factors"][2]["context"]
        ),
        (&json!(0.0), &json!(["<s>", "old", "hen"]))
    );
    for command in [
        "lm score m.tgm",
        "lm eval m.tgm",
        "explain m.tgm old␣hen␣sits",
    ] {
        assert!(
            !folder
                .feed(command, "old hen sits")
                .ok()
                .out
                .contains("NaN")
        );
    }
    folder.run("lm convert m.tgm -o m.arpa").ok();
    assert!(folder.text("m.arpa").contains("-99\t<unk>"));
}

#[test]
fn stupid_backoff_says_that_it_gives_scores() {
    let folder = Folder::new();
    let warning = ["scores, not probabilities"];
    folder
        .run("lm train animals.txt --order 2 --smoothing stupid -o m.tgm")
        .ok()
        .says(&warning);
    let row = folder
        .feed("lm score m.tgm --json", "old fox runs")
        .says(&warning)
        .json();
    assert_near(
        &row["log10_probability"],
        (0.25f64 * 0.4 * 2.0 / 16.0 * 0.5).log10(),
        1e-6,
    );
    folder.run("lm mix m.tgm m.tgm -o x.tgm").fails(&warning);
    folder
        .run("lm prune m.tgm --entropy 1e-3 -o x.tgm")
        .fails(&warning);
}

#[test]
fn orders_and_smoothers_are_compared() {
    let folder = Folder::new();
    folder.write("v.txt", "old hen sits\n");
    let found = folder
        .run("lm compare animals.txt --valid v.txt --orders 1-3 --smoothing mle --json --report r.html")
        .json();
    assert_eq!(
        column(&found["results"], "coverage"),
        json!([1.0, 1.0, 2.0 / 3.0])
    );
    assert_near(&found["results"][1]["perplexity"], 8f64.powf(0.25), 1e-5);
    assert!(found["results"][2]["perplexity"].is_null());
    assert!(folder.text("r.html").contains("<svg") && !folder.text("r.html").contains("NaN"));
    assert!(
        folder
            .run("lm compare animals.txt --valid v.txt")
            .ok()
            .out
            .contains("witten-bell")
    );
    folder
        .run("lm compare animals.txt --valid v.txt --report v.txt")
        .fails(&["also an input"]);
}

#[test]
fn models_are_mixed_by_their_weights() {
    let folder = Folder::new();
    for (name, text) in [("x", "a a a b b"), ("y", "a c c c c")] {
        folder
            .feed(
                &format!("lm train --order 1 --smoothing mle --no-boundaries -o {name}.tgm"),
                text,
            )
            .ok();
    }
    for (flags, expected) in [
        ("--weights 0.5,0.5", [0.4f64, 0.2]),
        ("--weights 3,1", [0.5, 0.3]),
    ] {
        folder
            .run(&format!("lm mix x.tgm y.tgm {flags} -o m.tgm"))
            .ok();
        let rows = folder.feed("lm score m.tgm --json", "a\nb").rows();
        for at in 0..2 {
            assert_near(&rows[at]["log10_probability"], expected[at].log10(), 1e-6);
        }
    }
    folder.write("v.txt", "b c c c");
    assert_near(
        &folder
            .run("lm mix x.tgm y.tgm --valid v.txt -o m.tgm --json")
            .json()["weights"][0],
        0.25,
        1e-6,
    );
    folder
        .run("lm mix x.tgm y.tgm --weights 1 -o m.tgm")
        .misused(&["each of the 2 models"]);
    folder
        .run("lm train animals.txt --case lower -o z.tgm")
        .ok();
    folder
        .run("lm mix x.tgm z.tgm -o m.tgm")
        .fails(&["--case lower"]);
}

#[test]
fn next_words_are_listed_and_drawn() {
    let folder = Folder::new();
    folder
        .feed("lm train -o m.tgm", "hot tea\nhot tea\nhot tea\nhot soup")
        .ok();
    assert_eq!(
        column(
            &folder.run("lm next m.tgm hot --top 2 --json").json()["next"],
            "word"
        ),
        json!(["tea", "soup"])
    );
    folder
        .feed(
            "lm train --order 2 --smoothing mle -o m.tgm",
            "hot tea\nhot tea\nhot tea\nhot soup",
        )
        .ok();
    let next = &folder.run("lm next m.tgm hot --json").json()["next"];
    assert_eq!(column(next, "word"), json!(["tea", "soup"]));
    assert_near(&next[0]["probability"], 0.75, 1e-6);
    let draw = |flags: &str| {
        folder
            .run(&format!("lm generate m.tgm --count 40 {flags}"))
            .ok()
            .out
    };
    assert_eq!(draw("--seed 3"), draw("--seed 3 --threads 1"));
    assert_ne!(draw("--seed 3"), draw("--seed 4"));
    assert!(
        draw("--seed 3")
            .lines()
            .all(|line| line == "hot tea" || line == "hot soup")
    );
    assert_eq!(draw("--prompt hot --top-k 1"), "hot tea\n".repeat(40));
    assert_eq!(draw("--max-tokens 1"), "hot\n".repeat(40));
    folder
        .run("lm generate m.tgm --top-p 0")
        .misused(&["top-p"]);
}

#[test]
fn pruning_drops_ngrams_only_above_zero() {
    let folder = Folder::new();
    let size = |command: &str| {
        folder.run(command).json()["ngrams"]
            .as_array()
            .unwrap()
            .iter()
            .map(|n| n.as_u64().unwrap())
            .sum::<u64>()
    };
    let whole = size("lm train animals.txt --order 3 -o m.tgm --json");
    assert_eq!(size("lm prune m.tgm --entropy 0 -o p.tgm --json"), whole);
    assert_eq!(
        folder.run("lm score p.tgm animals.txt").ok().out,
        folder.run("lm score m.tgm animals.txt").ok().out
    );
    assert!(size("lm prune m.tgm --entropy 1e-2 -o p.tgm --json") < whole);
    assert!(size("lm prune m.tgm --max-ngrams 15 -o p.tgm --json") <= 15);
    folder
        .run("lm prune m.tgm --max-ngrams 3 -o p.tgm")
        .fails(&["9 unigrams"]);
    folder
        .run("lm train animals.txt --prune 1,0 -o p.tgm")
        .misused(&["never decrease"]);
}

#[test]
fn a_vocabulary_is_closed_however_it_was_saved() {
    let folder = Folder::new();
    let train = |list: &str| {
        folder
            .write("v.txt", list)
            .run("lm train animals.txt --order 1 --smoothing add-k --vocabulary v.txt -o m.tgm")
            .ok();
        folder.read("m.tgm")
    };
    let clean = train("red\nfox\nowl\n");
    // Of 16 tokens, 7 became <unk>; V is 5.
    let rows = folder
        .feed("lm score m.tgm --no-boundaries --json", "owl\nhen")
        .rows();
    assert_near(&rows[0]["log10_probability"], (1.0f64 / 21.0).log10(), 1e-6);
    assert_near(&rows[1]["log10_probability"], (8.0f64 / 21.0).log10(), 1e-6);
    for list in [
        "\u{FEFF}owl\r\n\r\n red \r\nfox\r\nfox",
        "red fox owl <s> </s> <unk>",
        "red\t3\nfox\t2\nowl\t0\n",
    ] {
        assert!(train(list) == clean, "{list:?}");
    }
    folder
        .run("lm train animals.txt --vocabulary v.txt -o v.txt")
        .fails(&["also an input"]);
    folder
        .write("v.txt", "\n")
        .run("lm train animals.txt --vocabulary v.txt -o m.tgm")
        .fails(&["no words"]);
}

#[test]
fn memory_and_compactness_change_no_ngram() {
    let folder = Folder::new();
    let facts = folder
        .run("lm train tickets-train.csv -o m.tgm --json")
        .json();
    let before = folder.write("spill/keep", "").names();
    folder
        .run("lm train tickets-train.csv --memory 1K --temp-dir spill -o m.tgm")
        .ok();
    assert_eq!(
        (
            folder.names(),
            std::fs::read_dir(folder.path("spill")).unwrap().count()
        ),
        (before, 1)
    );
    let small = folder.read("m.tgm");
    folder.run("lm train tickets-train.csv -o m.tgm").ok();
    assert!(small == folder.read("m.tgm"));
    folder
        .run("lm train animals.txt --temp-dir nowhere -o m.tgm")
        .fails(&["nowhere", "--temp-dir"]);
    folder
        .run("lm train animals.txt --temp-dir spill/keep -o m.tgm")
        .fails(&["not a folder"]);
    folder
        .run("lm train animals.txt --memory lots -o m.tgm")
        .misused(&["500M"]);

    let compact = folder
        .run("lm train tickets-train.csv --compact -o c.tgm --json")
        .json();
    assert!(compact["ngrams"] == facts["ngrams"] && 3 * folder.read("c.tgm").len() < small.len());
    folder.run("lm convert m.tgm --compact -o d.tgm").ok();
    assert!(folder.read("c.tgm") == folder.read("d.tgm"));
    let perplexity = |model: &str| {
        folder
            .run(&format!("lm eval {model} tickets-test.csv --json"))
            .json()["perplexity"]
            .as_f64()
            .unwrap()
    };
    assert!((perplexity("c.tgm") / perplexity("m.tgm") - 1.0).abs() < 0.005);
    folder
        .run("lm convert m.tgm --compact -o d.arpa")
        .misused(&["native"]);
}

#[test]
fn finished_models_classify_with_their_priors() {
    let folder = Folder::new();
    let classify = |flags: &str| {
        folder.feed(
            &format!(
                "lm classify --class pos=positive.arpa --class neg=negative.arpa --no-boundaries {flags}"
            ),
            "I love this fun film",
        )
    };
    let row = classify("--json").json();
    assert_eq!(row["label"], "pos");
    assert_near(&row["probability"], 500.0 / 501.0, 1e-6);
    for priors in ["1,1000", "neg=1000,pos=1"] {
        assert_near(
            &classify(&format!("--priors {priors} --json")).json()["probability"],
            2.0 / 3.0,
            1e-6,
        );
    }
    classify("--priors 1").misused(&["2 classes"]);
    classify("--class pos=negative.arpa").misused(&["twice"]);
}

#[test]
fn a_subword_tokenizer_travels_with_the_model() {
    let folder = Folder::new();
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 99,
                  "vocab": {"[UNK]": 0, "run": 1, "sit": 2, "##s": 3, "red": 4, "fox": 5, "to": 6, "##kyo": 7}},
    });
    folder.write("tokenizer.json", tokenizer.to_string());
    folder
        .run("lm train animals.txt --tokenizer tokenizer.json -o m.tgm")
        .ok();
    folder.model_of("china.csv --tokenizer tokenizer.json");
    std::fs::remove_file(folder.path("tokenizer.json")).unwrap();
    let factors = &folder.run("explain m.tgm red␣fox␣runs --json").json()["factors"];
    assert_eq!(
        column(factors, "word"),
        json!(["red", "fox", "run", "##s", "</s>"])
    );
    assert_eq!(
        folder.run("info model.tgm --words").ok().out,
        "[UNK]\n##kyo\nto\n"
    );
    folder
        .run("lm train animals.txt --tokenizer china.csv -o m.tgm")
        .fails(&["china.csv", "SentencePiece"]);
    folder
        .run("lm train animals.txt --tokenizer wordz -o m.tgm")
        .misused(&["whitespace"]);
}

#[test]
fn likely_misunderstandings_get_a_hint() {
    let folder = Folder::new();
    folder
        .run("lm train animals.txt -o a.binary")
        .ok()
        .says(&["--to kenlm"]);
    assert!(
        !folder
            .run("lm train animals.txt --to kenlm -o b.binary")
            .ok()
            .err
            .contains("--to kenlm")
    );
    folder
        .run("lm mix a.binary positive.arpa -o mix.tgm")
        .ok()
        .says(&["weights are equal"]);
    folder
        .run("lm score a.binary red␣fox␣sits.")
        .fails(&["pipe it in", "cannot read red fox sits."]);
}

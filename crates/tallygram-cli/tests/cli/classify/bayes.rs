//! The count-based methods, their features, and what counts make exact.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

const CHINA: &str = "Chinese Chinese Chinese Tokyo Japan";

/// The probability of `label` for `text`, under the model that `arguments` give.
#[track_caller]
fn probability(folder: &Folder, arguments: &str, text: &str, label: &str) -> Value {
    folder.run(&format!("train {arguments} -o m.tgm")).ok();
    let row = folder.feed("predict m.tgm --top 9 --json", text).json();
    row["top"]
        .as_array()
        .unwrap()
        .iter()
        .find(|top| top["label"] == label)
        .unwrap()["probability"]
        .clone()
}

fn features(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.model_of(arguments);
    let mut features: Vec<_> = folder
        .run("info model.tgm --words")
        .ok()
        .out
        .lines()
        .map(str::to_owned)
        .collect();
    features.sort();
    features
}

#[test]
fn each_variant_follows_its_formula() {
    let folder = Folder::new();
    let c = (3.0f64 / 7.0).powi(3) / 196.0;
    let j = (2.0f64 / 9.0).powi(5);
    for (flags, c, j) in [
        ("multinomial --prior uniform", c, j),
        ("multinomial --one-vs-rest", 3.0 * c, j),
        (
            "multinomial --binary",
            3.0 * 4.0 / 12.0 / 144.0,
            (2.0f64 / 9.0).powi(3),
        ),
        ("complement", 1.0 / j, 1.0 / c),
        (
            "bernoulli",
            3.0 * 0.8 * 0.2 * 0.2 * 0.6f64.powi(3),
            (2.0f64 / 3.0).powi(6),
        ),
        (
            "bernoulli --one-vs-rest",
            3.0 * 0.8 * 0.2 * 0.2 * 0.6f64.powi(3),
            (2.0f64 / 3.0).powi(6),
        ),
        ("lm --order 1 --smoothing add-k --no-boundaries", 3.0 * c, j),
        (
            "lm --order 1 --smoothing add-k --no-boundaries --one-vs-rest",
            3.0 * c,
            j,
        ),
        // With </s>, V is 7, and the classes have 11 and 4 tokens.
        (
            "lm --order 1 --smoothing add-k",
            3.0 * 216.0 * 4.0 / 18f64.powi(6),
            (2.0f64 / 11.0).powi(6),
        ),
    ] {
        for text in [CHINA.to_owned(), format!("{CHINA} unseen")] {
            assert_near(
                &probability(&folder, &format!("china.csv --method {flags}"), &text, "c"),
                c / (c + j),
                1e-6,
            );
        }
    }
}

#[test]
fn one_vs_rest_shares_out_the_binary_probabilities() {
    let folder = Folder::new();
    folder.write("d.csv", "text,label\nx x,a\nx y,b\ny y,c\n");
    // For "x" the odds are 1/2 times (3/4) / (2/6), (2/4) / (3/6) and (1/4) / (4/6).
    let own = [9.0 / 8.0, 0.5, 3.0 / 16.0].map(|odds: f64| odds / (1.0 + odds));
    assert_near(
        &probability(
            &folder,
            "d.csv --method multinomial --one-vs-rest",
            "x",
            "a",
        ),
        own[0] / own.iter().sum::<f64>(),
        1e-9,
    );
    assert_near(
        &probability(
            &folder,
            "d.csv --method multinomial --multi-label",
            "x",
            "a",
        ),
        own[0],
        1e-9,
    );
    assert_eq!(
        folder.feed("predict m.tgm --json", "x y").json()["labels"],
        json!([])
    );
    folder.model_of("d.csv --multi-label --at-least-one yes");
    assert_eq!(
        folder.feed("predict model.tgm --json", "x y").json()["labels"],
        json!(["b"])
    );
}

#[test]
fn a_language_model_for_each_class_sees_word_order() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        "text,label\ndog bites man,usual\nman bites dog,news\n",
    );
    // Each of four factors is 2/5 in one class and 1/5 in the other.
    assert_near(
        &probability(
            &folder,
            "d.csv --method lm --order 2 --smoothing add-k",
            "man bites dog",
            "news",
        ),
        16.0 / 17.0,
        1e-6,
    );
    assert_near(
        &probability(
            &folder,
            "d.csv --method lm --smoothing mle",
            "man bites dog",
            "news",
        ),
        1.0,
        1e-6,
    );
    assert_near(
        &probability(
            &folder,
            "d.csv --method lm --smoothing mle",
            "bites",
            "news",
        ),
        0.5,
        1e-6,
    );
    folder
        .run("train d.csv --method lm --max-size 1M -o m.tgm")
        .misused(&["--order"]);
    folder
        .run("train d.csv --method multinomial --order 2 -o m.tgm")
        .ok()
        .says(&["no use for --order"]);
}

#[test]
fn ngrams_and_extras_are_features() {
    let folder = Folder::new();
    folder.write("d.csv", "text,label\nab é,x\n");
    assert_eq!(features(&folder, "d.csv --ngrams 1-2"), ["ab", "ab é", "é"]);
    assert_eq!(
        features(&folder, "d.csv --ngrams 0 --char-ngrams 3"),
        ["chars:ab▁", "chars:▁ab", "chars:▁é▁"]
    );
    folder
        .run("train d.csv --ngrams 0-2 -o m.tgm")
        .misused(&["1-2"]);

    folder.write("d.csv", "text,label,From,Sent\nSee HTTPS://www.Shop.example:80/a or ann@mail.example. Act  NOW.Then,x,\" Ann \",\"5,5\"\n");
    folder.write("urgent.txt", "\u{FEFF}act now\r\n\r\nhurry\r\n");
    let flags = "--ngrams 0 --feature urls --feature emails --dictionary urgent=urgent.txt --category from --number 4";
    let expected = [
        "email:",
        "email:mail.example",
        "from=ann",
        "list:urgent",
        "sent=4..6",
        "url:",
        "url:shop.example",
    ];
    assert_eq!(features(&folder, &format!("d.csv {flags}")), expected);
}

#[test]
fn other_columns_and_lists_decide_where_words_cannot() {
    let folder = Folder::new();
    let rows = "hi,ham,ann,200\nhi,spam,bot,1\n".repeat(40);
    folder
        .write("d.csv", format!("text,label,sender,sent\n{rows}"))
        .write("new.csv", "SENT,Sender,text\n,Bot,hi\n210,,hi\n");
    for method in ["auto", "multinomial", "complement", "bernoulli"] {
        folder
            .run(&format!(
                "train d.csv --method {method} --category sender --number sent -o m.tgm"
            ))
            .ok();
        let rows = folder.run("predict m.tgm new.csv --json").rows();
        assert_eq!(
            [&rows[0]["label"], &rows[1]["label"]],
            ["spam", "ham"],
            "{method}"
        );
        assert_eq!(
            folder
                .run("explain m.tgm hi --column sender=bot --json")
                .json()["classes"][0]["label"],
            "spam"
        );
        folder
            .feed("predict m.tgm", "hi")
            .ok()
            .says(&["\"sender\", which is not here"]);
    }
    folder
        .write("new.csv", "text,sender,sent\nhi,ann,lots\n")
        .run("predict m.tgm new.csv")
        .fails(&["line 2", "not a number"]);
    folder
        .run("train d.csv --label label --category label -o m.tgm")
        .fails(&["holds the label"]);

    folder
        .write("d.csv", "text,label\nfree,spam\nhello,ham\n")
        .write("list.txt", "free\nprize");
    folder.model_of("d.csv --dictionary bait=list.txt");
    std::fs::remove_file(folder.path("list.txt")).unwrap();
    assert_near(
        &folder.feed("predict model.tgm --json", "prize").json()["probability"],
        0.4 / (0.4 + 0.25),
        1e-9,
    );
}

#[test]
fn a_weight_counts_as_copies_of_its_row() {
    let folder = Folder::new();
    folder
        .write("w.csv", "text,label,n\nx y,a,3\ny z,b,1.0\nq,b,0\n")
        .write("d.csv", "text,label\nx y,a\nx y,a\nx y,a\ny z,b\n");
    for method in ["multinomial", "complement", "bernoulli", "lm"] {
        let expected = probability(&folder, &format!("d.csv --method {method}"), "x z z", "a")
            .as_f64()
            .unwrap();
        assert_near(
            &probability(
                &folder,
                &format!("w.csv --weight n --method {method}"),
                "x z z",
                "a",
            ),
            expected,
            1e-9,
        );
    }
    for weight in ["-1", "", "heavy", "1e9"] {
        folder
            .write("w.csv", format!("text,label,n\nx,a,{weight}\n"))
            .run("train w.csv --weight n -o m.tgm")
            .fails(&["line 2", "\"n\""]);
    }
}

#[test]
fn unequal_classes_are_pointed_out_and_balanced() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        format!("text,label\n{}same text,y\n", "same text,x\n".repeat(9)),
    );
    folder
        .run("train d.csv -o m.tgm")
        .ok()
        .says(&["very unequal", "--balance"]);
    for method in [
        "auto",
        "svm",
        "multinomial",
        "multinomial --one-vs-rest",
        "complement",
        "bernoulli",
        "lm --smoothing mle",
    ] {
        assert_near(
            &probability(
                &folder,
                &format!("d.csv --balance weights --method {method}"),
                "same text",
                "y",
            ),
            0.5,
            0.06,
        );
    }
    folder.write("d.csv", "text,label\na,x\nb,x\nc,x\nd,x\ne,x\nf,y\n");
    for (balance, rows) in [("oversample", [5, 5]), ("undersample", [1, 1])] {
        assert_eq!(
            folder
                .run(&format!("train d.csv --balance {balance} -o m.tgm --json"))
                .json()["label_documents"],
            json!(rows)
        );
    }
    let drawn = |seed| {
        features(
            &folder,
            &format!("d.csv --balance undersample --seed {seed}"),
        )
    };
    assert!(drawn(1) == drawn(1) && (2..9).any(|seed| drawn(seed) != drawn(1)));
}

#[test]
fn updating_and_merging_give_the_bytes_of_training_at_once() {
    let folder = Folder::new();
    let old = "red fox,a,1,ann\nred hen sits,b,2,bo\nold fox,a,1,\n";
    let new = "hen hen runs,c,3,bo\nred owl,c,1,cy\nowl,c,1,cy\n";
    for (name, rows) in [
        ("old", old.to_owned()),
        ("new", new.to_owned()),
        ("all", [new, old].concat()),
    ] {
        folder.write(&format!("{name}.csv"), format!("text,label,n,who\n{rows}"));
    }
    for flags in [
        "multinomial --ngrams 1-2 --category who",
        "complement --balance weights",
        "bernoulli --multi-label",
        "lm --order 3",
    ] {
        for name in ["old", "new", "all"] {
            folder
                .run(&format!(
                    "train {name}.csv --weight n --method {flags} -o {name}.tgm"
                ))
                .ok();
        }
        for (command, expected) in [
            ("update old.tgm --add new.csv", "all"),
            ("merge new.tgm old.tgm", "all"),
            ("update all.tgm --remove new.csv", "old"),
            ("update old.tgm --add new.csv --remove old.csv", "new"),
        ] {
            folder.run(&format!("{command} -o m.tgm")).ok();
            assert!(
                folder.read("m.tgm") == folder.read(&format!("{expected}.tgm")),
                "{flags}: {command}"
            );
        }
        folder
            .run("update old.tgm --remove new.csv -o m.tgm")
            .fails(&["did not learn"]);
        folder
            .run("update old.tgm --remove old.csv -o m.tgm")
            .fails(&["nothing would be left"]);
    }
    folder
        .run("train old.csv --method lm --order 2 -o other.tgm")
        .ok();
    folder
        .run("merge old.tgm other.tgm -o m.tgm")
        .fails(&["other.tgm", "order (2, not 3)"]);
    folder.run("update old.tgm --add new.csv -o old.tgm").ok();
    assert!(folder.read("old.tgm") == folder.read("all.tgm"));
    for (flags, cause) in [
        ("svm", "linear"),
        ("multinomial --calibrate", "calibrated"),
        ("multinomial --max-size 1M", "trimmed"),
        ("multinomial --balance oversample", "resampled"),
    ] {
        folder
            .run(&format!("train all.csv --method {flags} -o m.tgm"))
            .ok();
        folder
            .run("update m.tgm --add new.csv -o x.tgm")
            .fails(&[cause]);
        folder.run("merge m.tgm m.tgm -o x.tgm").fails(&[cause]);
    }
}

#[test]
fn explain_shows_the_counts_behind_each_factor() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    let class = &folder
        .run(&format!("explain model.tgm {CHINA} --json"))
        .json()["classes"][0];
    assert_near(&class["prior"], 0.75f64.ln(), 1e-9);
    assert_near(&class["score"], 0.000301f64.ln(), 1e-3);
    let first = &class["features"][0];
    assert_eq!(
        json!([
            first["feature"],
            first["occurrences"],
            first["count"],
            first["total"]
        ]),
        json!(["chinese", 3, 5.0, 8.0])
    );
    assert_near(&first["share"], 3.0 * (3.0f64 / 7.0).ln(), 1e-9);
    assert!(
        folder
            .run(&format!("explain model.tgm {CHINA}"))
            .ok()
            .out
            .contains("(5 of 8)")
    );
}

//! `auto` and `svm`, and what holds for every method.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

const METHODS: [&str; 7] = [
    "auto",
    "svm",
    "multinomial --ngrams 1-2",
    "complement --calibrate",
    "bernoulli",
    "bernoulli --one-vs-rest",
    "lm --order 2",
];

fn figure(figures: &Value, name: &str) -> f64 {
    figures[name].as_f64().unwrap()
}

#[test]
fn shares_add_up_and_unknown_text_gets_the_priors() {
    let folder = Folder::new();
    for (method, data) in METHODS
        .iter()
        .flat_map(|method| [(method, "tickets-train.csv"), (method, "china.csv")])
    {
        let facts = folder
            .run(&format!(
                "train {data} --method {method} --feature urls -o m.tgm --json"
            ))
            .json();
        let text = "Tokyo: my my invoice at https://shop.example is wrong, my invoice";
        let classes = folder.run(&format!("explain m.tgm {text} --json")).json()["classes"].clone();
        assert_eq!(
            classes[0]["probability"],
            folder.feed("predict m.tgm --json", text).json()["probability"]
        );
        for class in classes.as_array().unwrap() {
            let shares: f64 = class["features"]
                .as_array()
                .unwrap()
                .iter()
                .map(|feature| figure(feature, "share"))
                .sum();
            assert_near(&class["score"], figure(class, "prior") + shares, 1e-4);
        }
        for row in folder.feed("predict m.tgm --json", "ᚠᚢᚦ\n\n").rows() {
            assert_near(
                &row["probability"],
                facts["label_documents"][0].as_f64().unwrap() / figure(&facts, "documents"),
                1e-9,
            );
        }
        assert!(
            folder
                .feed("predict m.tgm --min-probability 0 --json", "ᚠᚢᚦ")
                .json()["label"]
                .is_null()
        );
    }
}

#[test]
fn one_seed_gives_one_model_at_any_thread_count() {
    let folder = Folder::new();
    let rows: String = (0..6000u64)
        .map(|n| {
            format!(
                "w{} w{} class{} w{},c{}\n",
                n % 977,
                n * n % 5003,
                n % 37 % 11,
                n % 13,
                n % 37 % 11
            )
        })
        .collect();
    folder.write("d.csv", format!("text,label\n{rows}"));
    for flags in [
        "--method auto",
        "--multi-label --max-size 40K",
        "--method multinomial --calibrate --balance oversample",
    ] {
        let model = |threads| {
            folder
                .run(&format!(
                    "train d.csv {flags} --seed 3 --threads {threads} -o m.tgm"
                ))
                .ok();
            (
                folder.read("m.tgm"),
                folder
                    .run(&format!("predict m.tgm d.csv --json --threads {threads}"))
                    .ok()
                    .out,
            )
        };
        assert!(model(1) == model(4), "{flags}");
        assert_eq!(
            folder.run("eval m.tgm d.csv --json").json()["accuracy"],
            1.0
        );
    }
}

#[test]
fn a_few_rows_get_fixed_settings_that_work() {
    let folder = Folder::new();
    folder
        .run("train china.csv -o m.tgm")
        .ok()
        .says(&["too few rows", "fixed"]);
    assert_eq!(
        folder.run("eval m.tgm china.csv --json").json()["accuracy"],
        1.0
    );
    folder.run("info m.tgm --words").fails(&["hashes"]);
    folder.write(
        "d.csv",
        folder.text("tickets-train.csv")
            + &folder
                .text("tickets-test.csv")
                .lines()
                .last()
                .unwrap()
                .rsplit_once(',')
                .map(|(start, _)| format!("{start},lone\n"))
                .unwrap(),
    );
    folder.run("train d.csv -o m.tgm").ok().says(&["only one"]);
    folder
        .write("d.csv", "text,label\nonly,one\n")
        .run("train d.csv -o m.tgm")
        .ok();
    assert_eq!(
        folder.feed("predict m.tgm", "only").ok().out,
        "one\t1.0000\n"
    );
}

#[test]
fn calibration_finds_how_often_the_labels_are_right() {
    let folder = Folder::new();
    // Five words always come together, so naive Bayes counts the same evidence five times.
    let row = |n: usize| {
        format!(
            "{},{}\n",
            ["a b c d e", "v w x y z"][n % 2],
            ["first", "second"][(n + usize::from(n.is_multiple_of(5))) % 2]
        )
    };
    folder.write(
        "d.csv",
        "text,label\n".to_owned() + &(0..1000).map(row).collect::<String>(),
    );
    for (flags, expected) in [
        ("multinomial", 0.999),
        ("multinomial --calibrate", 0.8),
        ("lm --calibrate", 0.8),
        ("auto", 0.8),
        ("svm", 0.8),
    ] {
        folder
            .run(&format!("train d.csv --method {flags} -o m.tgm"))
            .ok();
        assert_near(
            &folder.feed("predict m.tgm --json", "a b c d e").json()["probability"],
            expected,
            0.05,
        );
    }
}

#[test]
fn any_number_of_labels_is_learned() {
    let folder = Folder::new();
    let colours = |n: usize| {
        ["red", "green", "blue"]
            .into_iter()
            .enumerate()
            .filter(|(bit, _)| n >> bit & 1 == 1)
            .map(|(_, colour)| colour)
            .collect::<Vec<_>>()
    };
    let rows = |least: usize| {
        (0..240)
            .filter(|n| n % 8 >= least)
            .map(|n| {
                format!(
                    "{}\n",
                    json!({"text": format!("item {n} {}", colours(n).join(" ")), "labels": colours(n)})
                )
            })
            .collect::<String>()
    };
    for (least, fewest) in [(0, 0), (1, 1)] {
        folder
            .write("d.jsonl", rows(least))
            .run("train d.jsonl -o m.tgm")
            .ok();
        assert_eq!(
            folder.feed("predict m.tgm --json", "item 7").json()["labels"]
                .as_array()
                .unwrap()
                .len()
                .min(1),
            fewest
        );
        let figures = folder.run("cv d.jsonl --json").json();
        assert!(figure(&figures["micro"], "f1") > 0.97 && figures["confusion"].is_null());
    }
}

#[test]
fn a_size_limit_keeps_the_strongest_features() {
    let folder = Folder::new();
    for method in ["auto", "multinomial"] {
        folder
            .run(&format!(
                "train tickets-train.csv --method {method} --max-size 30K -o m.tgm"
            ))
            .ok();
        assert!((26 << 10..=30 << 10).contains(&folder.read("m.tgm").len()));
        assert!(
            figure(
                &folder.run("eval m.tgm tickets-test.csv --json").json(),
                "accuracy"
            ) > 0.5
        );
        let facts = folder.run("info m.tgm --json").json();
        let billing = facts["labels"]
            .as_array()
            .unwrap()
            .iter()
            .position(|label| label == "billing")
            .unwrap();
        assert!(
            facts["strongest_features"][billing]
                .as_array()
                .unwrap()
                .contains(&json!("payment")),
            "{facts}"
        );
        folder
            .run(&format!(
                "train china.csv --method {method} --max-size 100 -o m.tgm"
            ))
            .fails(&["cannot be met"]);
    }
}

#[test]
fn cross_validation_tests_each_row_on_the_others() {
    let folder = Folder::new();
    // With a fold for each row, only the last is wrong: nothing else has its word, so the prior decides.
    folder.write(
        "d.csv",
        "text,label\nx 1,a\nx 2,a\nx 3,a\ny 4,b\ny 5,b\nz 6,b\n",
    );
    for method in [
        "multinomial",
        "multinomial --max-size 1M",
        "lm --order 1 --smoothing add-k",
    ] {
        let run = folder.run(&format!("cv d.csv --folds 6 --method {method} --json"));
        assert!(!run.err.contains("also occur"));
        assert_eq!(run.json()["confusion"]["rows"], json!([[3, 0], [1, 2]]));
    }
    // Resampling happens after the split, so every row is still tested exactly once.
    assert_eq!(
        folder
            .run("cv china.csv --folds 2 --balance oversample --json")
            .json()["documents"],
        4
    );
    folder
        .write("d.csv", folder.text("d.csv") + "X 1,a\n")
        .run("cv d.csv --folds 7")
        .ok()
        .says(&["2 of the 7 test texts also occur"]);
    folder.run("cv d.csv --folds 8").fails(&["--folds"]);
    folder.run("cv d.csv --folds 1").misused(&["2 folds"]);
}

#[test]
fn the_report_keeps_text_as_text() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        "text,label\n<script>alert(1)</script> good,<b>\nbad,\"\"\"><img src=x>\"\n",
    );
    folder.write(
        "t.csv",
        "text,label\n<script>alert(1)</script> good \x1B[2J,\"\"\"><img src=x>\"\nbad,\"\"\"><img src=x>\"\n",
    );
    folder.model_of("d.csv");
    let figures = folder
        .run("eval model.tgm t.csv --report r.html --json")
        .json();
    assert_eq!(
        json!([
            figures["coverage"][0]["coverage"],
            figures["coverage"][0]["accuracy"]
        ]),
        json!([1.0, 0.5])
    );
    let page = folder.text("r.html");
    assert!(
        ["<script", "<img", "<b><", "\x1B", "://"]
            .iter()
            .all(|raw| !page.contains(raw))
    );
    // "script" has 3/22 against 1/11 for the wrong label, and "good" has 2/22, which is no lead.
    assert!(page.contains(">script</mark>") && !page.contains(">good</mark>"));
    assert_eq!(page.matches("<svg").count(), 3);
    folder
        .run("metrics two-class-predictions.jsonl --report r.html")
        .ok();
    assert!(folder.text("r.html").contains("83.3%"));
    folder
        .run("eval model.tgm t.csv --report model.tgm")
        .fails(&["also an input"]);
}

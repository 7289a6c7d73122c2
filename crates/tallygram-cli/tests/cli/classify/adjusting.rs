//! `adjust` and `predict --only`.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near};

const FASTTEXT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../tallygram/tests/fixtures/fasttext"
);
const MERGE_TWO: &str = "--rename billing=money --rename returns=money";

/// With `m.tgm`, under which a class's own word has the likelihood 2/10, and any other 1/10.
fn animals() -> Folder {
    let folder = Folder::new();
    folder.write(
        "animals.csv",
        "text,label\nred fox runs,fox\nred hen sits,hen\ntall oak sits,tree\n",
    );
    folder
        .run("train animals.csv --method multinomial -o m.tgm")
        .ok();
    folder
}

fn format_version(folder: &Folder, name: &str) -> u8 {
    folder.read(name)[8]
}

/// Of a row of `predict --top`.
fn probability_of(row: &Value, label: &str) -> f64 {
    let mut top = row["top"].as_array().unwrap().iter();
    top.find(|scored| scored["label"] == label).unwrap()["probability"]
        .as_f64()
        .unwrap()
}

#[test]
fn a_stored_threshold_is_the_default_everywhere_but_in_a_filter() {
    let folder = animals();
    folder
        .run("adjust m.tgm --min-probability 0.6 -o t.tgm")
        .ok();
    assert_eq!(
        folder.run("info t.tgm --json").json()["min_probability"],
        0.6
    );
    // The probabilities are 2/4, 4/6 and 4/6.
    folder.write(
        "test.csv",
        "text,label\noak,tree\ntall oak,tree\nfox runs,hen\n",
    );
    let labels = |flags: &str| -> Value {
        let rows = folder
            .run(&format!("predict t.tgm test.csv --json{flags}"))
            .rows();
        rows.iter().map(|row| row["label"].clone()).collect()
    };
    assert_eq!(labels(""), json!([null, "tree", "fox"]));
    assert_eq!(
        labels(" --min-probability 0.4"),
        json!(["tree", "tree", "fox"])
    );
    folder.run("predict t.tgm test.csv -o out.csv").ok();
    assert!(folder.text("out.csv").contains("\noak,tree,,0."));

    let figures = folder.run("eval t.tgm test.csv --json").json();
    assert_near(&figures["accuracy"], 1.0 / 3.0, 1e-12);
    assert_near(&figures["answered"], 2.0 / 3.0, 1e-12);
    assert_near(&figures["accuracy_when_answered"], 0.5, 1e-12);

    folder
        .run("filter test.csv --keep t.tgm tree 0.4 -o kept.csv")
        .ok();
    assert_eq!(
        folder.text("kept.csv"),
        "text,label\noak,tree\ntall oak,tree\n"
    );
    folder
        .run("adjust t.tgm --no-min-probability -o t.tgm")
        .ok();
    assert_eq!(labels(""), json!(["tree", "tree", "fox"]));
}

#[test]
fn only_what_changes_answers_needs_format_version_2() {
    let folder = animals();
    for (flags, version) in [
        ("--note hello", 1),
        ("--min-probability 0.5", 2),
        ("--rename fox=dog", 2),
    ] {
        folder.run(&format!("adjust m.tgm {flags} -o out.tgm")).ok();
        assert_eq!(format_version(&folder, "out.tgm"), version, "{flags}");
    }
}

#[test]
fn a_precision_allows_for_the_number_of_rows() {
    let folder = animals();
    let write_valid = |right: usize, wrong: usize| {
        let rows = "tall oak,tree\n".repeat(right) + &"oak,fox\n".repeat(wrong);
        folder.write("valid.csv", format!("text,label\n{rows}"));
    };
    let adjust = |precision: &str| {
        folder.run(&format!(
            "adjust m.tgm --valid valid.csv -o t.tgm --json --precision {precision}"
        ))
    };

    // 0.95^59 is the first power below 0.05.
    write_valid(58, 0);
    adjust("0.95").fails(&["too few rows", "at least 59", "at most --precision 0.94"]);
    write_valid(58, 10);
    adjust("0.95").fails(&["out of reach", "more rows", "at most --precision 0.94"]);
    assert!(!folder.path("t.tgm").exists());
    adjust("0.94").ok();

    write_valid(59, 10);
    let facts = adjust("0.95").json();
    assert_near(&facts["min_probability"], 4.0 / 6.0, 1e-6);
    assert_near(&facts["valid"]["answered"], 59.0 / 69.0, 1e-12);
    assert_near(
        &folder.run("eval t.tgm valid.csv --json").json()["answered"],
        59.0 / 69.0,
        1e-12,
    );
    assert_near(&adjust("0.7").json()["min_probability"], 0.5, 1e-6);

    write_valid(0, 100);
    adjust("0.95").fails(&["out of reach", "at no threshold"]);
    adjust("1").misused(&["below 1"]);
    folder
        .run("adjust m.tgm --precision 0.9 -o t.tgm")
        .misused(&["--valid"]);
    folder.run("adjust m.tgm -o t.tgm").misused(&["--rename"]);
}

#[test]
fn a_threshold_that_is_found_on_the_training_rows_gets_a_warning() {
    let folder = Folder::new();
    folder.model_of("tickets-train.csv");
    for (valid, is_warned_of) in [("tickets-train.csv", true), ("tickets-test.csv", false)] {
        let command = format!("adjust model.tgm --precision 0.6 --valid {valid} -o out.tgm");
        let messages = folder.run(&command).ok().err;
        assert_eq!(messages.contains("will not hold"), is_warned_of, "{valid}");
    }
}

#[test]
fn merged_probabilities_add_for_every_method() {
    let folder = Folder::new();
    let mut models = vec![
        format!("{FASTTEXT}/norms.ftz"),
        format!("{FASTTEXT}/pruned-tree.ftz"),
    ];
    for (number, flags) in [
        "auto",
        "multinomial",
        "complement",
        "bernoulli",
        "lm",
        "multinomial --one-vs-rest",
    ]
    .iter()
    .enumerate()
    {
        folder
            .run(&format!(
                "train tickets-test.csv --method {flags} -o {number}.tgm"
            ))
            .ok();
        models.push(format!("{number}.tgm"));
    }
    for model in models {
        folder
            .run(&format!("adjust {model} {MERGE_TWO} -o merged.tgm"))
            .ok();
        let predict = |model: &str| {
            folder
                .feed(
                    &format!("predict {model} --top 9 --json"),
                    "a refund for my order\nᚠ\n",
                )
                .rows()
        };
        for (before, after) in predict(&model).iter().zip(predict("merged.tgm")) {
            let sum = probability_of(before, "billing") + probability_of(before, "returns");
            assert!(
                (probability_of(&after, "money") - sum).abs() < 1e-12,
                "{model}"
            );
            assert_eq!(
                probability_of(&after, "account"),
                probability_of(before, "account")
            );
            let top = after["top"].as_array().unwrap();
            assert!(
                top.is_sorted_by(|a, b| a["probability"].as_f64() >= b["probability"].as_f64())
            );
        }
        let explanation = folder
            .run("explain merged.tgm a␣refund --top 9 --json")
            .json();
        for class in explanation["classes"].as_array().unwrap() {
            let shares = class["features"]
                .as_array()
                .unwrap()
                .iter()
                .map(|part| part["share"].as_f64().unwrap());
            assert_near(
                &class["score"],
                class["prior"].as_f64().unwrap() + shares.sum::<f64>(),
                1e-3,
            );
        }
    }
}

#[test]
fn with_several_labels_to_a_row_the_larger_stands() {
    let folder = Folder::new();
    folder.write(
        "tags.csv",
        "text,label\nred fox,a|b\nred hen,b\ntall oak,c\n",
    );
    folder
        .run("train tags.csv --label-separator | --method multinomial -o m.tgm")
        .ok();
    folder.run("adjust m.tgm --rename a=b -o merged.tgm").ok();
    let predict = |arguments: &str| {
        folder
            .feed(&format!("predict {arguments} --top 3 --json"), "red fox\n")
            .json()
    };
    let before = predict("m.tgm");
    let after = predict("merged.tgm");
    assert_eq!(after["labels"], json!(["b"]));
    assert_eq!(
        probability_of(&after, "b"),
        probability_of(&before, "a").max(probability_of(&before, "b"))
    );
    assert_eq!(
        probability_of(&predict("m.tgm --only a,c"), "a"),
        probability_of(&before, "a")
    );
    assert_eq!(
        folder.run("eval merged.tgm tags.csv --json").json()["accuracy"],
        1.0
    );
}

#[test]
fn the_larger_stands_for_a_one_vs_all_fasttext_model() {
    let folder = Folder::new();
    folder
        .run(&format!(
            "adjust {FASTTEXT}/dense.bin {MERGE_TWO} -o merged.tgm"
        ))
        .ok();
    let predict = |model: &str| {
        folder
            .feed(
                &format!("predict {model} --top 9 --json"),
                "a refund for my order\n",
            )
            .json()
    };
    let before = predict(&format!("{FASTTEXT}/dense.bin"));
    let larger = probability_of(&before, "billing").max(probability_of(&before, "returns"));
    assert_eq!(probability_of(&predict("merged.tgm"), "money"), larger);
}

#[test]
fn data_may_have_any_name_that_a_label_has_had() {
    let folder = animals();
    folder.run("adjust m.tgm --rename fox=dog -o m.tgm").ok();
    folder
        .run("adjust m.tgm --rename dog=animal --rename hen=animal -o m.tgm")
        .ok();
    let facts = folder.run("info m.tgm --json").json();
    assert_eq!(facts["labels"], json!(["animal", "tree"]));
    assert_eq!(facts["label_documents"], json!([2, 1]));
    folder.write(
        "test.csv",
        "text,label\nfox,fox\nfox,dog\nfox,hen\nhen,animal\ntall oak,tree\n",
    );
    let figures = folder.run("eval m.tgm test.csv --json").json();
    assert_eq!(figures["accuracy"], 1.0);
    assert_eq!(figures["labels"]["animal"]["support"], 4);
    folder
        .run("filter test.csv --keep m.tgm fox 0.5 -o kept.csv")
        .fails(&["renamed to \"animal\""]);
    folder
        .run("filter test.csv --drop m.tgm animal 0.7 -o kept.csv")
        .ok();
    assert_eq!(folder.text("kept.csv"), "text,label\ntall oak,tree\n");
}

#[test]
fn names_may_swap_or_hold_signs_and_mistakes_are_refused() {
    let folder = animals();
    let label = |arguments: &str| {
        folder
            .feed(&format!("predict {arguments} --json"), "fox\n")
            .json()["label"]
            .clone()
    };
    folder
        .run("adjust m.tgm --rename fox=hen --rename hen=fox -o swapped.tgm")
        .ok();
    assert_eq!(label("swapped.tgm"), "hen");
    folder
        .run("adjust m.tgm --rename fox=<=50,000 -o signs.tgm")
        .ok();
    assert_eq!(label("signs.tgm --only <=50,000 --only tree"), "<=50,000");
    folder
        .run("adjust signs.tgm --rename <=50,000=low -o signs.tgm")
        .ok();
    assert_eq!(label("signs.tgm"), "low");

    folder
        .run("adjust m.tgm --rename owl=bird -o x.tgm")
        .fails(&["no label \"owl\"", "fox, hen, tree"]);
    folder
        .run("adjust m.tgm --rename fox=a --rename fox=b -o x.tgm")
        .misused(&["two new names"]);
    folder
        .run("adjust m.tgm --rename fox= -o x.tgm")
        .misused(&["empty name"]);
    folder
        .run("adjust m.tgm --rename fox -o x.tgm")
        .misused(&["then ="]);
    folder
        .run("adjust positive.arpa --rename a=b -o x.tgm")
        .fails(&["language model"]);
}

#[test]
fn updating_and_merging_keep_the_adjustments_and_take_either_name() {
    let folder = animals();
    let flags = "--rename fox=dog --min-probability 0.5 --note pets";
    folder.write(
        "old.csv",
        "text,label\ngrey fox,fox\nsly fox,fox\nold elm,tree\n",
    );
    folder.write(
        "mixed.csv",
        "text,label\ngrey fox,fox\nsly fox,dog\nold elm,tree\n",
    );
    folder
        .run("train animals.csv old.csv --method multinomial -o all.tgm")
        .ok();
    folder
        .run(&format!("adjust all.tgm {flags} -o all.tgm"))
        .ok();
    folder.run(&format!("adjust m.tgm {flags} -o m.tgm")).ok();

    folder
        .run("update m.tgm --add mixed.csv -o updated.tgm")
        .ok()
        .says(&["keeps its threshold"]);
    assert_eq!(folder.read("updated.tgm"), folder.read("all.tgm"));
    folder
        .run("update all.tgm --remove mixed.csv -o less.tgm")
        .ok();
    assert_eq!(folder.read("less.tgm"), folder.read("m.tgm"));
    folder.model_of("mixed.csv");
    folder.run("merge m.tgm model.tgm -o merged.tgm").ok();
    assert_eq!(folder.read("merged.tgm"), folder.read("all.tgm"));
    folder
        .run("merge model.tgm m.tgm -o merged.tgm")
        .fails(&["renamed"]);
}

#[test]
fn only_shares_the_probability_among_its_labels() {
    let folder = animals();
    let row = folder
        .feed("predict m.tgm --only hen,tree --top 3 --json", "red fox\n")
        .json();
    assert_eq!(row["label"], "hen");
    assert_near(&row["probability"], 2.0 / 3.0, 1e-6);
    assert_eq!(row["top"].as_array().unwrap().len(), 2);
    // Beside the fox's, both probabilities are too small for a float.
    let row = folder
        .feed(
            "predict m.tgm --only hen,tree --json",
            "fox ".repeat(2000) + "oak\n",
        )
        .json();
    assert_eq!(row["label"], "tree");
    assert_near(&row["probability"], 2.0 / 3.0, 1e-2);
    folder
        .feed("predict m.tgm --only owl", "fox\n")
        .fails(&["no label \"owl\""]);
}

#[test]
fn a_fasttext_file_is_kept_and_its_preparation_is_stored() {
    let folder = Folder::new();
    folder.write(
        "ft.bin",
        std::fs::read(format!("{FASTTEXT}/dense.bin")).unwrap(),
    );
    folder
        .run("adjust ft.bin --note mine -o ft.bin")
        .fails(&["ft.bin"]);
    folder
        .run("adjust ft.bin --case lower --note mine -o ft.tgm")
        .ok()
        .says(&["own format"]);
    assert_eq!(format_version(&folder, "ft.tgm"), 2);
    let predict = |arguments: &str| {
        folder
            .feed(
                &format!("predict {arguments} --json"),
                "MY PARCEL IS LATE\n",
            )
            .json()
    };
    assert_eq!(predict("ft.tgm"), predict("ft.bin --case lower"));
    assert_ne!(predict("ft.tgm"), predict("ft.bin"));
}

#[test]
fn the_id_follows_the_content_and_the_note_is_kept() {
    let folder = animals();
    let id = |name: &str| folder.run(&format!("info {name} --json")).json()["id"].clone();
    let trained = folder
        .run("train animals.csv --method multinomial -o again.tgm --json")
        .json();
    // The header's checksum covers the metadata, which lists the checksum of every section.
    let checksum = u64::from_le_bytes(folder.read("m.tgm")[16..24].try_into().unwrap());
    assert_eq!(id("m.tgm"), format!("{checksum:016x}"));
    assert_eq!(trained["id"], id("m.tgm"));

    folder.run("lm train animals.txt -o lm.tgm").ok();
    for name in ["m.tgm", "lm.tgm"] {
        folder
            .run(&format!("adjust {name} --note March␣tickets -o noted.tgm"))
            .ok();
        assert_eq!(
            folder.run("info noted.tgm --json").json()["note"],
            "March tickets"
        );
        assert_ne!(id("noted.tgm"), id(name));
        folder.run("adjust noted.tgm --note= -o noted.tgm").ok();
        assert_eq!(folder.read("noted.tgm"), folder.read(name));
    }
}

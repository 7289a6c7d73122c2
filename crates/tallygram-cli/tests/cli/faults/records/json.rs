use serde_json::json;

use super::{KEEP_ALL, labels_of};
use crate::faults::{folder_with_faults, follow_remedy};
use crate::support::Folder;

#[test]
fn half_a_character_is_replaced() {
    let folder = folder_with_faults();
    folder
        .run("lm score positive.arpa half-emoji.jsonl -o o.csv")
        .ok();
    let written = folder.text("o.csv");
    assert!(
        written.contains("\nthe parcel is lost \u{FFFD},"),
        "{written}"
    );
    assert_eq!(written.lines().count(), 3);
    folder
        .run(&format!("{KEEP_ALL} half-emoji.jsonl -o o.jsonl"))
        .ok();
    assert_eq!(folder.text("o.jsonl"), folder.text("half-emoji.jsonl"));
}

#[test]
fn nan_is_missing_and_infinity_is_kept() {
    let folder = folder_with_faults();
    folder.run(&format!("{KEEP_ALL} nan.jsonl -o o.csv")).ok();
    assert_eq!(folder.text("o.csv"), "text,score\nthe parcel,1\nmy card,\n");

    let first = r#"{"x": NaN, "text": "NaN \udc00"}"#;
    let second = r#"{"x": -Infinity, "text": "b"}"#;
    for input in [
        format!("{first}\n{second}\n"),
        format!("[{first},\n{second}]"),
        format!("{{\"loss\": NaN, \"rows\": [{first}, {second}], \"n\": 2}}"),
    ] {
        folder.write("d.json", &input);
        folder.run(&format!("{KEEP_ALL} d.json -o o.csv")).ok();
        assert_eq!(
            folder.text("o.csv"),
            "x,text\n,NaN \u{FFFD}\n-inf,b\n",
            "{input}"
        );
    }
    folder
        .feed("lm score positive.arpa", first)
        .ok()
        .says(&["--format jsonl"]);
}

#[test]
fn rows_are_found_under_a_key() {
    let folder = folder_with_faults();
    let expected = json!({"bye": 1, "greet": 1});
    assert_eq!(labels_of(&folder, "wrapped.json"), expected);
    let path = "rasa_nlu_data.common_examples";
    let whole_paths = format!("wrapped.json --text {path}.text --label {path}.intent");
    assert_eq!(labels_of(&folder, &whole_paths), expected);

    let rows = json!([{"text": "hello", "label": "greet"}, {"text": "so long", "label": "bye"}]);
    let synonyms = json!([{"value": "hi"}]);
    for file in [
        json!({"description": "Some rows", "synonyms": synonyms, "data": rows, "z": [1]}),
        json!({"text": ["hello", "so long"], "label": ["greet", "bye"]}),
        json!({"text": {"0": "hello", "1": "so long"}, "label": {"0": "greet", "1": "bye"}}),
    ] {
        folder.write("d.json", file.to_string());
        assert_eq!(labels_of(&folder, "d.json"), expected, "{file}");
    }
}

#[test]
fn a_single_row_with_a_list_stays_a_row() {
    let folder = Folder::new();
    let row = json!({"text": "a b", "label": "x", "spans": [{"text": "a", "label": "y"}]});
    folder.write("d.json", row.to_string());
    assert_eq!(labels_of(&folder, "d.json"), json!({"x": 1}));
}

#[test]
fn of_several_lists_the_user_chooses() {
    let folder = Folder::new();
    let train = json!([{"text": "hello there", "label": "a"}]);
    let test = json!([{"text": "so long", "label": "b"}]);
    folder.write("d.json", json!({"train": train, "test": test}).to_string());
    follow_remedy(
        &folder,
        "train d.json --method multinomial -o m.tgm",
        "--text",
        2,
    );
    assert_eq!(
        labels_of(&folder, "d.json --text test.text"),
        json!({"b": 1})
    );
}

#[test]
fn a_path_may_cross_or_index_a_list() {
    let folder = folder_with_faults();
    let crossing = "annotations.result.value.choices";
    folder
        .run("train annotations.json -o m.tgm")
        .fails(&[crossing]);
    for path in [
        crossing,
        "annotations.0.result.0.value.choices.0",
        "annotations.0.result.0.value.choices",
    ] {
        let arguments = format!("annotations.json --text data.text --label {path}");
        assert_eq!(
            labels_of(&folder, &arguments),
            json!({"billing": 1, "delivery": 1})
        );
        assert_eq!(
            folder.run("eval m.tgm annotations.json --json").json()["documents"],
            2
        );
    }

    let chat = json!({"turns": [{"says": "fun film"}, {"says": "fun"}], "tags": ["a", "b"]});
    folder.write("d.jsonl", chat.to_string());
    let words = |path: &str| {
        let summary = folder
            .run(&format!(
                "train d.jsonl --text {path} --label tags.1 --method multinomial -o m.tgm --json"
            ))
            .json();
        assert_eq!(summary["labels"], json!(["b"]));
        summary["vocabulary"].clone()
    };
    assert_eq!([words("turns.says"), words("turns.1.says")], [2, 1]);
}

#[test]
fn a_field_may_first_appear_late() {
    let folder = Folder::new();
    let early = "{\"text\": \"a\", \"meta\": null}\n".repeat(1500);
    folder.write(
        "d.jsonl",
        early + r#"{"text": "b", "meta": {"label": "x"}}"#,
    );
    assert_eq!(
        labels_of(&folder, "d.jsonl --label meta.label"),
        json!({"x": 1})
    );
}

#[test]
fn fields_that_differ_in_letter_case_stay_apart() {
    let folder = Folder::new();
    folder.write(
        "d.jsonl",
        r#"{"text": "a", "Label": "old", "label": "new"}"#,
    );
    assert_eq!(
        labels_of(&folder, "d.jsonl --label label"),
        json!({"new": 1})
    );
    assert_eq!(
        labels_of(&folder, "d.jsonl --label Label"),
        json!({"old": 1})
    );
}

#[test]
fn what_only_looks_like_json_is_named() {
    let folder = Folder::new();
    for (line, cause) in [
        ("```json", "Markdown"),
        ("// rows", "comment"),
        ("{'text': 'a'}", "Python"),
    ] {
        for name in ["d.json", "d.jsonl"] {
            folder.write(name, format!("{line}\n{{\"text\": \"a\"}}\n"));
            folder
                .run(&format!("lm score positive.arpa {name}"))
                .fails(&["line 1", cause]);
        }
    }
}

#[test]
fn pandas_split_and_index_layouts_are_read() {
    let folder = Folder::new();
    let data = json!([["fun", "a"], ["film", "b"]]);
    let first = json!({"text": "fun", "x": "a"});
    let second = json!({"text": "film", "x": "b"});
    let counted = "text,x\nfun,a\nfilm,b\n";
    let keyed = "text,x,index\nfun,a,p\nfilm,b,q\n";
    for (file, expected) in [
        (
            json!({"columns": ["text", "x"], "index": [0, 1], "data": data}),
            counted,
        ),
        (json!({"columns": ["text", "x"], "data": data}), counted),
        (
            json!({"columns": ["text", "x"], "index": ["p", "q"], "data": data}),
            keyed,
        ),
        (json!({"p": first, "q": second}), keyed),
        (json!({"0": first, "1": second}), counted),
    ] {
        folder.write("d.json", format!("{file:#}"));
        folder.run(&format!("{KEEP_ALL} d.json -o o.csv")).ok();
        assert_eq!(folder.text("o.csv"), expected, "{file}");
    }
    folder
        .run("lm score positive.arpa d.json --text 0.text")
        .fails(&["there is no column"]);
}

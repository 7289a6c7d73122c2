//! `dedup`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::Folder;

/// The lines of `text` that `dedup` keeps with these flags.
fn kept(text: &str, flags: &str) -> String {
    let arguments = format!("dedup -o /dev/stdout {flags}");
    Folder::new().feed(arguments.trim_end(), text).ok().out
}

fn rows_of(folder: &Folder, name: &str) -> Vec<Value> {
    let text = folder.text(name);
    let rows = text.lines().map(|line| serde_json::from_str(line).unwrap());
    rows.collect()
}

#[test]
fn only_equal_texts_go_unless_they_are_prepared() {
    let text = "Pay 5.\nPay 5.\npay  5\nPay 6.\n?\n!\n?\n";
    assert_eq!(kept(text, ""), "Pay 5.\npay  5\nPay 6.\n?\n!\n");
    for flags in ["--normalize plain", "--similarity 0.8"] {
        assert_eq!(kept(text, flags), "Pay 5.\nPay 6.\n?\n!\n");
    }
    for flags in ["--normalize none", "--case keep"] {
        let flags = format!("--similarity 0.8 {flags}");
        assert_eq!(kept(text, &flags), kept(text, ""));
    }
    assert_eq!(kept("", "--similarity 0.8"), "");
}

#[test]
fn the_true_similarity_decides() {
    // They share 3 of 5 runs of five words.
    let pair = "a b c d e f g h\na b c d e f g x\n";
    assert_eq!(kept(pair, "--similarity 0.6"), "a b c d e f g h\n");
    for seed in 0..3 {
        assert_eq!(
            kept(pair, &format!("--similarity 0.61 --seed {seed}")),
            pair
        );
    }
    // These share 2 of 3 pairs, and these 9 of 10 runs of five characters.
    assert_eq!(kept("a b c\na b c d\n", "--similarity 0.66"), "a b c\n");
    let chinese = "我的包裹到现在还没有送到家\n";
    let both = format!("{chinese}我的包裹到现在还没有送到家里。\n");
    assert_eq!(kept(&both, "--similarity 0.9"), chinese);
    assert_eq!(kept(&both, "--similarity 0.91"), both);
    for wrong in ["0", "80", "nan"] {
        let arguments = format!("dedup animals.txt -o o.txt --similarity {wrong}");
        Folder::new().run(&arguments).misused(&["at most 1"]);
    }
}

/// Rows of 104 words, of which the first `shared` are the same in all. Each is followed, later, by a
/// copy with its last `changed` words replaced.
fn planted(rows: usize, shared: usize, changed: usize) -> String {
    let mut text = String::new();
    for changed in [0, changed] {
        for row in 0..rows {
            for word in 0..104 {
                text += &match word {
                    _ if word < shared => format!("s{word} "),
                    _ if word + changed < 104 => format!("w{row}x{word} "),
                    _ => format!("c{row}x{word} "),
                };
            }
            text.push('\n');
        }
    }
    text
}

#[test]
fn planted_pairs_are_found_also_among_boilerplate() {
    // A copy shares 100 − changed of 100 + changed runs: 0.905 with 5, and 0.695 with 18. With 80
    // words of boilerplate, any two rows share 76 of 124.
    for shared in [0, 80] {
        let text = planted(1000, shared, 5);
        let found = kept(&text, "--similarity 0.8 --threads 3");
        assert!((1000..=1010).contains(&found.lines().count()));
        let firsts: HashSet<&str> = found.lines().collect();
        assert!(text.lines().take(1000).all(|line| firsts.contains(line)));
        assert_eq!(
            found,
            kept(&text, "--similarity 0.8 --threads 1 --memory 1M")
        );
    }
    let distant = planted(1000, 0, 18);
    assert_eq!(kept(&distant, "--similarity 0.8"), distant);
}

#[test]
fn rows_keep_their_form_and_the_rejected_name_the_kept() {
    let folder = Folder::new();
    let rows = "id;text\r\n1;\"a\nb\"\r\n=2;c\r\n";
    folder.write("d.csv", format!("{rows}3;c\r\n"));
    let summary = folder.run("dedup d.csv -o o.csv --rejected r.csv --json");
    assert_eq!(
        summary.json(),
        json!({"rows_in": 3, "rows_out": 2, "shards": 1})
    );
    assert_eq!(folder.text("o.csv"), rows);
    assert_eq!(folder.text("r.csv"), "id;text;duplicate_of\r\n3;c;2\r\n");
    for format in ["xlsx", "parquet", "json"] {
        folder.run(&format!("dedup d.csv d.csv -o o.{format}")).ok();
        folder.run(&format!("dedup o.{format} -o o.jsonl")).ok();
        let expected = [
            json!({"id": "1", "text": "a\nb"}),
            json!({"id": "=2", "text": "c"}),
        ];
        assert_eq!(rows_of(&folder, "o.jsonl"), expected);
    }
    folder.write("bad.csv", "id,text\n1,a\n2,too,many\n3,b\n4,b\n5,c\n");
    folder
        .run("dedup bad.csv --skip-bad-rows -o o.csv --rejected r.csv")
        .ok();
    assert_eq!(folder.text("r.csv"), "id,text,duplicate_of\n4,b,3\n");
    folder.run("dedup d.csv -o d.csv").fails(&["also an input"]);
}

#[test]
fn a_shard_loses_what_an_earlier_one_has() {
    let folder = Folder::new();
    let rows = |texts: &[&str]| -> String {
        let line = |text| format!("{}\n", json!({"text": text}));
        texts.iter().map(line).collect()
    };
    folder.write("in/1.jsonl", rows(&["a", "b"]));
    folder.write("in/2.jsonl", rows(&["b", "c", "c"]));
    folder.run("dedup in -o out --rejected rest").ok();
    assert_eq!(folder.text("out/1.jsonl"), rows(&["a", "b"]));
    assert_eq!(folder.text("out/2.jsonl"), rows(&["c"]));
    let expected = [
        json!({"text": "b", "duplicate_of": 2, "duplicate_of_file": "in/1.jsonl"}),
        json!({"text": "c", "duplicate_of": 2, "duplicate_of_file": "in/2.jsonl"}),
    ];
    assert_eq!(rows_of(&folder, "rest/2.jsonl"), expected);

    folder.write("in/1.jsonl", rows(&["a"]));
    folder.run("dedup in -o out").ok();
    assert_eq!(folder.text("out/2.jsonl"), rows(&["b", "c"]));
}

#[test]
fn documents_and_messages_go_whole() {
    let folder = Folder::new();
    for (name, text) in [("a", "x\n\ny\n"), ("b", "x\n\ny\n"), ("c", "x\n\nz\n")] {
        folder.write(&format!("docs/{name}.txt"), text);
    }
    folder.run("dedup docs -o out").ok().says(&["whole files"]);
    assert!(!folder.path("out/b.txt").exists());
    assert_eq!(folder.text("out/c.txt"), "x\n\nz\n");
    folder.run("dedup docs -o o.jsonl --rejected r.jsonl").ok();
    assert_eq!(
        rows_of(&folder, "r.jsonl")[0]["duplicate_of_file"],
        "docs/a.txt"
    );
    folder.run("dedup docs -o cut --lines").ok();
    assert_eq!(folder.text("cut/c.txt"), "\nz\n");

    let message = |day| {
        format!(
            "From a@example.com Mon Jan  {day} 00:00:00 2024\nFrom: a@example.com\nSubject: Hi\n\nHello\n\n"
        )
    };
    folder.write("m.mbox", message(1) + &message(2));
    folder.run("dedup m.mbox -o o.mbox").ok();
    assert_eq!(folder.text("o.mbox"), message(1));
    folder
        .run("dedup m.mbox -o o.mbox --lines")
        .fails(&[".jsonl"]);
    folder.run("dedup m.mbox -o o.jsonl --lines").ok();
}

#[test]
fn repeated_lines_are_cut_out_and_the_rest_of_a_row_stays() {
    let folder = Folder::new();
    for (name, flags, input, expected) in [
        (
            "d.jsonl",
            "",
            "{\"text\": \"Menu\\none\"}\n{ \"n\":1.50, \"Text\" : \"Menu\\n\\\"two\\\"\\n\\none\", \"x\":NaN }\n{\"text\": \"one\"}\n",
            "{\"text\": \"Menu\\none\"}\n{ \"n\":1.50, \"Text\" : \"\\\"two\\\"\", \"x\":NaN }\n",
        ),
        (
            "n.jsonl",
            " --text turns.say",
            "{\"turns\": [{\"say\": \"hi\"}, {\"say\": \"a\\nhi\\nb\"}]}\n",
            "{\"turns\": [{\"say\": \"hi\"}, {\"say\": \"a\\nb\"}]}\n",
        ),
        (
            "d.csv",
            " --text title --text body",
            "title,body,n\r\nMenu,a,1\r\nMenu,\"b \"\"c\"\"\na\nd\", 2\r\n",
            "title,body,n\r\nMenu,a,1\r\n,\"b \"\"c\"\"\nd\", 2\r\n",
        ),
        ("d.txt", "", "a\n\nb\n\n a\n", "a\n\nb\n\n"),
    ] {
        folder.write(name, input);
        folder
            .run(&format!("dedup {name} --lines -o out-{name}{flags}"))
            .ok();
        assert_eq!(folder.text(&format!("out-{name}")), expected);
    }

    folder.write(
        "t.jsonl",
        "{\"n\":1,\"text\":\"a\\nb\"}\n{\"n\":2,\"text\":\"b\\nc\"}\n",
    );
    for format in ["parquet", "xlsx", "json"] {
        folder.run(&format!("dedup t.jsonl -o t.{format}")).ok();
        let summary = folder
            .run(&format!("dedup t.{format} --lines -o u.{format} --json"))
            .json();
        assert_eq!(
            (&summary["lines_in"], &summary["lines_out"]),
            (&json!(4), &json!(3))
        );
        folder.run(&format!("dedup u.{format} -o u.jsonl")).ok();
        assert_eq!(rows_of(&folder, "u.jsonl")[1], json!({"n": 2, "text": "c"}));
    }
}

//! `--split-sentences`, `--alphabet` and `prepare`.

use serde_json::json;

use crate::support::{Folder, assert_near};

const CAPITALS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ'";
const PROSE: &str = "Dr. Zoë isn’t\nin. Call at 5, please.\n\nCall Zoë!\n";
const SPELLED: &str = "DR ZOE ISN'T IN\nCALL AT <unk> PLEASE\nCALL ZOE\n";
const FLAGS: &str = "--split-sentences --alphabet letters.txt";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("letters.txt", CAPITALS);
    folder.write("prose.txt", PROSE);
    folder.write("spelled.txt", SPELLED);
    folder
}

fn visible(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn sentences_end_at_stops_and_not_at_abbreviations() {
    // A `¦` stands where a sentence ends, and a `¬` where one does with no space after it.
    let cases = [
        "Mr. J. R. Smith paid $3.50 at 5 p.m. on Jan. 4.¦He left.",
        "She lives in the U.S.¦The U.S. Senate met, e.g. On Monday.",
        "See fig. 3 and No. 5.¦I said no.¦Then pens, ink, etc.¦Paper too.",
        "\"Is it you?\" she asked.¦\"It is. Come in.\"¦He did (at last).¦Good!",
        "\"Never closed.¦So it splits.",
        "Wait... what?¦Well . . . maybe.¦See example.com/a.b?c now.[1]¦Yahoo! rose.",
        "i am ok.¦how are you?¦fine!¦bye",
        "1. First things.¦It isn't.¦Done.",
        "« Bonjour ! » dit-il.¦Это А. С. Пушкин.¦यह है।¦ठीक।",
        "今天下雨。¬你去吗？¬他说：“走吧！”¬好的!¬圆周率是３．１４。",
        "「行こう。」と彼は言った。¬本当？¬はい。",
    ];
    let text = cases.join("\n\n").replace('¦', " ").replace('¬', "");
    let expected = cases.join("\n").replace(['¦', '¬'], "\n") + "\n";
    let run = Folder::new().feed("prepare --split-sentences", text);
    assert_eq!(run.ok().out, expected);
}

#[test]
fn wrapped_lines_are_joined_and_headings_and_items_are_not() {
    let text = "# Title\nA well-\nknown line is\n  wrapped. Do this:\n- one thing\n  at a time\n- another\n \n\
        BIG NEWS\nIt rose in\n1987. 今天\n下雨。\n\nturn left\nturn right";
    let expected = "# Title\nA well-known line is wrapped.\nDo this:\n- one thing at a time\n- another\n\
        BIG NEWS\nIt rose in 1987.\n今天下雨。\nturn left\nturn right\n";
    let folder = Folder::new();
    folder.write("unix.txt", text);
    folder.write(
        "windows.txt",
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")),
    );
    folder.write("mac.txt", text.replace('\n', "\r"));
    folder.write("cell.jsonl", json!({ "text": text }).to_string());
    for file in ["unix.txt", "windows.txt", "mac.txt", "cell.jsonl"] {
        let run = folder.run(&format!("prepare {file} --split-sentences"));
        assert_eq!(run.ok().out, expected, "{file}");
    }
    folder.write("docs/a.txt", "No end.\nHere");
    folder.write("docs/b.txt", "and there.");
    let run = folder.run("prepare docs --split-sentences");
    assert_eq!(run.ok().out, "No end.\nHere\nand there.\n");
}

#[test]
fn blocks_and_threads_do_not_change_the_sentences() {
    let sentence = |number: usize| match number % 3 {
        0 => format!("Then Mr. Fox met hen {number} again."),
        1 => format!("She said \"Stop now. Take {number} more.\""),
        _ => format!("Nobody saw{} it.", " the".repeat(number % 11)),
    };
    let sentences: Vec<String> = (0..12_000).map(sentence).collect();
    let expected = sentences.join("\n") + "\n";
    let mut wrapped = String::new();
    for (index, word) in expected.split_whitespace().enumerate() {
        wrapped += word;
        wrapped.push(if index % 5 == 4 { '\n' } else { ' ' });
    }
    let folder = Folder::new();
    folder.write("one.txt", &wrapped);
    folder.write("many.txt", wrapped.replace("again.\n", "again.\n\n"));
    for source in ["one.txt --threads 1", "one.txt --threads 3", "many.txt"] {
        let run = folder.run(&format!("prepare {source} --split-sentences"));
        assert!(run.ok().out == expected, "{source}");
    }
    assert!(folder.feed("prepare --split-sentences", wrapped).ok().out == expected);
}

/// At this size, time that grew with the square would run into the limit on a command.
#[test]
fn no_text_loses_a_visible_character_or_takes_long() {
    let units = [
        ".",
        "a.",
        "A. ",
        "( ",
        "\" ",
        ".”",
        "。」と",
        "1.\n",
        "é",
        ". [1",
        "x.\n",
    ];
    let mut text = String::from("Start.\n\n");
    for unit in units {
        text += &unit.repeat(60_000);
        text += "\n\n";
    }
    let pieces: Vec<&str> = "a|B|Mr|.|. |?|\n|\n\n|\"|“|»| |。|-|1|é|(|)|[|]|…"
        .split('|')
        .collect();
    let mut state: u64 = 1;
    for _ in 0..50_000 {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        text += pieces[(state >> 33) as usize % pieces.len()];
    }
    let folder = Folder::new();
    folder.write("odd.txt", &text);
    folder
        .run("prepare odd.txt --split-sentences -o out.txt")
        .ok();
    assert!(visible(&folder.text("out.txt")) == visible(&text));
}

#[test]
fn an_alphabet_gives_case_folds_and_marks_what_it_cannot_spell() {
    let folder = folder();
    let cases = [
        (
            CAPITALS,
            "‘Straße’ cafe\u{301}—ﬁne, Søren's well-known",
            "STRASSE CAFE FINE SOREN'S WELL KNOWN",
        ),
        (
            CAPITALS,
            "pay $1,250.50 for B2B in Москва <unk>.",
            "PAY <unk> FOR <unk> IN <unk> <unk>",
        ),
        ("abcdefété-", "ÉTÉ à-côté - bée—fée", "été <unk> bée fée"),
        ("abcABC.,\"'", "“Abc,” ‘cab’.", "\"Abc,\" 'cab'."),
        ("我爱你", "我爱猫你。", "我爱 <unk> 你"),
    ];
    for (alphabet, text, expected) in cases {
        folder.write("alphabet.txt", alphabet);
        let run = folder.feed("prepare --alphabet alphabet.txt", text);
        assert_eq!(run.ok().out.trim_end(), expected);
    }
    for flags in ["--case lower", "--tokenizer words", "--normalize ccnet"] {
        let run = folder.feed(&format!("prepare {FLAGS} {flags}"), "We have\n2. So.");
        assert_eq!(run.ok().out, "WE HAVE <unk>\nSO\n", "{flags}");
    }
}

#[test]
fn every_way_of_listing_an_alphabet_gives_the_same() {
    let folder = Folder::new();
    let listings = [
        "abc'",
        "a\r\nb\r\nc\r\n'\r\n \r\n",
        "\u{FEFF}a, b, c, '",
        "# One label on each line.\n \na\nb\nc\n'\n",
        "<blk> 0\n| 1\na 2\nb 3\nc 4\n' 5\n",
        "-\n|\na\nb\nc\n'\n",
        r#"{"<pad>": 0, "[UNK]": 1, "|": 2, "a": 3, "b": 4, "c": 5, "'": 6}"#,
        "[\n  \"\", \" \", \"▁ab\", \"c\", \"'\"\n]",
        "// Exported.\n[\"abc'\"]",
        r#"{"labels": ["a", "b", "c", "'"], "is_bpe": false}"#,
    ];
    for listing in listings {
        folder.write("alphabet", listing);
        let run = folder.feed("prepare --alphabet alphabet", "A'b|c-a pad 2");
        assert_eq!(run.ok().out, "a'b c a <unk> <unk>\n", "{listing}");
    }
    let faults = [
        ("", "no letters"),
        (r#"{"a": 0, "#, "not valid JSON"),
        (r#"{"eng": {"a": 0}}"#, "each language"),
    ];
    for (listing, problem) in faults {
        folder.write("bad.json", listing);
        folder
            .feed("prepare --alphabet bad.json", "a")
            .fails(&["bad.json", problem]);
    }
}

#[test]
fn the_summary_says_what_was_lost() {
    let folder = folder();
    let lost = [
        "1 of 10 words (10.0%)",
        "\"5\"",
        "folded 3 characters",
        "dropped 5 signs",
    ];
    folder
        .run(&format!("lm train prose.txt {FLAGS} -o lm.tgm"))
        .ok()
        .says(&lost);
    let run = folder.run(&format!("prepare prose.txt {FLAGS} -o out.txt --json"));
    let losses =
        json!({"words": 10, "unspelled_words": 1, "missing": {"5": 1}, "folded": 3, "dropped": 5});
    assert_eq!(
        run.json(),
        json!({"sentences": 3, "tokens": 10, "losses": losses})
    );
    assert_eq!(folder.text("out.txt"), SPELLED);
    let run = folder.feed("prepare --alphabet letters.txt --json", "да");
    assert_eq!(
        run.says(&["warning", "this language"]).json(),
        json!({"text": "<unk>"})
    );
    for command in ["prepare", "lm train", "count"] {
        folder.run(&format!("{command} prose.txt {FLAGS} -o letters.txt"));
        assert_eq!(folder.text("letters.txt"), CAPITALS);
    }
}

#[test]
fn a_native_model_stores_both_and_other_files_are_given_them() {
    let folder = folder();
    folder
        .run("lm train spelled.txt --order 2 -o plain.arpa")
        .ok();
    for output in ["lm.tgm", "lm.arpa", "lm.bin --to kenlm"] {
        folder
            .run(&format!("lm train prose.txt --order 2 {FLAGS} -o {output}"))
            .ok();
    }
    assert_eq!(folder.text("lm.arpa"), folder.text("plain.arpa"));
    let info = folder.run("info lm.tgm --json").json();
    assert_eq!(info["split_sentences"], true);
    assert_eq!(info["alphabet"], "'ABCDEFGHIJKLMNOPQRSTUVWXYZ");

    let expected = folder.run("lm eval plain.arpa spelled.txt --json").json();
    for model in [
        "lm.tgm".into(),
        format!("lm.arpa {FLAGS}"),
        format!("lm.bin {FLAGS}"),
    ] {
        let found = folder
            .run(&format!("lm eval {model} prose.txt --json"))
            .json();
        assert_near(
            &found["perplexity"],
            expected["perplexity"].as_f64().unwrap(),
            1e-3,
        );
        assert_eq!(
            folder
                .run(&format!("prepare prose.txt --as {model}"))
                .ok()
                .out,
            SPELLED
        );
    }
    let next = |text: &str| {
        folder
            .run(&format!("lm next lm.tgm {text} --json"))
            .ok()
            .out
    };
    assert_eq!(next("Zoë␣left.␣Call"), next("CALL"));
    assert_eq!(
        folder
            .feed("lm score lm.tgm --json", "Call\nZoë.\n")
            .rows()
            .len(),
        2
    );
    folder.write("other.txt", "abc");
    let run = folder.run("lm eval lm.tgm prose.txt --alphabet other.txt");
    run.fails(&["trained with", "--split-sentences", "--alphabet"]);

    // Unprepared, its words are unknown.
    folder.write("row.txt", "Call Zoë! Call Zoë!\n");
    let filter = "filter row.txt -o kept.txt --perplexity lm.arpa 0 6";
    folder.run(&format!("{filter} {FLAGS}")).ok();
    assert_eq!(folder.text("kept.txt"), folder.text("row.txt"));
    folder.run(filter).ok();
    assert_eq!(folder.text("kept.txt"), "");
}

#[test]
fn vocabularies_counts_and_indexes_follow_the_preparation() {
    let folder = folder();
    let counts = folder
        .run(&format!("count prose.txt --orders 2 {FLAGS}"))
        .ok()
        .out;
    assert_eq!(counts, folder.run("count spelled.txt --orders 2").ok().out);

    folder.write("words.txt", "Zoë\ncall\n");
    let train = format!("lm train prose.txt {FLAGS} --vocabulary words.txt -o lm.tgm");
    folder.run(&train).ok();
    assert_eq!(
        folder.feed("lm score lm.tgm --json", "call zoe").json()["oovs"],
        0
    );

    folder
        .run(&format!("index prose.txt {FLAGS} -o x.tgi"))
        .misused(&["prepare"]);
    folder
        .run("index prose.txt --alphabet letters.txt -o x.tgi")
        .ok();
    assert_eq!(folder.run("search x.tgi zoe --json").json()["count"], 2);
}

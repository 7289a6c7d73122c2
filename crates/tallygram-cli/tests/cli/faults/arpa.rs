//! ARPA and KenLM files as recipes and other toolkits leave them.

use super::folder_with_faults;
use crate::support::{Folder, Run, assert_near};

#[track_caller]
fn assert_score(folder: &Folder, model: &str, text: &str, log10_probability: f64) -> Run {
    let run = folder.feed(&format!("lm score {model} --json"), text).ok();
    let row: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    assert_near(&row["log10_probability"], log10_probability, 1e-4);
    run
}

#[test]
fn a_model_without_an_end_marker_keeps_its_scores_in_every_format() {
    let folder = folder_with_faults();
    let with_bigram = folder
        .text("no-end-marker.arpa")
        .replace("2=2", "2=4")
        .replace(
            "open door\n",
            "open door\n-0.5\topen <unk>\n-0.1\topen </s>\n",
        );
    folder.write("bigram.arpa", with_bigram);
    for (model, text, expected) in [
        ("no-end-marker.arpa", "open door", -0.2 - 0.2 - 1.0),
        ("bigram.arpa", "open", -0.2 - 0.5),
    ] {
        assert_score(&folder, model, text, expected).says(&["has no </s>"]);
        for format in ["arpa", "native", "kenlm", "kenlm-trie"] {
            let convert = format!("lm convert {model} --to {format} -o {format}");
            folder.run(&convert).ok();
            assert_score(&folder, format, text, expected);
        }
    }
    let from_native = folder.run("lm convert native --to kenlm -o m.bin");
    from_native.ok().says(&["no </s>"]);
}

#[test]
fn a_kenlm_file_with_a_repeated_word_has_it_once() {
    let folder = folder_with_faults();
    // KenLM's own `query` gives these scores.
    for model in ["two-end-markers.trie", "two-end-markers.probing"] {
        assert_score(&folder, model, "open", -0.4);
        let next = folder.run(&format!("lm next {model} --json")).json();
        assert_eq!(next["next"].as_array().unwrap().len(), 3);
    }
    folder.run("lm convert two-end-markers.trie -o m.arpa").ok();
    assert!(folder.text("m.arpa").contains("ngram 1=4\n"));
    assert_score(&folder, "m.arpa", "open", -0.4);
    assert_score(&folder, "m.arpa", "open zzz", -0.2 - 1.3);
}

#[test]
fn the_copy_of_a_word_that_has_its_ngrams_is_found() {
    let folder = folder_with_faults();
    folder.run("lm convert repeated-words.trie -o m.tgm").ok();
    for model in ["repeated-words.arpa", "repeated-words.trie", "m.tgm"] {
        // Each of the nine bigrams is listed.
        assert_score(&folder, model, "a b c d e f g h", -0.9);
    }
}

#[test]
fn repeated_entries_get_a_warning() {
    let folder = folder_with_faults();
    assert_score(&folder, "two-end-markers.arpa", "open", -0.4).says(&["1 repeated 1-gram"]);
    let text = folder.text("two-end-markers.arpa").replace("2=2", "2=3");
    folder.write(
        "m.arpa",
        text.replace("</s>\n\n", "</s>\n-0.5\t<s> open\n\n"),
    );
    assert_score(&folder, "m.arpa", "open", -0.7).says(&["1 repeated 2-gram"]);
}

#[test]
fn intermediate_files_are_interpolated() {
    let folder = folder_with_faults();
    let [up, down, end]: [f64; 3] = [0.4, 0.2, 0.3].map(|unigram| 0.5 + 0.5 * unigram);
    assert_score(
        &folder,
        "intermediate.ilm",
        "up down",
        (up * down * end).log10(),
    );

    // A trigram rests on the bigram's whole probability.
    let text = folder.text("intermediate.ilm");
    let trigram = text
        .replace("2=\t3\n", "2=\t3\nngram 3=\t1\n")
        .replace("<s> up\n", "<s> up\t-0.301030\n")
        .replace("\\end", "\\3-grams:\n-0.301030\t<s> up down\n\\end");
    folder.write("m.ilm", trigram);
    assert_score(
        &folder,
        "m.ilm",
        "up down",
        (up * (0.5 + 0.5 * down) * end).log10(),
    );

    folder.write("m.qlm", text.replace("iARPA", "qARPA 2 256 256"));
    folder.run("info m.qlm").fails(&["qARPA"]);
}

#[test]
fn a_wrong_count_is_a_warning_unless_the_file_is_cut_off() {
    let folder = folder_with_faults();
    assert_score(&folder, "count-too-high.arpa", "aa", -0.2).says(&["warning", "promises 4"]);
    let text = folder.text("count-too-high.arpa");
    folder.write("low.arpa", text.replace("  2\n", "  1\n"));
    assert_score(&folder, "low.arpa", "aa", -0.2).says(&["promises 1 2-grams"]);
    for last_line in ["-0.3\t</s>", "-0.1\taa </s>", "\\end"] {
        folder.write("cut.arpa", &text[..text.find(last_line).unwrap()]);
        folder.run("info cut.arpa").fails(&["cut off"]);
    }
}

#[test]
#[cfg(unix)]
fn every_command_gives_working_advice_for_another_encoding() {
    let folder = folder_with_faults();
    folder.write("it's old.arpa", folder.read("latin1.arpa"));
    folder.write("t.txt", "adiós\n");
    for command in [
        "lm score MODEL t.txt",
        "lm eval MODEL t.txt",
        "lm next MODEL",
        "lm generate MODEL",
        "lm classify --class a=MODEL t.txt",
        "lm mix MODEL -o out.tgm",
        "lm prune MODEL --entropy 1e-8 -o out.tgm",
        "lm convert MODEL -o out.tgm",
        "filter t.txt --perplexity MODEL 0 inf -o out.txt",
        "explain MODEL x",
        "info MODEL",
        "kenlm query MODEL",
        "kenlm build_binary MODEL out.bin",
    ] {
        let refused = folder.run(&command.replace("MODEL", "it's␣old.arpa"));
        let advice = refused.fails(&["line 9", "not UTF-8"]).err;
        let (_, remedy) = advice.split_once("tallygram ").unwrap();
        folder.shell(&format!("$T {remedy}")).ok();
        let copy = "it's␣old.utf8.arpa";
        folder.run(&command.replace("MODEL", copy)).ok();
    }
    assert_score(&folder, "it's␣old.utf8.arpa", "adiós", -0.1 - 0.3 - 0.4);
}

#[test]
#[cfg(unix)]
fn kenlms_commands_give_working_advice_for_text_in_another_encoding() {
    let folder = Folder::new();
    folder.write("t.txt", b"caf\xE9\n");
    for command in ["lmplz -o 2", "query -v summary positive.arpa"] {
        let refused = folder.shell(&format!("$T kenlm {command} <t.txt"));
        let advice = refused.fails(&["iconv"]).err;
        let remedy = advice[advice.find("iconv").unwrap()..].trim();
        folder
            .shell(&format!("{remedy} <t.txt | $T kenlm {command}"))
            .ok();
    }
}

#[test]
fn kenlms_flags_take_the_next_word() {
    let folder = folder_with_faults();
    for flag in ["-T", "-S", "-w", "-p", "-t", "-m"] {
        let command = format!("kenlm build_binary {flag} -s two-end-markers.arpa a.bin");
        folder.run(&command).ok().says(&["SUCCESS"]);
    }
    folder
        .run("kenlm build_binary -r -s two-end-markers.arpa a.bin")
        .misused(&["KenLM's -r"]);

    folder.write("-in", "red fox\n");
    folder
        .run("kenlm lmplz -o 2 -T -x --text -in --arpa -out")
        .ok();
    assert!(folder.text("-out").contains("red fox"));
    folder
        .run("kenlm lmplz -o 2 -T --text animals.txt")
        .misused(&["-T needs a value"]);

    let query = folder.feed("kenlm query -l -n -b -b positive.arpa", "I\n");
    assert!(query.ok().out.contains("Tokens:\t2"));
}

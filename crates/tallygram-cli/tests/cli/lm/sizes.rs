//! A vocabulary and a size to fit.

use serde_json::json;

use crate::support::Folder;

/// With `many.txt`, which has about 900 words, of which those with low numbers are the commonest.
fn folder_with_text() -> Folder {
    let mut text = String::new();
    for line in 0..1500u64 {
        for place in 0..10 {
            let word = (line * line + 31 * place) % (7 + 100 * place);
            text += &format!("w{word} ");
        }
        text += "\n";
    }
    let folder = Folder::new();
    folder.write("many.txt", text);
    folder
}

#[test]
fn the_file_that_is_written_fills_the_limit() {
    let folder = folder_with_text();
    folder.run("lm train many.txt -o whole.tgm").ok();
    for command in ["lm train many.txt", "lm prune whole.tgm"] {
        for (flags, name) in [
            ("--to native", "m.tgm"),
            ("--compact", "m.tgm"),
            ("--to arpa", "m.arpa"),
            ("--to kenlm", "m.bin"),
            ("--to kenlm-trie --compact", "m.bin"),
        ] {
            let run = format!("{command} --max-size 60K {flags} -o {name}");
            folder.run(&run).ok();
            let share = folder.read(name).len() as f64 / (60.0 * 1024.0);
            assert!((0.97..=1.0).contains(&share), "{run}: {share}");
            folder.run(&format!("lm eval {name} many.txt")).ok();
        }
    }
}

#[test]
fn words_that_do_not_fit_name_the_remedy() {
    let folder = folder_with_text();
    for limit in ["--max-size 8K", "--max-ngrams 300"] {
        let train = format!("lm train many.txt {limit} -o m.tgm");
        folder.run(&train).fails(&["words", "--max-vocabulary"]);
        let facts = folder.run(&format!("{train} --max-vocabulary 50 --json"));
        assert_eq!(facts.json()["ngrams"][0], json!(53));
    }
}

#[test]
fn a_common_unknown_word_gets_a_note_whose_remedy_makes_gibberish_unlikely() {
    let folder = folder_with_text();
    let perplexity = |line: &str| {
        let scored = folder.feed("lm score m.tgm --json", line).json();
        scored["perplexity"].as_f64().unwrap()
    };
    let train = "lm train many.txt --max-vocabulary 50 -o m.tgm";
    folder.run(train).ok().says(&["<unk>", "--unknown skip"]);
    assert!(perplexity("zq xv kj") < perplexity("w3 w2 w1"));
    folder.run(&format!("{train} --unknown skip")).ok();
    assert!(perplexity("zq xv kj") > perplexity("w3 w2 w1"));
}

#[test]
fn settings_that_leave_nothing_or_disagree_are_refused() {
    let folder = Folder::new();
    folder.write("other.txt", "zebra\n");
    let train = |flags: &str| folder.run(&format!("lm train animals.txt {flags} -o m.tgm"));
    train("--vocabulary other.txt --unknown skip").fails(&["all its words are unknown"]);
    train("--max-vocabulary 0").misused(&["at least 1"]);
    train("--unknown skip --smoothing add-k").misused(&["drop --unknown skip"]);
    train("--max-ngrams 20 --prune 0,1").misused(&["drop --prune"]);
}

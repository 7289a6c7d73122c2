//! KenLM's files and command lines. `bench/check` compares them with the real programs.

use crate::support::{Folder, assert_near};

#[test]
fn a_probing_file_scores_as_its_model_and_says_what_it_cannot_do() {
    let folder = Folder::new();
    folder
        .run("lm train tickets-train.csv --order 4 -o m.tgm")
        .ok();
    folder.run("lm convert m.tgm --to kenlm -o m.bin").ok();
    for command in [
        "lm score MODEL tickets-test.csv",
        "lm score MODEL tickets-test.csv --no-boundaries",
        "explain MODEL Where␣is␣my␣zzz␣order?",
        "lm next MODEL Where␣is",
        "lm generate MODEL --count 3",
    ] {
        let [ours, theirs] =
            ["m.tgm", "m.bin"].map(|model| folder.run(&command.replace("MODEL", model)).ok().out);
        assert_eq!(ours, theirs, "{command}");
    }
    assert_eq!(
        folder.run("info m.bin --json").json()["format"],
        "kenlm-probing"
    );
    for command in [
        "lm convert m.bin -o x.arpa",
        "lm prune m.bin --entropy 1e-6 -o x.tgm",
        "lm mix m.tgm m.bin -o x.tgm",
    ] {
        folder.run(command).fails(&["m.bin", "only hashes"]);
    }
    let bytes = folder.read("m.bin");
    for length in [20, 100, 130, bytes.len() / 2] {
        folder
            .write("cut.bin", &bytes[..length])
            .run("lm score cut.bin animals.txt")
            .fails(&["cut off"]);
    }
    folder
        .run("lm train m.bin -o x.tgm")
        .fails(&["KenLM model"]);
    folder
        .run("lm train animals.txt --order 1 --to kenlm -o x.bin")
        .fails(&["order 1"]);
}

#[test]
#[cfg(unix)]
fn the_scripts_of_ccnet_and_nemo_run_unchanged() {
    let folder = Folder::new();
    let run = folder.shell(
        r#"set -e; for name in lmplz build_binary query; do ln -s "$T" $name; done
        ./lmplz -o 5 -S 8G -T . --vocab_estimate 65536 --discount_fallback <animals.txt >ccnet.arpa
        ./build_binary ccnet.arpa ccnet.bin
        ./lmplz -o 2 --arpa nemo.arpa --discount_fallback --prune 0 1 "" -S 80% -T ./prefix <animals.txt
        ./lmplz -o 2 --arpa plain.arpa --discount_fallback "" <animals.txt
        ./build_binary -a 255 -q 8 trie nemo.arpa nemo.bin
        printf 'red fox' | ./query -v summary nemo.bin"#,
    );
    assert!(
        run.ok()
            .says(&["not a trie", "SUCCESS"])
            .out
            .ends_with("OOVs:\t0\nTokens:\t3\n")
    );
    assert!(folder.text("nemo.arpa").contains("ngram 2=4\n"));
    folder.run("lm train animals.txt -o own.arpa").ok();
    assert_eq!(folder.text("own.arpa"), folder.text("ccnet.arpa"));
    for flag in [
        "--renumber",
        "--collapse_values",
        "--vocab_pad 9",
        "--interpolate_unigrams 0",
        "--discount_fallback 0.1",
    ] {
        folder
            .run(&format!("kenlm lmplz -o 2 --text animals.txt {flag}"))
            .misused(&[flag.split(' ').next().unwrap()]);
    }
    folder
        .run("kenlm build_binary -v plain.arpa x.bin")
        .misused(&["-v"]);
    folder
        .run("kenlm build_binary china.csv x.bin")
        .fails(&["ERROR"]);
}

#[test]
fn query_prints_words_sentences_and_a_summary() {
    let folder = Folder::new();
    let lines = |flags: &str| {
        folder
            .feed(&format!("kenlm query {flags}"), "I this\n")
            .ok()
            .out
    };
    assert!(lines("positive.arpa").starts_with(
        "I=3 1 -1\tthis=5 1 -2\t</s>=2 1 -1\tTotal: -4 OOV: 0\nPerplexity including OOVs:\t21.5443"
    ));
    assert_eq!(lines("-n -v sentence positive.arpa"), "Total: -3 OOV: 0\n");
}

#[test]
fn ccnet_normalisation_is_given_for_foreign_files_and_stored_in_ours() {
    let folder = Folder::new();
    folder
        .feed(
            "lm train --order 2 --smoothing mle -o m.arpa",
            "cafe 00 - ok",
        )
        .ok();
    folder
        .run("lm convert m.arpa --normalize ccnet -o m.tgm")
        .ok();
    for model in ["m.arpa --normalize ccnet", "m.tgm"] {
        assert_near(
            &folder
                .feed(
                    &format!("lm score {model} --json"),
                    r#"{"text": " CAFÉ 4\n2—OK"}"#,
                )
                .json()["perplexity"],
            1.0,
            1e-6,
        );
    }
}

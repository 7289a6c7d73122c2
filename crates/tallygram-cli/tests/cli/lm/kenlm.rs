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

/// The type in a KenLM file's header, and whether it has its words.
fn kind_of(file: &[u8]) -> (u8, bool) {
    (file[96], file[100] == 1)
}

#[test]
fn a_trie_scores_as_its_model_whichever_command_writes_it() {
    let folder = Folder::new();
    folder
        .run("lm train tickets-train.csv --order 4 -o m.tgm")
        .ok();
    folder
        .run("lm train animals.txt --order 2 --compact -o small.tgm")
        .ok();
    let perplexity = |model: &str| {
        let eval = format!("lm eval {model} tickets-test.csv --json");
        folder.run(&eval).json()["perplexity"].clone()
    };
    for making in [
        "train tickets-train.csv --order 2",
        "train tickets-train.csv --order 6 --prune 0,1",
        "train tickets-train.csv --order 4 --prune 0,0,900",
        "prune m.tgm --max-ngrams 6000",
        "mix m.tgm small.tgm",
        "convert small.tgm",
    ] {
        folder.run(&format!("lm {making} -o made.tgm")).ok();
        let exact = perplexity("made.tgm").as_f64().unwrap();
        for (flag, kenlm_type, tolerance) in [("", 2, 1e-6), (" --compact", 5, 2e-3)] {
            let write = format!("lm {making} --to kenlm-trie -o made.bin --json{flag}");
            assert_eq!(folder.run(&write).json()["format"], "kenlm-trie");
            assert_eq!(kind_of(&folder.read("made.bin")), (kenlm_type, true));
            assert_near(&perplexity("made.bin"), exact, tolerance * exact);
        }
    }
}

#[test]
fn a_trie_does_not_depend_on_the_budget_or_the_threads() {
    let folder = Folder::new();
    let train = "lm train tickets-train.csv --to kenlm-trie --compact";
    folder
        .run(&format!("{train} --threads 3 -o roomy.bin"))
        .ok();
    folder
        .run(&format!("{train} --memory 1M --temp-dir . -o tight.bin"))
        .ok();
    assert!(folder.read("roomy.bin") == folder.read("tight.bin"));
}

#[test]
fn a_trie_invents_the_suffix_and_the_context_that_an_ngram_lacks() {
    let folder = Folder::new();
    let arpa = "\\data\\\nngram 1=6\nngram 2=1\nngram 3=1\n\n\\1-grams:\n-2\t<unk>\n-99\t<s>\n-1\t</s>\n\
        -0.5\ta\t-0.25\n-0.75\tb\t-0.125\n-1.5\tc\n\n\\2-grams:\n-0.5\tc a\n\n\\3-grams:\n-0.0625\ta b c\n\n\\end\\\n";
    folder.write("m.arpa", arpa);
    folder.run("kenlm build_binary trie m.arpa m.bin").ok();
    let query = folder.feed("kenlm query -n -v sentence m.bin", "a b c\nb c\n");
    // -0.5 + (-0.25 - 0.75) - 0.0625, and -0.75 + (-0.125 - 1.5).
    assert_eq!(
        query.ok().out,
        "Total: -1.5625 OOV: 0\nTotal: -2.375 OOV: 0\n"
    );
}

#[test]
fn build_binary_writes_the_kind_that_its_flags_ask_for() {
    let folder = Folder::new();
    folder.run("lm train animals.txt --order 3 -o m.arpa").ok();
    for (flags, kind) in [
        ("-v probing", (0, false)),
        ("trie", (2, true)),
        ("-q 2 trie", (3, true)),
        ("-a 0 trie", (4, true)),
        // DeepSpeech's loader takes only this kind.
        ("-a 255 -q 8 -v trie", (5, false)),
    ] {
        folder
            .run(&format!("kenlm build_binary {flags} m.arpa m.bin"))
            .ok();
        assert_eq!(kind_of(&folder.read("m.bin")), kind, "{flags}");
        folder.run("lm eval m.bin animals.txt").ok();
    }
    for (flags, problem) in [
        ("-q 8", "put trie before"),
        ("-b 8 trie", "-q"),
        ("-q 26 trie", "from 2 to 25 bits"),
        ("-q 8 -b 1 trie", "from 2 to 25 bits"),
    ] {
        folder
            .run(&format!("kenlm build_binary {flags} m.arpa x.bin"))
            .misused(&[problem]);
    }
    folder
        .run("lm convert m.arpa --to kenlm --compact -o x.bin")
        .misused(&["--to kenlm-trie"]);
    folder
        .run("lm train animals.txt --order 1 --to kenlm-trie -o x.bin")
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
            .says(&["SUCCESS"])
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
        .run("kenlm build_binary -i plain.arpa x.bin")
        .misused(&["-i"]);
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

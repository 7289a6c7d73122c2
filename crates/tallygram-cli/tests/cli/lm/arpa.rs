use crate::support::{Folder, assert_near};

/// `a b c` is there, and `b c` is not.
const PRUNED: &str = "\\data\\\nngram 1=6\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-2\t<unk>\t0\n-99\t<s>\t-0.5\n-1\t</s>\t0\n\
    -0.5\ta\t-0.25\n-0.75\tb\t-0.125\n-1.5\tc\t0\n\n\\2-grams:\n-0.25\t<s> a\t-0.0625\n-0.375\ta b\t-0.5\n\n\
    \\3-grams:\n-0.03125\ta b c\n\n\\end\\\n";

#[track_caller]
fn assert_scores(folder: &Folder, model: &str, expected: &[(&str, f64)]) {
    for (text, log10) in expected {
        assert_near(
            &folder
                .feed(&format!("lm score {model} --json"), *text)
                .json()["log10_probability"],
            *log10,
            1e-6,
        );
    }
}

const SCORES: [(&str, f64); 2] = [
    ("a b c", -0.25 + (-0.0625 - 0.375) - 0.03125 - 1.0),
    ("b c", (-0.5 - 0.75) + (-0.125 - 1.5) - 1.0),
];

#[test]
fn files_as_toolkits_write_them_give_the_same_scores() {
    let folder = Folder::new();
    let with_empty_order = PRUNED.replace("3=1\n", "3=1\nngram 4=0\n");
    for text in [
        PRUNED.to_owned(),
        PRUNED.replace('\n', "\r\n"),
        format!("\u{FEFF}Made by some toolkit\n# a comment\n\n{PRUNED}\n\n"),
        PRUNED.replace('\t', " ").replace('\n', "  \n"),
        PRUNED.replace("ngram 1=", "ngram  1=   "),
        PRUNED.replace("\t0\n", "\n").trim_end().to_owned(),
        PRUNED.replace("<unk>", "<UNK>"),
        PRUNED.replace("-2\t<unk>\t0\n", "").replace("1=6", "1=5"),
        with_empty_order.replace("\\end", "\\4-grams:\n\n\\end"),
        with_empty_order,
    ] {
        assert_scores(folder.write("m.arpa", text), "m.arpa", &SCORES);
    }
}

#[test]
fn the_unknown_word_follows_the_file() {
    let folder = Folder::new();
    assert_scores(
        folder.write("m.arpa", PRUNED.replace("<unk>", "<UNK>")),
        "m.arpa --no-boundaries",
        &[("zzz", -2.0)],
    );
    folder.write(
        "m.arpa",
        PRUNED.replace("-2\t<unk>\t0\n", "").replace("1=6", "1=5"),
    );
    assert_scores(&folder, "m.arpa --no-boundaries", &[("zzz", -100.0)]);
    assert_scores(
        &folder,
        "positive.arpa --no-boundaries",
        &[("I love this fun film", 5e-7f64.log10())],
    );
}

#[test]
fn an_ngram_without_its_context_is_found() {
    let folder = Folder::new();
    folder.write("m.arpa", PRUNED.replace("a b c", "c b a"));
    assert_scores(
        &folder,
        "m.arpa --no-boundaries",
        &[
            ("c b a", -1.5 - 0.75 - 0.03125),
            ("b a", -0.75 - 0.125 - 0.5),
        ],
    );
}

#[test]
fn converting_there_and_back_keeps_the_entries() {
    let folder = Folder::new();
    folder
        .write("m.arpa", PRUNED)
        .run("lm convert m.arpa -o m.tgm")
        .ok();
    assert_scores(&folder, "m.tgm", &SCORES);
    folder.run("lm convert m.tgm --to arpa -o back.txt").ok();
    assert_eq!(folder.text("back.txt"), PRUNED);
}

#[test]
fn faults_are_named_with_their_line() {
    let folder = Folder::new();
    for (from, to, says) in [
        ("-0.375", "NaN", ["line 16", "not a number"]),
        ("-0.375", "0.375", ["line 16", "positive"]),
        ("\ta b\t", "\ta x\t", ["line 16", "\"x\""]),
        ("\ta b c", "\ta b", ["line 19", "3 words"]),
        ("\\end\\\n", "", ["line 21", "\\end\\"]),
        ("\\end\\\n", "\\end\\\nmore", ["line 22", "after"]),
        ("\\2-grams", "\\3-grams", ["line 14", "\\2-grams"]),
    ] {
        folder
            .write("m.arpa", PRUNED.replace(from, to))
            .run("lm convert m.arpa -o m.tgm")
            .fails(&says);
        assert!(!folder.path("m.tgm").exists());
    }
}

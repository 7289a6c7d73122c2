//! Models that change while in use, and outputs that must be whole.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{Folder, PROGRAM, Run};

/// Runs the command on a pipe of two equal rows. Once the first is answered, `script` runs.
fn disturbed(folder: &Folder, arguments: &str, script: &str) -> Run {
    let mut child = Command::new("timeout")
        .args(["60", PROGRAM])
        .args(arguments.split(' '))
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut rows = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap());
    let mut out = String::new();
    writeln!(rows, "Tokyo Japan").unwrap();
    answers.read_line(&mut out).unwrap();
    folder.shell(script).ok();
    writeln!(rows, "Tokyo Japan").unwrap();
    drop(rows);
    while answers.read_line(&mut out).unwrap() > 0 {}
    let ended = child.wait_with_output().unwrap();
    Run {
        status: ended.status.code(),
        out,
        err: String::from_utf8(ended.stderr).unwrap(),
    }
}

#[track_caller]
fn assert_same_answers(run: Run) {
    let out = run.ok().out;
    let answers: Vec<&str> = out.lines().collect();
    assert_eq!(answers, [answers[0]; 2]);
}

#[test]
fn a_model_that_is_overwritten_gives_its_old_answers_or_an_error() {
    let folder = Folder::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../tallygram/tests/fixtures");
    folder.model_of("china.csv");
    folder.run("lm convert positive.arpa -o lm.tgm").ok();
    for (command, model) in [
        ("predict live --json", "model.tgm".to_owned()),
        (
            "predict live --json",
            format!("{fixtures}/fasttext/dense.bin"),
        ),
        ("lm score live --json", "lm.tgm".to_owned()),
        ("lm score live --json", format!("{fixtures}/kenlm/trie.bin")),
        (
            "kenlm query live -v word -v sentence",
            format!("{fixtures}/kenlm/probing.bin"),
        ),
    ] {
        let run = |flags: &str, script: &str| {
            folder.shell(&format!("cp '{model}' live")).ok();
            disturbed(&folder, &format!("{command}{flags}"), script)
        };
        let overwrite = "cp animals.txt live";
        assert_same_answers(run("", overwrite));
        assert_same_answers(run(" --load map", "cp animals.txt new; mv new live"));

        let failed = run(" --load map", overwrite).fails(&["live", "has changed"]);
        assert_eq!(failed.out.lines().count(), 1);
        let remedy = &failed.err[failed.err.find(" --load").unwrap()..];
        assert_same_answers(run(remedy.trim_end(), overwrite));
    }
}

#[test]
fn every_command_that_opens_a_model_takes_the_way_to_load_it() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    for command in [
        "eval model.tgm china.csv",
        "explain model.tgm Tokyo",
        "info model.tgm",
        "update model.tgm --add china.csv -o out.tgm",
        "merge model.tgm model.tgm -o out.tgm",
        "filter china.csv --keep model.tgm c 0.5 -o out.csv",
        "lm convert positive.arpa -o lm.tgm",
        "lm eval lm.tgm animals.txt",
        "lm next lm.tgm I",
        "lm generate lm.tgm",
        "lm mix lm.tgm lm.tgm -o out.tgm",
        "lm prune lm.tgm --entropy 1e-8 -o out.tgm",
        "lm classify animals.txt --class a=lm.tgm --class b=lm.tgm",
    ] {
        let [read, mapped] =
            ["memory", "map"].map(|how| folder.run(&format!("{command} --load {how}")).ok());
        assert_eq!(read.out, mapped.out, "{command}");
    }
}

/// A folder with `model.tgm`, and more rows for each of its two labels than a pipe holds.
fn with_many_rows() -> Folder {
    let folder = Folder::new();
    folder.model_of("china.csv");
    folder.write("rows.txt", "Tokyo Japan\nChinese Macao\n".repeat(30_000));
    folder
}

const FILTER: &str = "$T filter -q rows.txt --keep model.tgm c 0.5";

#[test]
fn data_that_is_cut_short_while_it_is_read_is_an_error() {
    let folder = with_many_rows();
    folder.write("rows.txt", "Tokyo Japan\n".repeat(2_000_000));
    let script = "set -o pipefail; $T predict model.tgm rows.txt --threads 1 | { read -r; : > rows.txt; wc -l; }";
    folder.shell(script).fails(&["rows.txt", "shortened"]);
}

#[test]
fn a_pool_that_is_replaced_between_its_passes_is_an_error() {
    let folder = with_many_rows();
    let script = "set -o pipefail; tr a-z A-Z < rows.txt > new.txt
        $T select rows.txt --like animals.txt --fraction 1 -o /dev/stdout | { read -r; mv new.txt rows.txt; wc -l; }";
    folder.shell(script).fails(&["rows.txt", "changed"]);
}

#[test]
fn a_closed_pipe_that_cuts_another_output_short_is_a_failure() {
    let folder = with_many_rows();
    let run = |outputs| folder.shell(&format!("set -o pipefail; {FILTER} {outputs} | head -1"));
    run("-o out.txt --rejected /dev/stdout").fails(&["out.txt", "/dev/stdout closed"]);
    run("-o /dev/stdout --rejected out.txt").fails(&["out.txt", "/dev/stdout closed"]);
    // So few rows are written only at the very end.
    let few = "set -o pipefail; mkfifo closed; { read -r < closed
        $T filter china.csv --keep model.tgm c 0.5 -o /dev/stdout --rejected out.txt; } | { exec <&-; echo > closed; }";
    folder.shell(few).fails(&["out.txt", "/dev/stdout closed"]);
    assert!(!folder.path("out.txt").exists());
    assert_eq!(run("-o /dev/stdout").ok().out, "Chinese Macao\n");
}

#[test]
fn a_descriptor_is_written_after_what_it_has() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    folder.write("rows.txt", "Tokyo Japan\nChinese Macao\n");
    folder.shell("ln -s /dev/stderr link; ln -s link far").ok();
    let mut outputs = vec!["/dev/stderr 2>>log", "/dev/fd/3 3>>log", "far 2>>log"];
    if cfg!(target_os = "linux") {
        outputs.push("/proc/self/fd/3 3>>log");
    }
    for output in outputs {
        folder.write("log", "earlier\n");
        folder
            .shell(&format!("{FILTER} -o kept.txt --rejected {output}"))
            .ok();
        assert!(
            folder.text("log").starts_with("earlier\nTokyo Japan"),
            "{output}"
        );
    }

    folder
        .shell(&format!("{{ {FILTER} -o /dev/stdout; echo end; }} > log"))
        .ok();
    assert_eq!(folder.text("log"), "Chinese Macao\nend\n");
    folder
        .shell(&format!("{FILTER} -o /dev/stdout >> rows.txt"))
        .fails(&["also an input"]);
}

#[test]
fn a_replaced_output_keeps_its_owner_and_a_read_only_one_is_refused() {
    use std::os::unix::fs::{MetadataExt, chown};

    let folder = Folder::new();
    folder.write("model.tgm", "old");
    let path = folder.path("model.tgm");
    // Only root may give the file away. For others, the test shows that it stays theirs.
    let _ = chown(&path, Some(1234), Some(5678));
    let access = || {
        path.metadata()
            .map(|found| (found.uid(), found.gid(), found.mode()))
            .unwrap()
    };
    let before = access();
    let model = folder.model_of("china.csv");
    assert_eq!(access(), before);

    folder.shell("chmod a-w model.tgm").ok();
    folder
        .run("lm train animals.txt -o model.tgm")
        .fails(&["model.tgm", "read-only"]);
    assert_eq!(folder.read("model.tgm"), model);
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    let script = "trap '' INT HUP; mkfifo rows answers
        $T predict model.tgm --json < rows > answers & exec 3> rows 4< answers
        echo Tokyo >&3; read -r <&4; kill -INT $!; kill -HUP $!; sleep 0.2
        echo Macao >&3; exec 3>&-; cat <&4; wait $!";
    assert_eq!(folder.shell(script).json()["label"], "c");
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(text: &str) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_temporary_copy_that_cannot_be_written_is_not_blamed_on_the_input() {
    let folder = Folder::new();
    folder.write("rows.parquet.gz", gzip(&"PAR1\x15".repeat(10_000)));
    let run = folder.shell("ulimit -f 8; $T lm train rows.parquet.gz -o out.tgm");
    run.fails(&["cannot write", "temporary copy"]);
}

#[test]
fn whatever_a_compressor_accepts_is_read() {
    let (first, second) = ("red fox\n", "red hen\n");
    let xz = |text: &str| liblzma::encode_all(text.as_bytes(), 1).unwrap();
    let zstd = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    // A frame with a window of 2 GB, and then one last, raw block of 8 bytes.
    let long = b"\x28\xB5\x2F\xFD\x00\xA8\x41\x00\x00red fox\n".to_vec();
    let skippable = b"\x50\x2A\x4D\x18\x02\x00\x00\x00hi".to_vec();
    let zeros = vec![0; 512];
    let folder = Folder::new();
    folder.write("plain", [first, second].concat());
    folder.run("lm train plain -o plain.arpa").ok();
    for (parts, warns) in [
        (vec![long, zstd(second)], false),
        (
            vec![
                skippable.clone(),
                zstd(first),
                skippable.clone(),
                zstd(second),
                skippable,
            ],
            false,
        ),
        (
            vec![xz(first), zeros.clone(), xz(second), zeros.clone()],
            false,
        ),
        (
            vec![gzip(first), gzip(""), gzip(second), zeros.clone()],
            false,
        ),
        (vec![bzip2(first), bzip2(second), zeros], false),
        (vec![gzip(first), gzip(second), b"\n".to_vec()], true),
        (vec![bzip2(first), bzip2(second), b"Bye".to_vec()], true),
    ] {
        folder.write("packed", parts.concat());
        let run = folder.run("lm train packed -o packed.arpa").ok();
        assert_eq!(run.err.contains("other bytes follow"), warns, "{}", run.err);
        assert_eq!(folder.text("packed.arpa"), folder.text("plain.arpa"));
    }
    for compress in [gzip, bzip2] {
        folder.write(
            "packed",
            [&compress(first), &compress(second)[..1]].concat(),
        );
        folder
            .run("lm train packed -o packed.arpa")
            .fails(&["cut off"]);
    }
}

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{Folder, PROGRAM};

/// A corpus whose model takes a while to write.
fn with_corpus() -> Folder {
    let folder = Folder::new();
    let words = (0..400_000u64).map(|n| {
        format!(
            "w{}{}",
            n * n % 100_003,
            if n % 20 == 19 { '\n' } else { ' ' }
        )
    });
    folder.write("big.txt", words.collect::<String>());
    folder
}

#[test]
fn a_signal_while_writing_leaves_the_old_output() {
    let folder = with_corpus();
    let before = folder.write("m.arpa.xz", "precious").names();
    for signal in ["INT", "TERM", "HUP", "USR1", "ALRM", "KILL"] {
        // A signal that whatever runs the tests ignores, as `nohup` does, would stay ignored.
        let mut command = Command::new("env");
        let mut child = command
            .args(["--default-signal", PROGRAM])
            .args(["lm", "train", "big.txt", "-q", "-o", "m.arpa.xz"])
            .current_dir(folder.path(""))
            .spawn()
            .unwrap();
        // On Linux the file has no name, and shows only among the process's descriptors.
        let descriptors = format!("/proc/{}/fd", child.id());
        let is_filling = |entry: std::fs::DirEntry| {
            let target = std::fs::read_link(entry.path()).unwrap_or(entry.path());
            let name = target.to_string_lossy();
            let is_temporary = name.ends_with(".tmp") || name.ends_with("(deleted)");
            is_temporary && entry.path().metadata().is_ok_and(|found| found.len() > 0)
        };
        let entries = || std::fs::read_dir(&descriptors).or_else(|_| folder.path("").read_dir());
        while !entries().unwrap().flatten().any(is_filling) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        folder.shell(&format!("kill -{signal} {}", child.id())).ok();
        assert_eq!(child.wait().unwrap().code(), None);
        assert_eq!(folder.text("m.arpa.xz"), "precious");
        let may_leave_a_file = signal == "KILL" && !cfg!(target_os = "linux");
        assert!(may_leave_a_file || folder.names() == before);
    }
}

#[test]
fn a_full_disk_leaves_the_old_output_and_names_the_folder() {
    let folder = with_corpus();
    folder.model_of("china.csv");
    let jobs = [
        ("lm train big.txt", "o.tgm"),
        ("lm train big.txt", "o.arpa.gz"),
        ("train tickets-train.csv", "o.tgm"),
        ("predict model.tgm big.txt", "o.csv"),
        ("predict model.tgm big.txt", "o.parquet"),
        // These rows fit while they wait, and not as a worksheet.
        ("predict model.tgm tickets-test.csv --top 2", "o.xlsx"),
    ];
    for (job, output) in jobs {
        let before = folder.write(output, "precious").names();
        folder
            .shell(&format!("ulimit -f 32; $T {job} -o {output}"))
            .fails(&[output, "make room in the folder /"]);
        assert_eq!(
            (folder.text(output).as_str(), folder.names()),
            ("precious", before)
        );
    }
    folder
        .shell("$T predict model.tgm big.txt > /dev/full")
        .fails(&["No space"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    let model = folder.model_of("china.csv");
    let data = folder.read("china.csv");
    folder
        .shell("ln -s china.csv soft.csv; ln china.csv hard.csv; ln model.tgm model.csv")
        .ok();
    for job in [
        "train china.csv -o ./china.csv",
        "train china.csv -o soft.csv",
        "lm train hard.csv -o china.csv",
        "train -o china.csv < china.csv",
        "predict model.tgm china.csv -o china.csv",
        "predict model.tgm china.csv -o model.csv",
        "lm convert positive.arpa -o positive.arpa",
    ] {
        folder.shell(&format!("$T {job}")).fails(&["also an input"]);
    }
    assert!(folder.read("china.csv") == data && folder.read("model.tgm") == model);
}

#[test]
fn links_devices_and_permissions_are_respected() {
    let folder = Folder::new();
    let script =
        "echo old > real.tgm; chmod 600 real.tgm; ln -s real.tgm link.tgm; $T train china.csv -q -o link.tgm
        test -L link.tgm && stat -c %a real.tgm && $T info <(cat real.tgm) | head -1
        $T lm convert positive.arpa --to arpa -o /dev/stdout | tail -1";
    assert!(folder.shell(script).ok().out.split_whitespace().eq([
        "600",
        "kind",
        "classifier",
        "\\end\\"
    ]));
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let folder = with_corpus();
    folder.model_of("china.csv");
    for job in [
        "predict model.tgm big.txt",
        "lm score positive.arpa big.txt --json",
    ] {
        let run = folder
            .shell(&format!("set -o pipefail; $T {job} | head -1"))
            .ok();
        assert_eq!((run.out.lines().count(), &*run.err), (1, ""));
    }
}

#[test]
fn a_pipe_is_answered_row_by_row() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    for rows in [
        ["Tokyo", "Macao"],
        [r#"{"text": "Tokyo"}"#, r#"{"text": "Macao"}"#],
    ] {
        let mut command = Command::new("timeout");
        command
            .args(["60", PROGRAM, "predict", "model.tgm", "-q"])
            .current_dir(folder.path(""));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for (row, label) in rows.iter().zip(['j', 'c']) {
            child
                .stdin
                .as_mut()
                .unwrap()
                .write_all(format!("{row}\n").as_bytes())
                .unwrap();
            assert!(answers.next().unwrap().unwrap().starts_with(label));
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn damaged_and_newer_models_are_refused() {
    let folder = Folder::new();
    let model = folder.model_of("china.csv");
    for length in [0, 3, 20, 100, model.len() - 1] {
        folder
            .write("m.tgm", &model[..length])
            .run("predict m.tgm")
            .fails(&["m.tgm is damaged"]);
    }
    let altered = |at: usize, byte: u8| {
        let mut bytes = model.clone();
        bytes[at] = byte;
        folder.write("m.tgm", bytes).run("info m.tgm")
    };
    altered(model.len() - 2, 7).fails(&["checksum"]);
    altered(8, 99).fails(&["newer tallygram", "format version 99"]);
    folder
        .run("predict china.csv model.tgm")
        .fails(&["model comes before"]);
    folder
        .run("lm train model.tgm -o m.tgm")
        .fails(&["this is a model"]);
}

#[test]
fn limits_are_met_with_a_refusal_under_a_memory_cap() {
    let folder = Folder::new();
    let capped = |source: &str, job: &str| {
        folder.shell(&format!(
            "({source}) | (ulimit -v 1048576; $T {job} --threads 2 -o m.tgm)"
        ))
    };
    let endless = "yes 'word ' | tr -d '\\n'";
    capped(endless, "lm train").fails(&["line 1", "256 MB"]);
    capped(
        &format!("printf '{{\"text\": \"'; {endless}"),
        "train --format jsonl",
    )
    .fails(&["line 1", "256 MB"]);
    capped(
        "printf 'text,label\\na,b\\n\"open'; yes words,x",
        "train --format csv",
    )
    .fails(&["256 MB", "unclosed quote"]);
    capped(
        "echo text,label; seq 100000000 | sed 's/^/some words,/'",
        "train --format csv",
    )
    .fails(&["50000", "unique ids"]);
    capped(
        "printf 'text,label'; seq -s, 5000000; echo a,b",
        "train --format csv",
    )
    .fails(&["columns", "limit"]);
}

#[test]
fn streaming_needs_no_more_memory_than_a_small_part_of_the_input() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    let line = "Tokyo Japan fun film ".repeat(50);
    for job in [
        "predict model.tgm | wc -l",
        "lm score positive.arpa | wc -l",
        "predict model.tgm -o o.csv.zst 2>&1",
    ] {
        let run = folder.shell(&format!(
            "yes '{line}' | head -n 100000 | (ulimit -d 60000; $T --threads 2 {job})"
        ));
        assert!(run.ok().out.contains("100000"));
    }
}

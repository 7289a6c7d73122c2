//! Awkward but ordinary inputs, each of which must give the right result or an error that names
//! its cause. The files in `tests/faults` were written for these tests.

mod arpa;
mod corpora;
mod files;
mod filtering;
mod foreign;
mod labels;
mod language_models;
mod mail;
mod records;
mod tables;
mod text;

use std::fs;

use crate::support::{Folder, Run};

/// A folder with the examples and all files of `tests/faults`.
pub fn folder_with_faults() -> Folder {
    let folder = Folder::new();
    for group in ["data", "models"] {
        let group = format!("{}/tests/faults/{group}", env!("CARGO_MANIFEST_DIR"));
        for file in fs::read_dir(group).unwrap() {
            let file = file.unwrap();
            let content = fs::read(file.path()).unwrap();
            folder.write(file.file_name().to_str().unwrap(), content);
        }
    }
    folder
}

/// Runs the command with `arguments`, and then again with the flags that its message recommends,
/// exactly as they are printed. The second run must succeed, and is returned.
///
/// The remedy is the `words` words that start where the message first has `flag`.
#[track_caller]
pub fn follow_remedy(folder: &Folder, arguments: &str, flag: &str, words: usize) -> Run {
    let advice = folder.shell(&format!("$T {arguments}")).says(&[flag]).err;
    let from_flag = &advice[advice.find(flag).unwrap()..];
    let remedy: Vec<&str> = from_flag.split_whitespace().take(words).collect();
    let remedy = remedy.join(" ");
    let remedy = remedy.trim_end_matches([',', ';', '.', ':', ')']);
    folder.shell(&format!("$T {arguments} {remedy}")).ok()
}

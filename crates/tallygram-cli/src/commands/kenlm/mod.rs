//! KenLM's command lines, translated onto the library.
//!
//! `lmplz`, `build_binary` and `query` each stand in for the program of that name. They take its flags:
//! those that only tune KenLM are ignored, and those whose effect we lack are refused by `unsupported`.
//! As there, a flag that needs a value takes the next word, even if that starts with a dash.

mod unsupported;

mod build_binary;
mod lmplz;
mod query;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::Subcommand;
use tallygram::{Error, JobContext, Result};

use crate::terminal::Console;

/// KenLM's programs, with their flags; a link to tallygram that has one's name runs it
#[derive(Subcommand)]
#[command(rename_all = "snake_case")]
pub enum Kenlm {
    Lmplz(lmplz::Lmplz),
    BuildBinary(build_binary::BuildBinary),
    Query(query::Query),
}

impl Kenlm {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let outcome = match self {
            Self::Lmplz(command) => command.run(console, job),
            Self::BuildBinary(command) => command.run(console, job),
            Self::Query(command) => command.run(console, job),
        };
        outcome.map_err(without_encoding_flag)
    }
}

/// These commands have no `--encoding`, which the library recommends for text that is not UTF-8.
fn without_encoding_flag(mut error: Error) -> Error {
    if let Error::Malformed { problem, .. } = &mut error
        && let Some((cause, _)) = problem.split_once("name the file's encoding")
    {
        *problem =
            format!("{cause}convert the text first, such as with: iconv -f windows-1252 -t utf-8");
    }
    error
}

/// Spells out `tallygram kenlm NAME` if the program was called by one of KenLM's names.
pub fn expand_kenlm_name(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if let Some(program) = arguments.first()
        && let Some(name) = Path::new(program).file_stem().and_then(OsStr::to_str)
        && name != "help"
        && Kenlm::has_subcommand(name)
    {
        let expanded = ["tallygram", "kenlm", name].map(OsString::from);
        arguments.splice(..1, expanded);
    }
    arguments
}

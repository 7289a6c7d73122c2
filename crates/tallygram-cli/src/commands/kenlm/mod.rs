//! KenLM's command lines, translated onto the library.
//!
//! `lmplz`, `build_binary` and `query` each stand in for the program of that name. They take its flags:
//! those that only tune KenLM are ignored, and those whose effect we lack are refused by `unsupported`.

mod unsupported;

mod build_binary;
mod lmplz;
mod query;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::Subcommand;
use tallygram::{JobContext, Result};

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
        match self {
            Self::Lmplz(command) => command.run(console, job),
            Self::BuildBinary(command) => command.run(console, job),
            Self::Query(command) => command.run(console, job),
        }
    }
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

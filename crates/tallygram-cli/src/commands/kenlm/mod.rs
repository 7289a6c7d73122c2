//! KenLM's command lines, translated onto the library.

mod build_binary;
mod lmplz;
mod query;

use std::ffi::OsString;
use std::path::Path;

use clap::Subcommand;
use tallygram::{Error, Result};

use crate::terminal::console::Console;

/// KenLM's programs, with their flags; a link to tallygram that has one's name runs it
#[derive(Subcommand)]
#[command(rename_all = "snake_case")]
pub enum Kenlm {
    Lmplz(lmplz::Lmplz),
    BuildBinary(build_binary::BuildBinary),
    Query(query::Query),
}

impl Kenlm {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Lmplz(command) => command.run(console),
            Self::BuildBinary(command) => command.run(console),
            Self::Query(command) => command.run(console),
        }
    }
}

/// Spells out `tallygram kenlm NAME` if the program was called by one of KenLM's names.
pub fn spelled_out(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let name = arguments
        .first()
        .and_then(|program| Path::new(program).file_stem()?.to_str())
        .map(str::to_owned);
    if let Some(name) = name.filter(|name| name != "help" && Kenlm::has_subcommand(name)) {
        arguments.splice(..1, ["tallygram", "kenlm", &name].map(OsString::from));
    }
    arguments
}

/// Refuses the first of `flags` that is given.
fn refuse<const N: usize>(flags: [(&str, bool); N]) -> Result<()> {
    let given = flags
        .into_iter()
        .find_map(|(flag, is_given)| is_given.then_some(flag));
    given.map_or(Ok(()), |flag| {
        Err(Error::Setting(format!(
            "tallygram lacks the effect of KenLM's {flag}; leave it out"
        )))
    })
}

//! The flags of every command that writes a language model.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{Error, Model, Result};

use crate::commands::info::report_saved;
use crate::flags::{one_of, output_path};
use crate::terminal::console::Console;

#[derive(Args)]
pub struct Saving {
    /// Where to write the model
    #[arg(short, long, value_name = "OUT", value_parser = output_path)]
    output: PathBuf,
    /// The format to write [default: arpa for a name such as x.arpa or x.arpa.gz, otherwise native]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = one_of::<OutputFormat>(OutputFormat::NAMES))]
    to: Option<OutputFormat>,
    /// Round and pack the model into under a third of the room, for shipping
    #[arg(long)]
    pub compact: bool,
}

impl Saving {
    /// Fails before the work is done if its result cannot be written.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let format = self
            .to
            .unwrap_or_else(|| OutputFormat::of_name(&self.output));
        if self.compact && format != OutputFormat::Native {
            return Err(Error::Setting(format!(
                "only a native model can be --compact, and this output is {format}"
            )));
        }
        tallygram::check_output(&self.output, inputs)
    }

    /// `more` are facts to report beside the model's own.
    pub fn save(
        &self,
        model: LanguageModel,
        more: &[(&str, Value)],
        console: &Console,
    ) -> Result<()> {
        let mut options = SaveOptions::default();
        options.format = self.to;
        options.monitor = console.monitor();
        let model = if self.compact {
            model.to_compact(&options.monitor)?
        } else {
            model
        };
        model.save_with(&self.output, &options)?;
        let like_kenlm = |name: &OsStr| {
            ["bin", "binary", "klm", "trie"]
                .iter()
                .any(|own| name.eq_ignore_ascii_case(own))
        };
        if self.to.is_none() && self.output.extension().is_some_and(like_kenlm) {
            console
                .note("wrote tallygram's own format; for a decoder that loads KenLM files, pass --to kenlm");
        }
        report_saved(&Model::Language(model.into()), &self.output, more, console)
    }
}

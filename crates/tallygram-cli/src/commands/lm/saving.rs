//! The flags of every command that writes a language model.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{Error, JobContext, Result};

use crate::flags::{one_of, parse_output_path};
use crate::terminal::Console;
use crate::terminal::description::ModelFacts;

#[derive(Args)]
pub struct Saving {
    /// Where to write the model
    #[arg(short, long, value_name = "OUT", value_parser = parse_output_path)]
    output: PathBuf,
    /// The format to write [default: arpa for a name such as x.arpa or x.arpa.gz, otherwise native]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    #[arg(value_parser = one_of::<OutputFormat>(OutputFormat::NAMES))]
    to: Option<OutputFormat>,
    /// Round and pack the model into under a third of the room, for shipping
    #[arg(long)]
    pub compact: bool,
}

impl Saving {
    /// Fails before the work is done if its result cannot be written.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let format = self.format();
        if self.compact && format != OutputFormat::Native {
            return Err(Error::Setting(format!(
                "only a native model can be --compact, and this output is {format}"
            )));
        }
        tallygram::check_output(&self.output, inputs)
    }

    /// Writes the model, and returns its facts for [`print`](Self::print).
    pub fn save(&self, mut model: LanguageModel, job: &JobContext) -> Result<ModelFacts> {
        if self.compact {
            model = model.to_compact_in(job)?;
        }
        let mut options = SaveOptions::default();
        options.format = self.to;
        model.save_in(&self.output, &options, job)?;
        let mut facts = ModelFacts::new(&model.describe(), &self.output);
        // These are the names that `info` gives.
        let format = match self.format() {
            OutputFormat::Arpa => "arpa",
            OutputFormat::Kenlm => "kenlm-probing",
            _ => "tallygram",
        };
        facts.add("format", format);
        Ok(facts)
    }

    fn format(&self) -> OutputFormat {
        self.to
            .unwrap_or_else(|| OutputFormat::of_name(&self.output))
    }

    pub fn print(&self, facts: &ModelFacts, console: &Console) -> Result<()> {
        facts.print_saved(&self.output, console)
    }
}

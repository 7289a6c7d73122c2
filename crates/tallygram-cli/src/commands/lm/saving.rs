//! The flags of every command that writes a language model.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{JobContext, Result};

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
    /// Round and pack the model for shipping: a native one into under a third of the room, a kenlm-trie into under half
    #[arg(long)]
    pub compact: bool,
}

impl Saving {
    /// Fails before the work is done if its result cannot be written.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        self.options().check(&self.output)?;
        tallygram::check_output(&self.output, inputs)
    }

    /// Writes the model, and returns its facts for [`print`](Self::print).
    pub fn save(&self, mut model: LanguageModel, job: &JobContext) -> Result<ModelFacts> {
        if self.wants_compact_model() {
            model = model.to_compact_in(job)?;
        }
        model.save_in(&self.output, &self.options(), job)?;
        let mut facts = ModelFacts::new(&model.describe(), &self.output);
        // These are the names that `info` gives.
        let format = match self.format() {
            OutputFormat::Arpa => "arpa",
            OutputFormat::Kenlm => "kenlm-probing",
            OutputFormat::KenlmTrie => "kenlm-trie",
            _ => "tallygram",
        };
        facts.add("format", format);
        Ok(facts)
    }

    /// Whether the model itself is to be compact. A trie is rounded only as it is written.
    fn wants_compact_model(&self) -> bool {
        self.compact && self.format() == OutputFormat::Native
    }

    fn options(&self) -> SaveOptions {
        let mut options = SaveOptions::default();
        options.format = self.to;
        options.compact = self.compact;
        options
    }

    pub fn format(&self) -> OutputFormat {
        self.options().format_for(&self.output)
    }

    pub fn print(&self, facts: &ModelFacts, console: &Console) -> Result<()> {
        facts.print_saved(&self.output, console)
    }
}

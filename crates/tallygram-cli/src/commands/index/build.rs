//! `tallygram index`.

use std::path::PathBuf;

use clap::Args;
use tallygram::index::{Index, IndexOptions};
use tallygram::{JobContext, Result};

use crate::flags::{Limits, Preparation, Prose, Texts, parse_output_path};
use crate::terminal::Console;
use crate::terminal::description::ModelFacts;

/// Make a corpus searchable for phrases of any length
///
/// Text is prepared as for a language model: split at white space, with its capitals. To find
/// overlap, pass --normalize plain.
#[derive(Args)]
pub struct Build {
    /// Where to write the index
    #[arg(short, long, value_name = "INDEX", value_parser = parse_output_path)]
    output: PathBuf,
    #[command(flatten)]
    limits: Limits,
    /// About the most tokens in a shard; sorting one takes 12 bytes a token, and a search looks in every shard
    #[arg(long, value_name = "N", default_value_t = IndexOptions::default().shard_tokens)]
    shard_tokens: usize,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    prose: Prose,
    #[command(flatten)]
    texts: Texts,
}

impl Build {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let job = &self.limits.applied_to(job);
        let dataset = self.texts.open(console)?;
        let inputs = dataset.files().chain(self.preparation.file());
        let inputs = inputs.chain(self.prose.alphabet.as_deref());
        tallygram::check_output(&self.output, inputs)?;

        let mut options = IndexOptions::default();
        options.tokenizer = self.preparation.applied_to(&options.tokenizer)?;
        options.tokenizer = self.prose.applied_to(&options.tokenizer)?;
        options.shard_tokens = self.shard_tokens;
        let index = Index::build(&dataset, &options, job)?;
        index.save(&self.output, job)?;
        ModelFacts::new(&index.describe(), &self.output).print_saved(&self.output, console)
    }
}

//! `tallygram kenlm build_binary`.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{Error, JobContext, OpenOptions, Result};

use super::unsupported::refuse_if;
use crate::terminal::Console;

/// The default of `-u`: what `<unk>` gets if the ARPA file lacks it.
const UNKNOWN_LOG10_PROBABILITY: f32 = -100.0;

const NO_TRIE: &str = "writing a probing file, not a trie, so -q, -b and -a have no effect: \
    KenLM loads it in the same way, and it is larger, exact and faster";

/// Turn an ARPA file into a KenLM binary. It is always a probing one, even if a trie is asked for
#[derive(Args)]
#[command(args_override_self = true)]
pub struct BuildBinary {
    /// The structure if wanted, then the ARPA file, then the output
    #[arg(value_name = "[probing|trie] ARPA OUT", required = true)]
    arguments: Vec<PathBuf>,
    /// A trie's quantisation and pointer compression, which a probing file has not
    #[arg(short = 'q', visible_short_aliases = ['b', 'a'], value_name = "BITS")]
    #[arg(allow_hyphen_values = true)]
    trie_bits: Option<u8>,
    /// Tuning; accepted, and not needed
    #[arg(short = 'T', visible_short_aliases = ['S', 'w', 'p', 't', 'm'], value_name = "VALUE")]
    #[arg(allow_hyphen_values = true)]
    tuning: Option<String>,
    /// Allow a model without <s> or </s>, which is always done
    #[arg(short = 's')]
    no_markers: bool,
    #[arg(short = 'u', hide = true, allow_hyphen_values = true)]
    #[arg(default_value_t = UNKNOWN_LOG10_PROBABILITY)]
    unknown: f32,
    #[arg(short = 'i', hide = true)]
    allow_positive: bool,
    #[arg(short = 'v', hide = true)]
    no_words: bool,
    #[arg(short = 'r', hide = true, allow_hyphen_values = true)]
    rest_costs: Option<String>,
    /// Here `-q` is KenLM's, so this stands in for the general flag.
    #[arg(long, hide = true)]
    quiet: bool,
}

impl BuildBinary {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let (structure, arpa, output) = match &self.arguments[..] {
            [arpa, output] => ("probing", arpa, output),
            [structure, arpa, output] => (structure.to_str().unwrap_or_default(), arpa, output),
            _ => {
                let problem = "name the ARPA file and then the output";
                return Err(Error::Setting(problem.into()));
            }
        };
        self.refuse_unsupported(structure)?;
        if structure == "trie" {
            console.warn(NO_TRIE);
        }
        tallygram::check_output(output, [arpa])?;
        let outcome = convert(arpa, output, job);
        console.status_line(if outcome.is_ok() { "SUCCESS" } else { "ERROR" });
        outcome
    }

    fn refuse_unsupported(&self, structure: &str) -> Result<()> {
        refuse_if(self.unknown != UNKNOWN_LOG10_PROBABILITY, "-u")?;
        refuse_if(self.allow_positive, "-i")?;
        refuse_if(self.no_words, "-v")?;
        refuse_if(self.rest_costs.is_some(), "-r")?;
        let has_stray_bits = self.trie_bits.is_some() && structure != "trie";
        refuse_if(has_stray_bits, "-q, -b or -a on a probing file")?;
        if structure != "probing" && structure != "trie" {
            return Err(Error::Setting(format!(
                "the structure is probing or trie, not {structure:?}"
            )));
        }
        Ok(())
    }
}

fn convert(arpa: &Path, output: &Path, job: &JobContext) -> Result<()> {
    let model = LanguageModel::open_in(arpa, &OpenOptions::default(), job)?;
    let mut options = SaveOptions::default();
    options.format = Some(OutputFormat::Kenlm);
    model.save_in(output, &options, job)
}

//! `tallygram kenlm build_binary`.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{Error, JobContext, OpenOptions, Result};

use super::unsupported::refuse_if;
use crate::terminal::Console;

/// The default of `-u`: what `<unk>` gets if the ARPA file lacks it.
const UNKNOWN_LOG10_PROBABILITY: f32 = -100.0;

/// Turn an ARPA file into a KenLM binary: a probing one, or a trie
#[derive(Args)]
#[command(args_override_self = true)]
pub struct BuildBinary {
    /// The structure if wanted, then the ARPA file, then the output
    #[arg(value_name = "[probing|trie] ARPA OUT", required = true)]
    arguments: Vec<PathBuf>,
    /// Quantise a trie, with so many bits for a probability, from 2 to 25
    #[arg(short = 'q', value_name = "BITS", allow_hyphen_values = true)]
    probability_bits: Option<u8>,
    /// The bits for a backoff [default: as -q]
    #[arg(short = 'b', value_name = "BITS", allow_hyphen_values = true)]
    #[arg(requires = "probability_bits")]
    backoff_bits: Option<u8>,
    /// Compress a trie's pointers, by moving up to so many of their bits to a table; 255 gives the smallest file
    #[arg(short = 'a', value_name = "BITS", allow_hyphen_values = true)]
    pointer_bits: Option<u8>,
    /// Leave out the words, so that the file can score text but not name words
    #[arg(short = 'v')]
    omit_words: bool,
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
        self.refuse_unsupported()?;
        let options = self.save_options(structure)?;
        options.check(output)?;
        tallygram::check_output(output, [arpa])?;
        let outcome = convert(arpa, output, &options, job);
        console.status_line(if outcome.is_ok() { "SUCCESS" } else { "ERROR" });
        outcome
    }

    fn refuse_unsupported(&self) -> Result<()> {
        refuse_if(self.unknown != UNKNOWN_LOG10_PROBABILITY, "-u")?;
        refuse_if(self.allow_positive, "-i")?;
        refuse_if(self.rest_costs.is_some(), "-r")
    }

    fn save_options(&self, structure: &str) -> Result<SaveOptions> {
        let has_bits = self.probability_bits.is_some() || self.pointer_bits.is_some();
        let format = match structure {
            "trie" => OutputFormat::KenlmTrie,
            "probing" if has_bits => {
                let problem = "-q, -b and -a are for a trie; put trie before the ARPA file";
                return Err(Error::Setting(problem.into()));
            }
            "probing" => OutputFormat::Kenlm,
            _ => {
                return Err(Error::Setting(format!(
                    "the structure is probing or trie, not {structure:?}"
                )));
            }
        };
        let mut options = SaveOptions::default();
        options.format = Some(format);
        options.kenlm.probability_bits = self.probability_bits;
        options.kenlm.backoff_bits = self.backoff_bits;
        options.kenlm.pointer_bits = self.pointer_bits;
        options.kenlm.omit_words = self.omit_words;
        Ok(options)
    }
}

fn convert(arpa: &Path, output: &Path, options: &SaveOptions, job: &JobContext) -> Result<()> {
    let model = LanguageModel::open_in(arpa, &OpenOptions::default(), job)?;
    model.save_in(output, options, job)
}

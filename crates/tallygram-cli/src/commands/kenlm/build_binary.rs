use std::path::PathBuf;

use clap::Args;
use tallygram::lm::{OutputFormat, SaveOptions};
use tallygram::{Error, Result};

use crate::flags::Preparation;
use crate::terminal::console::Console;

/// Turn an ARPA file into a KenLM binary. It is always a probing one, even if a trie is asked for
#[derive(Args)]
#[command(args_override_self = true)]
pub struct BuildBinary {
    /// The structure if wanted, then the ARPA file, then the output
    #[arg(value_name = "[probing|trie] ARPA OUT", required = true)]
    arguments: Vec<PathBuf>,
    /// A trie's quantisation and pointer compression, which a probing file has not
    #[arg(short = 'q', visible_short_aliases = ['b', 'a'], value_name = "BITS")]
    trie_bits: Option<u8>,
    /// Tuning; accepted, and not needed
    #[arg(short = 'T', visible_short_aliases = ['S', 'w', 'p', 't', 'm'], value_name = "VALUE")]
    tuning: Option<String>,
    /// Allow a model without <s> or </s>, which is always done
    #[arg(short = 's')]
    no_markers: bool,
    #[arg(short = 'u', hide = true, allow_negative_numbers = true, default_value_t = -100.0)]
    unknown: f32,
    #[arg(short = 'i', hide = true)]
    allow_positive: bool,
    #[arg(short = 'v', hide = true)]
    no_words: bool,
    #[arg(short = 'r', hide = true)]
    rest_costs: Option<String>,
    /// Here `-q` is KenLM's, so this stands in for the general flag.
    #[arg(long, hide = true)]
    quiet: bool,
}

impl BuildBinary {
    pub fn run(self, console: &Console) -> Result<()> {
        let (structure, arpa, output) = match &self.arguments[..] {
            [arpa, output] => ("probing", arpa, output),
            [structure, arpa, output] => (structure.to_str().unwrap_or_default(), arpa, output),
            _ => {
                return Err(Error::Setting(
                    "name the ARPA file and then the output".into(),
                ));
            }
        };
        super::refuse([
            ("-u", self.unknown != -100.0),
            ("-i", self.allow_positive),
            ("-v", self.no_words),
            ("-r", self.rest_costs.is_some()),
            (
                "-q, -b or -a on a probing file",
                self.trie_bits.is_some() && structure != "trie",
            ),
        ])?;
        match structure {
            "probing" => {}
            "trie" => console.warn(
                "writing a probing file, not a trie, so -q, -b and -a have no effect: KenLM loads it in the same way, and it is larger, exact and faster",
            ),
            other => return Err(Error::Setting(format!("the structure is probing or trie, not {other:?}"))),
        }
        tallygram::check_output(output, [arpa])?;
        let mut options = SaveOptions::default();
        options.format = Some(OutputFormat::Kenlm);
        options.monitor = console.monitor();
        let outcome = Preparation::default()
            .open(arpa, console)
            .and_then(|model| model.save_with(output, &options));
        console.last_word(if outcome.is_ok() { "SUCCESS" } else { "ERROR" });
        outcome
    }
}

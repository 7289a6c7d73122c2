use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::lm::{LanguageModel, OutputFormat};

use crate::console::Console;
use crate::flags::{Preparation, one_of, output_path};

/// Turn an ARPA file into a native model, or back
#[derive(Args)]
pub struct Convert {
    /// A native model or an ARPA file; for ARPA, give --tokenizer and --case as in training
    model: PathBuf,
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL", value_parser = output_path)]
    output: PathBuf,
    /// The format to write [default: arpa for a name such as x.arpa or x.arpa.gz, otherwise native]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = one_of::<OutputFormat>(OutputFormat::NAMES))]
    to: Option<OutputFormat>,
    /// The ARPA file's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    preparation: Preparation,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result<()> {
        tallygram::check_output(&self.output, [&self.model])?;
        let mut options = self.preparation.open_options(console);
        options.encoding = self.encoding;
        super::save(LanguageModel::open_with(&self.model, &options)?, &self.output, self.to, console)
    }
}

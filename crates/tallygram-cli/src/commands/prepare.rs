//! `tallygram prepare`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tallygram::corpus::{PrepareOptions, prepare, write_prepared};
use tallygram::{JobContext, Model, Result};

use crate::flags::{Opening, Texts, parse_output_path};
use crate::terminal::{Console, STANDARD_OUTPUT, print, printable, write_json_line};

/// Print text as a language model would see it, a sentence on each line
#[derive(Args)]
pub struct Prepare {
    /// Prepare it as this model does
    #[arg(long = "as", value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Write the lines to this file; add .gz, .zst, .xz or .bz2 if wanted
    #[arg(short, long, value_name = "FILE", value_parser = parse_output_path)]
    output: Option<PathBuf>,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    texts: Texts,
}

impl Prepare {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let dataset = self.texts.open(console)?;
        let options = self.options(job)?;
        if let Some(path) = &self.output {
            let inputs = self.opening.files().chain(self.model.as_deref());
            tallygram::check_output(path, inputs)?;
            let summary = write_prepared(&dataset, &options, path, job)?;
            if console.json && path.is_file() {
                return print(|out| write_json_line(out, &summary));
            }
            let count = summary.sentences;
            let noun = if count == 1 { "sentence" } else { "sentences" };
            console.note(&format!("wrote {count} {noun} to {}", path.display()));
            return Ok(());
        }

        // A file gets the very words, to be trained on. A pipe may well end in a terminal.
        let is_file = std::fs::metadata(STANDARD_OUTPUT).is_ok_and(|found| found.is_file());
        let is_json = console.json;
        let write_line = |out: &mut dyn Write, line: &str| -> io::Result<()> {
            match (is_json, is_file) {
                (true, _) => write_json_line(out, &json!({ "text": line })),
                (false, true) => writeln!(out, "{line}"),
                (false, false) => writeln!(out, "{}", printable(line)),
            }
        };
        let print_lines =
            |lines: &str| print(|out| lines.lines().try_for_each(|line| write_line(out, line)));
        let job = job.clone().with_monitor(console.streaming_monitor());
        prepare(&dataset, &options, print_lines, &job)?;
        Ok(())
    }

    fn options(&self, job: &JobContext) -> Result<PrepareOptions> {
        let given = self.opening.open_options()?;
        if let Some(path) = &self.model {
            let model = Model::open_in(path, &given, job)?;
            return Ok(PrepareOptions::of_model(&model));
        }
        let mut options = PrepareOptions::default();
        options.tokenizer = given.applied_to(&options.tokenizer);
        Ok(options)
    }
}

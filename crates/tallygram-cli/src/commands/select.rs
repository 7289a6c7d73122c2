//! `tallygram select`.

use std::path::PathBuf;

use clap::Args;
use tallygram::corpus::{SelectOptions, select_in};
use tallygram::input::{Dataset, ReadOptions};
use tallygram::{JobContext, Result};

use crate::flags::{Keeping, Preparation, Texts};
use crate::terminal::Console;
use crate::terminal::numbers::part_of;
use crate::terminal::table::write_facts;

/// Keep the rows that are most like a sample, by cross-entropy difference
#[derive(Args)]
pub struct Select {
    /// The sample; may be repeated
    #[arg(long, value_name = "DATA", required = true)]
    like: Vec<PathBuf>,
    /// The column of the sample's text [default: recognised]
    #[arg(long, value_name = "COL")]
    like_text: Vec<String>,
    /// The share of the rows to keep
    #[arg(long, value_name = "F", default_value_t = SelectOptions::default().fraction)]
    fraction: f64,
    /// The order of the language models
    #[arg(long, value_name = "N", default_value_t = SelectOptions::default().order)]
    order: usize,
    #[command(flatten)]
    keeping: Keeping,
    /// Add the scores to the rows
    #[arg(long)]
    scores: bool,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    texts: Texts,
}

impl Select {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        let pool = self.texts.open(console)?;
        let sample = self.open_sample()?;
        let output = &self.keeping.output;
        // Only a file can overwrite the tokenizer's, and the output may be a folder.
        if output.is_file() {
            tallygram::check_output(output, self.preparation.file())?;
        }
        let summary = select_in(&pool, &sample, output, &self.options(seed)?, job)?;
        let facts = [
            ("rows in", summary.rows_in.to_string()),
            ("rows out", part_of(summary.rows_out, summary.rows_in)),
            (
                "highest difference kept",
                format!("{:.4}", summary.threshold),
            ),
        ];
        self.keeping
            .summarize(console, &summary, |out| write_facts(out, &facts))
    }

    fn open_sample(&self) -> Result<Dataset> {
        let mut options = ReadOptions::default();
        options.columns.text.clone_from(&self.like_text);
        Dataset::open(&self.like, options)
    }

    fn options(&self, seed: u64) -> Result<SelectOptions> {
        let mut options = SelectOptions::default();
        options.fraction = self.fraction;
        options.order = self.order;
        options.tokenizer = self.preparation.applied_to(&options.tokenizer)?;
        options.scores = self.scores;
        options.seed = seed;
        options.write = self.keeping.options();
        Ok(options)
    }
}

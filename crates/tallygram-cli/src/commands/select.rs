use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::corpus::{SelectOptions, select};
use tallygram::input::{Dataset, ReadOptions};

use crate::flags::{Keeping, Preparation, Texts};
use crate::terminal::console::Console;
use crate::terminal::table::{part_of, write_facts};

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
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    texts: Texts,
}

impl Select {
    pub fn run(self, console: &Console, seed: u64) -> Result<()> {
        let pool = self.texts.open(console)?;
        let mut reading = ReadOptions::default();
        reading.columns.text = self.like_text;
        let sample = Dataset::open(&self.like, reading)?.with_monitor(console.monitor());
        tallygram::check_output(
            &self.keeping.output,
            sample.files().chain(self.preparation.file()),
        )?;
        let mut options = SelectOptions::default();
        options.fraction = self.fraction;
        options.order = self.order;
        options.tokenizer = self.preparation.over(&options.tokenizer)?;
        options.scores = self.keeping.scores;
        options.seed = seed;
        options.write = self.keeping.options();
        let summary = select(&pool, &sample, &self.keeping.output, &options)?;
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
}

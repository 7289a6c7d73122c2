//! `tallygram dedup`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use tallygram::corpus::{DedupOptions, DedupSummary, dedup};
use tallygram::{JobContext, Result};

use crate::flags::{Comparing, Keeping, Limits, Texts, parse_output_path};
use crate::terminal::Console;
use crate::terminal::numbers::part_of;
use crate::terminal::table::write_facts;

/// Keep the first of rows whose texts are equal, or nearly so, across all files
#[derive(Args)]
pub struct Dedup {
    #[command(flatten)]
    keeping: Keeping,
    /// Also drop a text that shares at least this much of its word 5-grams with a kept one (Jaccard), such as 0.8
    #[arg(long, value_name = "S")]
    similarity: Option<f64>,
    /// Compare lines, and cut those that came before out of each text; a row with none left is dropped
    #[arg(long)]
    lines: bool,
    /// Write the other rows here, with the number of the kept one as duplicate_of
    #[arg(long, value_name = "OUT", value_parser = parse_output_path)]
    rejected: Option<PathBuf>,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    texts: Texts,
}

impl Dedup {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let dataset = self.texts.open(console)?;
        for output in [&self.keeping.output].into_iter().chain(&self.rejected) {
            if output.is_file() {
                tallygram::check_output(output, self.comparing.file())?;
            }
        }
        let mut options = DedupOptions::default();
        options.similarity = self.similarity;
        options.lines = self.lines;
        options.tokenizer = self.comparing.tokenizer(self.similarity.is_some())?;
        options.rejected = self.rejected;
        options.write = self.keeping.options();
        let job = self.limits.applied_to(job);
        let summary = dedup(&dataset, &self.keeping.output, &options, &job)?;
        self.keeping
            .summarize(console, &summary, |out| write_summary(out, &summary))
    }
}

fn write_summary(out: &mut dyn Write, summary: &DedupSummary) -> io::Result<()> {
    let mut facts = vec![
        ("rows in", summary.rows_in.to_string()),
        ("rows out", part_of(summary.rows_out, summary.rows_in)),
    ];
    if let (Some(lines_in), Some(lines_out)) = (summary.lines_in, summary.lines_out) {
        facts.push(("lines in", lines_in.to_string()));
        facts.push(("lines out", part_of(lines_out, lines_in)));
    }
    if summary.shards > 1 {
        facts.push(("shards", summary.shards.to_string()));
    }
    write_facts(out, &facts)
}

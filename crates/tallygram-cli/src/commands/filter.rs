//! `tallygram filter`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use tallygram::corpus::{ConditionSummary, FilterOptions, FilterSummary, filter_in};
use tallygram::{JobContext, Result};

use crate::flags::{Conditions, Holding, Keeping, Texts, parse_output_path};
use crate::terminal::Console;
use crate::terminal::numbers::{part_of, significant};
use crate::terminal::table::{TextTable, write_facts};

/// The percentages at which each condition's scores are shown.
const QUANTILES: [u32; 5] = [5, 25, 50, 75, 95];

/// Keep the rows that pass every condition; a folder of shards gives a folder, and a rerun resumes it
#[derive(Args)]
pub struct Filter {
    #[command(flatten)]
    keeping: Keeping,
    /// Add the scores to the rows
    #[arg(long)]
    scores: bool,
    /// Write the other rows here, with the reason
    #[arg(long, value_name = "OUT", value_parser = parse_output_path)]
    rejected: Option<PathBuf>,
    #[command(flatten)]
    holding: Holding,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    texts: Texts,
}

impl Filter {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let dataset = self.texts.open(console)?;
        // The library guards the data, and does not know which files the models came from.
        for output in [&self.keeping.output].into_iter().chain(&self.rejected) {
            if output.is_file() {
                tallygram::check_output(output, self.conditions.files())?;
            }
        }
        let mut options = FilterOptions::default();
        options.rejected = self.rejected;
        options.scores = self.scores;
        options.write = self.keeping.options();
        let conditions = self.conditions.open(self.holding, job)?;
        let summary = filter_in(&dataset, &conditions, &self.keeping.output, &options, job)?;
        self.keeping
            .summarize(console, &summary, |out| write_summary(out, &summary))
    }
}

fn write_summary(out: &mut dyn Write, summary: &FilterSummary) -> io::Result<()> {
    let mut facts = vec![
        ("rows in", summary.rows_in.to_string()),
        ("rows out", part_of(summary.rows_out, summary.rows_in)),
    ];
    let skipped = summary.shards_skipped;
    if summary.shards > 1 || skipped > 0 {
        let shards = format!(
            "{}, of which {skipped} were finished before",
            summary.shards
        );
        facts.push(("shards", shards));
    }
    write_facts(out, &facts)?;
    writeln!(
        out,
        "\nEach condition, with the quantiles of its score over the rows that reached it:"
    )?;
    conditions_table(&summary.conditions).write(out)?;
    for (min, max) in summary
        .conditions
        .iter()
        .filter_map(|condition| condition.thresholds)
    {
        writeln!(
            out,
            "\nTo fix the thresholds that were found, pass --perplexity MODEL {min} {max}"
        )?;
    }
    Ok(())
}

fn conditions_table(conditions: &[ConditionSummary]) -> TextTable {
    let mut header = vec!["passes".to_owned(), "removed".to_owned()];
    header.extend(QUANTILES.map(|percent| format!("{percent}%")));
    let mut table = TextTable::new(1);
    table.add_row(header);
    for summary in conditions {
        let mut row = vec![
            summary.condition.clone(),
            part_of(summary.removed, summary.rows),
        ];
        for percent in QUANTILES {
            if let Some(&score) = summary.quantiles.get(&percent) {
                row.push(significant(score));
            }
        }
        table.add_row(row);
    }
    table
}

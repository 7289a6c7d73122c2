use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::corpus::{FilterOptions, FilterSummary, filter};

use crate::flags::{Conditions, Keeping, Texts, output_path};
use crate::terminal::console::Console;
use crate::terminal::table::{part_of, significant, write_facts, write_table};

/// Keep the rows that pass every condition; a folder of shards gives a folder, and a rerun resumes it
#[derive(Args)]
pub struct Filter {
    #[command(flatten)]
    keeping: Keeping,
    /// Write the other rows here, with the reason
    #[arg(long, value_name = "OUT", value_parser = output_path)]
    rejected: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    texts: Texts,
}

impl Filter {
    pub fn run(self, console: &Console) -> Result<()> {
        let dataset = self.texts.open(console)?;
        for output in [&self.keeping.output]
            .into_iter()
            .chain(&self.rejected)
            .filter(|output| output.is_file())
        {
            tallygram::check_output(output, self.conditions.files())?;
        }
        let mut options = FilterOptions::default();
        options.rejected = self.rejected;
        options.scores = self.keeping.scores;
        options.write = self.keeping.options();
        let summary = filter(
            &dataset,
            &self.conditions.open(console)?,
            &self.keeping.output,
            &options,
        )?;
        self.keeping
            .summarize(console, &summary, |out| describe(&summary, out))
    }
}

fn describe(summary: &FilterSummary, out: &mut dyn Write) -> io::Result<()> {
    let mut facts = vec![
        ("rows in", summary.rows_in.to_string()),
        ("rows out", part_of(summary.rows_out, summary.rows_in)),
    ];
    if summary.shards > 1 || summary.shards_skipped > 0 {
        facts.push((
            "shards",
            format!(
                "{}, of which {} were finished before",
                summary.shards, summary.shards_skipped
            ),
        ));
    }
    write_facts(out, &facts)?;
    writeln!(
        out,
        "\nEach condition, with the quantiles of its score over the rows that reached it:"
    )?;
    let shown = [5, 25, 50, 75, 95];
    let mut rows = vec![
        ["passes", "removed"]
            .map(String::from)
            .into_iter()
            .chain(shown.map(|percent| format!("{percent}%")))
            .collect(),
    ];
    rows.extend(summary.conditions.iter().map(|own| {
        let quantiles = shown
            .iter()
            .filter_map(|percent| own.quantiles.get(percent))
            .map(|&score| significant(score));
        [own.condition.clone(), part_of(own.removed, own.rows)]
            .into_iter()
            .chain(quantiles)
            .collect()
    }));
    write_table(out, 1, &rows)
}

//! `tallygram count`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use tallygram::corpus::{CountOptions, NgramCounts, Rank, WriteOptions, count};
use tallygram::{JobContext, Result};

use crate::flags::{Limits, Preparation, Prose, Texts, one_of, parse_output_path, parse_range};
use crate::terminal::{Console, STANDARD_OUTPUT, print, printable, write_json_line};

/// List a text's n-grams with their counts, its collocations, or what sets its groups apart
#[derive(Args)]
pub struct Count {
    /// The lengths of the n-grams, such as 2 or 1-3 [default: 1, or 2 with --rank]
    #[arg(long, alias = "order", value_name = "RANGE", value_parser = parse_range)]
    orders: Option<RangeInclusive<usize>>,
    /// List only the n-grams that occur at least N times
    #[arg(long, value_name = "N", default_value_t = CountOptions::default().min_count)]
    min_count: u64,
    /// List only the first K, of each group with --by
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Put no <s> and </s> around lines
    #[arg(long)]
    no_boundaries: bool,
    /// List pairs of words by pointwise mutual information, or by their log-likelihood ratio
    #[arg(long, ignore_case = true, value_parser = one_of::<Rank>(Rank::NAMES))]
    rank: Option<Rank>,
    /// For each value of this column, list the n-grams that set its rows apart from the others
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// The column that says how many times each row counts
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// Write a table: .csv, .tsv, .xlsx, .jsonl, .json or .parquet; any other name gets the lines that would be printed. Then .gz, .zst, .xz or .bz2 if wanted
    #[arg(short, long, value_name = "FILE", value_parser = parse_output_path)]
    output: Option<PathBuf>,
    /// In CSV and TSV, leave text as it is even where a spreadsheet would run it as a formula
    #[arg(long, requires = "output")]
    no_escape: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    prose: Prose,
    #[command(flatten)]
    texts: Texts,
}

impl Count {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let job = self.limits.applied_to(job);
        let dataset = self.texts.open(console)?;
        if let Some(path) = &self.output {
            let inputs = dataset.files().chain(self.preparation.file());
            tallygram::check_output(path, inputs.chain(self.prose.alphabet.as_deref()))?;
        }
        let counts = count(&dataset, &self.options()?, &job)?;
        let Some(path) = &self.output else {
            let job = job.with_monitor(console.streaming_monitor());
            return print_counts(&counts, console, &job);
        };
        let mut options = WriteOptions::default();
        options.escape_formulas = !self.no_escape;
        counts.save(path, &options, &job)?;
        let noun = if counts.len() == 1 { "row" } else { "rows" };
        console.note(&format!(
            "wrote {} {noun} to {}",
            counts.len(),
            path.display()
        ));
        Ok(())
    }

    fn options(&self) -> Result<CountOptions> {
        let mut options = CountOptions::default();
        options.orders.clone_from(&self.orders);
        options.min_count = self.min_count;
        options.top = self.top;
        options.boundaries = !self.no_boundaries;
        options.rank = self.rank;
        options.by.clone_from(&self.by);
        options.weight.clone_from(&self.weight);
        options.tokenizer = self.preparation.applied_to(&options.tokenizer)?;
        options.tokenizer = self.prose.applied_to(&options.tokenizer)?;
        Ok(options)
    }
}

fn print_counts(counts: &NgramCounts, console: &Console, job: &JobContext) -> Result<()> {
    if console.json {
        return print(|out| {
            counts
                .iter()
                .try_for_each(|ngram| write_json_line(out, &ngram))
        });
    }
    // A file gets the very words, to be trained on. A pipe may well end in a terminal.
    let is_file = std::fs::metadata(STANDARD_OUTPUT).is_ok_and(|found| found.is_file());
    counts.for_each_text(job, |lines| {
        let shown = if is_file {
            lines
        } else {
            printable_cells(&lines)
        };
        print(|out| out.write_all(shown.as_bytes()))
    })
}

/// `lines` with all control characters spelled out, but for the tabs and line ends.
fn printable_cells(lines: &str) -> String {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n');
    let mut shown = String::with_capacity(lines.len());
    for line in lines.split_inclusive('\n') {
        if line.bytes().all(is_plain) {
            shown += line;
            continue;
        }
        let cells = line.trim_end_matches('\n').split('\t');
        shown += &cells.map(printable).collect::<Vec<_>>().join("\t");
        shown.push('\n');
    }
    shown
}

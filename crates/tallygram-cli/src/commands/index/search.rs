//! `tallygram search`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use tallygram::index::{Found, Index, SearchOptions};
use tallygram::input::{Dataset, Format, ReadOptions};
use tallygram::{JobContext, Result};
use unicode_width::UnicodeWidthStr;

use crate::flags::{Holding, READING, STANDARD_INPUT};
use crate::terminal::table::TextTable;
use crate::terminal::{Console, print, printable, write_json_line};

/// Show how often and where a phrase occurs in an indexed corpus
#[derive(Args)]
pub struct Search {
    /// What `tallygram index` wrote
    index: PathBuf,
    /// The phrase; <s> before it ties it to a row's start, and </s> after it to a row's end [default: one on each line of standard input]
    text: Vec<String>,
    /// How many places to show, from the corpus's start; 0 only counts
    #[arg(long, value_name = "K", default_value_t = SearchOptions::default().top)]
    top: usize,
    /// How many tokens to show on each side of a match
    #[arg(long, value_name = "N", default_value_t = SearchOptions::default().context)]
    context: usize,
    #[command(flatten)]
    holding: Holding,
    /// The encoding of standard input, such as windows-1252 [default: UTF-8, or as a byte order mark says]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    encoding: Option<String>,
    /// Pass over lines that cannot be decoded, and report how many and where
    #[arg(long, help_heading = READING)]
    skip_bad_rows: bool,
}

impl Search {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let index = Index::open_in(&self.index, &self.holding.open_options(), job)?;
        let mut options = SearchOptions::default();
        options.top = self.top;
        options.context = self.context;
        if !self.text.is_empty() {
            let found = index.search(&self.text.join(" "), options);
            return console.result(&found, |out| write_found(out, &found));
        }

        let phrases = self.phrases(console)?;
        let write_block = |out: &mut dyn Write, block: &[Found]| {
            for found in block {
                if console.json {
                    write_json_line(out, found)?;
                } else {
                    write_found(out, found)?;
                }
            }
            Ok(())
        };
        let job = job.clone().with_monitor(console.streaming_monitor());
        let print_block = |block: &[Found]| print(|out| write_block(out, block));
        index.search_rows(&phrases, options, print_block, &job)
    }

    /// The lines of standard input, which are phrases however much they look like a table.
    fn phrases(self, console: &Console) -> Result<Dataset> {
        if io::stdin().is_terminal() {
            console.note("reading what you type, a phrase on each line; Ctrl-D ends it");
        }
        let mut options = ReadOptions::default();
        options.format = Some(Format::Text);
        options.encoding = self.encoding;
        options.skip_bad_rows = self.skip_bad_rows;
        Dataset::open([STANDARD_INPUT], options)
    }
}

/// The count, and then the places, indented and with the matches beneath one another.
fn write_found(out: &mut dyn Write, found: &Found) -> io::Result<()> {
    writeln!(out, "{}", found.count)?;
    if found.matches.is_empty() {
        return Ok(());
    }
    let width_of = |text: &str| printable(text).width();
    let widths = found.matches.iter().map(|place| width_of(&place.before));
    let widest = widths.max().unwrap_or(0);
    let mut table = TextTable::new(4);
    for place in &found.matches {
        let padding = " ".repeat(widest - width_of(&place.before));
        table.add_row([
            format!("  {}:{}", place.file, place.row),
            padding + &place.before,
            place.matched.clone(),
            place.after.clone(),
        ]);
    }
    table.write(out)
}

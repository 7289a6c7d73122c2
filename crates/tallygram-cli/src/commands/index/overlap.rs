//! `tallygram overlap`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use tallygram::corpus::write_overlap;
use tallygram::index::{self, Index, OverlapOptions};
use tallygram::{JobContext, Result};

use crate::flags::{Annotation, Holding, Texts};
use crate::terminal::table::StreamedTable;
use crate::terminal::{Console, numbers, print, write_json_line};

const HEADER: [&str; 5] = [
    "tokens",
    "longest match",
    "covered",
    "match row",
    "match file",
];

/// Show how much of each row is in an indexed corpus
#[derive(Args)]
pub struct Overlap {
    /// What `tallygram index` wrote; the rows are prepared as its text was
    index: PathBuf,
    /// How many tokens a shared run needs to count as covered
    #[arg(long, value_name = "N", default_value_t = OverlapOptions::default().order)]
    order: usize,
    #[command(flatten)]
    annotation: Annotation,
    #[command(flatten)]
    holding: Holding,
    #[command(flatten)]
    texts: Texts,
}

impl Overlap {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let index = Index::open_in(&self.index, &self.holding.open_options(), job)?;
        let mut options = OverlapOptions::default();
        options.order = self.order;
        let dataset = self.texts.open(console)?;
        if let Some(path) = &self.annotation.output {
            let indexes = [self.index.as_path()];
            return self.annotation.write(path, &indexes, console, |writing| {
                write_overlap(&index, &dataset, options, path, writing, job)
            });
        }

        let mut table = StreamedTable::new(&HEADER, 0);
        let mut write_block = |out: &mut dyn Write, block: &[index::Overlap]| {
            for overlap in block {
                if console.json {
                    write_json_line(out, overlap)?;
                } else {
                    table.write_row(out, &cells(overlap))?;
                }
            }
            Ok(())
        };
        let job = job.clone().with_monitor(console.streaming_monitor());
        let print_block = |block: &[index::Overlap]| print(|out| write_block(out, block));
        index.overlap_rows(&dataset, options, print_block, &job)
    }
}

fn cells(overlap: &index::Overlap) -> [String; HEADER.len()] {
    let row = overlap.match_row.map(|row| row.to_string());
    [
        overlap.tokens.to_string(),
        overlap.longest_match.to_string(),
        numbers::probability(overlap.covered),
        row.unwrap_or_default(),
        overlap.match_file.clone().unwrap_or_default(),
    ]
}

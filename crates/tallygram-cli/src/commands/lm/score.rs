//! `tallygram lm score`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;
use tallygram::corpus::write_scores_in;
use tallygram::{JobContext, Result, lm};

use crate::flags::{Annotation, Scoring, Texts};
use crate::terminal::table::StreamedTable;
use crate::terminal::{Console, numbers, print, write_json_line};

const HEADER: [&str; 4] = ["log10 probability", "tokens", "oovs", "perplexity"];

/// Give each row of the input its probability
#[derive(Args)]
pub struct Score {
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    annotation: Annotation,
    #[command(flatten)]
    texts: Texts,
}

impl Score {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = self.scoring.open(job)?;
        let options = self.scoring.options();
        let dataset = self.texts.open(console)?;
        if let Some(path) = &self.annotation.output {
            let models: Vec<_> = self
                .scoring
                .opening
                .files()
                .chain([self.scoring.model.as_path()])
                .collect();
            return self.annotation.write(path, &models, console, |writing| {
                write_scores_in(&model, &dataset, options, path, writing, job)
            });
        }

        let mut printer = ScorePrinter {
            is_json: console.json,
            table: StreamedTable::new(&HEADER, 0),
        };
        let job = job.clone().with_monitor(console.streaming_monitor());
        let print_block = |block: &[lm::Score]| print(|out| printer.write(out, block));
        model.score_rows_in(&dataset, options, print_block, &job)
    }
}

/// Writes a line for each score.
struct ScorePrinter {
    is_json: bool,
    table: StreamedTable,
}

impl ScorePrinter {
    fn write(&mut self, out: &mut dyn Write, scores: &[lm::Score]) -> io::Result<()> {
        for score in scores {
            let row = ScoreRow {
                log10_probability: score.log10_probability,
                tokens: score.tokens,
                oovs: score.oovs,
                perplexity: score.perplexity(),
            };
            if self.is_json {
                write_json_line(out, &row)?;
            } else {
                self.table.write_row(out, &row.cells())?;
            }
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct ScoreRow {
    log10_probability: f64,
    tokens: u64,
    oovs: u64,
    perplexity: f64,
}

impl ScoreRow {
    fn cells(&self) -> [String; HEADER.len()] {
        [
            format!("{:.4}", self.log10_probability),
            self.tokens.to_string(),
            self.oovs.to_string(),
            numbers::two_decimals(self.perplexity),
        ]
    }
}

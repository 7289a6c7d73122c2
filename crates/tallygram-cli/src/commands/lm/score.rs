use clap::Args;
use serde::Serialize;
use tallygram::Result;
use tallygram::corpus::write_scores;

use crate::flags::{Annotation, Scoring, Texts};
use crate::terminal::console::{Console, json_line, print};
use crate::terminal::table::Streamed;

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

#[derive(Serialize)]
struct Row {
    log10_probability: f64,
    tokens: u64,
    oovs: u64,
    perplexity: f64,
}

impl Score {
    pub fn run(self, console: &Console) -> Result<()> {
        let (model, options) = self.scoring.open(console)?;
        if let Some(path) = &self.annotation.output {
            let dataset = self.texts.open(console)?;
            return self
                .annotation
                .write(path, &[&self.scoring.model], console, |write| {
                    write_scores(&model, &dataset, options, path, write)
                });
        }
        let dataset = self.texts.open(&console.for_streaming())?;
        let mut table = Streamed::new(
            ["log10 probability", "tokens", "oovs", "perplexity"].map(|name| (name.to_owned(), 0)),
            false,
        );
        model.score_rows(&dataset, options, |scores| {
            print(|out| {
                scores.iter().try_for_each(|score| {
                    let (log10_probability, tokens, oovs, perplexity) = (
                        score.log10_probability,
                        score.tokens,
                        score.oovs,
                        score.perplexity(),
                    );
                    if console.json {
                        return json_line(
                            out,
                            &Row {
                                log10_probability,
                                tokens,
                                oovs,
                                perplexity,
                            },
                        );
                    }
                    table.row(
                        out,
                        &[
                            format!("{log10_probability:.4}"),
                            tokens.to_string(),
                            oovs.to_string(),
                            format!("{perplexity:.2}"),
                        ],
                    )
                })
            })
        })
    }
}

//! `tallygram lm eval`.

use clap::Args;
use serde_json::json;
use tallygram::evaluate::perplexity_in;
use tallygram::{JobContext, Result};

use crate::flags::{Scoring, Texts};
use crate::terminal::table::write_facts;
use crate::terminal::{Console, numbers};

/// Measure a language model's perplexity on text that it was not trained on
#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    scoring: Scoring,
    /// Take a blank line as an empty sentence, as KenLM does
    #[arg(long)]
    keep_blank_lines: bool,
    #[command(flatten)]
    texts: Texts,
}

impl Eval {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = self.scoring.open(job)?;
        let dataset = self.texts.open(console)?;
        let mut options = self.scoring.options();
        options.keep_blank_lines = self.keep_blank_lines;
        let total = perplexity_in(&model, &dataset, options, job)?;

        let perplexity = total.perplexity();
        let without_oovs = total.perplexity_excluding_oovs();
        let fields = json!({
            "perplexity": perplexity,
            "perplexity_excluding_oovs": without_oovs,
            "log10_probability": total.log10_probability,
            "tokens": total.tokens,
            "oovs": total.oovs,
            "sentences": total.sentences,
        });
        let facts = [
            ("perplexity", numbers::perplexity(perplexity)),
            ("without unknown words", numbers::perplexity(without_oovs)),
            ("tokens", total.tokens.to_string()),
            ("unknown words", numbers::part_of(total.oovs, total.tokens)),
            ("sentences", total.sentences.to_string()),
        ];
        console.result(&fields, |out| write_facts(out, &facts))
    }
}

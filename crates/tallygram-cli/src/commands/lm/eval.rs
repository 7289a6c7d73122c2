use clap::Args;
use serde_json::json;
use tallygram::Result;
use tallygram::evaluate::perplexity;

use crate::flags::{Scoring, Texts};
use crate::terminal::console::Console;
use crate::terminal::table::{self, part_of, write_facts};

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
    pub fn run(self, console: &Console) -> Result<()> {
        let (model, mut options) = self.scoring.open(console)?;
        options.keep_blank_lines = self.keep_blank_lines;
        let total = perplexity(&model, &self.texts.open(console)?, options)?;
        let fields = json!({
            "perplexity": total.perplexity(),
            "perplexity_excluding_oovs": total.perplexity_excluding_oovs(),
            "log10_probability": total.log10_probability,
            "tokens": total.tokens,
            "oovs": total.oovs,
            "sentences": total.sentences,
        });
        let facts = [
            ("perplexity", table::perplexity(total.perplexity())),
            (
                "without unknown words",
                table::perplexity(total.perplexity_excluding_oovs()),
            ),
            ("tokens", total.tokens.to_string()),
            ("unknown words", part_of(total.oovs, total.tokens)),
            ("sentences", total.sentences.to_string()),
        ];
        console.result(&fields, |out| write_facts(out, &facts))
    }
}

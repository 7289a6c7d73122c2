//! An index as a language model, for `explain`, `lm next` and `lm generate`.

use clap::Args;
use serde_json::json;
use tallygram::index::{ChainOptions, CountedFactor, Index};
use tallygram::{Error, Model, Result, Setting};

use crate::terminal::Console;
use crate::terminal::numbers::{power_of_ten, significant};
use crate::terminal::table::TextTable;

/// Of a longer history, only so many tokens are shown.
const MOST_TOKENS_SHOWN: usize = 6;

/// How long a history an index may use.
#[derive(Args, Clone, Copy)]
pub struct Histories {
    /// For an index: use at most N - 1 tokens of history [default: as many as occur]
    #[arg(long, value_name = "N")]
    order: Option<usize>,
}

impl Histories {
    /// Fails if an order is asked of anything but an index.
    pub fn check(self, model: &Model) -> Result<()> {
        if self.order.is_none() || matches!(model, Model::Index(_)) {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "{} is only for an index; a model keeps the order that it was trained with",
            Setting::Order
        )))
    }

    pub fn options(self) -> ChainOptions {
        let mut options = ChainOptions::default();
        options.order = self.order;
        options
    }

    /// Each word's factor in the chain rule.
    pub fn explain(
        self,
        index: &Index,
        text: &str,
        boundaries: bool,
        console: &Console,
    ) -> Result<()> {
        let mut options = self.options();
        options.boundaries = boundaries;
        let factors = index.explain(text, options)?;
        let result = json!({
            "log10_probability": factors.last().map_or(0.0, |last| last.log10_product),
            "factors": factors,
        });
        console.result(&result, |out| factors_table(&factors).write(out))
    }

    /// The commonest words after `text` that start with `prefix`.
    pub fn next(
        self,
        index: &Index,
        text: &str,
        prefix: &str,
        top: usize,
        console: &Console,
    ) -> Result<()> {
        let counts = index.completions(text, prefix, top, self.options())?;
        let history = match &counts.history[..] {
            [] => "no history".to_owned(),
            tokens => format!("\"{}\"", tokens.join(" ")),
        };
        if !console.json {
            console.note(&format!(
                "using {history}, with a count of {}",
                counts.history_count
            ));
        }
        let mut table = TextTable::new(2);
        table.add_row(["word", "probability", "count"]);
        for next in &counts.next {
            let probability = significant(next.probability);
            table.add_row([next.word.to_owned(), probability, next.count.to_string()]);
        }
        console.result(&counts, |out| table.write(out))
    }
}

fn factors_table(factors: &[CountedFactor]) -> TextTable {
    let mut table = TextTable::new(6);
    table.add_row([
        "word",
        "whole history",
        "history used",
        "counts",
        "probability",
        "running product",
    ]);
    let mut tokens = vec!["<s>"];
    for factor in factors {
        let remark = if factor.oov { " (unknown)" } else { "" };
        let whole = match (factor.whole_count, factor.whole_history_count) {
            (_, 0) => "never occurs".to_owned(),
            (0, all) => format!("0/{all} (stops here)"),
            (count, all) => format!("{count}/{all}"),
        };
        let shown = factor.history_length.min(MOST_TOKENS_SHOWN);
        let mut history = tokens[tokens.len() - shown..].join(" ");
        if shown < factor.history_length {
            history = format!("({} more) {history}", factor.history_length - shown);
        }
        table.add_row([
            format!("{}{remark}", factor.word),
            whole,
            history,
            format!("{}/{}", factor.count, factor.history_count),
            significant(factor.probability),
            power_of_ten(factor.log10_product),
        ]);
        tokens.push(&factor.word);
    }
    table
}

//! `tallygram lm next`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tallygram::{JobContext, Result};

use crate::flags::Opening;
use crate::terminal::Console;
use crate::terminal::numbers::{significant, value_heading};
use crate::terminal::table::TextTable;

/// List the likeliest next words
#[derive(Args)]
pub struct Next {
    /// A language model
    model: PathBuf,
    /// The start of a sentence
    text: Vec<String>,
    /// How many words to list
    #[arg(long, value_name = "K", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    #[command(flatten)]
    opening: Opening,
}

impl Next {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = self.opening.open(&self.model, job)?;
        let next_words = model.next_words(&self.text.join(" "), self.top as usize)?;
        let mut table = TextTable::new(2);
        table.add_row(["word", value_heading(&model)]);
        for next in &next_words {
            table.add_row([next.word.to_owned(), significant(next.probability)]);
        }
        console.result(&json!({ "next": next_words }), |out| table.write(out))
    }
}

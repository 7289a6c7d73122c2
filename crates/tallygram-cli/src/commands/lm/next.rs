//! `tallygram lm next`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tallygram::{JobContext, Model, Result};

use crate::commands::index::Histories;
use crate::flags::Opening;
use crate::terminal::Console;
use crate::terminal::numbers::{significant, value_heading};
use crate::terminal::table::TextTable;

/// List the likeliest next words
#[derive(Args)]
pub struct Next {
    /// A language model, or an index
    model: PathBuf,
    /// The start of a sentence
    text: Vec<String>,
    /// List only words that start so
    #[arg(long, value_name = "LETTERS")]
    prefix: Option<String>,
    /// How many words to list
    #[arg(long, value_name = "K", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    #[command(flatten)]
    histories: Histories,
    #[command(flatten)]
    opening: Opening,
}

impl Next {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = Model::open_in(&self.model, &self.opening.open_options()?, job)?;
        self.histories.check(&model)?;
        let text = self.text.join(" ");
        let top = self.top as usize;
        if let Model::Index(index) = &model {
            let prefix = self.prefix.as_deref().unwrap_or_default();
            return self.histories.next(index, &text, prefix, top, console);
        }
        let model = model.into_language_model(&self.model.to_string_lossy())?;
        let next_words = match &self.prefix {
            Some(prefix) => model.completions(&text, prefix, top)?,
            None => model.next_words(&text, top)?,
        };
        let mut table = TextTable::new(2);
        table.add_row(["word", value_heading(&model)]);
        for next in &next_words {
            table.add_row([next.word.to_owned(), significant(next.probability)]);
        }
        console.result(&json!({ "next": next_words }), |out| table.write(out))
    }
}

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tallygram::Result;

use crate::flags::Preparation;
use crate::terminal::console::Console;
use crate::terminal::table::{significant, write_table};

/// List the likeliest next words
#[derive(Args)]
pub struct Next {
    /// A language model
    model: PathBuf,
    /// The start of a sentence
    text: Vec<String>,
    /// How many words to list
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    #[command(flatten)]
    preparation: Preparation,
}

impl Next {
    pub fn run(self, console: &Console) -> Result<()> {
        let model = self.preparation.open(&self.model, console)?;
        let next = model.next_words(&self.text.join(" "), self.top as usize)?;
        let mut rows = vec![vec![
            "word".into(),
            (if model.is_normalized() {
                "probability"
            } else {
                "score"
            })
            .into(),
        ]];
        rows.extend(
            next.iter()
                .map(|next| vec![next.word.to_owned(), significant(next.probability)]),
        );
        console.result(&json!({ "next": next }), |out| write_table(out, 2, &rows))
    }
}

//! `tallygram lm generate`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tallygram::lm::GenerateOptions;
use tallygram::{JobContext, Model, Result};

use crate::commands::index::Histories;
use crate::flags::Opening;
use crate::terminal::{Console, print, printable, write_json_line};

/// Draw random sentences; --seed chooses which
#[derive(Args)]
pub struct Generate {
    /// A language model, or an index
    model: PathBuf,
    /// How each sentence starts
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// How many sentences to draw
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// Below 1 favours likely words, and 0 always takes the likeliest
    #[arg(long, value_name = "T", default_value_t = GenerateOptions::default().temperature)]
    temperature: f64,
    /// Draw only from the K likeliest words
    #[arg(long, value_name = "K")]
    top_k: Option<usize>,
    /// Draw only from the likeliest words that together have this share of the probability
    #[arg(long, value_name = "P", default_value_t = GenerateOptions::default().top_p)]
    top_p: f64,
    /// The most tokens to add to the prompt
    #[arg(long, value_name = "N", default_value_t = GenerateOptions::default().max_tokens)]
    max_tokens: usize,
    #[command(flatten)]
    histories: Histories,
    #[command(flatten)]
    opening: Opening,
}

impl Generate {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        let model = Model::open_in(&self.model, &self.opening.open_options()?, job)?;
        self.histories.check(&model)?;
        let mut options = GenerateOptions::default();
        options.prompt = self.prompt.unwrap_or_default();
        options.temperature = self.temperature;
        options.top_k = self.top_k;
        options.top_p = self.top_p;
        options.max_tokens = self.max_tokens;
        options.seed = seed;
        console.clear_progress();
        if let Model::Index(index) = &model {
            let sentences = index.generate(&options, self.histories.options(), job)?;
            return print_sentences(sentences.take(self.count), console);
        }
        let model = model.into_language_model(&self.model.to_string_lossy())?;
        print_sentences(model.generate_in(&options, job)?.take(self.count), console)
    }
}

fn print_sentences(
    sentences: impl Iterator<Item = Result<String>>,
    console: &Console,
) -> Result<()> {
    for sentence in sentences {
        let text = sentence?;
        if console.json {
            print(|out| write_json_line(out, &json!({ "text": text })))?;
        } else {
            print(|out| writeln!(out, "{}", printable(&text)))?;
        }
    }
    Ok(())
}

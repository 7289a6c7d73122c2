//! `tallygram info`.

use std::path::PathBuf;

use clap::Args;
use tallygram::{Error, JobContext, Model, Result};

use crate::flags::Holding;
use crate::terminal::description::ModelFacts;
use crate::terminal::{Console, printable};

/// Describe a model or an index
#[derive(Args)]
pub struct Info {
    /// A classifier or a language model: native, ARPA, KenLM or fastText; or an index
    model: PathBuf,
    /// Check every byte against the checksums, which is otherwise done only up to 64 MB
    #[arg(long)]
    verify: bool,
    /// List the vocabulary, a word on each line
    #[arg(long)]
    words: bool,
    #[command(flatten)]
    holding: Holding,
}

impl Info {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = Model::open_in(&self.model, &self.holding.open_options(), job)?;
        let mut facts = ModelFacts::new(&model.describe(), &self.model);
        facts.add("id", model.id());
        facts.add("format", model.format());
        if self.verify {
            model.verify()?;
            let has_checksums = model.format() == "tallygram";
            facts.add("verified", has_checksums);
            if !has_checksums {
                console.warn("this format has no checksums, so only its structure was checked");
            }
        }
        if self.words {
            return print_words(&self.vocabulary(&model)?, facts, console);
        }
        if let Model::Classifier(classifier) = &model {
            facts.add("strongest_features", classifier.strongest_features());
        }
        facts.print(console)
    }

    fn vocabulary(&self, model: &Model) -> Result<Vec<String>> {
        let only_hashes = || Error::Unusable {
            file: self.model.display().to_string(),
            problem: "this model keeps only hashes of its features, so they cannot be listed"
                .into(),
        };
        model.by_kind(
            |language_model| Ok(language_model.words()?.map(str::to_owned).collect()),
            |classifier| classifier.features().ok_or_else(only_hashes),
            |index| Ok(index.words().map(str::to_owned).collect()),
        )
    }
}

/// JSON has the words beside the facts, and text has only the words.
fn print_words(words: &[String], mut facts: ModelFacts, console: &Console) -> Result<()> {
    if console.json {
        facts.add("words", words);
    }
    console.result(&facts, |out| {
        for word in words {
            writeln!(out, "{}", printable(word))?;
        }
        Ok(())
    })
}

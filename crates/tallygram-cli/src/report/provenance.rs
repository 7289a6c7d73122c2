//! What a page is about: the models, the data and the settings.

use std::path::Path;

use askama::Template;
use tallygram::classify::{Classifier, TrainOptions};
use tallygram::input::Dataset;

use crate::terminal::description::ModelFacts;
use crate::terminal::printable;

/// How many of a dataset's files are named.
const MOST_FILES: usize = 5;

/// It has no time and nothing of the machine, so the same inputs give the same page.
#[derive(Default, Template)]
#[template(path = "provenance.html")]
pub struct Provenance {
    facts: Vec<(&'static str, String)>,
}

impl Provenance {
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.facts
            .push((name, printable(&value.to_string()).into_owned()));
        self
    }

    /// Likewise for a setting that may not have been given.
    pub fn with_optional(self, name: &'static str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    pub fn with_model(self, name: &'static str, classifier: &Classifier, path: &Path) -> Self {
        let mut description = classifier.describe();
        let note = description.note.take();
        self.with(name, format!("{} (id {})", path.display(), classifier.id()))
            .with_optional("its note", note)
            .with(
                "its settings",
                ModelFacts::new(&description, path).summary(),
            )
    }

    pub fn with_training(self, options: &TrainOptions) -> Self {
        let settings = ModelFacts::of_fields(options.describe());
        self.with("training", settings.summary())
            .with("seed", options.seed)
    }

    pub fn with_data(self, name: &'static str, dataset: &Dataset) -> Self {
        let mut files = dataset.files();
        let mut named: Vec<String> = files.by_ref().take(MOST_FILES).map(describe_file).collect();
        let more = files.count();
        if more > 0 {
            named.push(format!("and {more} more"));
        }
        self.with(name, named.join(", "))
    }
}

fn describe_file(path: &Path) -> String {
    if path == Path::new("-") {
        return "standard input".into();
    }
    match path.metadata() {
        Ok(file) if file.is_file() => format!("{} ({} bytes)", path.display(), file.len()),
        _ => path.display().to_string(),
    }
}

// The template calls this.
fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

use std::path::PathBuf;

use clap::Args;
use tallygram::classify::{Classifier, Method, TrainOptions};
use tallygram::{Model, Result};

use super::info::report_saved;
use crate::console::Console;
use crate::flags::{Examples, Preparation, one_of, output_path};

/// Train a classifier on labelled text
#[derive(Args)]
pub struct Train {
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL", value_parser = output_path)]
    output: PathBuf,
    /// How to learn
    #[arg(long, ignore_case = true, default_value_t = TrainOptions::default().method, value_parser = one_of::<Method>(Method::NAMES))]
    method: Method,
    /// What is added to every count
    #[arg(long, value_name = "A", default_value_t = TrainOptions::default().alpha)]
    alpha: f64,
    /// Let a text have any number of labels; lists of labels in the data imply this
    #[arg(long)]
    multi_label: bool,
    /// Train even if nearly every row has a label of its own
    #[arg(long)]
    allow_unique_labels: bool,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    examples: Examples,
}

impl Train {
    pub fn run(self, console: &Console) -> Result<()> {
        let dataset = self.examples.open(Default::default(), console)?;
        tallygram::check_output(&self.output, dataset.files())?;
        let mut options = TrainOptions::default();
        options.method = self.method;
        options.alpha = self.alpha;
        options.multi_label = self.multi_label;
        options.allow_unique_labels = self.allow_unique_labels;
        options.tokenizer = self.preparation.over(&options.tokenizer)?;
        let classifier = Classifier::train(&dataset, &options)?;
        classifier.save(&self.output)?;
        report_saved(&Model::Classifier(classifier.into()), &self.output, &[], console)
    }
}

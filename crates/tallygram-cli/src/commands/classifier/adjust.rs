//! `tallygram adjust`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use tallygram::classify::{AdjustOptions, Classifier};
use tallygram::evaluate::Threshold;
use tallygram::input::Columns;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{Error, JobContext, Model, Result};

use crate::flags::{ExampleReading, Opening, parse_output_path, parse_probability};
use crate::terminal::Console;
use crate::terminal::description::ModelFacts;
use crate::terminal::numbers::percent;

/// Store a threshold, new names for labels or a note in a model, without training again
#[derive(Args)]
#[command(group = ArgGroup::new("threshold").args(["min_probability", "precision", "no_min_probability"]))]
#[command(group = ArgGroup::new("change").required(true).multiple(true)
    .args(["min_probability", "precision", "no_min_probability", "rename", "note"]))]
pub struct Adjust {
    /// A classifier, ours or fastText's; for --note, also a language model
    model: PathBuf,
    /// Where to write the model, which may be where it is
    #[arg(short, long, value_name = "OUT", value_parser = parse_output_path)]
    output: PathBuf,
    /// Make it give no label whose probability is below P
    #[arg(long, value_name = "P", value_parser = parse_probability)]
    min_probability: Option<f64>,
    /// Find the threshold that answers most while this share of answers will be right, such as 0.95
    #[arg(long, value_name = "P", requires = "valid", value_parser = parse_probability)]
    precision: Option<f64>,
    /// Labelled rows that the model was not trained on, for --precision; may be repeated
    #[arg(long, value_name = "DATA", requires = "precision")]
    valid: Vec<PathBuf>,
    /// Remove its threshold
    #[arg(long)]
    no_min_probability: bool,
    /// Give a label a new name; may be repeated, and labels with one name are merged
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_renaming)]
    rename: Vec<String>,
    /// A text that info and reports show; "" removes it
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    reading: ExampleReading,
}

impl Adjust {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = Model::open_in(&self.model, &self.opening.open_options()?, job)?;
        // Another program's file would be lost to that program.
        let is_foreign = model.format() != "tallygram";
        tallygram::check_output(&self.output, is_foreign.then_some(&self.model))?;
        let is_index = Error::Unusable {
            file: self.model.display().to_string(),
            problem: "this is an index, not a classifier or a language model".into(),
        };
        model.by_kind(
            |language_model| self.adjust_language_model(language_model, console, job),
            |classifier| self.adjust_classifier(classifier, console, job),
            |_| Err(is_index),
        )?;
        if is_foreign {
            console.note(
                "the new model is in tallygram's own format, which other programs cannot open",
            );
        }
        Ok(())
    }

    fn adjust_classifier(
        &self,
        classifier: &Classifier,
        console: &Console,
        job: &JobContext,
    ) -> Result<()> {
        let mut options = AdjustOptions::default();
        options.min_probability = self.min_probability;
        options.no_min_probability = self.no_min_probability;
        options.note.clone_from(&self.note);
        for renaming in &self.rename {
            options
                .rename
                .push(split_renaming(renaming, classifier.labels()));
        }
        // Merging changes the probabilities, so the threshold is found afterwards.
        let mut adjusted = classifier.adjust(&options)?;
        let mut found = None;
        if let Some(precision) = self.precision {
            let threshold = self.find_threshold(&adjusted, precision, console, job)?;
            options.min_probability = Some(threshold.min_probability);
            adjusted = classifier.adjust(&options)?;
            found = Some(threshold);
        }

        adjusted.save_in(&self.output, job)?;
        let has_merged = adjusted.labels().len() < classifier.labels().len();
        if has_merged && options.min_probability.is_none() && adjusted.min_probability().is_some() {
            console.warn(
                "the threshold is from before these labels were merged, and its precision may not \
                 hold now; find it again with --precision and --valid",
            );
        }
        let mut facts = ModelFacts::new(&adjusted.describe(), &self.output);
        facts.add("id", adjusted.id());
        if console.json
            && let Some(threshold) = found
        {
            facts.add("valid", threshold);
        }
        facts.print_saved(&self.output, console)
    }

    fn find_threshold(
        &self,
        classifier: &Classifier,
        precision: f64,
        console: &Console,
        job: &JobContext,
    ) -> Result<Threshold> {
        let dataset = self
            .reading
            .open(&self.valid, Columns::default(), console)?;
        tallygram::check_output(&self.output, dataset.files())?;
        let threshold = Threshold::for_precision_in(classifier, &dataset, precision, job)?;
        console.note(&format!(
            "with a threshold of {:.4}, {} of these {} rows are answered, and {} of the answers are right",
            threshold.min_probability,
            percent(threshold.answered),
            threshold.documents,
            percent(threshold.precision)
        ));
        Ok(threshold)
    }

    fn adjust_language_model(
        &self,
        model: &LanguageModel,
        console: &Console,
        job: &JobContext,
    ) -> Result<()> {
        let has_threshold =
            self.min_probability.or(self.precision).is_some() || self.no_min_probability;
        if has_threshold || !self.rename.is_empty() {
            return Err(Error::Unusable {
                file: self.model.display().to_string(),
                problem: "this is a language model, which has no labels; only --note applies to it"
                    .into(),
            });
        }
        let noted = model.with_note(self.note.as_deref().unwrap_or_default())?;
        let mut options = SaveOptions::default();
        options.format = Some(OutputFormat::Native);
        noted.save_in(&self.output, &options, job)?;
        let mut facts = ModelFacts::new(&noted.describe(), &self.output);
        facts.add("id", noted.id());
        facts.print_saved(&self.output, console)
    }
}

fn parse_renaming(text: &str) -> std::result::Result<String, String> {
    if text.contains('=') {
        Ok(text.to_owned())
    } else {
        Err("expected a label, then =, then its new name".into())
    }
}

/// A label such as `<=50K` has the sign too, so the split is at the last one that ends a known label.
fn split_renaming(text: &str, labels: &[String]) -> (String, String) {
    let splits = text
        .match_indices('=')
        .map(|(at, _)| (&text[..at], &text[at + 1..]));
    let known = splits
        .rev()
        .find(|(old, _)| labels.iter().any(|label| label == old.trim()));
    let (old, new) = known.or(text.split_once('=')).unwrap_or((text, ""));
    (old.to_owned(), new.to_owned())
}

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use tallygram::classify::Classifier;
use tallygram::lm::LanguageModel;
use tallygram::{Model, OpenOptions, Result};

use crate::console::{Console, printable};
use crate::table::{write_facts, write_table};

/// Describe a model
#[derive(Args)]
pub struct Info {
    /// A classifier, a language model or an ARPA file
    model: PathBuf,
    /// Check every byte against the checksums, which is otherwise done only up to 64 MB
    #[arg(long)]
    verify: bool,
    /// List the vocabulary, a word on each line
    #[arg(long)]
    words: bool,
}

impl Info {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut options = OpenOptions::default();
        options.monitor = console.monitor();
        let model = Model::open_with(&self.model, &options)?;
        let mut facts = facts(&model, &self.model);
        if self.verify {
            model.verify()?;
            facts["verified"] = true.into();
        }
        if !self.words {
            return console.result(&facts, |out| describe(&facts, usize::MAX, out));
        }
        let words: Vec<&str> = match &model {
            Model::Language(model) => model.words().collect(),
            Model::Classifier(model) => model.words().collect(),
            _ => Vec::new(),
        };
        if console.json {
            facts["words"] = json!(words);
        }
        console.result(&facts, |out| words.iter().try_for_each(|word| writeln!(out, "{}", printable(word))))
    }
}

/// Describes a model that has just been written, unless it went to standard output itself.
pub fn report_saved(model: &Model, path: &Path, more: &[(&str, Value)], console: &Console) -> Result<()> {
    if console.quiet && !console.json || !path.is_file() || path.starts_with("/dev") {
        return Ok(());
    }
    let mut facts = facts(model, path);
    more.iter().for_each(|(name, value)| facts[name] = value.clone());
    console.result(&facts, |out| describe(&facts, 12, out))
}

fn facts(model: &Model, path: &Path) -> Value {
    let mut facts = match model {
        Model::Language(model) => language_facts(model),
        Model::Classifier(model) => classifier_facts(model),
        _ => json!({}),
    };
    facts["tokenizer"] = json!(model.tokenizer().splitting().to_string());
    facts["case"] = json!(model.tokenizer().case());
    facts["bytes"] = json!(path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len()));
    facts
}

fn language_facts(model: &LanguageModel) -> Value {
    json!({
        "kind": "language-model",
        "order": model.order(),
        "smoothing": model.smoothing(),
        "normalized": model.is_normalized(),
        "compact": model.is_compact(),
        "boundaries": model.boundaries(),
        "sentences": model.training_sentences(),
        "tokens": model.training_tokens(),
        "vocabulary": model.words().len(),
        "ngrams": model.ngram_counts(),
    })
}

fn classifier_facts(model: &Classifier) -> Value {
    json!({
        "kind": "classifier",
        "method": model.method(),
        "alpha": model.alpha(),
        "multi_label": model.is_multi_label(),
        "documents": model.training_rows(),
        "vocabulary": model.words().len(),
        "text_columns": model.columns().text,
        "label_column": model.columns().label,
        "labels": model.labels(),
        "label_documents": model.label_rows(),
    })
}

/// Writes the JSON's facts for people, with at most `most_labels` labels.
fn describe(facts: &Value, most_labels: usize, out: &mut dyn Write) -> io::Result<()> {
    fn text(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Bool(truth) => (if *truth { "yes" } else { "no" }).into(),
            Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }
    let listed = |name: &str| facts[name].as_array().map_or(&[][..], Vec::as_slice);
    let fields = facts
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| !value.is_null() && *name != "label_documents");
    let shown = |(name, value): (&String, &Value)| match name.as_str() {
        "labels" => (name.clone(), listed("labels").len().to_string()),
        _ => (name.replace('_', " "), text(value)),
    };
    let fields: Vec<_> = fields.map(shown).collect();
    write_facts(out, &fields.iter().map(|(name, value)| (name.as_str(), value.clone())).collect::<Vec<_>>())?;

    let labels = listed("labels");
    if !labels.is_empty() {
        let mut rows = vec![Vec::new(), vec!["label".into(), "documents".into()]];
        rows.extend(
            labels
                .iter()
                .zip(listed("label_documents"))
                .take(most_labels)
                .map(|(label, rows)| vec![text(label), text(rows)]),
        );
        rows.extend(
            (labels.len() > most_labels).then(|| vec![format!("and {} more", labels.len() - most_labels)]),
        );
        write_table(out, 1, &rows)?;
    }
    Ok(())
}

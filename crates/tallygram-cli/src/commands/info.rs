use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use tallygram::classify::Classifier;
use tallygram::lm::LanguageModel;
use tallygram::{Error, Model, OpenOptions, Result};

use crate::terminal::console::{Console, printable};
use crate::terminal::table::{write_facts, write_table};

/// Describe a model
#[derive(Args)]
pub struct Info {
    /// A classifier or a language model: native, ARPA, KenLM or fastText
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
        facts["format"] = model.format().into();
        if self.verify {
            model.verify()?;
            facts["verified"] = (model.format() == "tallygram").into();
            if facts["verified"] == false {
                console.warn("this format has no checksums, so only its structure was checked");
            }
        }
        if !self.words {
            if let Model::Classifier(model) = &model {
                facts["strongest_features"] = json!(model.strongest_features());
            }
            return console.result(&facts, |out| describe(&facts, usize::MAX, out));
        }
        let words = match &model {
            Model::Language(model) => Some(model.words()?.map(str::to_owned).collect()),
            Model::Classifier(model) => model.features(),
            _ => None,
        };
        let problem =
            "this model keeps only hashes of its features, so they cannot be listed".into();
        let words = words.ok_or(Error::Unusable {
            file: self.model.display().to_string(),
            problem,
        })?;
        if console.json {
            facts["words"] = json!(words);
        }
        console.result(&facts, |out| {
            words
                .iter()
                .try_for_each(|word| writeln!(out, "{}", printable(word)))
        })
    }
}

/// Describes a model that has just been written, unless it went to standard output itself.
pub fn report_saved(
    model: &Model,
    path: &Path,
    more: &[(&str, Value)],
    console: &Console,
) -> Result<()> {
    if console.quiet && !console.json || !path.is_file() || path.starts_with("/dev") {
        return Ok(());
    }
    let mut facts = facts(model, path);
    more.iter()
        .for_each(|(name, value)| facts[name] = value.clone());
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
    facts["normalize"] = json!(model.tokenizer().normalization());
    facts["bytes"] = json!(
        path.metadata()
            .ok()
            .filter(|found| found.is_file())
            .map(|found| found.len())
    );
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
        "vocabulary": model.vocabulary_size(),
        "ngrams": model.ngram_counts(),
    })
}

fn classifier_facts(model: &Classifier) -> Value {
    let (mut facts, columns) = (json!({ "kind": "classifier" }), model.columns());
    model
        .settings()
        .into_iter()
        .for_each(|(name, value)| facts[name] = value);
    let rest = json!({
        "multi_label": model.is_multi_label(),
        "documents": Some(model.training_rows()).filter(|&rows| rows > 0),
        "vocabulary": model.feature_count(),
        "text_columns": columns.text,
        "label_column": columns.label,
        "weight_column": columns.weight,
        "category_columns": columns.categories,
        "number_columns": columns.numbers,
        "labels": model.labels(),
        "label_documents": model.label_rows(),
    });
    rest.as_object()
        .into_iter()
        .flatten()
        .for_each(|(name, value)| facts[name] = value.clone());
    facts
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Bool(truth) => (if *truth { "yes" } else { "no" }).into(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        Value::Number(number) if number.is_f64() => number
            .as_f64()
            .map_or_else(String::new, |value| format!("{}", value as f32)),
        other => other.to_string(),
    }
}

/// Writes the JSON's facts for people, with at most `most_labels` labels, and without what is turned off.
fn describe(facts: &Value, most_labels: usize, out: &mut dyn Write) -> io::Result<()> {
    let labels = facts["labels"].as_array().map_or(&[][..], Vec::as_slice);
    let shown = |(name, value): (&String, &Value)| {
        let value = match name.as_str() {
            "label_documents" | "strongest_features" => return None,
            "boundaries" | "normalized" if *value == true => return None,
            "boundaries" | "normalized" => text(value),
            "labels" => labels.len().to_string(),
            _ if *value == false || *value == "none" || *value == json!([0, 0]) => return None,
            "ngrams" | "char_ngrams" if !labels.is_empty() => {
                format!("{} to {}", value[0], value[1])
            }
            _ => text(value),
        };
        (!value.is_empty()).then(|| (name.replace('_', " "), value))
    };
    let fields: Vec<_> = facts
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(shown)
        .collect();
    write_facts(
        out,
        &fields
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone()))
            .collect::<Vec<_>>(),
    )?;
    if labels.is_empty() {
        return Ok(());
    }
    let heading = if facts["strongest_features"][0].is_array() {
        "strongest features"
    } else {
        ""
    };
    let mut rows = vec![
        Vec::new(),
        ["label", "documents", heading].map(String::from).to_vec(),
    ];
    let row = |at: usize| {
        ["labels", "label_documents", "strongest_features"]
            .map(|name| text(&facts[name][at]))
            .to_vec()
    };
    rows.extend((0..labels.len().min(most_labels)).map(row));
    rows.extend(
        (labels.len() > most_labels)
            .then(|| vec![format!("and {} more", labels.len() - most_labels)]),
    );
    write_table(out, 3, &rows)
}

//! What is known of a model's file, as JSON and as people read it.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value, json};
use tallygram::{Description, Result};

use super::console::Console;
use super::table::TextTable;

/// How many labels are listed for a classifier that has just been written.
const MOST_LABELS_WHEN_SAVED: usize = 12;

/// The library's description of a model, its file's size, and whatever a command adds. Both forms
/// of output are made from the one JSON object, so a field that the library gains shows in both.
#[derive(Serialize)]
#[serde(transparent)]
pub struct ModelFacts {
    fields: Map<String, Value>,
}

impl ModelFacts {
    pub fn new(description: &Description, path: &Path) -> Self {
        let Value::Object(mut fields) = json!(description) else {
            unreachable!("a description is serialised as an object");
        };
        let file = path.metadata().ok().filter(|found| found.is_file());
        fields.insert("bytes".into(), file.map(|file| file.len()).into());
        Self { fields }
    }

    pub fn of_fields(fields: Map<String, Value>) -> Self {
        Self { fields }
    }

    /// All but the table of labels, in one line.
    pub fn summary(&self) -> String {
        let entries = self
            .shown_fields()
            .map(|[name, shown]| format!("{name}: {shown}"));
        entries.collect::<Vec<_>>().join("; ")
    }

    pub fn add(&mut self, name: &str, value: impl Serialize) {
        self.fields.insert(name.into(), json!(value));
    }

    pub fn print(&self, console: &Console) -> Result<()> {
        console.result(self, |out| self.write(out, usize::MAX))
    }

    /// Prints those of a model that has just been written to `path`, unless the model went to a
    /// device such as standard output.
    pub fn print_saved(&self, path: &Path, console: &Console) -> Result<()> {
        let is_plain_file = path.is_file() && !path.starts_with("/dev");
        if !is_plain_file || !console.wants_summaries() {
            return Ok(());
        }
        console.result(self, |out| self.write(out, MOST_LABELS_WHEN_SAVED))
    }

    /// The items of a field; none if it is absent.
    fn list(&self, name: &str) -> &[Value] {
        match self.fields.get(name) {
            Some(Value::Array(items)) => items,
            _ => &[],
        }
    }

    fn write(&self, out: &mut dyn Write, most_labels: usize) -> io::Result<()> {
        let mut table = TextTable::new(2);
        for row in self.shown_fields() {
            table.add_row(row);
        }
        table.write(out)?;
        self.write_labels(out, most_labels)
    }

    /// The name and the value of each field that gets a line.
    fn shown_fields(&self) -> impl Iterator<Item = [String; 2]> {
        let fields = self.fields.iter();
        let all =
            fields.map(|(name, value)| [name.replace('_', " "), self.shown_value(name, value)]);
        all.filter(|[_, shown]| !shown.is_empty())
    }

    /// Empty for a field that gets no line: one that is unknown, turned off, or as it nearly always is.
    fn shown_value(&self, name: &str, value: &Value) -> String {
        let labels = self.list("labels");
        let is_off = *value == false || *value == "none" || *value == json!([0, 0]);
        match name {
            // These are columns of the labels' table.
            "label_documents" | "strongest_features" => String::new(),
            "boundaries" | "normalized" if *value == true => String::new(),
            "boundaries" | "normalized" => plain_text(value),
            "labels" => labels.len().to_string(),
            "note" => plain_text(value),
            "renamed" => {
                let names = value.as_object().into_iter().flatten();
                let pairs = names.map(|(old, new)| format!("{old} to {}", plain_text(new)));
                pairs.collect::<Vec<_>>().join(", ")
            }
            _ if is_off => String::new(),
            // A classifier's are a range of lengths, and a language model's are counts.
            "ngrams" | "char_ngrams" if self.fields.contains_key("method") => {
                format!("{} to {}", value[0], value[1])
            }
            _ => plain_text(value),
        }
    }

    fn write_labels(&self, out: &mut dyn Write, most_labels: usize) -> io::Result<()> {
        let labels = self.list("labels");
        if labels.is_empty() {
            return Ok(());
        }
        let documents = self.list("label_documents");
        let features = self.list("strongest_features");
        let features_heading = if features.first().is_some_and(Value::is_array) {
            "strongest features"
        } else {
            ""
        };

        let mut table = TextTable::new(3);
        table.add_blank_row();
        table.add_row(["label", "documents", features_heading]);
        for label in 0..labels.len().min(most_labels) {
            let values = [labels, documents, features].map(|column| column.get(label));
            table.add_row(values.map(|value| value.map(plain_text).unwrap_or_default()));
        }
        if labels.len() > most_labels {
            table.add_row([format!("and {} more", labels.len() - most_labels)]);
        }
        table.write(out)
    }
}

fn plain_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(", "),
        Value::Number(number) => match number.as_f64() {
            // Single precision gives as many digits as anyone reads.
            Some(fraction) if number.is_f64() => (fraction as f32).to_string(),
            _ => number.to_string(),
        },
        Value::Object(_) => value.to_string(),
    }
}

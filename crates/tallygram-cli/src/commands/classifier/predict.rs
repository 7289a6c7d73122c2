//! `tallygram predict`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use serde_json::Value;
use tallygram::classify::{
    Answer, AnswerOptions, Classifier, PredictOptions, Prediction, ScoredLabel,
};
use tallygram::corpus::write_predictions_in;
use tallygram::{JobContext, Result};
use unicode_width::UnicodeWidthStr;

use crate::flags::{Abstaining, Annotation, ClassifierOpening, Texts};
use crate::terminal::table::StreamedTable;
use crate::terminal::{Console, numbers, print, write_json_line};

/// A longer label does not widen the column for all others.
const WIDEST_LABEL: usize = 40;

/// Label each row of the input
#[derive(Args)]
pub struct Predict {
    /// A classifier
    model: PathBuf,
    #[command(flatten)]
    opening: ClassifierOpening,
    #[command(flatten)]
    predicting: Predicting,
}

/// What `predict` and `lm classify` both take.
#[derive(Args)]
pub struct Predicting {
    /// Also list the K likeliest labels
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Choose among these labels alone, with commas between them; may be repeated
    #[arg(long, value_name = "A,B")]
    only: Vec<String>,
    /// Copy this column's cell into each result
    #[arg(long, value_name = "COL", conflicts_with = "output")]
    id: Option<String>,
    /// Give a row that cannot be read, or a blank line of JSON, an error in its place, and go on
    #[arg(long, conflicts_with_all = ["output", "skip_bad_rows"])]
    answer_bad_rows: bool,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    annotation: Annotation,
    #[command(flatten)]
    texts: Texts,
}

impl Predict {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let classifier = self.opening.open(&self.model, job)?;
        self.predicting
            .run(&classifier, &[&self.model], console, job)
    }
}

impl Predicting {
    /// `models` are the files that the classifier came from.
    pub fn run(
        self,
        classifier: &Classifier,
        models: &[&Path],
        console: &Console,
        job: &JobContext,
    ) -> Result<()> {
        let classifier = &restricted(classifier, &self.only)?;
        let mut options = PredictOptions::default();
        options.min_probability = self.abstaining.min_probability;
        options.top = self.top.unwrap_or(0) as usize;
        let dataset = self.texts.open(console)?;
        if let Some(path) = &self.annotation.output {
            return self.annotation.write(path, models, console, |writing| {
                write_predictions_in(classifier, &dataset, options, path, writing, job)
            });
        }

        let mut printer =
            PredictionPrinter::new(classifier, self.top.is_some(), self.id.is_some(), console);
        let job = job.clone().with_monitor(console.streaming_monitor());
        let mut answering = AnswerOptions::default();
        answering.predict = options;
        answering.id = self.id;
        answering.answer_bad_rows = self.answer_bad_rows;
        let print_block = |block: &[Answer<'_>]| print(|out| printer.write(out, block));
        classifier.answer_rows(&dataset, &answering, print_block, &job)
    }
}

/// The classifier with just the labels in `lists`, if there are any. A label may have a comma itself.
fn restricted(classifier: &Classifier, lists: &[String]) -> Result<Classifier> {
    if lists.is_empty() {
        return Ok(classifier.clone());
    }
    let mut labels = Vec::new();
    for list in lists {
        if classifier.labels().contains(list) {
            labels.push(list.as_str());
        } else {
            labels.extend(list.split(',').filter(|label| !label.trim().is_empty()));
        }
    }
    classifier.only(labels)
}

/// Writes a line for each prediction.
struct PredictionPrinter {
    is_json: bool,
    is_multi_label: bool,
    lists_top: bool,
    has_ids: bool,
    table: StreamedTable,
}

impl PredictionPrinter {
    fn new(classifier: &Classifier, lists_top: bool, has_ids: bool, console: &Console) -> Self {
        let is_multi_label = classifier.is_multi_label();
        let mut header = if is_multi_label {
            vec!["labels", "probabilities"]
        } else {
            vec!["label", "probability"]
        };
        if lists_top {
            header.push("likeliest");
        }
        if has_ids {
            header.push("id");
        }
        let label_widths = classifier.labels().iter().map(|label| label.width());
        let label_width = label_widths.max().unwrap_or(0).min(WIDEST_LABEL);
        let labels_to_fit = if is_multi_label { 2 } else { 1 };
        let mut table = StreamedTable::new(&header, header.len());
        table.widen_first_column(labels_to_fit * label_width);
        Self {
            is_json: console.json,
            is_multi_label,
            lists_top,
            has_ids,
            table,
        }
    }

    fn write(&mut self, out: &mut dyn Write, answers: &[Answer<'_>]) -> io::Result<()> {
        for answer in answers {
            let id = answer.id.as_ref();
            match &answer.outcome {
                Ok(prediction) => self.write_prediction(out, id, prediction)?,
                Err(error) if self.is_json => write_json_line(out, &ErrorRow { id, error })?,
                Err(error) => {
                    let mut cells = vec!["(error)".to_owned(), error.clone()];
                    cells.extend(self.lists_top.then(String::new));
                    cells.extend(self.has_ids.then(|| id_cell(id)));
                    self.table.write_row(out, &cells)?;
                }
            }
        }
        Ok(())
    }

    fn write_prediction(
        &mut self,
        out: &mut dyn Write,
        id: Option<&Value>,
        prediction: &Prediction<'_>,
    ) -> io::Result<()> {
        let choice = Choice::new(prediction, self.is_multi_label);
        let top = prediction.top();
        if self.is_json {
            return write_json_line(out, &PredictionRow { id, choice, top });
        }
        let cells = [choice.labels_cell(), choice.probabilities_cell()];
        if !self.lists_top && !self.has_ids {
            return self.table.write_row(out, &cells);
        }
        let mut cells = cells.to_vec();
        cells.extend(self.lists_top.then(|| top_cell(top)));
        cells.extend(self.has_ids.then(|| id_cell(id)));
        self.table.write_row(out, &cells)
    }
}

fn id_cell(id: Option<&Value>) -> String {
    match id {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}

/// A line of `--json`.
#[derive(Serialize)]
struct PredictionRow<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Value>,
    #[serde(flatten)]
    choice: Choice<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    top: &'a [ScoredLabel<'a>],
}

/// The same for a bad row.
#[derive(Serialize)]
struct ErrorRow<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Value>,
    error: &'a str,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Choice<'a> {
    SingleLabel {
        label: Option<&'a str>,
        probability: f64,
    },
    MultiLabel {
        labels: Vec<&'a str>,
        probabilities: Vec<f64>,
    },
}

impl<'a> Choice<'a> {
    fn new(prediction: &'a Prediction<'a>, is_multi_label: bool) -> Self {
        if is_multi_label {
            let chosen = prediction.chosen();
            Self::MultiLabel {
                labels: chosen.iter().map(|scored| scored.label).collect(),
                probabilities: chosen.iter().map(|scored| scored.probability).collect(),
            }
        } else {
            Self::SingleLabel {
                label: prediction.label(),
                probability: prediction.probability(),
            }
        }
    }

    fn labels_cell(&self) -> String {
        let cell = match self {
            Self::SingleLabel { label, .. } => label.unwrap_or_default().to_owned(),
            Self::MultiLabel { labels, .. } => labels.join(", "),
        };
        if cell.is_empty() {
            "(none)".into()
        } else {
            cell
        }
    }

    fn probabilities_cell(&self) -> String {
        match self {
            Self::SingleLabel { probability, .. } => numbers::probability(*probability),
            Self::MultiLabel { probabilities, .. } => {
                let shown = probabilities.iter().copied().map(numbers::probability);
                shown.collect::<Vec<_>>().join(", ")
            }
        }
    }
}

fn top_cell(top: &[ScoredLabel<'_>]) -> String {
    let mut entries = Vec::new();
    for scored in top {
        let probability = numbers::probability(scored.probability);
        entries.push(format!("{} {probability}", scored.label));
    }
    entries.join(", ")
}

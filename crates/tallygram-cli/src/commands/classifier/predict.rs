use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use tallygram::Result;
use tallygram::classify::{Classifier, PredictOptions, Prediction, ScoredLabel};
use tallygram::corpus::write_predictions;
use unicode_width::UnicodeWidthStr;

use crate::flags::{Abstaining, Annotation, Texts};
use crate::terminal::console::{Console, json_line, print};
use crate::terminal::table::Streamed;

/// Label each row of the input
#[derive(Args)]
pub struct Predict {
    /// A classifier
    model: PathBuf,
    #[command(flatten)]
    predicting: Predicting,
}

/// What `predict` and `lm classify` both take.
#[derive(Args)]
pub struct Predicting {
    /// Also list the K likeliest labels
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    annotation: Annotation,
    #[command(flatten)]
    texts: Texts,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    choice: Choice<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    top: &'a [ScoredLabel<'a>],
}

#[derive(Serialize)]
#[serde(untagged)]
enum Choice<'a> {
    One {
        label: Option<&'a str>,
        probability: f64,
    },
    Any {
        labels: Vec<&'a str>,
        probabilities: Vec<f64>,
    },
}

impl Predict {
    pub fn run(self, console: &Console) -> Result<()> {
        self.predicting
            .run(&Classifier::open(&self.model)?, &[&self.model], console)
    }
}

impl Predicting {
    /// `models` are the files that the classifier came from.
    pub fn run(self, classifier: &Classifier, models: &[&Path], console: &Console) -> Result<()> {
        let mut options = PredictOptions::default();
        options.min_probability = self.abstaining.min_probability;
        options.top = self.top.unwrap_or(0) as usize;
        if let Some(path) = &self.annotation.output {
            let dataset = self.texts.open(console)?;
            return self.annotation.write(path, models, console, |write| {
                write_predictions(classifier, &dataset, options, path, write)
            });
        }
        let dataset = self.texts.open(&console.for_streaming())?;
        let multi_label = classifier.is_multi_label();
        let width = classifier
            .labels()
            .iter()
            .map(|label| label.width())
            .max()
            .unwrap_or(0)
            .min(40);
        let first = if multi_label {
            [("labels", 2 * width), ("probabilities", 0)]
        } else {
            [("label", width), ("probability", 0)]
        };
        let columns = first.into_iter().chain(self.top.map(|_| ("likeliest", 0)));
        let mut table = Streamed::new(columns.map(|(name, width)| (name.to_owned(), width)), true);
        classifier.predict_rows(&dataset, options, |predictions| {
            print(|out| {
                predictions.iter().try_for_each(|prediction| {
                    let row = Row::of(prediction, multi_label);
                    if console.json {
                        json_line(out, &row)
                    } else {
                        row.describe(&mut table, out)
                    }
                })
            })
        })
    }
}

impl<'a> Row<'a> {
    fn of(prediction: &'a Prediction<'a>, multi_label: bool) -> Self {
        let choice = if multi_label {
            let (labels, probabilities) = prediction
                .chosen()
                .iter()
                .map(|scored| (scored.label, scored.probability))
                .unzip();
            Choice::Any {
                labels,
                probabilities,
            }
        } else {
            Choice::One {
                label: prediction.label(),
                probability: prediction.probability(),
            }
        };
        Self {
            choice,
            top: prediction.top(),
        }
    }

    fn describe(&self, table: &mut Streamed, out: &mut dyn Write) -> io::Result<()> {
        // Formatting whole numbers is several times faster than formatting a fraction.
        let rounded = |probability: &f64| {
            let steps = (probability * 1e4).round() as u32;
            format!("{}.{:04}", steps / 10_000, steps % 10_000)
        };
        let (labels, probabilities) = match &self.choice {
            Choice::One { label, probability } => {
                (label.unwrap_or_default().to_owned(), rounded(probability))
            }
            Choice::Any {
                labels,
                probabilities,
            } => (
                labels.join(", "),
                probabilities
                    .iter()
                    .map(rounded)
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
        };
        let top: Vec<_> = self
            .top
            .iter()
            .map(|scored| format!("{} {}", scored.label, rounded(&scored.probability)))
            .collect();
        let cells = [
            if labels.is_empty() {
                "(none)".into()
            } else {
                labels
            },
            probabilities,
            top.join(", "),
        ];
        table.row(out, &cells[..if top.is_empty() { 2 } else { 3 }])
    }
}

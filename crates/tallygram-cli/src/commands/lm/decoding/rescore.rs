//! `tallygram lm rescore`.

use clap::Args;
use serde_json::{Value, json};
use tallygram::corpus::{BestCandidate, RescoreOptions, Rescoring, WordErrorRates, rescore};
use tallygram::{JobContext, Result};

use crate::flags::{Annotation, Scoring, Texts};
use crate::terminal::table::{StreamedTable, write_facts};
use crate::terminal::{Console, numbers};

/// Pick the best of each group's candidates, such as a speech model's n-best list
///
/// The best has the highest score + W · ln P + B · words, where P is the model's probability.
#[derive(Args)]
pub struct Rescore {
    #[command(flatten)]
    scoring: Scoring,
    /// The column in which the candidates for one utterance are alike
    #[arg(long, value_name = "COL")]
    group: String,
    /// The column of each candidate's own score, a logarithm of which higher is better [default: all are 0]
    #[arg(long, value_name = "COL")]
    score: Option<String>,
    /// The column of the right text: learn the weights that are not given, and print the word error rate
    #[arg(long, value_name = "COL")]
    truth: Option<String>,
    /// How much the model counts [default: learned with --truth, otherwise 1]
    #[arg(long, value_name = "W", allow_negative_numbers = true)]
    lm_weight: Option<f64>,
    /// What each word adds [default: learned with --truth, otherwise 0]
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    word_bonus: Option<f64>,
    #[command(flatten)]
    annotation: Annotation,
    #[command(flatten)]
    texts: Texts,
}

impl Rescore {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = self.scoring.open(job)?;
        let dataset = self.texts.open(console)?;
        let mut options = RescoreOptions::new(self.group);
        options.score = self.score;
        options.truth = self.truth;
        options.lm_weight = self.lm_weight;
        options.word_bonus = self.word_bonus;
        options.scoring = self.scoring.options();

        let Some(path) = &self.annotation.output else {
            let rescoring = rescore(&model, &dataset, &options, job)?;
            return match rescoring.errors {
                Some(rates) => print_errors(&rescoring, rates, console),
                None => print_best(&rescoring.best, console),
            };
        };
        let models = [self.scoring.model.as_path()];
        self.annotation.write(path, &models, console, |writing| {
            options.output = Some(path.clone());
            options.writing = writing.clone();
            let rescoring = rescore(&model, &dataset, &options, job)?;
            if let Some(rates) = rescoring.errors {
                print_errors(&rescoring, rates, console)?;
            }
            Ok(rescoring.best.len() as u64)
        })
    }
}

fn print_best(best: &[BestCandidate], console: &Console) -> Result<()> {
    console.results(best, |out| {
        let mut table = StreamedTable::new(&["group", "text"], 2);
        let names = best.iter().map(|candidate| group_name(&candidate.group));
        table.widen_first_column(names.map(|name| name.len()).max().unwrap_or(0));
        for candidate in best {
            table.write_row(out, &[group_name(&candidate.group), candidate.text.clone()])?;
        }
        Ok(())
    })
}

fn group_name(group: &Value) -> String {
    group
        .as_str()
        .map_or_else(|| group.to_string(), str::to_owned)
}

fn print_errors(rescoring: &Rescoring, rates: WordErrorRates, console: &Console) -> Result<()> {
    let mut fields = json!(rates);
    fields["groups"] = json!(rescoring.best.len());
    fields["lm_weight"] = json!(rescoring.lm_weight);
    fields["word_bonus"] = json!(rescoring.word_bonus);
    let weights = format!(
        "--lm-weight {} --word-bonus {}",
        rescoring.lm_weight, rescoring.word_bonus
    );
    let facts = [
        ("word error rate", numbers::percent(rates.word_error_rate)),
        (
            "without the model",
            numbers::percent(rates.word_error_rate_before),
        ),
        ("at best", numbers::percent(rates.oracle_word_error_rate)),
        ("words", rates.words.to_string()),
        ("groups", rescoring.best.len().to_string()),
        ("weights", weights),
    ];
    console.result(&fields, |out| write_facts(out, &facts))
}

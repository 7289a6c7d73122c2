//! `tallygram explain`.

use clap::Args;
use serde_json::{Value, json};
use tallygram::classify::{ClassScore, Classifier, PredictOptions, Share};
use tallygram::lm::{Factor, LanguageModel};
use tallygram::{Error, JobContext, Model, Result};

use super::index::Histories;
use crate::flags::{Scoring, parse_named};
use crate::terminal::Console;
use crate::terminal::numbers::{power_of_ten, value_heading};
use crate::terminal::table::TextTable;

/// With more features than this, the weaker ones share a line.
const MOST_FEATURES: usize = 25;

/// Show what a model's verdict on a text is made of, or its chain rule by the counts of an index
#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    scoring: Scoring,
    /// The text
    #[arg(required = true)]
    text: Vec<String>,
    /// How many of a classifier's likeliest labels to show
    #[arg(long, value_name = "K", default_value_t = 2)]
    top: usize,
    /// The text's value in a category or number that the classifier uses; may be repeated
    #[arg(long, value_name = "COL=VALUE", value_parser = parse_named)]
    column: Vec<(String, String)>,
    #[command(flatten)]
    histories: Histories,
}

impl Explain {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let options = self.scoring.opening.open_options()?;
        let model = Model::open_in(&self.scoring.model, &options, job)?;
        let text = self.text.join(" ");
        self.histories.check(&model)?;
        if self.scoring.options().no_end && !matches!(model, Model::Language(_)) {
            return Err(Error::Setting(
                "--no-end is only for a language model".into(),
            ));
        }
        let boundaries = self.scoring.options().boundaries.unwrap_or(true);
        model.by_kind(
            |language_model| self.print_factors(language_model, &text, console),
            |classifier| self.print_shares(classifier, &text, console),
            |index| self.histories.explain(index, &text, boundaries, console),
        )
    }

    /// Each word's factor in the chain rule.
    fn print_factors(&self, model: &LanguageModel, text: &str, console: &Console) -> Result<()> {
        let factors = model.explain(text, self.scoring.options());
        let result = json!({
            "log10_probability": factors.last().map_or(0.0, |last| last.log10_product),
            "factors": factors.iter().map(factor_json).collect::<Vec<_>>(),
        });
        console.result(&result, |out| factors_table(model, &factors).write(out))
    }

    /// Each feature's share in the scores of the likeliest labels.
    fn print_shares(&self, classifier: &Classifier, text: &str, console: &Console) -> Result<()> {
        let mut options = PredictOptions::default();
        options.top = self.top;
        let mut predictor = classifier.predictor(options);
        let columns = self.column.iter();
        predictor.set_columns(columns.map(|(name, value)| (name.as_str(), value.as_str())))?;
        let explanation = predictor.explain(text);
        let classes = &explanation.classes;
        if classes[0].features.is_empty() {
            console.note("the model knows no feature of this text, so it gets the priors");
        }
        console.result(&explanation, |out| shares_table(classes).write(out))
    }
}

fn factor_json(factor: &Factor) -> Value {
    json!({
        "word": factor.word,
        "context": factor.context,
        "oov": factor.oov,
        "probability": 10f64.powf(factor.log10_probability),
        "log10_probability": factor.log10_probability,
        "log10_backoff": factor.log10_backoff,
        "log10_product": factor.log10_product,
    })
}

fn factors_table(model: &LanguageModel, factors: &[Factor]) -> TextTable {
    let mut table = TextTable::new(5);
    table.add_row([
        "word",
        "context used",
        "backoff",
        value_heading(model),
        "running product",
    ]);
    for factor in factors {
        let remark = if factor.oov { " (unknown)" } else { "" };
        let backoff = if factor.log10_backoff == 0.0 {
            String::new()
        } else {
            power_of_ten(factor.log10_backoff)
        };
        table.add_row([
            format!("{}{remark}", factor.word),
            factor.context.join(" "),
            backoff,
            power_of_ten(factor.log10_probability),
            power_of_ten(factor.log10_product),
        ]);
    }
    table
}

/// A row for each feature, and a column for each class. All classes list the same features.
fn shares_table(classes: &[ClassScore]) -> TextTable {
    let row = |name: &str, times: &str, cell: &dyn Fn(&ClassScore) -> String| {
        let mut cells = vec![name.to_owned(), times.to_owned()];
        cells.extend(classes.iter().map(cell));
        cells
    };
    let mut table = TextTable::new(1);
    table.add_row(row("", "times", &|class| class.label.clone()));
    table.add_row(row("(prior)", "", &|class| format!("{:.4}", class.prior)));

    let features = &classes[0].features;
    for (index, feature) in features.iter().enumerate().take(MOST_FEATURES) {
        let times = feature.occurrences.to_string();
        let cell = |class: &ClassScore| share_cell(&class.features[index]);
        table.add_row(row(&feature.feature, &times, &cell));
    }
    if features.len() > MOST_FEATURES {
        let name = format!("({} more; --json has all)", features.len() - MOST_FEATURES);
        table.add_row(row(&name, "", &weaker_features_cell));
    }

    let score = |class: &ClassScore| format!("{:.4}", class.score);
    let probability = |class: &ClassScore| format!("{:.4}", class.probability);
    table.add_blank_row();
    table.add_row(row("score (natural log)", "", &score));
    table.add_row(row("probability", "", &probability));
    table
}

fn share_cell(feature: &Share) -> String {
    match feature.count.zip(feature.total) {
        Some((count, total)) => format!("({count} of {total}) {:9.4}", feature.share),
        None => format!("{:.4}", feature.share),
    }
}

fn weaker_features_cell(class: &ClassScore) -> String {
    let weaker = &class.features[MOST_FEATURES..];
    let total: f64 = weaker.iter().map(|feature| feature.share).sum();
    format!("{total:.4}")
}

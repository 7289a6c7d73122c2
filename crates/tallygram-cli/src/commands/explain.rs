use std::io::{self, Write};

use clap::Args;
use serde_json::json;
use tallygram::classify::{Classifier, Explanation, PredictOptions, Share};
use tallygram::lm::{Factor, LanguageModel, ScoreOptions};
use tallygram::{Model, Result};

use crate::flags::{Scoring, named};
use crate::terminal::console::Console;
use crate::terminal::table::{significant, write_table};

/// With more features than this, the weaker ones share a line.
const MOST_FEATURES: usize = 25;

/// Show what a model's verdict on a text is made of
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
    #[arg(long, value_name = "COL=VALUE", value_parser = named)]
    column: Vec<(String, String)>,
}

impl Explain {
    pub fn run(self, console: &Console) -> Result<()> {
        match Model::open_with(
            &self.scoring.model,
            &self.scoring.preparation.open_options(console)?,
        )? {
            Model::Language(model) => chain_rule(
                &model,
                &self.text.join(" "),
                self.scoring.options(),
                console,
            ),
            Model::Classifier(model) => self.shares(&model, console),
            _ => Ok(()),
        }
    }

    fn shares(&self, classifier: &Classifier, console: &Console) -> Result<()> {
        let mut options = PredictOptions::default();
        options.top = self.top;
        let mut predictor = classifier.predictor(options);
        predictor.set_columns(
            self.column
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str())),
        )?;
        let explanation = predictor.explain(&self.text.join(" "));
        if explanation.classes[0].features.is_empty() {
            console.note("the model knows no feature of this text, so it gets the priors");
        }
        console.result(&explanation, |out| describe(&explanation, out))
    }
}

fn describe(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let classes = &explanation.classes;
    let row = |name: &str, times: String, cell: &dyn Fn(usize) -> String| -> Vec<String> {
        [name.to_owned(), times]
            .into_iter()
            .chain((0..classes.len()).map(cell))
            .collect()
    };
    let share = |share: &Share| match share.count.zip(share.total) {
        Some((count, total)) => format!("({count} of {total}) {:9.4}", share.share),
        None => format!("{:.4}", share.share),
    };
    let mut rows = vec![row("", "times".into(), &|class| {
        classes[class].label.clone()
    })];
    rows.push(row("(prior)", String::new(), &|class| {
        format!("{:.4}", classes[class].prior)
    }));
    for (at, feature) in classes[0].features.iter().enumerate().take(MOST_FEATURES) {
        rows.push(row(
            &feature.feature,
            feature.occurrences.to_string(),
            &|class| share(&classes[class].features[at]),
        ));
    }
    if let Some(more @ 1..) = classes[0].features.len().checked_sub(MOST_FEATURES) {
        let rest = |class: usize| {
            classes[class].features[MOST_FEATURES..]
                .iter()
                .map(|own| own.share)
                .sum::<f64>()
        };
        rows.push(row(
            &format!("({more} more; --json has all)"),
            String::new(),
            &|class| format!("{:.4}", rest(class)),
        ));
    }
    rows.push(Vec::new());
    rows.push(row("score (natural log)", String::new(), &|class| {
        format!("{:.4}", classes[class].score)
    }));
    rows.push(row("probability", String::new(), &|class| {
        format!("{:.4}", classes[class].probability)
    }));
    write_table(out, 1, &rows)
}

fn chain_rule(
    model: &LanguageModel,
    text: &str,
    options: ScoreOptions,
    console: &Console,
) -> Result<()> {
    let factors = model.explain(text, options);
    let fields = |factor: &Factor| {
        json!({
            "word": factor.word,
            "context": factor.context,
            "oov": factor.oov,
            "probability": 10f64.powf(factor.log10_probability),
            "log10_probability": factor.log10_probability,
            "log10_backoff": factor.log10_backoff,
            "log10_product": factor.log10_product,
        })
    };
    let total = factors.last().map_or(0.0, |last| last.log10_product);
    let value = if model.is_normalized() {
        "probability"
    } else {
        "score"
    };
    let mut rows = vec![
        ["word", "context used", value, "running product"]
            .map(String::from)
            .to_vec(),
    ];
    rows.extend(factors.iter().map(|factor| {
        let word = format!(
            "{}{}",
            factor.word,
            if factor.oov { " (unknown)" } else { "" }
        );
        vec![
            word,
            factor.context.join(" "),
            power_of_ten(factor.log10_probability),
            power_of_ten(factor.log10_product),
        ]
    }));
    let result = json!({ "log10_probability": total, "factors": factors.iter().map(fields).collect::<Vec<_>>() });
    console.result(&result, |out| write_table(out, 4, &rows))
}

/// A long text's product is too small for a float.
fn power_of_ten(log10: f64) -> String {
    if log10 < -300.0 && log10.is_finite() {
        format!("{:.3}e{}", 10f64.powf(log10 - log10.floor()), log10.floor())
    } else {
        significant(10f64.powf(log10))
    }
}

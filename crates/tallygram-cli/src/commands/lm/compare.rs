use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tallygram::Result;
use tallygram::input::Columns;
use tallygram::lm::{Comparison, Smoothing, compare};

use super::train::Counting;
use crate::flags::{Reporting, one_of, range};
use crate::report::ComparisonPage;
use crate::terminal::console::Console;
use crate::terminal::table::{percent, perplexity, write_table};

/// Show how held-out perplexity changes with the order and the smoothing
#[derive(Args)]
pub struct Compare {
    /// The held-out text; may be repeated
    #[arg(long, value_name = "DATA", required = true)]
    valid: Vec<PathBuf>,
    /// The orders to try, such as 1-6 or 2,3,5
    #[arg(long, value_delimiter = ',', default_value = "1-5", value_parser = range)]
    orders: Vec<RangeInclusive<usize>>,
    /// The smoothers to try, with commas between them [default: all that give probabilities]
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = one_of::<Smoothing>(Smoothing::NAMES))]
    smoothing: Vec<Smoothing>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    counting: Counting,
}

impl Compare {
    pub fn run(mut self, console: &Console) -> Result<()> {
        let train = self.counting.texts.open(console)?;
        let valid = self
            .counting
            .texts
            .reading
            .open(&self.valid, Columns::default(), console)?;
        self.reporting.check(
            train
                .files()
                .chain(valid.files())
                .chain(self.counting.files()),
        )?;
        let options = self.counting.options()?;
        if self.smoothing.is_empty() {
            use Smoothing::*;
            self.smoothing = vec![KneserNey, Absolute, Katz, WittenBell, AddK, Mle];
            self.smoothing
                .retain(|&smoothing| options.boundaries || smoothing != AddK);
        }
        let mut orders: Vec<usize> = self.orders.into_iter().flatten().collect();
        orders.sort_unstable();
        orders.dedup();
        let results = compare(&train, &valid, &orders, &self.smoothing, &options)?;
        let by_order: Vec<&[Comparison]> = results.chunks(self.smoothing.len()).collect();
        let rows = table(&by_order);
        self.reporting
            .write(console, || ComparisonPage::new(&by_order, &rows))?;
        console.result(&json!({ "results": results }), |out| {
            writeln!(
                out,
                "Perplexity of the held-out text, and the share of its n-grams seen in training:\n"
            )?;
            write_table(out, 0, &rows)
        })
    }
}

fn table(by_order: &[&[Comparison]]) -> Vec<Vec<String>> {
    let names = by_order[0]
        .iter()
        .map(|result| result.smoothing.to_string());
    let mut rows = vec![
        ["order", "n-grams", "seen"]
            .map(String::from)
            .into_iter()
            .chain(names)
            .collect(),
    ];
    rows.extend(by_order.iter().map(|results| {
        let shared = [
            results[0].order.to_string(),
            results[0].ngrams.to_string(),
            percent(results[0].coverage),
        ];
        shared
            .into_iter()
            .chain(results.iter().map(|result| perplexity(result.perplexity)))
            .collect()
    }));
    rows
}

//! The page of `lm compare`.

use askama::Template;
use tallygram::lm::Comparison;

use super::chart::{Axis, Chart, Line};
use crate::terminal::table::{percent, perplexity};

#[derive(Template)]
#[template(path = "comparison.html")]
pub struct ComparisonPage<'a> {
    perplexity: Chart,
    coverage: Chart,
    rows: &'a [Vec<String>],
}

impl<'a> ComparisonPage<'a> {
    /// `rows` are the same figures as a table with a header.
    pub fn new(by_order: &[&[Comparison]], rows: &'a [Vec<String>]) -> Self {
        let orders = || {
            Axis::whole(
                "order",
                by_order[0][0].order,
                by_order[by_order.len() - 1][0].order,
            )
        };
        let line = |column: usize, value: fn(&Comparison) -> f64, shown: fn(f64) -> String| {
            let point =
                |result: Comparison| (result.order as f64, value(&result), shown(value(&result)));
            let points = by_order
                .iter()
                .map(|results| point(results[column]))
                .collect();
            Line {
                name: by_order[0][column].smoothing.to_string(),
                points,
            }
        };
        let lines = (0..by_order[0].len())
            .map(|column| line(column, |result| result.perplexity, perplexity));
        let scale = Axis::logarithmic(
            "perplexity",
            by_order
                .iter()
                .copied()
                .flatten()
                .map(|result| result.perplexity),
        );
        let seen = Line {
            name: "seen".into(),
            ..line(0, |result| result.coverage, percent)
        };
        Self {
            perplexity: Chart::new(orders(), scale, lines.collect()),
            coverage: Chart::new(orders(), Axis::percent("seen in training", 0.0), vec![seen]),
            rows,
        }
    }
}

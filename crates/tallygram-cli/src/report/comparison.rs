//! The page of `lm compare`.

use askama::Template;
use tallygram::lm::Comparison;

use super::axis::Axis;
use super::chart::{Chart, Line, Point};
use super::provenance::Provenance;
use crate::terminal::numbers::{percent, perplexity};

#[derive(Template)]
#[template(path = "comparison.html")]
pub struct ComparisonPage<'a> {
    provenance: Provenance,
    perplexity: Chart,
    coverage: Chart,
    rows: &'a [Vec<String>],
    verdict: &'a str,
}

impl<'a> ComparisonPage<'a> {
    /// `by_order` has a result for each order and smoother. `rows` are the same figures as a table
    /// with a header.
    pub fn new(
        by_order: &[&[Comparison]],
        rows: &'a [Vec<String>],
        verdict: &'a str,
        provenance: Provenance,
    ) -> Self {
        Self {
            provenance,
            perplexity: perplexity_chart(by_order),
            coverage: coverage_chart(by_order),
            rows,
            verdict,
        }
    }
}

fn order_axis(by_order: &[&[Comparison]]) -> Axis {
    let lowest = by_order[0][0].order;
    let highest = by_order[by_order.len() - 1][0].order;
    Axis::whole("order", lowest, highest)
}

/// A line for each smoother.
fn perplexity_chart(by_order: &[&[Comparison]]) -> Chart {
    let mut lines = Vec::new();
    for result in by_order[0] {
        lines.push(Line::new(result.smoothing.to_string()));
    }
    let mut perplexities = Vec::new();
    for &results in by_order {
        for (line, result) in lines.iter_mut().zip(results) {
            let without_oovs = result.perplexity_excluding_oovs;
            line.add(Point {
                x: result.order as f64,
                y: without_oovs,
                tooltip: perplexity(without_oovs),
            });
            perplexities.push(without_oovs);
        }
    }
    let y_axis = Axis::logarithmic("perplexity", perplexities.into_iter());
    Chart::new(order_axis(by_order), y_axis, lines)
}

/// One line, since the share of n-grams seen in training does not depend on the smoother.
fn coverage_chart(by_order: &[&[Comparison]]) -> Chart {
    let mut line = Line::new("seen");
    for results in by_order {
        let result = results[0];
        if result.held_out_ngrams == 0 {
            continue;
        }
        line.add(Point {
            x: result.order as f64,
            y: result.coverage,
            tooltip: percent(result.coverage),
        });
    }
    let y_axis = Axis::percent("seen in training", 0.0);
    Chart::new(order_axis(by_order), y_axis, vec![line])
}

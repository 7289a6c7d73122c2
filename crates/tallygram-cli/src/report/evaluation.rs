//! The page of `eval`, `cv` and `metrics`.

use askama::Template;
use tallygram::evaluate::{Averages, Evaluation, LabelFigures, Mistake};

use super::chart::{Axis, Chart, Line};
use super::heat_map::HeatMap;
use crate::terminal::console::printable;
use crate::terminal::evaluation::summary;
use crate::terminal::table::percent;

#[derive(Template)]
#[template(path = "evaluation.html")]
pub struct EvaluationPage<'a> {
    evaluation: &'a Evaluation,
    facts: Vec<(&'static str, String)>,
    averages: [(&'static str, Averages); 2],
    /// The worst first.
    labels: Vec<&'a LabelFigures>,
    heat_map: Option<HeatMap>,
    /// Reliability, and accuracy against coverage.
    charts: Option<[Chart; 2]>,
}

impl<'a> EvaluationPage<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        let mut labels: Vec<_> = evaluation.labels.iter().collect();
        labels.sort_by(|a, b| a.f1.total_cmp(&b.f1).then(b.support.cmp(&a.support)));
        let heat_map = evaluation
            .confusion
            .as_ref()
            .map(|confusion| HeatMap::new(evaluation, confusion));
        let charts = (!evaluation.reliability.is_empty()).then(|| charts(evaluation));
        let averages = [
            ("micro: every decision has a vote", evaluation.micro),
            ("macro: every label has a vote", evaluation.macro_),
        ];
        Self {
            evaluation,
            averages,
            facts: summary(evaluation),
            labels,
            heat_map,
            charts,
        }
    }
}

fn charts(evaluation: &Evaluation) -> [Chart; 2] {
    let bins = evaluation.reliability.iter().map(|bin| {
        (
            bin.probability,
            bin.accuracy,
            format!("{} of {} rows", percent(bin.accuracy), bin.documents),
        )
    });
    let line = Line {
        name: "right".into(),
        points: bins.collect(),
    };
    let mut reliability = Chart::new(
        Axis::percent("probability of the likeliest label", 0.0),
        Axis::percent("how often it is right", 0.0),
        vec![line],
    );
    reliability.diagonal = true;

    let points = evaluation.coverage.iter().map(|point| {
        let text = format!(
            "{} of the {} answered with --min-probability {}",
            percent(point.accuracy),
            percent(point.coverage),
            point.min_probability
        );
        (point.coverage, point.accuracy, text)
    });
    let fewest = evaluation
        .coverage
        .last()
        .map_or(0.0, |point| point.coverage);
    let lowest = evaluation
        .coverage
        .iter()
        .map(|point| point.accuracy)
        .fold(1.0, f64::min);
    let line = Line {
        name: "right".into(),
        points: points.collect(),
    };
    [
        reliability,
        Chart::new(
            Axis::percent("rows answered", fewest),
            Axis::percent("accuracy on those", lowest),
            vec![line],
        ),
    ]
}

/// Each piece of a mistake's text, with how strongly it is marked, from -1 to 1.
fn marked(mistake: &Mistake) -> Vec<(String, f64)> {
    let strongest = mistake
        .pieces
        .iter()
        .map(|(_, effect)| effect.abs())
        .fold(1e-9, f64::max);
    let shown = |piece: &str| {
        if piece.trim().is_empty() {
            " ".into()
        } else {
            printable(piece).into_owned()
        }
    };
    mistake
        .pieces
        .iter()
        .map(|(piece, effect)| (shown(piece), (5.0 * effect / strongest).round() / 5.0))
        .collect()
}

fn share(value: &f64) -> String {
    percent(*value)
}

fn listed(labels: &[String]) -> String {
    printable(&labels.join(", ")).into_owned()
}

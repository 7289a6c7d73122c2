//! The page of `eval`, `cv` and `metrics`.

use askama::Template;
use tallygram::evaluate::{Averages, Evaluation, LabelFigures, Mistake, PairedTest};

use super::axis::Axis;
use super::chart::{Chart, Line, Point};
use super::heat_map::HeatMap;
use super::learning_curve::LearningCurveSection;
use super::paired_test::PairedTestSection;
use super::provenance::Provenance;
use crate::terminal::evaluation::{headline_figures, labels_worst_first};
use crate::terminal::numbers::percent;
use crate::terminal::printable;

/// In how many shades of each colour the words of a mistake are marked.
const SHADES: f64 = 5.0;

/// Keeps a text in which no word has any effect from dividing by zero.
const LEAST_STRONGEST_EFFECT: f64 = 1e-9;

#[derive(Template)]
#[template(path = "evaluation.html")]
pub struct EvaluationPage<'a> {
    evaluation: &'a Evaluation,
    provenance: Provenance,
    against: Option<PairedTestSection<'a>>,
    learning_curve: Option<LearningCurveSection>,
    facts: Vec<(&'static str, String)>,
    averages: [(&'static str, Averages); 2],
    /// The worst first.
    labels: Vec<&'a LabelFigures>,
    heat_map: Option<HeatMap>,
    /// Absent if the predictions have no probabilities.
    charts: Option<ProbabilityCharts>,
}

struct ProbabilityCharts {
    reliability: Chart,
    coverage: Chart,
}

impl<'a> EvaluationPage<'a> {
    pub fn new(evaluation: &'a Evaluation, provenance: Provenance) -> Self {
        let confusion = evaluation.confusion.as_ref();
        let has_probabilities = !evaluation.reliability.is_empty();
        Self {
            evaluation,
            provenance,
            against: None,
            learning_curve: evaluation
                .learning_curve
                .as_ref()
                .and_then(LearningCurveSection::new),
            facts: headline_figures(evaluation),
            averages: [
                ("micro: every decision has a vote", evaluation.micro),
                ("macro: every label has a vote", evaluation.macro_),
            ],
            labels: labels_worst_first(evaluation),
            heat_map: confusion.map(|confusion| HeatMap::new(&evaluation.labels, confusion)),
            charts: has_probabilities.then(|| ProbabilityCharts {
                reliability: reliability_chart(evaluation),
                coverage: coverage_chart(evaluation),
            }),
        }
    }

    /// The same page, with a comparison with another classifier.
    pub fn against(mut self, test: &'a PairedTest) -> Self {
        self.against = Some(PairedTestSection::new(test));
        self
    }
}

/// How often a prediction is right, against the probability that it was given.
fn reliability_chart(evaluation: &Evaluation) -> Chart {
    let mut line = Line::new("right");
    for bin in &evaluation.reliability {
        line.add(Point {
            x: bin.probability,
            y: bin.accuracy,
            tooltip: format!("{} of {} rows", percent(bin.accuracy), bin.documents),
        });
    }
    let x_axis = Axis::percent("probability of the likeliest label", 0.0);
    let y_axis = Axis::percent("how often it is right", 0.0);
    Chart::new(x_axis, y_axis, vec![line]).with_diagonal()
}

/// The accuracy, against the share of rows that are answered when the least certain are declined.
fn coverage_chart(evaluation: &Evaluation) -> Chart {
    let mut line = Line::new("right");
    let mut lowest_accuracy: f64 = 1.0;
    for point in &evaluation.coverage {
        let tooltip = format!(
            "{} of the {} answered with --min-probability {}",
            percent(point.accuracy),
            percent(point.coverage),
            point.min_probability
        );
        line.add(Point {
            x: point.coverage,
            y: point.accuracy,
            tooltip,
        });
        lowest_accuracy = lowest_accuracy.min(point.accuracy);
    }
    let strictest = evaluation.coverage.last();
    let lowest_coverage = strictest.map_or(0.0, |point| point.coverage);
    let x_axis = Axis::percent("rows answered", lowest_coverage);
    let y_axis = Axis::percent("accuracy on those", lowest_accuracy);
    Chart::new(x_axis, y_axis, vec![line])
}

// The template calls what follows.

/// Each piece of a mistake's text, with how strongly it is marked, from -1 to 1.
fn marked(mistake: &Mistake) -> Vec<(String, f64)> {
    let mut strongest = LEAST_STRONGEST_EFFECT;
    for (_, effect) in &mistake.pieces {
        strongest = strongest.max(effect.abs());
    }
    let mut pieces = Vec::new();
    for (piece, effect) in &mistake.pieces {
        let shown = if piece.trim().is_empty() { " " } else { piece };
        let strength = (SHADES * effect / strongest).round() / SHADES;
        pieces.push((printable(shown).into_owned(), strength));
    }
    pieces
}

fn share(value: &f64) -> String {
    percent(*value)
}

fn listed(labels: &[String]) -> String {
    printable(&labels.join(", ")).into_owned()
}

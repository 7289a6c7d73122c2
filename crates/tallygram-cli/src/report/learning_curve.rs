//! The part of a cross-validation's page that says whether more labels would help.

use askama::Template;
use tallygram::evaluate::{LearningCurve, LearningPoint};

use super::axis::Axis;
use super::chart::{Chart, Line, Point};
use crate::terminal::numbers::percent;

/// A gain is clear if it is so many standard errors, which chance exceeds one time in twenty.
const CLEAR_ERRORS: f64 = 1.645;
/// Less than this is not worth twice the labels.
const LEAST_USEFUL_GAIN: f64 = 0.01;
/// A curve is flat if it clearly gained less than this.
const MOST_FLAT_GAIN: f64 = 0.03;

#[derive(Template)]
#[template(path = "learning_curve.html")]
pub(super) struct LearningCurveSection {
    answer: &'static str,
    evidence: String,
    chart: Chart,
}

impl LearningCurveSection {
    /// `None` if it lacks two points.
    pub fn new(curve: &LearningCurve) -> Option<Self> {
        let [.., before, last] = &curve.points[..] else {
            return None;
        };
        let margin = CLEAR_ERRORS * curve.standard_error;
        let (answer, advice) = if curve.last_gain >= margin.max(LEAST_USEFUL_GAIN) {
            (
                "Yes.",
                "Doubling them again will probably gain somewhat less.",
            )
        } else if curve.last_gain + margin < MOST_FLAT_GAIN {
            (
                "Hardly.",
                "Checking the labels that you have may gain more.",
            )
        } else {
            (
                "Probably, but the texts are too few to tell.",
                "Chance alone could explain that, or hide a gain.",
            )
        };
        let evidence = format!(
            "Going from {} to {} training rows took the accuracy on new texts from {} to {}. {advice}",
            before.training_rows,
            last.training_rows,
            percent(before.accuracy),
            percent(last.accuracy),
        );
        Some(Self {
            answer,
            evidence,
            chart: chart_of(&curve.points),
        })
    }
}

fn chart_of(points: &[LearningPoint]) -> Chart {
    let mut line = Line::new("right");
    let mut lowest: f64 = 1.0;
    for point in points {
        line.add(Point {
            x: point.training_rows as f64,
            y: point.accuracy,
            tooltip: format!(
                "{} with {} rows",
                percent(point.accuracy),
                point.training_rows
            ),
        });
        lowest = lowest.min(point.accuracy);
    }
    let rows = points.iter().map(|point| point.training_rows as f64);
    let x_axis = Axis::logarithmic("training rows", rows);
    let y_axis = Axis::percent("accuracy on new texts", lowest);
    Chart::new(x_axis, y_axis, vec![line])
}

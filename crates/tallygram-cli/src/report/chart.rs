//! Line charts, as SVG.

use askama::Template;

use super::axis::Axis;

// The plot's edges within the picture, in pixels.
const LEFT: f64 = 58.0;
const RIGHT: f64 = 466.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 272.0;

pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    /// Shown when the pointer rests on the point.
    pub tooltip: String,
}

pub(super) struct Line {
    name: String,
    points: Vec<Point>,
}

impl Line {
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            points: Vec::new(),
        }
    }

    /// An infinite point is left out.
    pub fn add(&mut self, point: Point) {
        if point.y.is_finite() {
            self.points.push(point);
        }
    }
}

#[derive(Template)]
#[template(path = "chart.html")]
pub(super) struct Chart {
    x_axis: Axis,
    y_axis: Axis,
    lines: Vec<Line>,
    has_diagonal: bool,
}

impl Chart {
    pub fn new(x_axis: Axis, y_axis: Axis, mut lines: Vec<Line>) -> Self {
        lines.retain(|line| !line.points.is_empty());
        Self {
            x_axis,
            y_axis,
            lines,
            has_diagonal: false,
        }
    }

    /// With the line on which both values are equal.
    pub fn with_diagonal(mut self) -> Self {
        self.has_diagonal = true;
        self
    }

    // Templates pass their arguments by reference.
    fn x_pixel(&self, value: &f64) -> f64 {
        self.x_axis.pixel(*value, LEFT, RIGHT)
    }

    fn y_pixel(&self, value: &f64) -> f64 {
        self.y_axis.pixel(*value, BOTTOM, TOP)
    }
}

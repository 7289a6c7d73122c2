//! Line charts, as SVG.

use askama::Template;

/// The plot's left, right, top and bottom edges within the picture.
const FRAME: [f64; 4] = [58.0, 466.0, 12.0, 272.0];

pub struct Axis {
    title: &'static str,
    /// From the lowest value shown to the highest.
    ticks: Vec<(f64, String)>,
    logarithmic: bool,
}

impl Axis {
    /// From the tick at or below `low` up to 100%.
    pub fn percent(title: &'static str, low: f64) -> Self {
        let step = [1u32, 2, 5, 10]
            .into_iter()
            .find(|&step| 100.0 * (1.0 - low) <= f64::from(5 * step))
            .unwrap_or(20);
        let first = ((100.0 * low) as u32 / step * step).min(100 - step);
        let ticks = (first..=100)
            .step_by(step as usize)
            .map(|tick| (f64::from(tick) / 100.0, format!("{tick}%")));
        Self {
            title,
            ticks: ticks.collect(),
            logarithmic: false,
        }
    }

    pub fn whole(title: &'static str, low: usize, high: usize) -> Self {
        let step = (high - low) / 12 + 1;
        let ticks = (low..(high + step).max(low + 2))
            .step_by(step)
            .map(|tick| (tick as f64, tick.to_string()));
        Self {
            title,
            ticks: ticks.collect(),
            logarithmic: false,
        }
    }

    /// Ticks at 1, 2, 5, 10 and so on, around `values`.
    pub fn logarithmic(title: &'static str, values: impl Iterator<Item = f64>) -> Self {
        let all: Vec<f64> = (0..12)
            .flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
            .collect();
        let (low, high) = values
            .filter(|value| value.is_finite())
            .fold((f64::MAX, 1.0), |(low, high), value| {
                (value.min(low), value.max(high))
            });
        let first = all
            .partition_point(|&tick| tick <= low.min(high))
            .clamp(1, all.len() - 1)
            - 1;
        let last = all
            .partition_point(|&tick| tick < high)
            .clamp(first + 1, all.len() - 1);
        Self {
            title,
            ticks: all[first..=last]
                .iter()
                .map(|&tick| (tick, tick.to_string()))
                .collect(),
            logarithmic: true,
        }
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let [value, low, high] = [value, self.ticks[0].0, self.ticks[self.ticks.len() - 1].0]
            .map(|value| if self.logarithmic { value.ln() } else { value });
        (10.0 * (from + (to - from) * ((value - low) / (high - low)).clamp(0.0, 1.0))).round()
            / 10.0
    }
}

pub struct Line {
    pub name: String,
    /// Each with the text shown when the pointer rests on it. Infinite ones are left out.
    pub points: Vec<(f64, f64, String)>,
}

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    x: Axis,
    y: Axis,
    lines: Vec<Line>,
    /// Whether to draw the line on which both values are equal.
    pub diagonal: bool,
}

impl Chart {
    pub fn new(x: Axis, y: Axis, mut lines: Vec<Line>) -> Self {
        lines
            .iter_mut()
            .for_each(|line| line.points.retain(|point| point.1.is_finite()));
        lines.retain(|line| !line.points.is_empty());
        Self {
            x,
            y,
            lines,
            diagonal: false,
        }
    }

    fn across(&self, value: &f64) -> f64 {
        self.x.place(*value, FRAME[0], FRAME[1])
    }

    fn up(&self, value: &f64) -> f64 {
        self.y.place(*value, FRAME[3], FRAME[2])
    }
}

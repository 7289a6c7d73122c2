//! A chart's axes: which values get a tick, and where a value lies.

/// The steps between percentages. An axis takes the first that covers it in `MOST_PERCENT_STEPS`.
const PERCENT_STEPS: [u32; 4] = [1, 2, 5, 10];
const MOST_PERCENT_STEPS: u32 = 5;
const WIDEST_PERCENT_STEP: u32 = 20;

const MOST_WHOLE_STEPS: usize = 12;

/// How many powers of ten a logarithmic axis can span, from 1 up.
const DECADES: i32 = 12;

pub(super) struct Tick {
    pub value: f64,
    pub text: String,
}

impl Tick {
    fn plain(value: f64) -> Self {
        Self {
            value,
            text: value.to_string(),
        }
    }
}

pub(super) struct Axis {
    pub title: &'static str,
    /// At least two, from the lowest value shown to the highest.
    pub ticks: Vec<Tick>,
    is_logarithmic: bool,
}

impl Axis {
    /// From the tick at or below the share `low` up to 100%.
    pub fn percent(title: &'static str, low: f64) -> Self {
        let span = 100.0 * (1.0 - low);
        let covers_span = |step: &u32| span <= f64::from(MOST_PERCENT_STEPS * step);
        let step = PERCENT_STEPS
            .into_iter()
            .find(covers_span)
            .unwrap_or(WIDEST_PERCENT_STEP);
        let rounded_down = (100.0 * low) as u32 / step * step;
        let first = rounded_down.min(100 - step);
        let mut ticks = Vec::new();
        for percent in (first..=100).step_by(step as usize) {
            ticks.push(Tick {
                value: f64::from(percent) / 100.0,
                text: format!("{percent}%"),
            });
        }
        Self {
            title,
            ticks,
            is_logarithmic: false,
        }
    }

    /// Whole numbers from `low` to at least `high`.
    pub fn whole(title: &'static str, low: usize, high: usize) -> Self {
        let step = (high - low) / MOST_WHOLE_STEPS + 1;
        let end = (high + step).max(low + 2);
        let values = (low..end).step_by(step);
        let ticks = values.map(|value| Tick::plain(value as f64)).collect();
        Self {
            title,
            ticks,
            is_logarithmic: false,
        }
    }

    /// Ticks at 1, 2, 5, 10 and so on, around the finite ones of `values`.
    pub fn logarithmic(title: &'static str, values: impl Iterator<Item = f64>) -> Self {
        let mut low = f64::MAX;
        let mut high = 1.0;
        for value in values.filter(|value| value.is_finite()) {
            low = value.min(low);
            high = value.max(high);
        }
        let mut round_values = Vec::new();
        for power in 0..DECADES {
            round_values.extend([1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        }
        let top = round_values.len() - 1;
        let up_to_low = round_values.partition_point(|&value| value <= low.min(high));
        let below_high = round_values.partition_point(|&value| value < high);
        let first = up_to_low.clamp(1, top) - 1;
        let last = below_high.clamp(first + 1, top);
        let ticks = round_values[first..=last]
            .iter()
            .copied()
            .map(Tick::plain)
            .collect();
        Self {
            title,
            ticks,
            is_logarithmic: true,
        }
    }

    /// Where `value` lies, to a tenth of a pixel, if the axis runs from the pixel `start` to `end`.
    pub fn pixel(&self, value: f64, start: f64, end: f64) -> f64 {
        let scaled = |value: f64| {
            if self.is_logarithmic {
                value.ln()
            } else {
                value
            }
        };
        let low = scaled(self.ticks[0].value);
        let high = scaled(self.ticks[self.ticks.len() - 1].value);
        let share = ((scaled(value) - low) / (high - low)).clamp(0.0, 1.0);
        let pixel = start + (end - start) * share;
        (10.0 * pixel).round() / 10.0
    }
}

//! A perplexity's bound, and the threshold that a percentile of some scores stands for.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// The fewest digits that a threshold is rounded to.
const LEAST_DIGITS: i32 = 6;
/// With more digits than this, rounding changes no `f64`.
const MOST_DIGITS: i32 = 17;

/// One end of the perplexities that pass. It is written as `500`, `inf` or `30%`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PerplexityBound {
    /// This perplexity.
    Value(f64),
    /// The perplexity that this percentage of the rows which reach the condition are at or below.
    Percentile(f64),
}

impl PerplexityBound {
    /// Its threshold, if that does not depend on the rows.
    pub(super) fn fixed(self) -> Option<f64> {
        match self {
            Self::Value(value) => Some(value),
            Self::Percentile(0.0) => Some(0.0),
            Self::Percentile(100.0) => Some(f64::INFINITY),
            Self::Percentile(_) => None,
        }
    }

    /// Its threshold among `scores`, which are reordered.
    ///
    /// A percentile's lies just above its score and below the next, so that the ranges on its two
    /// sides share no row. It has few digits, so that it can be typed as a fixed bound.
    pub(super) fn among(self, scores: &mut [f64]) -> f64 {
        let (None, Self::Percentile(percent)) = (self.fixed(), self) else {
            return self.fixed().unwrap_or_default();
        };
        if scores.is_empty() {
            return 0.0;
        }
        // A product that should be whole may come out a hair above.
        let rank = (percent * scores.len() as f64 / 100.0 * (1.0 - 4.0 * f64::EPSILON)).ceil();
        let index = (rank as usize).clamp(1, scores.len()) - 1;
        let (_, &mut score, later) = scores.select_nth_unstable_by(index, f64::total_cmp);
        let higher = later.iter().copied().filter(|&other| other > score);
        number_between(score, higher.fold(f64::INFINITY, f64::min))
    }
}

/// A number of few digits, just above `low` and below `high`; or `low`, if there is none.
fn number_between(low: f64, high: f64) -> f64 {
    if !low.is_normal() {
        return low;
    }
    let magnitude = low.log10().floor() as i32;
    for digits in LEAST_DIGITS..MOST_DIGITS {
        let exponent = magnitude + 1 - digits;
        let units = (low / 10f64.powi(exponent)).floor() + 1.0;
        // The parser gives the float that prints as just these digits.
        let rounded_up = format!("{units}e{exponent}").parse().unwrap_or(low);
        if low < rounded_up && rounded_up < high {
            return rounded_up;
        }
    }
    low
}

impl FromStr for PerplexityBound {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().map(Self::Percentile),
            None => text.trim().parse().map(Self::Value),
        };
        parsed.map_err(|_| {
            Error::Setting(format!(
                "a perplexity's bound needs a number, or a percentile such as 30%, where it has {text:?}"
            ))
        })
    }
}

impl fmt::Display for PerplexityBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => write!(f, "{value}"),
            Self::Percentile(percent) => write!(f, "{percent}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_lies_between_the_ranked_score_and_the_next() {
        let threshold = |percent, scores: &[f64]| {
            PerplexityBound::Percentile(percent).among(&mut scores.to_vec())
        };
        assert_eq!(threshold(50.0, &[40.0, 10.0, 30.0, 20.0]), 20.0001);
        assert_eq!(threshold(51.0, &[40.0, 10.0, 30.0, 20.0]), 30.0001);
        assert_eq!(threshold(25.0, &[2.5, 2.5, 2.500_003, 9.0]), 2.500_001);
        assert_eq!(threshold(90.0, &[1.0, f64::INFINITY]), f64::INFINITY);
        let thousand: Vec<f64> = (1..=1000).map(f64::from).collect();
        assert_eq!(threshold(16.1, &thousand), 161.001);
    }
}

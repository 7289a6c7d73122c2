//! Numbers as people read them.

use tallygram::lm::LanguageModel;

/// Below ten to this power, a value is too small for a float.
const SMALLEST_LOG10: f64 = -300.0;

/// From here on, a perplexity is too long to read as plain digits.
const LEAST_WITH_EXPONENT: f64 = 1e7;

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A count, and its share of `all`.
pub fn part_of(part: u64, all: u64) -> String {
    let share = part as f64 / all.max(1) as f64;
    format!("{part} ({})", percent(share))
}

/// Four significant digits, however small the value.
pub fn significant(value: f64) -> String {
    let magnitude = value.abs();
    if magnitude == 0.0 {
        "0".into()
    } else if (1e-4..1e4).contains(&magnitude) {
        let decimals = (3.0 - magnitude.log10().floor()) as usize;
        format!("{value:.decimals$}")
    } else {
        format!("{value:.3e}")
    }
}

/// Ten to the power of `log10`, even where that is too small for a float, as a long text's
/// probability is.
pub fn power_of_ten(log10: f64) -> String {
    if log10 < SMALLEST_LOG10 && log10.is_finite() {
        let exponent = log10.floor();
        let mantissa = 10f64.powf(log10 - exponent);
        format!("{mantissa:.3}e{exponent}")
    } else {
        significant(10f64.powf(log10))
    }
}

/// A probability with four decimals.
pub fn probability(value: f64) -> String {
    // Formatting whole numbers is several times faster than formatting a fraction.
    let ten_thousandths = (value * 1e4).round() as u32;
    format!(
        "{}.{:04}",
        ten_thousandths / 10_000,
        ten_thousandths % 10_000
    )
}

pub fn perplexity(value: f64) -> String {
    if value.is_finite() {
        two_decimals(value)
    } else {
        "infinite".into()
    }
}

/// A huge value gets an exponent instead.
pub fn two_decimals(value: f64) -> String {
    if value < LEAST_WITH_EXPONENT {
        format!("{value:.2}")
    } else {
        format!("{value:.3e}")
    }
}

/// What the numbers are that a model gives to words.
pub fn value_heading(model: &LanguageModel) -> &'static str {
    if model.is_normalized() {
        "probability"
    } else {
        "score"
    }
}

//! Cells beside the text and the label: row weights, categories and numbers.

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

use super::labels::canonical_label;
use crate::error::excerpt;

/// The greatest weight of a row.
const WEIGHT_LIMIT: f64 = 1e6;

/// A column that a classifier takes as a feature.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    Category,
    Number,
}

impl Field {
    /// Adds the line `name=value` to `out`, unless the cell is empty.
    pub fn write(self, name: &str, cell: &str, out: &mut String) -> Result<(), String> {
        let value = match self {
            Self::Category => canonical_label(cell)
                .nfkc()
                .collect::<String>()
                .to_lowercase(),
            Self::Number => number(cell)?.map(bin).unwrap_or_default(),
        };
        let spaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        if !value.is_empty() {
            let _ = writeln!(out, "{}={}", spaced(name), spaced(&value));
        }
        Ok(())
    }
}

/// Bins are fixed, so that counts can be added: 1, 1.5, 2, 3, 4, 6, 8 and so on, and the same below 1.
fn bin(value: f64) -> String {
    let low = value.abs().clamp(1.0 / 65_536.0, 1e18).to_bits() >> 51;
    let [low, high] = [low, low + 1].map(|bits| f64::from_bits(bits << 51).copysign(value));
    if value == 0.0 {
        "0".into()
    } else {
        format!("{low}..{high}")
    }
}

pub(crate) fn weight(cell: &str) -> Result<f64, String> {
    let weight = number(cell)?.filter(|weight| (0.0..=WEIGHT_LIMIT).contains(weight));
    weight.ok_or_else(|| format!("{}, not a weight from 0 to {WEIGHT_LIMIT}", excerpt(cell)))
}

/// A number in any locale's punctuation; `None` if it is missing.
fn number(cell: &str) -> Result<Option<f64>, String> {
    let mut digits: String = cell
        .nfkc()
        .filter(|&c| !c.is_whitespace() && c != '\'')
        .collect();
    digits = digits.replace('−', "-").to_lowercase();
    if ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"].contains(&digits.as_str()) {
        return Ok(None);
    }
    let (comma, point) = (digits.rfind(','), digits.rfind('.'));
    let is_grouped = |mark: char| {
        digits
            .split(mark)
            .skip(1)
            .all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3)
    };
    let plain = match (digits.matches(',').count(), digits.matches('.').count()) {
        (1, 0)
            if is_grouped(',')
                && !digits.trim_start_matches('-').starts_with('0')
                && comma <= Some(4) =>
        {
            return Err(format!(
                "{}, in which the comma may mark thousands or decimals; write it without",
                excerpt(cell)
            ));
        }
        (1, _) if comma > point && is_grouped('.') => digits.replace('.', "").replace(',', "."),
        (0, 2..) if is_grouped('.') => digits.replace('.', ""),
        _ if is_grouped(',') => digits.replace(',', ""),
        _ => digits,
    };
    let parsed = plain.parse::<f64>().ok().filter(|value| value.is_finite());
    parsed
        .map(Some)
        .ok_or_else(|| format!("{}, not a number", excerpt(cell)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for cell in [
            "1234.5",
            " 1,234.5",
            "1.234,5",
            "1 234,5",
            "1'234.5",
            "1234,5",
            "1.2345E3",
            "１２３４.５",
        ] {
            assert_eq!(number(cell), Ok(Some(1234.5)), "{cell}");
        }
        assert_eq!(
            ["1,000,000", "1.000.000", "0,125", "N/A"].map(|cell| number(cell).unwrap()),
            [Some(1e6), Some(1e6), Some(0.125), None]
        );
        for cell in ["1,234", "many", "inf", "1,2,3"] {
            assert!(number(cell).is_err(), "{cell}");
        }
        assert_eq!(
            [0.0, 1.0, 5.9, 6.0, -0.3].map(bin),
            ["0", "1..1.5", "4..6", "6..8", "-0.25..-0.375"]
        );
    }
}

//! Fields: the columns beside the text that a classifier takes as features.

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

use super::labels::canonical_label;
use super::numbers::parse_number;

/// Smaller and larger magnitudes than these fall in the outermost bins.
const LEAST_MAGNITUDE: f64 = 1.0 / 65_536.0;
const GREATEST_MAGNITUDE: f64 = 1e18;

/// Without so many of its last bits, a float is its exponent and the first bit of its fraction,
/// which makes two bins for each power of two.
const BITS_WITHIN_BIN: u32 = 51;

#[derive(Clone, Copy, Debug)]
pub(crate) enum FieldKind {
    Category,
    Number,
}

impl FieldKind {
    /// Adds the line `name=value` to `out`, unless the cell is empty. An error says what the cell holds.
    pub fn write(self, name: &str, cell: &str, out: &mut String) -> Result<(), String> {
        let value = match self {
            Self::Category => {
                let normalized: String = canonical_label(cell).nfkc().collect();
                normalized.to_lowercase()
            }
            Self::Number => parse_number(cell)?.map(bin_name).unwrap_or_default(),
        };
        if !value.is_empty() {
            // Writing to a string cannot fail.
            let _ = writeln!(out, "{}={}", single_spaced(name), single_spaced(&value));
        }
        Ok(())
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Bins are fixed, so that counts can be added: 1, 1.5, 2, 3, 4, 6, 8 and so on, and the same below 1.
fn bin_name(value: f64) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let magnitude = value.abs().clamp(LEAST_MAGNITUDE, GREATEST_MAGNITUDE);
    let bin = magnitude.to_bits() >> BITS_WITHIN_BIN;
    let start_of = |bin: u64| f64::from_bits(bin << BITS_WITHIN_BIN).copysign(value);
    format!("{}..{}", start_of(bin), start_of(bin + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_power_of_two_has_two_bins() {
        assert_eq!(
            [0.0, 1.0, 5.9, 6.0, -0.3].map(bin_name),
            ["0", "1..1.5", "4..6", "6..8", "-0.25..-0.375"]
        );
    }
}

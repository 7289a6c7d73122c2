//! Numbers and weights as people write them.
//!
//! An error here is the end of a sentence that begins with a column's name and "holds".

use unicode_normalization::UnicodeNormalization;

use crate::error::excerpt;

/// The greatest weight of a row.
const WEIGHT_LIMIT: f64 = 1e6;

/// What people and programs write where a number is missing, in lower case.
const MISSING_WORDS: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"];

/// How many digits follow a mark for thousands.
const GROUP_DIGITS: usize = 3;

/// With a `count_limit`, it is a whole number up to that.
pub(super) fn parse_weight(cell: &str, count_limit: Option<u64>) -> Result<f64, String> {
    if let Some(limit) = count_limit {
        return parse_count(cell, limit);
    }
    match parse_number(cell)? {
        Some(weight) if (0.0..=WEIGHT_LIMIT).contains(&weight) => Ok(weight),
        _ => Err(format!(
            "{}, not a weight from 0 to {WEIGHT_LIMIT}",
            excerpt(cell)
        )),
    }
}

fn parse_count(cell: &str, limit: u64) -> Result<f64, String> {
    let number = match cell.parse::<u64>() {
        Ok(count) => Some(count as f64),
        Err(_) if has_ambiguous_comma(&cell.trim().replace('.', ",")) => {
            return Err(format!(
                "{}, in which the mark may be for thousands or decimals; write it without",
                excerpt(cell)
            ));
        }
        Err(_) => parse_number(cell)?,
    };
    match number {
        Some(count) if count.fract() == 0.0 && (0.0..=limit as f64).contains(&count) => Ok(count),
        _ => Err(format!(
            "{}, not a whole number from 0 to {limit}",
            excerpt(cell)
        )),
    }
}

/// A number in any locale's punctuation; `None` if it is missing.
pub(crate) fn parse_number(cell: &str) -> Result<Option<f64>, String> {
    // Spaces and apostrophes can only mark thousands.
    let unspaced: String = cell
        .nfkc()
        .filter(|&c| !c.is_whitespace() && c != '\'')
        .collect();
    let number = unspaced.replace('−', "-").to_lowercase();
    if MISSING_WORDS.contains(&number.as_str()) {
        return Ok(None);
    }
    if has_ambiguous_comma(&number) {
        return Err(format!(
            "{}, in which the comma may mark thousands or decimals; write it as 1234 or as 1.234",
            excerpt(cell)
        ));
    }
    match with_plain_punctuation(number).parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(Some(value)),
        _ => Err(format!("{}, not a number", excerpt(cell))),
    }
}

/// Whether it is like `1,234`, which is over a thousand in some countries and under two in others.
fn has_ambiguous_comma(number: &str) -> bool {
    let Some((before, after)) = number.split_once(',') else {
        return false;
    };
    let has_other_marks = after.contains(',') || number.contains(['.', 'e', 'E']);
    // The first group of thousands may have a sign, and no zero in front.
    let starts_like_thousands =
        before.len() <= GROUP_DIGITS + 1 && !before.trim_start_matches('-').starts_with('0');
    !has_other_marks && starts_like_thousands && may_mark_thousands(number, ',')
}

/// Without marks for thousands, and with a point before any decimals.
fn with_plain_punctuation(number: String) -> String {
    let commas = number.matches(',').count();
    let points = number.matches('.').count();
    let comma_is_last_mark = number.rfind(',') > number.rfind('.');
    if commas == 1 && comma_is_last_mark && may_mark_thousands(&number, '.') {
        number.replace('.', "").replace(',', ".")
    } else if commas == 0 && points > 1 && may_mark_thousands(&number, '.') {
        number.replace('.', "")
    } else if may_mark_thousands(&number, ',') {
        number.replace(',', "")
    } else {
        number
    }
}

/// Whether a group of digits follows each `mark`, as it does if there is none.
fn may_mark_thousands(number: &str, mark: char) -> bool {
    let leading_digits = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count();
    number
        .split(mark)
        .skip(1)
        .all(|group| leading_digits(group) == GROUP_DIGITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        let spellings = [
            "1234.5",
            " 1,234.5",
            "1.234,5",
            "1 234,5",
            "1'234.5",
            "1234,5",
            "1.2345E3",
            "１２３４.５",
        ];
        for cell in spellings {
            assert_eq!(parse_number(cell), Ok(Some(1234.5)), "{cell}");
        }
        assert_eq!(parse_number("1,000,000"), Ok(Some(1e6)));
        assert_eq!(parse_number("1.000.000"), Ok(Some(1e6)));
        assert_eq!(parse_number("0,125"), Ok(Some(0.125)));
        assert_eq!(parse_number("N/A"), Ok(None));
        for cell in ["1,234", "many", "inf", "1,2,3"] {
            assert!(parse_number(cell).is_err(), "{cell}");
        }
    }
}

//! Parsers of single values. clap shows their errors after the flag and the value.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tallygram::Error;
use tallygram::input::Quote;

/// Each unit of size, with its power of 1024.
const SIZE_UNITS: [(char, i32); 4] = [('K', 1), ('M', 2), ('G', 3), ('T', 4)];

/// A round number below which a size fits in 64 bits.
const TOO_MANY_BYTES: f64 = 1e19;

/// Parses one of the library's named enums, and lets the help list its names.
pub fn one_of<T: FromStr<Err = Error> + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

pub fn parse_output_path(name: &str) -> Result<PathBuf, String> {
    if name.is_empty() || name == "-" {
        return Err("name the output file".into());
    }
    // KenLM's `-o` is the order, and its users will type that.
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!(
            "-o names the output file; for a model's order, write --order {name}"
        ));
    }
    Ok(name.into())
}

pub fn parse_probability(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(probability) if (0.0..=1.0).contains(&probability) => Ok(probability),
        _ => Err("expected a number from 0 to 1".into()),
    }
}

/// An ASCII character, or `tab`.
pub fn parse_character(text: &str) -> Result<u8, String> {
    if text.eq_ignore_ascii_case("tab") || text.eq_ignore_ascii_case("\\t") {
        return Ok(b'\t');
    }
    match text.as_bytes() {
        &[byte] => Ok(byte),
        _ => Err("expected one ASCII character, or \"tab\"".into()),
    }
}

/// An ASCII character, or `none`.
pub fn parse_quote(text: &str) -> Result<Quote, String> {
    if text.is_empty() || text.eq_ignore_ascii_case("none") {
        Ok(Quote::None)
    } else if let [b'\\', quote @ (b'"' | b'\'')] = text.as_bytes() {
        Ok(Quote::Escaped(*quote))
    } else {
        parse_character(text).map(Quote::With)
    }
}

/// Bytes, as in `4096`, `500M` or `1.5GB`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_uppercase();
    let without_bytes = text.strip_suffix("IB").or(text.strip_suffix('B'));
    let (number, bytes_per_unit) = split_unit(without_bytes.unwrap_or(&text));
    let bytes = number
        .trim()
        .parse::<f64>()
        .map(|units| units * bytes_per_unit);
    match bytes {
        Ok(bytes) if (1.0..TOO_MANY_BYTES).contains(&bytes) => Ok(bytes as u64),
        _ => Err("expected a number of bytes, which K, M or G may follow, such as 500M".into()),
    }
}

/// What stands before any unit, and how many bytes the unit is.
fn split_unit(size: &str) -> (&str, f64) {
    for (unit, power) in SIZE_UNITS {
        if let Some(number) = size.strip_suffix(unit) {
            return (number, 1024f64.powi(power));
        }
    }
    (size, 1.0)
}

/// `2` or `1-3`.
pub fn parse_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (low, high) = text.split_once(['-', '–', ',']).unwrap_or((text, text));
    match [low, high].map(|number| number.trim().parse::<u8>()) {
        [Ok(low), Ok(high)] if low <= high => Ok(low.into()..=high.into()),
        _ => Err("expected a small number or a range, such as 2 or 1-3".into()),
    }
}

/// `NAME=VALUE`.
pub fn parse_named(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => {
            Ok((name.trim().to_owned(), value.to_owned()))
        }
        _ => Err("expected a name, then =, then its value".into()),
    }
}

/// `NAME=FILE`.
pub fn parse_named_file(text: &str) -> Result<(String, PathBuf), String> {
    match parse_named(text) {
        Ok((name, path)) => Ok((name, path.into())),
        Err(_) => Err("expected a name, then =, then a file".into()),
    }
}

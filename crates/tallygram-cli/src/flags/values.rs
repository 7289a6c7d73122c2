//! Parsers of single values.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tallygram::Error;
use tallygram::input::Quote;

/// Parses one of the library's named enums, and lets the help list its names.
pub fn one_of<T: FromStr<Err = Error> + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

pub fn output_path(name: &str) -> Result<PathBuf, String> {
    match name {
        "" | "-" => Err("name the output file".into()),
        _ if name.bytes().all(|byte| byte.is_ascii_digit()) => Err(format!(
            "-o names the output file; for a model's order, write --order {name}"
        )),
        _ => Ok(name.into()),
    }
}

pub fn probability(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1".into())
}

pub fn character(text: &str) -> Result<u8, String> {
    match (text.to_ascii_lowercase().as_str(), text.as_bytes()) {
        ("tab" | "\\t", _) => Ok(b'\t'),
        (_, &[byte]) => Ok(byte),
        _ => Err("expected one ASCII character, or \"tab\"".into()),
    }
}

pub fn quote(text: &str) -> Result<Quote, String> {
    if text.is_empty() || text.eq_ignore_ascii_case("none") {
        Ok(Quote::None)
    } else {
        character(text).map(Quote::With)
    }
}

/// Bytes, as in `4096`, `500M` or `1.5GB`.
pub fn size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_uppercase();
    let text = text
        .strip_suffix("IB")
        .or(text.strip_suffix('B'))
        .unwrap_or(&text);
    let mut units = (1..).zip(['K', 'M', 'G', 'T']);
    let (number, power) = units
        .find_map(|(power, unit)| Some((text.strip_suffix(unit)?, power)))
        .unwrap_or((text, 0));
    let bytes = number
        .trim()
        .parse::<f64>()
        .map(|number| number * 1024f64.powi(power));
    match bytes {
        Ok(bytes) if (1.0..1e19).contains(&bytes) => Ok(bytes as u64),
        _ => Err("expected a number of bytes, which K, M or G may follow, such as 500M".into()),
    }
}

/// `2` or `1-3`.
pub fn range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (low, high) = text.split_once(['-', '–', ',']).unwrap_or((text, text));
    match [low, high].map(|number| number.trim().parse::<u8>()) {
        [Ok(low), Ok(high)] if low <= high => Ok(low.into()..=high.into()),
        _ => Err("expected a small number or a range, such as 2 or 1-3".into()),
    }
}

/// `NAME=VALUE`.
pub fn named(text: &str) -> Result<(String, String), String> {
    let parts = text
        .split_once('=')
        .filter(|(name, _)| !name.trim().is_empty());
    parts
        .map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        .ok_or("expected a name, then =, then its value".into())
}

pub fn named_file(text: &str) -> Result<(String, PathBuf), String> {
    named(text)
        .map(|(name, path)| (name, path.into()))
        .map_err(|_| "expected a name, then =, then a file".into())
}

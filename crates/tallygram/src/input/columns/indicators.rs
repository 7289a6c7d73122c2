//! Tells columns that each stand for one label, with 1 or 0 in their cells, from columns that name labels.

use super::names::folded_name;
use super::sample::{SampledColumn, is_number};
use crate::Setting;
use crate::input::rows::parse_flag;

/// Whether the `columns` that together hold a row's labels are indicators.
pub(super) fn are_indicators(columns: &[&SampledColumn]) -> bool {
    let mut cells = 0;
    let mut flags = 0;
    let mut other_numbers = 0;
    for column in columns {
        for sample in &column.samples {
            cells += 1;
            if parse_flag(sample).is_some() {
                flags += 1;
            } else if is_number(sample) {
                other_numbers += 1;
            }
        }
    }
    if are_numbered_alike(columns) {
        // `tag1` and `tag2` may well hold the numbers of classes.
        cells > 0 && flags == cells
    } else {
        // A slip or a score in an indicator is then refused with its line, and makes no label.
        2 * (flags + other_numbers) >= cells
    }
}

/// Whether the columns' names differ only in a number at their end.
fn are_numbered_alike(columns: &[&SampledColumn]) -> bool {
    let stem = |column: &SampledColumn| {
        let name = folded_name(column.name.as_deref().unwrap_or_default());
        let is_numbering = |c: char| c.is_ascii_digit() || c == ' ' || c == '.';
        name.trim_end_matches(is_numbering).to_owned()
    };
    let first_stem = stem(columns[0]);
    columns.iter().all(|&column| stem(column) == first_stem)
}

/// The settings that choose all columns that look like indicators, if there are several.
pub(super) fn indicator_settings(columns: &[SampledColumn]) -> Option<String> {
    let mut settings = Vec::new();
    for (number, column) in (1..).zip(columns) {
        let is_flag = |sample: &String| parse_flag(sample).is_some();
        if column.samples.is_empty() || !column.samples.iter().all(is_flag) {
            continue;
        }
        // A name that a shell could take apart gives way to its number.
        let is_word = |name: &&str| {
            name.chars()
                .all(|c| c.is_alphanumeric() || "_.".contains(c))
        };
        let choice = match column.name.as_deref().filter(is_word) {
            Some(name) => name.to_owned(),
            None => number.to_string(),
        };
        settings.push(format!("{} {choice}", Setting::Label));
    }
    (settings.len() > 1).then(|| settings.join(" "))
}

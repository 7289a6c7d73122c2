//! Turns two more of pandas' layouts into JSON Lines: `orient="split"`, which is
//! `{"columns": ["text"], "data": [["a"], ["b"]]}`, and `orient="index"`, which is
//! `{"0": {"text": "a"}, "1": {"text": "b"}}`.

use std::ops::Range;

use hashbrown::HashSet;
use serde_json::Value;

use super::lenient::{Member, members, parts};
use crate::input::columns::KnownNames;

/// The column that an index becomes, unless it only counts the rows.
const INDEX: &str = "index";

/// The rows of the object with these `entries`, if it has a list of names and a list for each row.
pub(super) fn split_rows(bytes: &[u8], entries: &[Member]) -> Option<Vec<u8>> {
    let items_under = |key: &str| {
        let entry = entries.iter().find(|entry| entry.key == key)?;
        items(bytes, entry.value.clone())
    };
    let texts_under = |key: &str| -> Option<Vec<String>> {
        let spans = items_under(key)?.into_iter();
        Some(spans.map(|span| text_of(&bytes[span])).collect())
    };
    let names = texts_under("columns")?;
    if names.iter().collect::<HashSet<_>>().len() < names.len() {
        return None;
    }
    let index = texts_under(INDEX).filter(|index| !counts_rows(index.iter()));

    let mut lines = Vec::new();
    for (row, span) in items_under("data")?.into_iter().enumerate() {
        let cells = items(bytes, span).filter(|cells| cells.len() == names.len())?;
        let mut fields = Vec::new();
        for (key, value) in names.iter().cloned().zip(cells) {
            fields.push(Member { key, value });
        }
        let row_key = index.as_ref().and_then(|index| index.get(row));
        push_line(bytes, &fields, row_key, &mut lines);
    }
    Some(lines)
}

/// The rows of the object with these `entries`, if each entry is one.
pub(super) fn keyed_rows(bytes: &[u8], entries: &[Member], known: &KnownNames) -> Option<Vec<u8>> {
    let has_text = |entry: &Member| {
        let fields = members(bytes, entry.value.clone());
        let mut texts = fields
            .iter()
            .filter(|field| known.is_name_of_text(&field.key));
        // A text that is missing is null.
        texts.any(|text| b"\"n".contains(&bytes[text.value.start]))
    };
    let are_named_rows = entries.len() > 1 && entries.iter().all(has_text);
    if !are_named_rows && !are_numbered_rows(bytes, entries) {
        return None;
    }
    let keeps_index = !counts_rows(entries.iter().map(|entry| &entry.key));
    let mut lines = Vec::new();
    for entry in entries {
        let fields = members(bytes, entry.value.clone());
        push_line(
            bytes,
            &fields,
            keeps_index.then_some(&entry.key),
            &mut lines,
        );
    }
    Some(lines)
}

/// Whether `entries` are objects under numbers, with fields under names.
pub(super) fn are_numbered_rows(bytes: &[u8], entries: &[Member]) -> bool {
    let is_numbered = |member: &Member| member.key.parse::<i64>().is_ok();
    let is_numbered_object =
        |entry: &Member| is_numbered(entry) && bytes[entry.value.start] == b'{';
    let has_names = |entry: &Member| !members(bytes, entry.value.clone()).iter().all(is_numbered);
    entries.iter().all(is_numbered_object) && entries.first().is_some_and(has_names)
}

fn items(bytes: &[u8], list: Range<usize>) -> Option<Vec<Range<usize>>> {
    (bytes[list.start] == b'[').then(|| parts(bytes, list).collect())
}

/// A string's content, or any other value's JSON.
fn text_of(json: &[u8]) -> String {
    let other = |_| String::from_utf8_lossy(json).into_owned();
    serde_json::from_slice(json).unwrap_or_else(other)
}

fn counts_rows<'a>(index: impl Iterator<Item = &'a String>) -> bool {
    index.enumerate().all(|(row, key)| key.parse() == Ok(row))
}

fn push_line(bytes: &[u8], fields: &[Member], row_key: Option<&String>, lines: &mut Vec<u8>) {
    let mut separator = "";
    lines.push(b'{');
    for field in fields {
        let name = Value::from(field.key.as_str());
        lines.extend_from_slice(format!("{separator}{name}:").as_bytes());
        // Within JSON a line end can only be spacing.
        let cell = bytes[field.value.clone()].iter();
        lines.extend(cell.filter(|byte| !b"\r\n".contains(byte)));
        separator = ",";
    }
    if let Some(key) = row_key.filter(|_| fields.iter().all(|field| field.key != INDEX)) {
        let key = Value::from(key.as_str());
        lines.extend_from_slice(format!("{separator}\"{INDEX}\":{key}").as_bytes());
    }
    lines.extend_from_slice(b"}\n");
}

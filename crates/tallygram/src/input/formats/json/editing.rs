//! Changes the strings of one column in a row, and leaves all other bytes as they are.

use std::ops::Range;

use serde_json::Value;

use super::lenient::{members, parts, standard_json};
use super::paths::path_after;

/// The JSON `object`, with what `edit` gives, if anything, in place of each string at `path`.
pub(crate) fn with_edited_strings(
    object: &str,
    path: &str,
    mut edit: impl FnMut(&str) -> Option<String>,
) -> String {
    let mut literals = Vec::new();
    let start = object.find('{').unwrap_or(0);
    find_strings(object.as_bytes(), start..object.len(), path, &mut literals);
    let mut edited = String::with_capacity(object.len());
    let mut copied_to = 0;
    for literal in literals {
        if let Some(text) = decoded(&object[literal.clone()]).and_then(|text| edit(&text)) {
            edited.push_str(&object[copied_to..literal.start]);
            edited.push_str(&Value::from(text).to_string());
            copied_to = literal.end;
        }
    }
    edited + &object[copied_to..]
}

fn decoded(literal: &str) -> Option<String> {
    let strict = serde_json::from_str(literal).ok();
    strict.or_else(|| serde_json::from_str(&standard_json(literal)?).ok())
}

/// Adds the places of the strings to which [`follow`](super::paths::follow) leads within `value`.
fn find_strings(bytes: &[u8], value: Range<usize>, path: &str, found: &mut Vec<Range<usize>>) {
    match bytes.get(value.start) {
        Some(b'"') if path.is_empty() => found.push(value),
        Some(b'[') => {
            let (step, rest) = path.split_once('.').unwrap_or((path, ""));
            let mut items = parts(bytes, value);
            if let Ok(index) = step.parse::<usize>() {
                if let Some(item) = items.nth(index) {
                    find_strings(bytes, item, rest, found);
                }
                return;
            }
            for item in items {
                find_strings(bytes, item, path, found);
            }
        }
        Some(b'{') => {
            let mut best = None;
            for member in members(bytes, value) {
                if let Some(rest) = path_after(path, &member.key)
                    && (best.is_none() || path.starts_with(&member.key))
                {
                    best = Some((member.value, rest));
                }
            }
            if let Some((value, rest)) = best {
                find_strings(bytes, value, rest, found);
            }
        }
        _ => {}
    }
}

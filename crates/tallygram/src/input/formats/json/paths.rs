//! Follows a column's path through lists. A number in the path picks an item, counted from 0.
//! Without one, the path goes on in every item.

use serde_json::Value;

/// Adds what `path` leads to within `value` to `found`, apart from nulls.
pub(super) fn follow<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a Value>) {
    match value {
        Value::Null => {}
        _ if path.is_empty() => found.push(value),
        Value::Array(items) => {
            let (step, rest) = path.split_once('.').unwrap_or((path, ""));
            if let Ok(index) = step.parse::<usize>() {
                follow(items.get(index).unwrap_or(&Value::Null), rest, found);
                return;
            }
            for item in items {
                follow(item, path, found);
            }
        }
        Value::Object(members) => {
            // A key may have dots itself, and one that is spelled exactly so wins.
            let mut best = None;
            for (key, member) in members {
                if let Some(rest) = path_after(path, key)
                    && (best.is_none() || path.starts_with(key.as_str()))
                {
                    best = Some((member, rest));
                }
            }
            if let Some((member, rest)) = best {
                follow(member, rest, found);
            }
        }
        _ => {}
    }
}

/// The rest of `path`, if its first steps are `start` in any letter case.
#[inline]
pub(super) fn path_after<'a>(path: &'a str, start: &str) -> Option<&'a str> {
    let (first_steps, rest) = path.split_at_checked(start.len())?;
    if !first_steps.eq_ignore_ascii_case(start) {
        None
    } else if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('.')
    }
}

/// The path that crosses the lists in which `path` picks an item.
pub(super) fn without_indexes(path: &str) -> String {
    let steps = path.split('.');
    let keys: Vec<&str> = steps
        .filter(|step| step.parse::<usize>().is_err())
        .collect();
    keys.join(".")
}

/// What a path has found, as one value. Several texts become lines, and anything else a list.
pub(super) fn gathered(found: &[&Value], is_text: bool) -> Value {
    match found {
        [] => return Value::Null,
        [only] => return (*only).clone(),
        _ => {}
    }
    let mut items = Vec::new();
    for &value in found {
        match value {
            Value::Array(inner) => items.extend_from_slice(inner),
            other => items.push(other.clone()),
        }
    }
    if !is_text || items.iter().any(|item| item.is_array() || item.is_object()) {
        return Value::Array(items);
    }
    let line_of = |item: &Value| {
        item.as_str()
            .map_or_else(|| item.to_string(), str::to_owned)
    };
    let lines: Vec<String> = items.iter().map(line_of).collect();
    Value::String(lines.join("\n"))
}

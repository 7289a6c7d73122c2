//! Turns a table that is stored by columns into JSON Lines. pandas writes
//! `{"text": {"0": "a", "1": "b"}}` by default, and others `{"text": ["a", "b"]}`.

use std::ops::Range;

use serde_json::Value;

use super::lenient::{Member, members, parts};
use crate::input::columns::KnownNames;

struct StoredColumn {
    /// Its name, as JSON.
    key: String,
    /// The keys of its cells, if it is an object.
    index: Vec<String>,
    cells: Vec<Range<usize>>,
}

/// The rows of the object with these `columns`, if one of them is named as the text and has texts,
/// and all are lists or objects of one shape.
pub(super) fn transposed(bytes: &[u8], columns: &[Member], known: &KnownNames) -> Option<Vec<u8>> {
    let text = columns
        .iter()
        .find(|column| known.is_name_of_text(&column.key))?;
    let text_cells = stored_column(bytes, text)?.cells;
    text_cells.iter().find(|cell| bytes[cell.start] == b'"')?;

    let mut stored = Vec::new();
    for column in columns {
        stored.push(stored_column(bytes, column)?);
    }
    let first = stored.first()?;
    let is_alike =
        |other: &StoredColumn| other.cells.len() == first.cells.len() && other.index == first.index;
    if !stored.iter().all(is_alike) {
        return None;
    }
    // An index that only counts the rows says nothing.
    let mut numbered_keys = first.index.iter().enumerate();
    let keeps_index = numbered_keys.any(|(row, key)| key.parse() != Ok(row))
        && columns.iter().all(|column| column.key != "index");

    let mut lines = Vec::new();
    for row in 0..first.cells.len() {
        let mut mark = b'{';
        for column in &stored {
            lines.push(mark);
            lines.extend_from_slice(column.key.as_bytes());
            lines.push(b':');
            // Within JSON a line end can only be spacing.
            let cell = bytes[column.cells[row].clone()].iter();
            lines.extend(cell.filter(|byte| !b"\r\n".contains(byte)));
            mark = b',';
        }
        if keeps_index {
            let key = Value::from(first.index[row].as_str());
            lines.extend_from_slice(format!(",\"index\":{key}").as_bytes());
        }
        lines.extend_from_slice(b"}\n");
    }
    Some(lines)
}

fn stored_column(bytes: &[u8], column: &Member) -> Option<StoredColumn> {
    let mut stored = StoredColumn {
        key: Value::from(column.key.as_str()).to_string(),
        index: Vec::new(),
        cells: Vec::new(),
    };
    match bytes[column.value.start] {
        b'[' => stored.cells.extend(parts(bytes, column.value.clone())),
        b'{' => {
            for member in members(bytes, column.value.clone()) {
                stored.index.push(member.key);
                stored.cells.push(member.value);
            }
        }
        _ => return None,
    }
    Some(stored)
}

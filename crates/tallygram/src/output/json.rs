//! Rows as JSON Lines or as a JSON array. The input's own fields keep their spelling.

use std::io::Write;

use serde_json::Value;

use super::spool::Table;
use crate::{Error, Result};

pub(crate) fn write(table: &mut Table, as_array: bool, out: &mut dyn Write) -> Result<()> {
    let path = table.path.clone();
    let failed = |cause| Error::write(&path, cause);
    let names: Vec<Value> = table
        .results()
        .iter()
        .map(|column| column.name.as_str().into())
        .collect();
    let [opening, between, closing] = if as_array {
        ["[\n", ",\n", "\n]\n"]
    } else {
        ["", "\n", "\n"]
    };
    out.write_all(opening.as_bytes()).map_err(failed)?;
    let (mut line, mut before) = (String::new(), "");
    while let Some((object, results)) = table.next_object(&mut line)? {
        let open = object.strip_suffix('}').unwrap_or(object).trim_end();
        let added: Vec<String> = names
            .iter()
            .zip(results)
            .map(|(name, value)| format!("{name}:{}", value.0))
            .collect();
        let comma = if open == "{" || added.is_empty() {
            ""
        } else {
            ","
        };
        write!(out, "{before}{open}{comma}{}}}", added.join(",")).map_err(failed)?;
        before = between;
    }
    if as_array || table.rows > 0 {
        out.write_all(closing.as_bytes()).map_err(failed)?;
    }
    Ok(())
}

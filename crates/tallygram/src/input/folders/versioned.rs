//! Refuses Delta, Iceberg and Hudi tables. Their folders also hold the files of earlier versions,
//! and only their logs tell which rows count.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::input::files::Source;
use crate::input::partition::PartitionColumn;
use crate::{Error, ErrorKind, Result};

/// Fails if `folder` is such a table, holds one, or is a partition of one.
pub(crate) fn check_is_not_versioned(folder: &Source) -> Result<()> {
    let named = Path::new(&folder.name);
    let mut candidates = BTreeSet::new();
    for file in &folder.files {
        let holders = file.path.ancestors().skip(1);
        candidates.extend(holders.take_while(|holder| holder.starts_with(named)));
    }
    let absolute = std::path::absolute(named).map_err(|cause| Error::read(&folder.name, cause))?;
    for inner in absolute
        .ancestors()
        .take_while(|inner| is_part_of_table(inner))
    {
        candidates.extend(inner.parent());
    }
    for candidate in candidates {
        if let Some(kind) = kind_of_table(candidate) {
            let problem = format!(
                "this is {kind} table, whose files also hold rows that were deleted or replaced; \
                 export it as plain Parquet, and give that folder"
            );
            let table = candidate.display();
            return Err(Error::in_file(ErrorKind::Unsupported, table, problem));
        }
    }
    Ok(())
}

/// Whether it is named as a partition is, or as the folder of Iceberg's shards.
fn is_part_of_table(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name == "data" || PartitionColumn::of_folder(&name).is_some()
}

/// The name of its format, with the article.
fn kind_of_table(folder: &Path) -> Option<&'static str> {
    if folder.join("_delta_log").is_dir() {
        Some("a Delta")
    } else if folder.join(".hoodie").is_dir() {
        Some("a Hudi")
    } else if has_iceberg_metadata(folder) {
        Some("an Iceberg")
    } else {
        None
    }
}

fn has_iceberg_metadata(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder.join("metadata")) else {
        return false;
    };
    let names: Vec<String> = entries
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let is_manifest = |name: &String| name.ends_with(".avro");
    // Such as `v2.metadata.json` or `00002-….metadata.json`.
    let is_version = |name: &String| {
        let number = name.trim_start_matches('v');
        name.contains(".metadata.json") && number.starts_with(|first: char| first.is_ascii_digit())
    };
    names.iter().any(is_version) && (folder.join("data").is_dir() || names.iter().any(is_manifest))
}

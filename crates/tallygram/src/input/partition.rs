//! The columns that Hive and Spark keep in the names of a shard's folders, as in `lang=de/`.

use std::path::Path;

use percent_encoding::percent_decode_str;

/// What Hive and Spark write for a missing value.
const MISSING_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// The columns that have one value in all of a shard.
#[derive(Clone, Debug, Default)]
pub(crate) struct Partition {
    pub columns: Vec<PartitionColumn>,
    /// Whether the shard's output lies in folders of the same names, and so needs no such columns.
    pub stays_in_path: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct PartitionColumn {
    pub name: String,
    pub value: Option<String>,
}

impl Partition {
    /// That of the shard with this path within its table's folder.
    pub fn of_shard(path: &Path) -> Self {
        let mut columns = Vec::new();
        for folder in path.parent().into_iter().flatten() {
            columns.extend(PartitionColumn::of_folder(&folder.to_string_lossy()));
        }
        Self {
            columns,
            stays_in_path: false,
        }
    }

    /// The columns that rows must be given when they are written again.
    pub fn written_columns(&self) -> &[PartitionColumn] {
        if self.stays_in_path {
            &[]
        } else {
            &self.columns
        }
    }
}

impl PartitionColumn {
    pub fn of_folder(folder: &str) -> Option<Self> {
        let (name, value) = folder
            .split_once('=')
            .filter(|(name, _)| !name.is_empty())?;
        Some(Self {
            name: unescaped(name),
            value: (value != MISSING_VALUE).then(|| unescaped(value)),
        })
    }
}

fn unescaped(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

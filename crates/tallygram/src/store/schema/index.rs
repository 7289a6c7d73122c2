//! What an index stores of itself.

use serde::{Deserialize, Serialize};

/// The key of the list of [`StoredShard`]s, which are in the order of the corpus.
pub(crate) const SHARDS_KEY: &str = "shards";

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredShard {
    /// Without the rows' ends.
    pub tokens: u32,
    pub rows: u32,
}

impl StoredShard {
    /// How many positions it has: a row's end comes before its first row too.
    pub fn positions(self) -> u64 {
        u64::from(self.tokens) + u64::from(self.rows) + 1
    }
}

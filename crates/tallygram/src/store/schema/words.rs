//! What is needed to search a vocabulary's hash table.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredHashing {
    pub seed: u64,
    /// The most slots that a search must look at; 0 if the table is left out.
    pub longest_probe: u32,
}

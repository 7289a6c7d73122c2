//! The settings of a search for duplicates, and what it reports.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::Tokenizer;
use crate::corpus::writing::WriteOptions;

/// Settings for [`dedup`](crate::corpus::dedup()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DedupOptions {
    /// A text is also a duplicate if the Jaccard similarity of its 5-grams to those of a kept one is
    /// at least this. A text of fewer than five tokens has pairs of them, or its one token.
    pub similarity: Option<f64>,
    /// Whether lines are compared and not rows. A row then loses each line that came before, and
    /// goes if only blank ones are left.
    pub lines: bool,
    /// Texts are compared by its tokens. Without one they are compared byte for byte, or, with a
    /// `similarity`, by those of [`Tokenizer::plain`].
    pub tokenizer: Option<Tokenizer>,
    /// Where the other rows go, with the number of the kept one as `duplicate_of`, and, if there are
    /// several inputs, its file as `duplicate_of_file`. Documents and messages stay unchanged.
    pub rejected: Option<PathBuf>,
    /// For rows that change their format.
    pub write: WriteOptions,
}

/// What [`dedup`](crate::corpus::dedup()) did.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DedupSummary {
    /// How many rows were read.
    pub rows_in: u64,
    /// How many were kept.
    pub rows_out: u64,
    /// How many files the kept rows are in. A folder of documents or mail counts as one.
    pub shards: usize,
    /// How many lines that are not blank were read, if lines were compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines_in: Option<u64>,
    /// How many of those were kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines_out: Option<u64>,
}

/// What [`find_duplicates`](crate::corpus::find_duplicates) found. Rows are counted from 0, over all inputs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Duplicates {
    /// For each row, the kept one that it repeats, or `None` if it is kept itself.
    pub duplicate_of: Vec<Option<u64>>,
    /// What is left of the text of each row that lost some of its lines.
    pub shortened: BTreeMap<u64, String>,
    /// The figures, with no shards.
    pub summary: DedupSummary,
}

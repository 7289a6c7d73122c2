//! How a model prepares text.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredTokenizer {
    pub splitting: StoredSplitting,
    pub case: StoredCase,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normalization: Option<StoredNormalization>,
    /// It needs format version 2, as does an alphabet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sentences: Option<StoredSentences>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alphabet: Option<StoredAlphabet>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum StoredSentences {
    #[serde(rename = "sentences-1")]
    Prose,
}

/// A rule, with the characters that it keeps.
#[derive(Serialize, Deserialize)]
pub(crate) enum StoredAlphabet {
    #[serde(rename = "alphabet-1")]
    Characters(String),
}

/// A change to one of the rules adds a variant with a new number, and keeps the old one.
#[derive(Serialize, Deserialize)]
pub(crate) enum StoredSplitting {
    #[serde(rename = "words-1")]
    Words,
    #[serde(rename = "whitespace-1")]
    Whitespace,
    #[serde(rename = "chars-1")]
    Chars,
    /// The trained tokeniser's file is a section.
    #[serde(rename = "subwords-1")]
    Subwords,
    /// It needs format version 2.
    #[serde(rename = "folded-1")]
    Folded,
    /// Likewise, with all of SentencePiece's rules. It needs format version 2.
    #[serde(rename = "subwords-2")]
    ExactSubwords,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredCase {
    Lower,
    Keep,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredNormalization {
    Ccnet,
    /// It needs format version 2.
    #[serde(rename = "plain-1")]
    Plain,
}

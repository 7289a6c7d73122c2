//! The outermost object of the metadata.

use serde::de::Error as _;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The key of a text for people, which either kind of model may have.
pub(crate) const NOTE: &str = "note";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Metadata {
    pub kind: ModelKind,
    /// Each value is read by the part of the model that it describes.
    pub model: Map<String, Value>,
    /// In the order in which they follow.
    pub sections: Vec<SectionEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ModelKind {
    LanguageModel,
    Classifier,
    Index,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SectionEntry {
    pub name: String,
    /// In bytes, without the padding before it.
    pub length: usize,
    pub checksum: String,
}

impl ModelKind {
    /// Every key that the `model` object of this kind may have.
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::LanguageModel => &["settings", "tokenizer", "words", "shapes", NOTE],
            Self::Index => &["tokenizer", "words", "shards"],
            Self::Classifier => &[
                "recipe",
                "columns",
                "classes",
                "calibration",
                "tokenizer",
                "words",
                "table",
                "linear",
                "refinement",
                "profile",
                "remark",
                "unlabelled_rows",
                "adjustments",
                "fasttext",
                NOTE,
            ],
        }
    }
}

impl Metadata {
    /// Refuses an unknown key of `model` too, which nothing would otherwise look at.
    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let metadata: Self = serde_json::from_slice(json)?;
        let known_keys = metadata.kind.keys();
        for key in metadata.model.keys() {
            if !known_keys.contains(&key.as_str()) {
                return Err(serde_json::Error::unknown_field(key, known_keys));
            }
        }
        Ok(metadata)
    }
}

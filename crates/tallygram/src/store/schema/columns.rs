//! The columns that a model was trained on.

use serde::{Deserialize, Serialize};

use crate::input::Columns;

/// The fields are those of [`Columns`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredColumns {
    text: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// From format version 2 on, as is `has_indicators`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_indicators: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    predicted: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label_separator: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weight: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    categories: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    numbers: Vec<String>,
    /// From format version 2 on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_mail: bool,
}

impl StoredColumns {
    /// The first format version that has all of its keys.
    pub fn version(&self) -> u32 {
        if self.is_mail || !self.labels.is_empty() {
            2
        } else {
            1
        }
    }
}

impl From<Columns> for StoredColumns {
    fn from(columns: Columns) -> Self {
        Self {
            text: columns.text,
            label: columns.label,
            labels: columns.labels,
            has_indicators: columns.has_indicators,
            predicted: columns.predicted,
            label_separator: columns.label_separator,
            weight: columns.weight,
            categories: columns.categories,
            numbers: columns.numbers,
            is_mail: columns.is_mail,
        }
    }
}

impl From<StoredColumns> for Columns {
    fn from(columns: StoredColumns) -> Self {
        Self {
            text: columns.text,
            label: columns.label,
            labels: columns.labels,
            has_indicators: columns.has_indicators,
            predicted: columns.predicted,
            label_separator: columns.label_separator,
            weight: columns.weight,
            categories: columns.categories,
            numbers: columns.numbers,
            is_mail: columns.is_mail,
        }
    }
}

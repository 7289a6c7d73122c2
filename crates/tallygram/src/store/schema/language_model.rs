//! What a language model stores of itself.

use serde::{Deserialize, Serialize};

use super::columns::StoredColumns;

/// The key of the [`StoredLmSettings`].
pub(crate) const SETTINGS_KEY: &str = "settings";

/// The key of a compact model's list of [`StoredShape`]s, which has one for each order.
pub(crate) const SHAPES_KEY: &str = "shapes";

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredLmSettings {
    pub layout: StoredLayout,
    /// How many n-grams each order has, without placeholders.
    pub ngrams: Vec<u64>,
    pub boundaries: bool,
    /// Null for a mix, or a model from another toolkit's file.
    pub training: Option<StoredTraining>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredLayout {
    Blocks,
    Compact,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredTraining {
    pub smoothing: StoredSmoothing,
    pub columns: StoredColumns,
    pub sentences: u64,
    pub tokens: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredSmoothing {
    KneserNey,
    Mle,
    AddK,
    WittenBell,
    Katz,
    Absolute,
    Stupid,
}

/// One order of a compact model: how many records it has, the width of their fields, and how many share a page.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredShape {
    pub records: u32,
    pub word_bits: u32,
    pub probability_bits: u32,
    pub backoff_bits: u32,
    pub per_page: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETTINGS: &str = r#"{"layout":"compact","ngrams":[5,4],"boundaries":true,"training":{"smoothing":"add-k","columns":{"text":["body"]},"sentences":2,"tokens":7}}"#;
    const SHAPE: &str =
        r#"{"records":4,"word_bits":3,"probability_bits":2,"backoff_bits":0,"per_page":1}"#;

    #[test]
    fn keys_keep_their_names_and_order() {
        let settings: StoredLmSettings = serde_json::from_str(SETTINGS).unwrap();
        assert_eq!(serde_json::to_string(&settings).unwrap(), SETTINGS);
        let shape: StoredShape = serde_json::from_str(SHAPE).unwrap();
        assert_eq!(serde_json::to_string(&shape).unwrap(), SHAPE);
    }

    #[test]
    fn an_unknown_key_is_refused_at_any_depth() {
        for known in [r#""layout""#, r#""sentences""#, r#""text""#] {
            let extended = SETTINGS.replace(known, &format!(r#""novel":1,{known}"#));
            let error = serde_json::from_str::<StoredLmSettings>(&extended).unwrap_err();
            assert!(error.to_string().contains("unknown field `novel`"));
        }
        let extended = SHAPE.replace('{', r#"{"novel":1,"#);
        assert!(serde_json::from_str::<StoredShape>(&extended).is_err());
    }
}

//! The facts about a model that front ends show.
//!
//! The order of the fields is that of the keys in `info --json`.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::any::Model;
use crate::classify::Classifier;
use crate::index::Index;
use crate::input::Columns;
use crate::lm::{LanguageModel, Smoothing};
use crate::text::{Alphabet, Case, Normalization, Tokenizer};

/// What a model is. It is serialised as one flat object, which is what `tallygram info --json` starts with.
///
/// ```
/// use tallygram::input::Dataset;
/// use tallygram::lm::{LanguageModel, TrainOptions};
///
/// let text = Dataset::from_texts(["red fox runs", "red hen sits"]);
/// let description = LanguageModel::train(&text, &TrainOptions::default())?.describe();
/// assert_eq!(description.kind, "language-model");
/// assert_eq!(description.language_model.unwrap().sentences, Some(2));
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// `language-model`, `classifier` or `index`.
    pub kind: &'static str,
    /// Present for a language model.
    #[serde(flatten)]
    pub language_model: Option<LanguageModelDescription>,
    /// Present for a classifier.
    #[serde(flatten)]
    pub classifier: Option<ClassifierDescription>,
    /// Present for an index.
    #[serde(flatten)]
    pub index: Option<IndexDescription>,
    /// Where text is split: `words`, `whitespace`, `chars`, `sentencepiece` or `tokenizer.json`.
    pub tokenizer: String,
    /// What happens to capital letters.
    pub case: Case,
    /// What is done to a text before anything else.
    pub normalize: Option<Normalization>,
    /// Whether paragraphs are split into sentences. It is serialised only if so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub split_sentences: bool,
    /// The characters that words are spelled in. It is serialised only if there is an alphabet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alphabet: Option<String>,
    /// The text for people that it was given.
    pub note: Option<String>,
}

/// The part of a [`Description`] that only a language model has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LanguageModelDescription {
    /// The length of the longest n-grams.
    pub order: usize,
    /// The smoothing, unless the model is a mix or came from another program's file.
    pub smoothing: Option<Smoothing>,
    /// Whether its numbers are probabilities, and not only scores.
    pub normalized: bool,
    /// Whether it has the compact layout.
    pub compact: bool,
    /// Whether sentences start with `<s>` and end with `</s>`.
    pub boundaries: bool,
    /// How many sentences it was trained on, if that is known.
    pub sentences: Option<u64>,
    /// How many tokens it was trained on, if that is known.
    pub tokens: Option<u64>,
    /// How many words it has, with `<unk>`, `<s>` and `</s>`.
    pub vocabulary: usize,
    /// How many n-grams there are of each order, from 1 up.
    pub ngrams: Vec<u64>,
}

/// The part of a [`Description`] that only a classifier has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassifierDescription {
    /// What [`Classifier::settings`] gives.
    #[serde(flatten)]
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// Whether a text may get any number of labels.
    pub multi_label: bool,
    /// How many rows it was trained on, if that is known.
    pub documents: Option<u64>,
    /// How many features it knows.
    pub vocabulary: usize,
    /// The columns that it was trained on. They are serialised as `text_columns`, `label_column` and so on.
    #[serde(flatten, serialize_with = "serialize_columns")]
    pub columns: Columns,
    /// The labels, the commonest first.
    pub labels: Vec<String>,
    /// How many training rows had each label; empty if that is not known.
    pub label_documents: Vec<u64>,
    /// What [`Classifier::unlabelled_rows`] gives, unless that is 0. It is serialised only then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlabelled_rows: Option<u64>,
    /// What [`Classifier::min_probability`] gives.
    pub min_probability: Option<f64>,
    /// What [`Classifier::former_names`] gives. It is serialised only if there are any.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// What [`Classifier::remark`] gives. It is not serialised.
    #[serde(skip)]
    pub remark: Option<String>,
}

/// The part of a [`Description`] that only an index has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct IndexDescription {
    /// How many rows the corpus has, blank ones too.
    pub rows: u64,
    /// How many tokens it has.
    pub tokens: u64,
    /// How many different words it has.
    pub vocabulary: usize,
    /// Into how many shards it is cut.
    pub shards: usize,
}

fn serialize_columns<S: Serializer>(columns: &Columns, serializer: S) -> Result<S::Ok, S::Error> {
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("text_columns", &columns.text)?;
    object.serialize_entry("label_column", &columns.label)?;
    if !columns.labels.is_empty() {
        object.serialize_entry("label_columns", &columns.labels)?;
    }
    object.serialize_entry("weight_column", &columns.weight)?;
    object.serialize_entry("category_columns", &columns.categories)?;
    object.serialize_entry("number_columns", &columns.numbers)?;
    object.end()
}

impl Description {
    /// The part that all kinds have.
    fn new(kind: &'static str, tokenizer: &Tokenizer, note: Option<String>) -> Self {
        Self {
            kind,
            language_model: None,
            classifier: None,
            index: None,
            tokenizer: tokenizer.splitting().to_string(),
            case: tokenizer.case(),
            normalize: tokenizer.normalization(),
            split_sentences: tokenizer.splits_sentences(),
            alphabet: tokenizer.alphabet().map(Alphabet::characters),
            note,
        }
    }
}

impl Model {
    /// Its kind, settings and size.
    pub fn describe(&self) -> Description {
        self.by_kind(
            LanguageModel::describe,
            Classifier::describe,
            Index::describe,
        )
    }
}

impl LanguageModel {
    /// Its settings and size.
    pub fn describe(&self) -> Description {
        let mut description = Description::new("language-model", self.tokenizer(), self.note());
        description.language_model = Some(LanguageModelDescription {
            order: self.order(),
            smoothing: self.smoothing(),
            normalized: self.is_normalized(),
            compact: self.is_compact(),
            boundaries: self.boundaries(),
            sentences: self.training_sentences(),
            tokens: self.training_tokens(),
            vocabulary: self.vocabulary_size(),
            ngrams: self.ngram_counts().to_vec(),
        });
        description
    }
}

impl Classifier {
    /// Its settings, labels and size.
    pub fn describe(&self) -> Description {
        let rows = self.training_rows();
        let mut description = Description::new("classifier", self.tokenizer(), self.note());
        description.classifier = Some(ClassifierDescription {
            settings: self.settings(),
            multi_label: self.is_multi_label(),
            documents: (rows > 0).then_some(rows),
            vocabulary: self.feature_count(),
            columns: self.columns().clone(),
            labels: self.labels().to_vec(),
            label_documents: self.label_rows().to_vec(),
            unlabelled_rows: Some(self.unlabelled_rows()).filter(|&rows| rows > 0),
            min_probability: self.min_probability(),
            renamed: self
                .former_names()
                .map(|(old, new)| (old.into(), new.into()))
                .collect(),
            remark: self.remark(),
        });
        description
    }
}

impl Index {
    /// Its settings and size.
    pub fn describe(&self) -> Description {
        let mut description = Description::new("index", self.tokenizer(), None);
        description.index = Some(IndexDescription {
            rows: self.rows(),
            tokens: self.tokens(),
            vocabulary: self.words().len(),
            shards: self.shard_count(),
        });
        description
    }
}

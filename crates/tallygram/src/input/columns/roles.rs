//! What a job wants from a table's columns, and the names that such columns go by.

use crate::input::options::{Columns, Format};

/// What a column can be wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Text,
    Label,
    /// The label, beside a prediction.
    Truth,
    Predicted,
    Weight,
    Category,
    Number,
}

impl Role {
    const ALL: [Self; 7] = [
        Self::Text,
        Self::Label,
        Self::Truth,
        Self::Predicted,
        Self::Weight,
        Self::Category,
        Self::Number,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Label => "label",
            Self::Truth => "truth",
            Self::Predicted => "predicted",
            Self::Weight => "weight",
            Self::Category => "category",
            Self::Number => "number",
        }
    }

    /// The conventional names, in [`plain`] form: first the certain ones, then the likely ones.
    pub(crate) fn conventions(self) -> [&'static [&'static str]; 2] {
        match self {
            Self::Text => [
                &["text"],
                &[
                    "body",
                    "comment",
                    "content",
                    "description",
                    "document",
                    "message",
                    "query",
                    "question",
                    "review",
                    "sentence",
                    "sms",
                    "texts",
                    "tweet",
                    "utterance",
                ],
            ],
            Self::Label => [
                &["label", "labels"],
                &[
                    "categories",
                    "category",
                    "class",
                    "intent",
                    "sentiment",
                    "tag",
                    "tags",
                    "target",
                    "topic",
                ],
            ],
            Self::Truth => [
                &[
                    "truth",
                    "true",
                    "true label",
                    "y true",
                    "gold",
                    "actual",
                    "expected",
                ],
                &["label", "labels", "category", "class", "target"],
            ],
            Self::Predicted => [
                &["predicted", "predicted label", "predicted labels"],
                &["prediction", "predictions", "pred", "y pred"],
            ],
            Self::Weight | Self::Category | Self::Number => [&[], &[]],
        }
    }

    pub(crate) fn columns_in(self, columns: &Columns) -> &[String] {
        match self {
            Self::Text => &columns.text,
            Self::Label | Self::Truth => columns.label.as_slice(),
            Self::Predicted => columns.predicted.as_slice(),
            Self::Weight => columns.weight.as_slice(),
            Self::Category => &columns.categories,
            Self::Number => &columns.numbers,
        }
    }
}

/// What a job needs from a dataset.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// Weights, categories and numbers come last, and are read only if they are given or remembered.
    pub roles: &'a [Role],
    /// The columns that a model was trained on.
    pub remembered: Option<&'a Columns>,
    /// Whether a text file in a folder is one row, as classifiers take it, or a row per line.
    pub documents: bool,
    /// Whether an empty label cell means "none of the labels".
    pub multi_label: bool,
    /// Whether to keep all of each row's columns.
    pub whole: bool,
    /// An input of this format gives its rows as they stand in the file instead.
    pub verbatim: Option<Format>,
}

impl<'a> Request<'a> {
    pub const fn new(roles: &'a [Role], remembered: Option<&'a Columns>) -> Self {
        Self {
            roles,
            remembered,
            documents: false,
            multi_label: false,
            whole: false,
            verbatim: None,
        }
    }
}

/// A column name as it is compared: in lower case, with single spaces between its words.
pub(crate) fn plain(name: &str) -> String {
    let name = name.to_lowercase().replace(['_', '-', '\u{FEFF}'], " ");
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The names by which a header row can be recognised.
pub(crate) struct KnownNames(Vec<String>);

impl KnownNames {
    pub fn new(given: &Columns, request: &Request<'_>) -> Self {
        let sets = [Some(given), request.remembered].into_iter().flatten();
        let names = sets.flat_map(|set| Role::ALL.iter().flat_map(|role| role.columns_in(set)));
        Self(
            names
                .filter(|name| name.parse::<usize>().is_err())
                .map(|name| plain(name))
                .collect(),
        )
    }

    /// 2 if `cell` is certainly a column's name, 1 if it may be, otherwise 0.
    pub fn weight(&self, cell: &str) -> usize {
        if cell.len() > 1000 {
            return 0;
        }
        let name = plain(cell);
        let in_tier = |roles: &[Role], tier: usize| {
            roles
                .iter()
                .any(|role| role.conventions()[tier].contains(&name.as_str()))
        };
        if self.0.contains(&name) || in_tier(&[Role::Text, Role::Label, Role::Predicted], 0) {
            return 2;
        }
        usize::from(in_tier(&Role::ALL, 1) || ["id", "truth"].contains(&name.as_str()))
    }
}

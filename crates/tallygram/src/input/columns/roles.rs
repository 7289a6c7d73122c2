//! What a column can be wanted for, and the names that such columns go by.

use crate::Setting;
use crate::input::options::Columns;

/// What a column can be wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Text,
    Label,
    /// The label, beside a prediction.
    Truth,
    Predicted,
    /// The label, as the group within which n-grams are counted.
    By,
    Weight,
    Category,
    Number,
}

impl Role {
    pub(super) const ALL: [Self; 8] = [
        Self::Text,
        Self::Label,
        Self::Truth,
        Self::Predicted,
        Self::By,
        Self::Weight,
        Self::Category,
        Self::Number,
    ];

    /// What messages call it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Label => "label",
            Self::Truth => "truth",
            Self::Predicted => "predicted",
            Self::By => "group",
            Self::Weight => "weight",
            Self::Category => "category",
            Self::Number => "number",
        }
    }

    /// The setting that chooses its column.
    pub(super) fn setting(self) -> Setting {
        match self {
            Self::Text => Setting::Text,
            Self::Label => Setting::Label,
            Self::Truth => Setting::Truth,
            Self::Predicted => Setting::Predicted,
            Self::By => Setting::By,
            Self::Weight => Setting::Weight,
            Self::Category => Setting::Category,
            Self::Number => Setting::Number,
        }
    }

    /// Whether a job that asks for it can do without. Such a column is never guessed.
    pub(super) fn is_optional(self) -> bool {
        matches!(self, Self::Weight | Self::Category | Self::Number)
    }

    pub(super) fn holds_labels(self) -> bool {
        matches!(self, Self::Label | Self::Truth | Self::Predicted | Self::By)
    }

    /// The names, in lower case and with spaces, that settle that a column has this role.
    pub(super) fn certain_names(self) -> &'static [&'static str] {
        match self {
            Self::Text => &["text"],
            Self::Label | Self::By => &["label", "labels"],
            Self::Truth => &[
                "truth",
                "true",
                "true label",
                "y true",
                "gold",
                "actual",
                "expected",
            ],
            Self::Predicted => &["predicted", "predicted label", "predicted labels"],
            Self::Weight | Self::Category | Self::Number => &[],
        }
    }

    /// The names that serve where no column has a certain one.
    pub(super) fn likely_names(self) -> &'static [&'static str] {
        match self {
            Self::Text => &[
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
            Self::Label | Self::By => &[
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
            Self::Truth => &["label", "labels", "category", "class", "target"],
            Self::Predicted => &["prediction", "predictions", "pred", "y pred"],
            Self::Weight | Self::Category | Self::Number => &[],
        }
    }

    /// The names or numbers that `columns` gives for this role.
    pub(super) fn columns_in(self, columns: &Columns) -> &[String] {
        match self {
            Self::Text => &columns.text,
            Self::Label | Self::Truth if !columns.labels.is_empty() => &columns.labels,
            Self::Label | Self::Truth | Self::By => columns.label.as_slice(),
            Self::Predicted => columns.predicted.as_slice(),
            Self::Weight => columns.weight.as_slice(),
            Self::Category => &columns.categories,
            Self::Number => &columns.numbers,
        }
    }
}

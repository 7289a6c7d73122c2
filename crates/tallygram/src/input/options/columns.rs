//! The user's choice of columns.

use serde::{Deserialize, Serialize};

/// Which columns hold what. Each is a name, in any letter case, or a number counted from 1; a
/// nested JSON field is `outer.inner`. Columns left unset are recognised where that is evident.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Columns {
    /// The text. Several columns, or all that share a name, are joined by line breaks.
    pub text: Vec<String>,
    /// The label, or the true label beside [`predicted`](Self::predicted).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// In place of `label`, several columns that hold a row's labels together. Either their cells
    /// name labels, or each column stands for the label that it is named after and holds 1 or 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Whether a model's `labels` are of the second kind.
    #[serde(skip)]
    pub(crate) has_indicators: bool,
    /// Another system's prediction, for [`Evaluation::of_table`](crate::evaluate::Evaluation::of_table).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicted: Option<String>,
    /// What stands between several labels in one cell. With it, an empty cell means "no label".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_separator: Option<String>,
    /// How much each row counts in training, from 0 to a million.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    /// Columns whose values a classifier takes as features, such as the sender.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
    /// Likewise for numbers, which are put in logarithmic bins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<String>,
    /// Whether a model's columns are those of decoded mail.
    #[serde(skip)]
    pub(crate) is_mail: bool,
}

impl Columns {
    /// Sets [`label`](Self::label) for one column, and [`labels`](Self::labels) for several.
    pub fn set_labels(&mut self, mut columns: Vec<String>) {
        self.label = if columns.len() == 1 {
            columns.pop()
        } else {
            None
        };
        self.labels = columns;
    }
}

//! What a job needs from a dataset.

use super::roles::Role;
use crate::Setting;
use crate::input::options::{Columns, Format};

/// A column that a job wants just as it is, such as an id, a group or a time.
#[derive(Clone, Copy)]
pub(crate) struct NamedColumn<'a> {
    /// Its name or number, as the user gave it.
    pub name: &'a str,
    /// The setting by which they did.
    pub setting: Setting,
}

/// What a job makes of a column of counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CountUse {
    /// Nothing. Any weights may be fractions.
    Ignored,
    /// It takes only the text, and warns if counts seem to stand beside that.
    Suspected,
    /// The weights say how many copies each row stands for.
    Copies,
    /// The input lists n-grams with their counts, which come as the rows' texts and weights.
    Ngrams,
}

impl CountUse {
    /// The greatest weight, where weights are whole numbers.
    pub(super) fn limit(self) -> Option<u64> {
        match self {
            Self::Ignored | Self::Suspected => None,
            // A sort key has 47 bits for it.
            Self::Copies => Some(100_000_000_000_000),
            // A row's weight is a float, which holds this exactly.
            Self::Ngrams => Some(1_000_000_000_000_000),
        }
    }
}

/// Whether a paragraph may be cut between its earlier lines and the next one.
pub(crate) type BreakTest = fn(earlier: &[u8], next_line: &[u8]) -> bool;

/// What a job needs of each row.
#[derive(Clone, Copy)]
pub(crate) struct RowRequest<'a> {
    /// Weights, categories and numbers come last, and are read only if they are given or remembered.
    pub roles: &'a [Role],
    /// The columns that a model was trained on.
    pub remembered: Option<&'a Columns>,
    /// The labels of that model.
    pub known_labels: &'a [String],
    /// Whether another program may be waiting for each row's result before it sends the next.
    pub answers_each_row: bool,
    /// Whether each row that cannot be read gets a result too, so that none stops the job.
    pub answers_bad_rows: bool,
    /// Those of further models, each of which gets a text and fields of its own.
    pub further: &'a [Columns],
    /// The columns whose cells `Rows::named_cell` gives.
    pub named: &'a [NamedColumn<'a>],
    /// Whether a text file in a folder is one row, as classifiers take it, or a row per line.
    pub documents: bool,
    /// With this, a row of plain text is a paragraph, and not a line.
    pub paragraphs: Option<BreakTest>,
    /// Whether an empty label cell means "none of the labels".
    pub multi_label: bool,
    /// Whether an input may have no label column, and in one that it has, blanks are yet to be labelled.
    pub may_lack_labels: bool,
    /// Whether to keep all of each row's columns.
    pub whole: bool,
    /// An input of this format gives its rows as they stand in the file instead.
    pub verbatim: Option<Format>,
    /// Whether to keep where each document or message stands in its file.
    pub originals: bool,
    pub counts: CountUse,
}

/// A column that a job will look for, by its name or number.
pub(crate) struct AskedColumn {
    pub name: String,
    /// A named column has none.
    pub role: Option<Role>,
    pub by: AskedBy,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AskedBy {
    User,
    /// A model that was trained on mail.
    MailModel,
    OtherModel,
}

impl<'a> RowRequest<'a> {
    /// The columns that the user has `given`, and then those that models remember for its roles.
    pub fn asked_columns(&self, given: &Columns) -> Vec<AskedColumn> {
        let mut asked = Vec::new();
        let mut add = |name: &str, role, by| {
            let name = name.to_owned();
            asked.push(AskedColumn { name, role, by });
        };
        for role in Role::ALL {
            for name in role.columns_in(given) {
                add(name, Some(role), AskedBy::User);
            }
        }
        for column in self.named {
            add(column.name, None, AskedBy::User);
        }
        for model in self.all_remembered() {
            let by = if model.is_mail {
                AskedBy::MailModel
            } else {
                AskedBy::OtherModel
            };
            for &role in self.roles {
                for name in role.columns_in(model) {
                    add(name, Some(role), by);
                }
            }
        }
        asked
    }

    /// The columns of every model that will get the rows.
    pub fn all_remembered(&self) -> impl Iterator<Item = &'a Columns> {
        self.remembered.into_iter().chain(self.further)
    }

    /// For these roles, and nothing else of a row.
    pub const fn new(roles: &'a [Role], remembered: Option<&'a Columns>) -> Self {
        Self {
            roles,
            remembered,
            known_labels: &[],
            answers_each_row: false,
            answers_bad_rows: false,
            further: &[],
            named: &[],
            originals: false,
            counts: CountUse::Ignored,
            documents: false,
            paragraphs: None,
            multi_label: false,
            may_lack_labels: false,
            whole: false,
            verbatim: None,
        }
    }
}

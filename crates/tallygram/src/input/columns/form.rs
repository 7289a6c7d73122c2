//! Forms: the tables that `suggest` and `audit` write, for someone to fill in or correct.
//!
//! A form is known by its column of guesses. That is never taken for the label, and a blank label
//! there is one that has not been given yet. Where the names of the columns do not show which hold
//! the text and the label, a further column records that in every row, and so outlasts any sorting,
//! deleting or saving in another format.

use serde::{Deserialize, Serialize};

use super::finder::ColumnFinder;
use super::names::{GUESS_COLUMN, folded_name};
use super::roles::Role;
use super::sample::{InputColumns, SampledColumn};

pub(crate) const LAYOUT_COLUMN: &str = "tallygram_columns";

/// Which of a table's columns hold the text and the labels, by their unique names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TableLayout {
    pub text: Vec<String>,
    pub label: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_separator: Option<String>,
}

impl TableLayout {
    /// What a form records, if it does.
    pub(super) fn recorded_in(input: &InputColumns) -> Option<Self> {
        let record = column_called(input, LAYOUT_COLUMN)?.samples.first()?;
        serde_json::from_str(record).ok()
    }

    /// The columns that it has for `role`.
    pub(super) fn columns_for(&self, role: Role) -> &[String] {
        match role {
            Role::Text => &self.text,
            Role::Label | Role::Truth => &self.label,
            _ => &[],
        }
    }

    /// Whether a table with these column names is read so without being told.
    pub fn is_evident_from(&self, names: &[String]) -> bool {
        let input = InputColumns::found(names.iter().map(SampledColumn::named).collect());
        let finder = ColumnFinder {
            file: "",
            input: &input,
        };
        let is_found = |role: Role| match (finder.conventional(role, &[]), self.columns_for(role)) {
            (Ok(Some(column)), [wanted]) => names[column] == *wanted,
            _ => false,
        };
        self.label_separator.is_none() && is_found(Role::Text) && is_found(Role::Label)
    }
}

pub(crate) fn is_form(input: &InputColumns) -> bool {
    column_called(input, GUESS_COLUMN).is_some()
}

/// Whether a column of this name holds our guesses or our record, and so nothing of the user's.
pub(super) fn is_form_column(name: &str) -> bool {
    let name = folded_name(name);
    name.starts_with(&folded_name(GUESS_COLUMN)) || name == folded_name(LAYOUT_COLUMN)
}

fn column_called<'a>(input: &'a InputColumns, name: &str) -> Option<&'a SampledColumn> {
    let mut columns = input.columns.iter();
    columns.find(|column| column.name.as_deref() == Some(name))
}

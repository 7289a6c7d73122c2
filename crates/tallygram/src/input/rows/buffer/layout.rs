//! Which columns a block's texts and labels come from, for a job that writes its rows again.

use super::Rows;
use crate::input::rows::label_columns::LabelColumns;

impl Rows {
    pub fn text_column_names(&self) -> Vec<String> {
        self.names_of(self.plan.text.iter().copied())
    }

    /// None if the request let the input lack labels, and it does.
    pub fn label_column_names(&self) -> Vec<String> {
        self.names_of(self.plan.labels.iter().flat_map(LabelColumns::columns))
    }

    pub fn has_label_column(&self) -> bool {
        !self.plan.labels.is_empty()
    }

    /// Whether each label has a column of its own, with 1 or 0.
    pub fn has_indicators(&self) -> bool {
        matches!(self.plan.labels.first(), Some(LabelColumns::Indicators(_)))
    }

    pub fn label_separator(&self) -> Option<&str> {
        self.plan.label_syntax.separator()
    }

    fn names_of(&self, columns: impl Iterator<Item = usize>) -> Vec<String> {
        let names = columns.map(|column| self.column_name(column).to_owned());
        names.collect()
    }
}

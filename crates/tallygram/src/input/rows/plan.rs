//! What to take from each row of one input.

use super::fields::FieldKind;
use super::label_columns::LabelColumns;
use super::labels::LabelSyntax;
use super::quoting::Quoting;
use crate::input::options::Format;
use crate::input::partition::Partition;

/// What to take from each row of one input. Columns are counted from 0.
#[derive(Default)]
pub(crate) struct RowPlan {
    /// What messages call the input.
    pub file: String,
    /// One for each of the input's columns.
    pub names: Vec<ColumnName>,
    /// The columns that were renamed to tell them apart, each with the input's name for it.
    pub renamed: Vec<(usize, String)>,
    pub text: Vec<usize>,
    /// The columns that hold labels: none, the truth, or the truth and a prediction.
    pub labels: Vec<LabelColumns>,
    pub weight: Option<usize>,
    /// The greatest weight, if weights are counts.
    pub count_limit: Option<u64>,
    pub fields: Vec<FieldColumn>,
    pub label_syntax: LabelSyntax,
    /// Whether an empty label cell means "none of the labels", not "unknown".
    pub empty_is_no_label: bool,
    /// Whether to keep all of each row's columns, as a JSON object.
    pub keeps_json: bool,
    /// Whether to keep each row as it stands in the file instead.
    pub keeps_verbatim: bool,
    /// Whether to keep where each document or message stands in its file.
    pub keeps_originals: bool,
    /// Whether bad rows get an answer, and a blank line of JSON is one.
    pub answers_bad_rows: bool,
    pub syntax: RowSyntax,
    pub extras: Option<RowExtras>,
}

/// What few plans have. It is gathered here so that all others pay for one test only.
#[derive(Default)]
pub(crate) struct RowExtras {
    /// Its columns follow the input's own.
    pub partition: Partition,
    /// What each model after the first reads.
    pub views: Vec<ViewColumns>,
    /// The columns whose cells are kept just as they are.
    pub named: Vec<usize>,
}

/// The columns that one model reads.
#[derive(Clone)]
pub(crate) struct ViewColumns {
    pub text: Vec<usize>,
    pub fields: Vec<FieldColumn>,
}

pub(crate) struct ColumnName {
    /// The input's name for the column, or one made from its number. No other column has it.
    pub unique: String,
    /// Spreadsheets pad rows with columns that have neither a name nor content.
    pub may_be_padding: bool,
}

/// A column that is a feature.
#[derive(Clone)]
pub(crate) struct FieldColumn {
    pub column: usize,
    pub kind: FieldKind,
    /// The name that the model has for it.
    pub name: String,
}

/// How an input is written, as far as that matters for writing its rows again.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RowSyntax {
    /// `None` unless the rows are lines, or records of a CSV or TSV file.
    pub format: Option<Format>,
    /// The separator of a CSV or TSV file.
    pub separator: u8,
    pub quoting: Quoting,
    /// How many columns such a file has.
    pub width: usize,
    /// Such a file's header, with its line end.
    pub header: String,
}

impl RowPlan {
    /// Every column that is put to some use.
    pub fn wanted(&self) -> impl Iterator<Item = usize> {
        let labels = self.labels.iter().flat_map(LabelColumns::columns);
        let fields = self.fields.iter().map(|field| field.column);
        let text = self.text.iter().copied();
        let views = self.extras.iter().flat_map(|extras| &extras.views);
        let in_views = views.flat_map(ViewColumns::columns);
        let named = self.extras.iter().flat_map(|extras| &extras.named);
        text.chain(labels)
            .chain(self.weight)
            .chain(fields)
            .chain(in_views)
            .chain(named.copied())
    }

    /// Whether any model takes its text from this column.
    pub fn is_text(&self, column: usize) -> bool {
        let mut views = self.extras.iter().flat_map(|extras| &extras.views);
        self.text.contains(&column) || views.any(|view| view.text.contains(&column))
    }

    /// How many of the columns are in the input itself, and not in its path.
    pub(super) fn own_column_count(&self) -> usize {
        let extras = self.extras.as_ref();
        self.names.len() - extras.map_or(0, |extras| extras.partition.columns.len())
    }
}

impl ViewColumns {
    fn columns(&self) -> impl Iterator<Item = usize> {
        let fields = self.fields.iter().map(|field| field.column);
        self.text.iter().copied().chain(fields)
    }
}

impl RowSyntax {
    /// For a format that has a row on each line, and no header.
    pub(in crate::input) fn of_lines(format: Format) -> Self {
        Self {
            format: Some(format),
            ..Self::default()
        }
    }
}

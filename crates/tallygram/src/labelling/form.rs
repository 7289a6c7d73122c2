//! Writes rows as a form: with all their columns, one to give or correct the label in, and our
//! remarks beside that. Whatever it took to read the rows, the form is read without settings.

use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;

use super::guard::check_holds_no_labels;
use super::labels::{LabelledRows, RowLabels};
use super::rows::HeldRow;
use crate::corpus::{WriteOptions, table_destination};
use crate::input::{Dataset, LAYOUT_COLUMN, Labels, ReadOptions, Rows, TableLayout};
use crate::output::{Destination, EditedRow, Form, field_names, free_name};
use crate::{JobContext, Result};

/// What the columns are called that a form gets where its inputs have none that serve.
const TEXT_COLUMN: &str = "text";
const LABEL_COLUMN: &str = "label";

/// Where a form will go. It is checked before any work is done.
pub(super) struct FormOutput<'a> {
    destination: Destination<'a>,
    reading: &'a ReadOptions,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FormPurpose {
    /// The labels are blank.
    Labelling,
    /// The labels are kept, and the remarks of an earlier form give way.
    Correcting,
}

pub(super) struct FormContent<'a> {
    pub purpose: FormPurpose,
    /// All blocks of the input.
    pub blocks: &'a [Rows],
    pub rows: &'a [HeldRow<'a>],
    /// The labels that are known.
    pub labelled: &'a LabelledRows<'a>,
    /// The columns of the remarks, of which the first has our guess.
    pub remark_columns: &'a [&'a str],
}

/// A row's guess, and its values in the other columns of remarks.
pub(super) type Remarks = (Option<RowLabels>, Vec<Value>);

impl<'a> FormOutput<'a> {
    pub fn new(
        dataset: &'a Dataset,
        path: &'a Path,
        options: &WriteOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let destination = table_destination(dataset, path, Vec::new(), options)?;
        check_holds_no_labels(path, job)?;
        Ok(Self {
            destination,
            reading: dataset.options(),
        })
    }

    /// `remarks_of` is given the place of one of the content's rows.
    pub fn write(
        &self,
        content: &FormContent<'_>,
        remarks_of: impl Fn(usize) -> Remarks,
        job: &JobContext,
    ) -> Result<()> {
        let plan = FormPlan::new(content, self.reading);
        let rows = content.rows.iter().enumerate();
        let rows = rows.map(|(place, &row)| plan.edit(row, remarks_of(place)));
        let destination = &self.destination;
        let staged = destination.stage_form(&plan.form, rows, &plan.replaced, job)?;
        // Someone may have saved labels there in the meantime.
        check_holds_no_labels(destination.path, job)?;
        staged.publish()
    }
}

/// The columns of a form, and what goes into those that are not simply copied.
struct FormPlan {
    form: Form,
    layout: TableLayout,
    purpose: FormPurpose,
    /// Whether the text, or the label, has a new column, since the inputs' own do not serve.
    has_new_text: bool,
    has_new_label: bool,
    has_indicators: bool,
    /// The layout as JSON, unless the names of the columns show it.
    record: Option<String>,
    /// The inputs' columns whose cells may be changed or left out.
    replaced: Vec<String>,
}

impl FormPlan {
    fn new(content: &FormContent<'_>, reading: &ReadOptions) -> Self {
        let is_correcting = content.purpose == FormPurpose::Correcting;
        let mut columns = input_columns(content);
        let mut replaced = vec![LAYOUT_COLUMN.to_owned()];
        if is_correcting {
            replaced.extend(content.remark_columns.iter().map(|&name| name.to_owned()));
        }
        columns.retain(|name| !replaced.contains(name));

        let own_text = shared_columns(content.blocks, Rows::text_column_names, &columns);
        let has_new_text = own_text.is_none();
        let text = own_text.unwrap_or_else(|| vec![add_column(&mut columns, TEXT_COLUMN)]);

        let own_label = shared_label_columns(content, &mut columns);
        let has_new_label = own_label.is_none();
        let has_indicators = !has_new_label && content.blocks.iter().any(Rows::has_indicators);
        if has_new_label {
            // The labels move into one column, so that there is no doubt where to correct them.
            replaced.extend(content.blocks.iter().flat_map(Rows::label_column_names));
            columns.retain(|name| !replaced.contains(name));
        }
        let label = own_label.unwrap_or_else(|| {
            let name = new_label_column(content, reading);
            vec![add_column(&mut columns, &name)]
        });
        let fills_blanks = content.labelled.classes_of.iter().any(Vec::is_empty);
        if !is_correcting || fills_blanks {
            replaced.extend(label.iter().cloned());
        }

        let last_label = columns.iter().rposition(|name| label.contains(name));
        let first_remark = last_label.map_or(columns.len(), |place| place + 1);
        let remarks = first_remark..first_remark + content.remark_columns.len();
        for (place, name) in remarks.clone().zip(content.remark_columns) {
            let name = untaken_name(&columns, name);
            columns.insert(place, name);
        }

        let layout = TableLayout {
            text,
            label,
            label_separator: label_separator(content),
        };
        let record = needs_record(&layout, &columns, reading).then(|| {
            columns.push(LAYOUT_COLUMN.to_owned());
            serde_json::to_string(&layout).expect("names are valid JSON")
        });
        let form = Form {
            text: places_of(&layout.text, &columns),
            label: places_of(&layout.label, &columns),
            remarks,
            columns,
            choices: choices(content.labelled, has_indicators),
            // The settings that the input needed can then be given for the form too.
            sheet: reading.sheet.clone(),
            marks_encoding: reading.encoding.is_some(),
        };
        Self {
            form,
            layout,
            purpose: content.purpose,
            has_new_text,
            has_new_label,
            has_indicators,
            record,
            replaced,
        }
    }

    fn edit<'a>(&'a self, row: HeldRow<'a>, (guess, others): Remarks) -> EditedRow<'a> {
        let mut cells = Vec::new();
        if self.has_new_text {
            cells.push((self.layout.text[0].as_str(), row.text().into()));
        }
        let label_columns = self.layout.label.iter().map(String::as_str);
        match row.labels() {
            _ if self.purpose == FormPurpose::Labelling => {
                cells.extend(label_columns.map(|name| (name, Value::Null)));
            }
            // A blank would mean that the row has not been labelled.
            Some(labels) if self.has_indicators && labels.iter().len() == 0 => {
                cells.extend(label_columns.map(|name| (name, 0.into())));
            }
            Some(labels) if self.has_new_label || labels.iter().len() == 0 => {
                cells.push((&self.layout.label[0], self.cell_of(&owned(labels))));
            }
            _ => {}
        }
        let guess = guess.map_or(Value::Null, |guess| self.cell_of(&guess));
        let remark_columns = self.form.columns[self.form.remarks.clone()].iter();
        let remarks = std::iter::once(guess).chain(others);
        cells.extend(remark_columns.map(String::as_str).zip(remarks));
        if let Some(record) = &self.record {
            cells.push((LAYOUT_COLUMN, record.as_str().into()));
        }
        EditedRow {
            rows: row.block,
            row: row.index,
            cells,
        }
    }

    /// Labels as they are written in the label's column, so that a guess can be copied there.
    fn cell_of(&self, labels: &RowLabels) -> Value {
        match (labels, &self.layout.label_separator) {
            (RowLabels::One(label), _) => label.as_str().into(),
            (RowLabels::Any(labels), Some(separator)) if !labels.is_empty() => {
                labels.join(separator).into()
            }
            (RowLabels::Any(labels), _) => labels.as_slice().into(),
        }
    }
}

fn owned(labels: Labels<'_>) -> RowLabels {
    let mut names: Vec<String> = labels.iter().map(str::to_owned).collect();
    if labels.is_list {
        RowLabels::Any(names)
    } else {
        RowLabels::One(names.swap_remove(0))
    }
}

/// The columns of the rows, in the order of their first appearance.
fn input_columns(content: &FormContent<'_>) -> Vec<String> {
    let mut names = IndexSet::new();
    // Going by the blocks keeps the inputs' order of columns, whatever the order of the rows.
    for block in content.blocks.iter().filter(|block| block.len() > 0) {
        names.extend(field_names(block, 0));
    }
    for row in content.rows {
        names.extend(field_names(row.block, row.index));
    }
    if let (true, Some(block)) = (names.is_empty(), content.blocks.first()) {
        names.extend(block.declared_columns().map(str::to_owned));
    }
    names.into_iter().collect()
}

/// The columns that `columns_of` gives for every block, if they agree and are among `columns`, as a
/// field within a JSON object is not.
fn shared_columns(
    blocks: &[Rows],
    columns_of: impl Fn(&Rows) -> Vec<String>,
    columns: &[String],
) -> Option<Vec<String>> {
    let mut filled = blocks.iter().filter(|block| block.len() > 0);
    let shared = columns_of(filled.next().or(blocks.first())?);
    let is_usable = !shared.is_empty() && shared.iter().all(|name| columns.contains(name));
    (is_usable && filled.all(|block| columns_of(block) == shared)).then_some(shared)
}

/// The inputs' own label columns, if they serve.
fn shared_label_columns(
    content: &FormContent<'_>,
    columns: &mut Vec<String>,
) -> Option<Vec<String>> {
    // In JSON, only the rows that have a label may have its field.
    let own = content.blocks.iter().flat_map(Rows::label_column_names);
    for name in own.filter(|name| !name.contains('.')) {
        if !columns.contains(&name) {
            columns.push(name);
        }
    }
    let separator = label_separator(content);
    let is_written_alike = |block: &Rows| {
        block.label_separator().is_none() || block.label_separator() == separator.as_deref()
    };
    let needs_rewriting =
        content.purpose == FormPurpose::Correcting && !content.blocks.iter().all(is_written_alike);
    shared_columns(content.blocks, Rows::label_column_names, columns).filter(|_| !needs_rewriting)
}

/// The name that the user gave the label's column, or that the rounds so far have for it.
fn new_label_column(content: &FormContent<'_>, reading: &ReadOptions) -> String {
    let so_far = content.labelled.rows.first().and_then(|row| {
        let [only] = row.block.label_column_names().try_into().ok()?;
        Some(only)
    });
    let is_plain = |name: &String| !name.contains('.') && name.parse::<usize>().is_err();
    let mut names = so_far.into_iter().chain(reading.columns.label.clone());
    names.find(is_plain).unwrap_or_else(|| LABEL_COLUMN.into())
}

fn label_separator(content: &FormContent<'_>) -> Option<String> {
    let labelled = content.labelled.rows.iter().map(|row| row.block);
    let mut blocks = content.blocks.iter().chain(labelled);
    blocks.find_map(Rows::label_separator).map(str::to_owned)
}

/// A column's number means another column once there are remarks before it.
fn needs_record(layout: &TableLayout, columns: &[String], reading: &ReadOptions) -> bool {
    let given = &reading.columns;
    let mut names = given.text.iter().chain(&given.label).chain(&given.labels);
    !layout.is_evident_from(columns) || names.any(|name| !is_among(columns, name))
}

fn choices(labelled: &LabelledRows<'_>, has_indicators: bool) -> Vec<String> {
    if has_indicators {
        return vec!["1".to_owned(), "0".to_owned()];
    }
    let mut labels = labelled.names.clone();
    labels.sort_by_cached_key(|label| label.to_lowercase());
    labels
}

/// Spreadsheets do not tell names apart by letter case.
fn is_among(columns: &[String], name: &str) -> bool {
    let mut columns = columns.iter();
    columns.any(|other| other.trim().eq_ignore_ascii_case(name))
}

fn untaken_name(columns: &[String], name: &str) -> String {
    free_name(name, |name| is_among(columns, name))
}

/// Adds a column at the end, and returns the name that it gets.
fn add_column(columns: &mut Vec<String>, name: &str) -> String {
    let name = untaken_name(columns, name);
    columns.push(name.clone());
    name
}

fn places_of(names: &[String], columns: &[String]) -> Vec<usize> {
    let places = 0..columns.len();
    places
        .filter(|&place| names.contains(&columns[place]))
        .collect()
}

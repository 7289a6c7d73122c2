//! A block of parsed rows, in buffers that a thread reuses.
//!
//! `extras` adds what few jobs and inputs need, and `answers` what it takes to answer every row.
//! `numbering` counts the rows of each input, and `editing` changes rows for an output.
//! `layout` names the columns that were chosen.

mod answers;

mod editing;
mod extras;
mod layout;
mod numbering;

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use self::extras::ViewSpans;
pub(crate) use self::numbering::{BlockTally, RowNumbering};
use super::cell::Cell;
use super::label_columns::UnfitCell;
use super::labels::LabelForm;
use super::numbers::parse_weight;
use super::original::Original;
use super::plan::{FieldColumn, RowPlan, RowSyntax};
use super::sheet_value::SheetCell;
use crate::input::options::Format;
use crate::{Error, Place};

/// The rows of one block. A format adds them, and a job reads them by their index.
#[derive(Default)]
pub(crate) struct Rows {
    /// How many blocks come before this one.
    pub number: usize,
    /// Whether it is the first block of its input.
    pub(in crate::input) starts_input: bool,
    plan: Arc<RowPlan>,
    /// For each row in turn: its labels, its text, its fields, and all of it if that is kept.
    store: String,
    rows: Vec<RowSpans>,
    /// For each row, one entry per label column. `None` is a missing label.
    label_cells: Vec<Option<LabelCell>>,
    /// Where each label is in the store.
    label_spans: Vec<Range<usize>>,
    /// For each row, one entry per model after the first.
    views: Vec<ViewSpans>,
    /// For each row, one entry per named column.
    named_cells: Vec<Cell<Range<usize>>>,
    /// One for each row, if they are kept.
    originals: Vec<Original>,
    /// A workbook's formatted cells, in the order of their rows, if all columns are kept.
    sheet_cells: Vec<SheetCell>,
    bad_rows: Vec<BadRow>,
    /// For each bad row that was taken away, how many good ones come before it.
    skipped_after: Vec<usize>,
    /// How many rows have something to the right of the header's last name.
    pub(in crate::input) overlong_rows: u64,
    /// How many messages have bytes that could not be decoded.
    pub(in crate::input) garbled_messages: u64,
    #[cfg(feature = "parquet")]
    typed: Option<TypedBatch>,
}

/// Where a row is in its input and in the store. Its fields lie between `text` and `whole`.
struct RowSpans {
    place: Place,
    text: Range<usize>,
    weight: f64,
    whole: Range<usize>,
}

/// A row that was left out.
pub(crate) struct BadRow {
    pub error: Error,
    /// How many of the block's good rows come before it.
    pub rows_before: usize,
    /// Its cells in the named columns, unless they could not be read.
    pub named_values: Vec<serde_json::Value>,
}

struct LabelCell {
    /// Indexes of `label_spans`.
    labels: Range<usize>,
    is_list: bool,
}

/// A block of Parquet input with its types, and with the bad rows still in it.
#[cfg(feature = "parquet")]
struct TypedBatch {
    batch: arrow_array::RecordBatch,
    first_row_number: u64,
}

/// The labels in one cell, each in its canonical spelling and listed once.
#[derive(Clone, Copy)]
pub(crate) struct Labels<'a> {
    store: &'a str,
    spans: &'a [Range<usize>],
    /// Whether the cell is a list, which marks the data as multi-label.
    pub is_list: bool,
}

impl<'a> Labels<'a> {
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.spans.iter().map(move |span| &self.store[span.clone()])
    }
}

/// What jobs read.
impl Rows {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// What messages call the input.
    pub fn file(&self) -> &str {
        &self.plan.file
    }

    pub fn place(&self, row: usize) -> Place {
        self.rows[row].place
    }

    /// A row's text; empty where it is missing.
    pub fn text(&self, row: usize) -> &str {
        &self.store[self.rows[row].text.clone()]
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|row| self.text(row))
    }

    /// A row's categories and numbers, a line for each.
    pub fn fields(&self, row: usize) -> &str {
        let spans = &self.rows[row];
        &self.store[spans.text.end..spans.whole.start]
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.rows[row].weight
    }

    /// Whether the input is a CSV or TSV file.
    pub fn is_delimited(&self) -> bool {
        matches!(self.plan.syntax.format, Some(Format::Csv | Format::Tsv))
    }

    /// A row's labels in the `column`th label column, unless they are missing.
    pub fn labels(&self, row: usize, column: usize) -> Option<Labels<'_>> {
        let cell = self.label_cells[row * self.plan.labels.len() + column].as_ref()?;
        Some(Labels {
            store: &self.store,
            spans: &self.label_spans[cell.labels.clone()],
            is_list: cell.is_list,
        })
    }

    /// All of a row, if that was asked for: as it stands in the file, or else as a JSON object.
    pub fn whole(&self, row: usize) -> &str {
        &self.store[self.rows[row].whole.clone()]
    }

    /// How the input is written, if [`whole`](Self::whole) gives rows as they stand in it.
    pub fn verbatim(&self) -> Option<&RowSyntax> {
        self.plan.keeps_verbatim.then_some(&self.plan.syntax)
    }

    /// Some of the rows with their Parquet types, if the input is Parquet.
    #[cfg(feature = "parquet")]
    pub fn typed(&self, rows: impl Iterator<Item = usize>) -> Option<arrow_array::RecordBatch> {
        let typed = self.typed.as_ref()?;
        let index_in_batch = |row| self.place(row).number() - typed.first_row_number;
        let indexes: arrow_array::UInt64Array = rows.map(index_in_batch).collect();
        let taken = arrow_select::take::take_record_batch(&typed.batch, &indexes).ok()?;
        self.with_partition_arrays(taken)
    }
}

/// What formats write.
impl Rows {
    /// Empties the buffers for the block with this number.
    pub(in crate::input) fn reset(&mut self, number: usize, plan: Arc<RowPlan>) {
        self.number = number;
        self.plan = plan;
        self.store.clear();
        self.rows.clear();
        self.label_cells.clear();
        self.label_spans.clear();
        self.views.clear();
        self.named_cells.clear();
        self.originals.clear();
        self.sheet_cells.clear();
        self.bad_rows.clear();
        self.skipped_after.clear();
        self.overlong_rows = 0;
        self.garbled_messages = 0;
        #[cfg(feature = "parquet")]
        self.typed.take();
    }

    pub(in crate::input) fn plan(&self) -> &RowPlan {
        &self.plan
    }

    /// Adds a row of a table, given its cell in each column.
    pub(in crate::input) fn push<'a>(
        &mut self,
        place: Place,
        cell: impl Fn(usize) -> Cell<&'a str>,
    ) {
        let json = if self.plan.keeps_json {
            as_json_object(&self.plan, &cell)
        } else {
            String::new()
        };
        self.push_json(place, cell, &json);
    }

    /// Adds a row that is a JSON object already. Only the wanted cells are asked for.
    pub(in crate::input) fn push_json<'a>(
        &mut self,
        place: Place,
        cell: impl Fn(usize) -> Cell<&'a str>,
        json: &str,
    ) {
        if self.plan.extras.is_some() {
            self.push_with_extras(place, cell, json);
        } else {
            self.push_cells(place, &cell, json);
        }
    }

    #[inline]
    fn push_cells<'a>(&mut self, place: Place, cell: &impl Fn(usize) -> Cell<&'a str>, json: &str) {
        let label_cells_before = self.label_cells.len();
        if let Err(unfit) = self.store_row(place, cell, json) {
            self.label_cells.truncate(label_cells_before);
            self.reject_unfit(place, unfit);
        }
    }

    #[cold]
    fn reject_unfit(&mut self, place: Place, UnfitCell { column, content }: UnfitCell) {
        let name = &self.plan.names[column].unique;
        self.reject(place, format!("{name:?} holds {content}"));
    }

    /// Runs `add`, and keeps `raw` for the row that it adds, if rows are kept verbatim.
    #[inline]
    pub(in crate::input) fn with_raw(&mut self, raw: &[u8], add: impl FnOnce(&mut Self)) {
        let index = self.len();
        add(self);
        if self.plan.keeps_verbatim
            && let Some(added) = self.rows.get_mut(index)
        {
            let raw = simdutf8::basic::from_utf8(raw).unwrap_or_default();
            self.store.push_str(raw);
            added.whole.end = self.store.len();
        }
    }

    #[cfg(feature = "parquet")]
    pub(in crate::input) fn keep_typed(
        &mut self,
        batch: arrow_array::RecordBatch,
        first_row_number: u64,
    ) {
        self.typed = Some(TypedBatch {
            batch,
            first_row_number,
        });
    }

    /// Leaves a malformed row out.
    pub(in crate::input) fn reject(&mut self, place: Place, problem: impl Display) {
        self.reject_with(Error::malformed(&self.plan.file, place, problem));
    }

    /// Leaves a row out, for a reason that names its own file and place.
    pub(in crate::input) fn reject_with(&mut self, error: Error) {
        self.bad_rows.push(BadRow {
            error,
            rows_before: self.len(),
            named_values: Vec::new(),
        });
    }

    /// What is wrong with each row that was left out, in their order; nothing if the job answers those.
    pub(in crate::input) fn take_bad_rows(&mut self) -> Vec<Error> {
        if self.plan.answers_bad_rows {
            return Vec::new();
        }
        let places = self.bad_rows.iter().map(|row| row.rows_before);
        self.skipped_after.extend(places);
        self.bad_rows.drain(..).map(|row| row.error).collect()
    }

    #[inline]
    fn store_row<'a>(
        &mut self,
        place: Place,
        cell: &impl Fn(usize) -> Cell<&'a str>,
        json: &str,
    ) -> Result<(), UnfitCell> {
        self.store_labels(cell)?;
        let text = store_text(&self.plan.text, cell, &mut self.store)?;
        store_fields(&self.plan.fields, cell, &mut self.store)?;
        let weight = match self.plan.weight {
            // A blank row has no weight either.
            Some(column) if !text.is_empty() => {
                parse_weight(cell(column).content(), self.plan.count_limit)
                    .map_err(|content| UnfitCell { column, content })?
            }
            _ => 1.0,
        };
        let whole_start = self.store.len();
        if self.plan.keeps_json {
            self.store.push_str(json);
        }
        let whole = whole_start..self.store.len();
        self.rows.push(RowSpans {
            place,
            text,
            weight,
            whole,
        });
        Ok(())
    }

    #[inline]
    fn store_labels<'a>(
        &mut self,
        cell: &impl Fn(usize) -> Cell<&'a str>,
    ) -> Result<(), UnfitCell> {
        for columns in &self.plan.labels {
            let first = self.label_spans.len();
            let add = |label: &str| {
                let start = self.store.len();
                self.store.push_str(label);
                self.label_spans.push(start..self.store.len());
            };
            let form = columns.read(cell, &self.plan.label_syntax, add)?;
            if self.label_spans.len() > first + 1 {
                let mut distinct = self.label_spans.split_off(first);
                distinct.sort_by_key(|span| &self.store[span.clone()]);
                distinct.dedup_by_key(|span| &self.store[span.clone()]);
                self.label_spans.extend(distinct);
            }
            let labels = first..self.label_spans.len();
            let is_list = form == LabelForm::List || self.plan.empty_is_no_label;
            let is_known = is_list || !labels.is_empty();
            self.label_cells
                .push(is_known.then_some(LabelCell { labels, is_list }));
        }
        Ok(())
    }
}

/// Joins the text `columns` with line breaks, and returns where in `store` the text is.
#[inline]
fn store_text<'a>(
    columns: &[usize],
    cell: &impl Fn(usize) -> Cell<&'a str>,
    store: &mut String,
) -> Result<Range<usize>, UnfitCell> {
    let start = store.len();
    for &column in columns {
        match cell(column) {
            Cell::Missing | Cell::Text("") => {}
            Cell::Text(text) | Cell::Scalar(text) => {
                if store.len() > start {
                    store.push('\n');
                }
                store.push_str(text);
            }
            Cell::Nested(_) => {
                let content = "a list or an object, not text".into();
                return Err(UnfitCell { column, content });
            }
        }
    }
    Ok(start..store.len())
}

#[inline]
fn store_fields<'a>(
    fields: &[FieldColumn],
    cell: &impl Fn(usize) -> Cell<&'a str>,
    store: &mut String,
) -> Result<(), UnfitCell> {
    for field in fields {
        let column = field.column;
        let written = field.kind.write(&field.name, cell(column).content(), store);
        written.map_err(|content| UnfitCell { column, content })?;
    }
    Ok(())
}

fn as_json_object<'a>(plan: &RowPlan, cell: &impl Fn(usize) -> Cell<&'a str>) -> String {
    let quoted = |text: &str| serde_json::to_string(text).unwrap_or_default();
    let mut members = Vec::new();
    for (column, name) in plan.names[..plan.own_column_count()].iter().enumerate() {
        let value = match cell(column) {
            Cell::Missing | Cell::Text("") if name.may_be_padding => continue,
            Cell::Missing => "null".to_owned(),
            Cell::Text(text) => quoted(text),
            Cell::Scalar(json) | Cell::Nested(json) => json.to_owned(),
        };
        members.push(format!("{}:{value}", quoted(&name.unique)));
    }
    format!("{{{}}}", members.join(","))
}

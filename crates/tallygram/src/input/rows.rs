//! A block of parsed rows, in buffers that a thread reuses.

use std::ops::Range;
use std::sync::Arc;

use super::cell::Cell;
use super::columns::fields::{self, Field};
use super::columns::labels::split_labels;
use super::options::Format;
use crate::{Error, Place};

/// What to take from each row of one input.
#[derive(Default)]
pub(super) struct Plan {
    pub file: String,
    /// Every column's name, made unique, and whether the input gave it one.
    pub names: Vec<(String, bool)>,
    pub text: Vec<usize>,
    /// The columns that hold labels: none, the truth, or the truth and a prediction.
    pub labels: Vec<usize>,
    pub weight: Option<usize>,
    /// The columns that are features, each with the name that the model has for it.
    pub fields: Vec<(usize, Field, String)>,
    pub label_separator: Option<String>,
    /// Whether an empty label cell means "none of the labels", not "unknown".
    pub empty_is_no_label: bool,
    /// Whether to keep all of each row's columns, as a JSON object.
    pub whole: bool,
    /// Whether to keep each row as it stands in the file instead.
    pub verbatim: bool,
    pub spelling: Spelling,
}

/// How an input is written, as far as that matters for writing its rows again.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Spelling {
    /// `None` unless the rows are lines, or records of a CSV or TSV file.
    pub format: Option<Format>,
    /// Such a file's separator, and its header with the line end.
    pub separator: u8,
    pub header: String,
}

impl Plan {
    pub fn wanted(&self) -> impl Iterator<Item = usize> {
        self.text
            .iter()
            .chain(&self.labels)
            .chain(&self.weight)
            .chain(self.fields.iter().map(|field| &field.0))
            .copied()
    }
}

#[derive(Default)]
pub(crate) struct Rows {
    pub(super) plan: Arc<Plan>,
    /// The bytes of all texts, labels and whole rows.
    store: String,
    /// How many blocks come before this one.
    pub(crate) number: usize,
    rows: Vec<Row>,
    /// For each row, one entry per label column.
    label_cells: Vec<Option<LabelCell>>,
    labels: Vec<Range<usize>>,
    /// What is wrong with each row that was left out.
    pub(super) bad: Vec<Error>,
    /// How many rows have something in a column that has no name.
    pub(super) spilled: u64,
    /// For Parquet input: these rows with their types, the bad ones among them.
    #[cfg(feature = "parquet")]
    pub(super) batch: Option<(arrow_array::RecordBatch, u64)>,
}

struct Row {
    place: Place,
    text: Range<usize>,
    weight: f64,
    /// The fields lie between the text and this.
    whole: Range<usize>,
}

struct LabelCell {
    labels: Range<usize>,
    is_list: bool,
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

impl Rows {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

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
        &self.store[self.rows[row].text.end..self.rows[row].whole.start]
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.rows[row].weight
    }

    /// A row's labels in the `column`th label column, unless they are missing.
    pub fn labels(&self, row: usize, column: usize) -> Option<Labels<'_>> {
        let cell = self.label_cells[row * self.plan.labels.len() + column].as_ref()?;
        let spans = &self.labels[cell.labels.clone()];
        Some(Labels {
            store: &self.store,
            spans,
            is_list: cell.is_list,
        })
    }

    /// How the input is written, if [`whole`](Self::whole) gives rows as they stand in it.
    pub fn verbatim(&self) -> Option<&Spelling> {
        self.plan.verbatim.then_some(&self.plan.spelling)
    }

    /// Runs `add`, and keeps `raw` for the row that it adds, if that was asked for.
    #[inline]
    pub(super) fn with_raw(&mut self, raw: &[u8], add: impl FnOnce(&mut Self)) {
        let before = self.len();
        add(self);
        if let Some(row) = self.rows.get_mut(before).filter(|_| self.plan.verbatim) {
            self.store
                .push_str(simdutf8::basic::from_utf8(raw).unwrap_or_default());
            row.whole.end = self.store.len();
        }
    }

    /// All of a row's columns as a JSON object, if they were asked for, or else as it stands in the file.
    pub fn whole(&self, row: usize) -> &str {
        &self.store[self.rows[row].whole.clone()]
    }

    /// Some of the rows with their Parquet types, if the input is Parquet.
    #[cfg(feature = "parquet")]
    pub fn typed(&self, rows: impl Iterator<Item = usize>) -> Option<arrow_array::RecordBatch> {
        let (batch, first) = self.batch.as_ref()?;
        let indexes: arrow_array::UInt64Array = rows
            .map(|row| self.rows[row].place.number() - first)
            .collect();
        arrow_select::take::take_record_batch(batch, &indexes).ok()
    }

    pub(super) fn reset(&mut self, plan: Arc<Plan>) {
        self.plan = plan;
        self.store.clear();
        self.rows.clear();
        self.label_cells.clear();
        self.labels.clear();
        self.bad.clear();
        self.spilled = 0;
        #[cfg(feature = "parquet")]
        self.batch.take();
    }

    pub(super) fn reject(&mut self, place: Place, problem: impl std::fmt::Display) {
        self.bad
            .push(Error::malformed(&self.plan.file, place, problem));
    }

    /// Adds a row of a table, given its cell in each column.
    pub(super) fn push<'a>(&mut self, place: Place, cell: impl Fn(usize) -> Cell<&'a str>) {
        let whole = if self.plan.whole {
            as_json(&self.plan, &cell)
        } else {
            String::new()
        };
        self.push_json(place, cell, &whole);
    }

    /// Adds a row that is a JSON object already. Only the wanted cells are asked for.
    pub(super) fn push_json<'a>(
        &mut self,
        place: Place,
        cell: impl Fn(usize) -> Cell<&'a str>,
        json: &str,
    ) {
        let cells_before = self.label_cells.len();
        match self.store_cells(cell) {
            Ok((text, weight)) => {
                let start = self.store.len();
                if self.plan.whole {
                    self.store.push_str(json);
                }
                self.rows.push(Row {
                    place,
                    text,
                    weight,
                    whole: start..self.store.len(),
                });
            }
            Err((column, content)) => {
                self.label_cells.truncate(cells_before);
                let name = &self.plan.names[column].0;
                self.reject(place, format!("{name:?} holds {content}"));
            }
        }
    }

    /// Stores the labels, the text and the fields, and returns where the text is, and the weight.
    /// An error has a column and what it holds.
    fn store_cells<'a>(
        &mut self,
        cell: impl Fn(usize) -> Cell<&'a str>,
    ) -> Result<(Range<usize>, f64), (usize, String)> {
        let Self {
            plan,
            store,
            labels,
            label_cells,
            ..
        } = self;
        for &column in &plan.labels {
            let first = labels.len();
            let add = |label: &str| {
                labels.push(store.len()..store.len() + label.len());
                store.push_str(label);
            };
            let is_list = split_labels(cell(column), plan.label_separator.as_deref(), add)
                .ok_or_else(|| {
                    (
                        column,
                        "a list or an object, not a label or a list of labels".into(),
                    )
                })?;
            if labels.len() > first + 1 {
                let mut distinct = labels.split_off(first);
                distinct.sort_by_key(|span| &store[span.clone()]);
                distinct.dedup_by_key(|span| &store[span.clone()]);
                labels.extend(distinct);
            }
            let is_list = is_list || plan.empty_is_no_label;
            let known = is_list || labels.len() > first;
            label_cells.push(known.then_some(LabelCell {
                labels: first..labels.len(),
                is_list,
            }));
        }
        let start = store.len();
        for &column in &plan.text {
            match cell(column) {
                Cell::Missing | Cell::Text("") => {}
                Cell::Text(text) | Cell::Scalar(text) => {
                    if store.len() > start {
                        store.push('\n');
                    }
                    store.push_str(text);
                }
                Cell::Nested(_) => return Err((column, "a list or an object, not text".into())),
            }
        }
        let (text, content) = (start..store.len(), |column| {
            cell(column).content().copied().unwrap_or_default()
        });
        for (column, field, name) in &plan.fields {
            field
                .write(name, content(*column), store)
                .map_err(|content| (*column, content))?;
        }
        // A blank row has no weight either.
        let weight = plan.weight.filter(|_| !text.is_empty());
        Ok((
            text,
            weight.map_or(Ok(1.0), |column| {
                fields::weight(content(column)).map_err(|content| (column, content))
            })?,
        ))
    }
}

fn as_json<'a>(plan: &Plan, cell: &impl Fn(usize) -> Cell<&'a str>) -> String {
    let quoted = |text: &str| serde_json::to_string(text).unwrap_or_default();
    let fields = plan
        .names
        .iter()
        .enumerate()
        .filter_map(|(column, (name, named))| {
            let value = match cell(column) {
                // Spreadsheets pad rows with columns that have neither a name nor content.
                Cell::Missing | Cell::Text("") if !named => return None,
                Cell::Missing => "null".to_owned(),
                Cell::Text(text) => quoted(text),
                Cell::Scalar(json) | Cell::Nested(json) => json.to_owned(),
            };
            Some(format!("{}:{value}", quoted(name)))
        });
    format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
}

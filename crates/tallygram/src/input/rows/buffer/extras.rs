//! What few rows have: columns from their file's path, a text and fields for each of several
//! models, the cells of named columns, their place in a document or mailbox, and the formats of
//! their cells.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::{Cell, Original, Rows, SheetCell, UnfitCell, store_fields, store_text};
use crate::Place;
use crate::input::partition::PartitionColumn;
use crate::input::rows::plan::ViewColumns;

/// Where a further model's text and fields are in the store.
pub(super) struct ViewSpans {
    text: Range<usize>,
    fields: Range<usize>,
}

impl Rows {
    /// A row's text and fields as one of the request's models reads them. They are counted from 0.
    #[inline]
    pub fn view(&self, row: usize, model: usize) -> (&str, &str) {
        let (Some(further), Some(extras)) = (model.checked_sub(1), &self.plan.extras) else {
            return (self.text(row), self.fields(row));
        };
        let spans = &self.views[row * extras.views.len() + further];
        (
            &self.store[spans.text.clone()],
            &self.store[spans.fields.clone()],
        )
    }

    /// A row's cell in one of the request's named columns. They are counted from 0.
    pub fn named_cell(&self, row: usize, column: usize) -> Cell<&str> {
        let extras = self.plan.extras.as_ref();
        let columns = extras.map_or(0, |extras| extras.named.len());
        self.named_cells[row * columns + column].map(|span| &self.store[span.clone()])
    }

    /// Where each row stands in its file, if that was asked for and the rows are documents or mail.
    pub fn originals(&self) -> &[Original] {
        &self.originals
    }

    /// A format of documents calls this after each row that it pushes.
    pub(in crate::input) fn keep_original(&mut self, original: impl FnOnce() -> Original) {
        let was_added = self.originals.len() < self.len();
        if self.plan.keeps_originals && was_added {
            self.originals.push(original());
        }
    }

    pub fn sheet_cells(&self) -> &[SheetCell] {
        &self.sheet_cells
    }

    #[cfg(feature = "xlsx")]
    pub(in crate::input) fn keep_sheet_cell(&mut self, cell: SheetCell) {
        self.sheet_cells.push(cell);
    }

    /// What outputs call a column.
    pub fn column_name(&self, column: usize) -> &str {
        &self.plan.names[column].unique
    }

    /// For each column that repeats a name: what outputs call it, and that name.
    pub fn repeated_names(&self) -> impl Iterator<Item = (&str, &str)> {
        let renamed = self.plan.renamed.iter();
        renamed.map(|(column, name)| (self.column_name(*column), name.as_str()))
    }

    /// The columns that an output has even if there are no rows.
    pub fn declared_columns(&self) -> impl Iterator<Item = &str> {
        let own = self.plan.names[..self.plan.own_column_count()].iter();
        let own = own.filter(|name| !name.may_be_padding);
        let extras = self.plan.extras.iter();
        let in_path = extras.flat_map(|extras| extras.partition.written_columns());
        own.map(|name| name.unique.as_str())
            .chain(in_path.map(|column| column.name.as_str()))
    }

    #[inline(never)]
    pub(super) fn push_with_extras<'a>(
        &mut self,
        place: Place,
        own_cell: impl Fn(usize) -> Cell<&'a str>,
        json: &str,
    ) {
        let plan = Arc::clone(&self.plan);
        let Some(extras) = &plan.extras else {
            return;
        };
        let own_columns = plan.own_column_count();
        let cell = |column: usize| match column.checked_sub(own_columns) {
            Some(index) => Cell::of_optional_text(extras.partition.columns[index].value.as_deref()),
            None => own_cell(column),
        };
        for &column in &extras.named {
            let named = cell(column);
            let start = self.store.len();
            self.store.push_str(named.content());
            self.named_cells
                .push(named.map(|_| start..self.store.len()));
        }
        let written = extras.partition.written_columns();
        let rows_before = self.len();
        match self.store_views(&extras.views, &cell) {
            Err(unfit) => self.reject_unfit(place, unfit),
            Ok(()) if plan.keeps_json && !written.is_empty() => {
                self.push_cells(place, &cell, &with_members(json, written));
            }
            Ok(()) => self.push_cells(place, &cell, json),
        }
        if self.len() == rows_before {
            self.name_last_bad_row(&cell);
        }
        // A row that was rejected leaves nothing behind.
        self.named_cells.truncate(self.len() * extras.named.len());
        self.views.truncate(self.len() * extras.views.len());
    }

    fn store_views<'a>(
        &mut self,
        views: &[ViewColumns],
        cell: &impl Fn(usize) -> Cell<&'a str>,
    ) -> Result<(), UnfitCell> {
        for view in views {
            let text = store_text(&view.text, cell, &mut self.store)?;
            store_fields(&view.fields, cell, &mut self.store)?;
            let fields = text.end..self.store.len();
            self.views.push(ViewSpans { text, fields });
        }
        Ok(())
    }

    /// `batch` with the columns of the partition that must be written, as text.
    #[cfg(feature = "parquet")]
    pub(super) fn with_partition_arrays(
        &self,
        batch: arrow_array::RecordBatch,
    ) -> Option<arrow_array::RecordBatch> {
        use arrow_array::{RecordBatch, StringArray};
        use arrow_schema::{DataType, Field, SchemaBuilder};

        let Some(extras) = &self.plan.extras else {
            return Some(batch);
        };
        let mut schema = SchemaBuilder::from(batch.schema_ref().as_ref());
        let mut arrays = batch.columns().to_vec();
        for column in extras.partition.written_columns() {
            schema.push(Field::new(&column.name, DataType::Utf8, true));
            let values = vec![column.value.as_deref(); batch.num_rows()];
            arrays.push(Arc::new(StringArray::from(values)));
        }
        RecordBatch::try_new(Arc::new(schema.finish()), arrays).ok()
    }
}

/// The JSON `object` with these columns at its end.
fn with_members(object: &str, columns: &[PartitionColumn]) -> String {
    let mut extended = object
        .strip_suffix('}')
        .unwrap_or(object)
        .trim_end()
        .to_owned();
    for column in columns {
        if extended != "{" {
            extended.push(',');
        }
        let name = Value::from(column.name.as_str());
        let value = Value::from(column.value.as_deref());
        extended += &format!("{name}:{value}");
    }
    extended + "}"
}

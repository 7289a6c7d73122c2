//! What Parquet files and workbooks tell of their columns and cells, beyond the JSON of their rows.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::values::{ColumnType, FormattedCell};
use crate::input::{Rows, SheetCell, SheetKind};

/// The columns of a block that has no row to show them.
pub(super) fn column_names(rows: &Rows) -> Vec<String> {
    #[cfg(feature = "parquet")]
    if let Some(batch) = rows.typed(std::iter::empty()) {
        let fields = batch.schema_ref().fields().iter();
        return fields.map(|field| field.name().clone()).collect();
    }
    rows.declared_columns().map(str::to_owned).collect()
}

/// The columns that a Parquet schema declares as dates, with or without a time.
#[cfg(feature = "parquet")]
pub(super) fn dated_columns(rows: &Rows) -> IndexMap<String, ColumnType> {
    use arrow_schema::DataType;

    let mut columns = IndexMap::new();
    let Some(batch) = rows.typed(std::iter::empty()) else {
        return columns;
    };
    for field in batch.schema_ref().fields() {
        let column_type = match field.data_type() {
            DataType::Date32 => ColumnType::Date,
            DataType::Date64 | DataType::Timestamp(_, None) => ColumnType::DateAndTime,
            _ => continue,
        };
        columns.insert(field.name().clone(), column_type);
    }
    columns
}

#[cfg(not(feature = "parquet"))]
pub(super) fn dated_columns(_: &Rows) -> IndexMap<String, ColumnType> {
    IndexMap::new()
}

/// The type of the one among a row's `cells` that is in the column `name`, if it is a date.
pub(super) fn date_type(rows: &Rows, cells: &[SheetCell], name: &str) -> Option<ColumnType> {
    let mut dates = cells
        .iter()
        .filter(|cell| cell.value.kind != SheetKind::Other);
    let cell = dates.find(|cell| rows.column_name(cell.column) == name)?;
    Some(match cell.value.kind {
        SheetKind::Date => ColumnType::Date,
        _ => ColumnType::DateAndTime,
    })
}

pub(super) fn formatted_cells<'a>(
    rows: &'a Rows,
    cells: &'a [SheetCell],
) -> Vec<FormattedCell<'a>> {
    let formatted = |cell: &'a SheetCell| FormattedCell {
        column: Cow::Borrowed(rows.column_name(cell.column)),
        number: cell.value.number,
        format: Cow::Borrowed(&*cell.value.format),
    };
    cells.iter().map(formatted).collect()
}

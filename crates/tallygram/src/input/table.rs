//! Tables that the caller holds in memory.

use super::formats::{MemoryColumn, MemoryTable};
use super::rows::Cell;
use crate::error::{counted, excerpt};
use crate::{Error, Result};

/// One cell of a [`Table`]. It means what the same value means in a JSON Lines file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value.
    Missing,
    /// A text, a label or a category.
    Text(String),
    /// A whole number.
    Integer(i64),
    /// Any number. NaN is missing.
    Number(f64),
    /// As a label or a category, this is `true` or `false`.
    Bool(bool),
    /// Several labels.
    List(Vec<Value>),
}

impl Value {
    pub(super) fn into_cell(self) -> Cell<String> {
        match self {
            Self::Missing => Cell::Missing,
            Self::Text(text) => Cell::Text(text),
            Self::Integer(number) => Cell::Scalar(number.to_string()),
            Self::Number(number) if number.is_nan() => Cell::Missing,
            Self::Number(number) => Cell::of_number(number),
            Self::Bool(truth) => Cell::Scalar(truth.to_string()),
            Self::List(_) => Cell::Nested(self.into_json().to_string()),
        }
    }

    fn into_json(self) -> serde_json::Value {
        match self {
            Self::Missing => serde_json::Value::Null,
            Self::Text(text) => text.into(),
            Self::Integer(number) => number.into(),
            // JSON has no infinity. NaN becomes null by itself.
            Self::Number(number) if number.is_infinite() => number.to_string().into(),
            Self::Number(number) => number.into(),
            Self::Bool(truth) => truth.into(),
            Self::List(items) => items.into_iter().map(Self::into_json).collect(),
        }
    }
}

/// Implements `From` for each type that converts, without loss, to what a variant holds.
macro_rules! value_from {
    ($variant:ident: $($source:ty),+) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

value_from!(Text: String, &String, &str);
value_from!(Integer: i64, i32, u32);
value_from!(Number: f64, f32);
value_from!(Bool: bool);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Named columns in memory, for [`Dataset::from_table`](super::Dataset::from_table).
///
/// ```
/// use tallygram::input::{Dataset, ReadOptions, Table};
///
/// let table = Table::new()
///     .with_column("body", ["my card was charged twice", "where is my parcel"])
///     .with_column("amount", [Some(19.5), None])
///     .with_column("queue", ["billing", "delivery"]);
/// let mut options = ReadOptions::default();
/// options.columns.label = Some("queue".into());
/// options.columns.numbers = vec!["amount".into()];
/// let tickets = Dataset::from_table(table, options)?;
/// assert_eq!(tickets.texts()?[1], "where is my parcel");
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<TableColumn>,
}

#[derive(Clone, Debug)]
struct TableColumn {
    name: String,
    cells: Vec<Cell<String>>,
}

impl Table {
    /// A table without columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more column, to the right of the others.
    #[must_use]
    pub fn with_column(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Self {
        let cells = values.into_iter().map(|value| value.into().into_cell());
        self.columns.push(TableColumn {
            name: name.into(),
            cells: cells.collect(),
        });
        self
    }

    /// The form in which it is read. Fails unless all columns have one length.
    pub(super) fn into_memory_table(self) -> Result<MemoryTable> {
        let row_count = self.columns.first().map_or(0, |first| first.cells.len());
        for column in &self.columns {
            if column.cells.len() != row_count {
                return Err(Error::Setting(format!(
                    "the column {} has {} where the column {} has {row_count}",
                    excerpt(&column.name),
                    counted(column.cells.len() as u64, "value"),
                    excerpt(&self.columns[0].name),
                )));
            }
        }
        let columns = self.columns.into_iter();
        let columns = columns.map(|column| MemoryColumn::new(column.name, column.cells));
        Ok(MemoryTable::named_by_caller(columns.collect(), row_count))
    }
}

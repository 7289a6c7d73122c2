//! Changes to rows that are about to be written again.

use super::Rows;

impl Rows {
    /// The columns that the text is joined from, in that order.
    pub fn text_columns(&self) -> &[usize] {
        &self.plan.text
    }

    /// Changes what [`whole`](Self::whole) gives. The row's fields cannot be read afterwards.
    pub fn replace_whole(&mut self, row: usize, whole: &str) {
        let start = self.store.len();
        self.store.push_str(whole);
        self.rows[row].whole = start..self.store.len();
    }

    /// Gives some rows other texts in a column of Parquet input. Fails if the column is nested.
    #[cfg(feature = "parquet")]
    pub fn replace_typed_texts(&mut self, column: usize, texts: &[(usize, String)]) -> Option<()> {
        use arrow_array::cast::AsArray;
        use arrow_array::{LargeStringArray, RecordBatch};
        use arrow_cast::cast;
        use arrow_schema::DataType;

        let Some(typed) = &mut self.typed else {
            return Some(());
        };
        let schema = typed.batch.schema();
        let (index, field) = schema.column_with_name(&self.plan.names[column].unique)?;
        if field.data_type().is_nested() {
            return None;
        }
        let mut arrays = typed.batch.columns().to_vec();
        let strings = cast(&arrays[index], &DataType::LargeUtf8).ok()?;
        let mut values: Vec<Option<&str>> = strings.as_string::<i64>().iter().collect();
        for (row, text) in texts {
            let index_in_batch = self.rows[*row].place.number() - typed.first_row_number;
            values[index_in_batch as usize] = Some(text);
        }
        arrays[index] = cast(&LargeStringArray::from(values), field.data_type()).ok()?;
        typed.batch = RecordBatch::try_new(schema, arrays).ok()?;
        Some(())
    }

    #[cfg(not(feature = "parquet"))]
    pub fn replace_typed_texts(&mut self, _: usize, _: &[(usize, String)]) -> Option<()> {
        Some(())
    }
}

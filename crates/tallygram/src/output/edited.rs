//! Writes a form: rows that are held in memory, in any order, with some of their cells replaced.

use serde_json::Value;

use super::destination::Destination;
use super::form::Form;
use super::formats::RowFormat;
use super::pending::{PendingBlock, PendingRows};
use super::values::fields_of;
use crate::file::{StagedOutput, write_staged};
use crate::input::Rows;
use crate::{Error, JobContext, Result};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// One of `rows`, which were read whole.
pub(crate) struct EditedRow<'a> {
    pub rows: &'a Rows,
    pub row: usize,
    /// Values by column, in the place of the row's own or in addition to them.
    pub cells: Vec<(&'a str, Value)>,
}

impl EditedRow<'_> {
    /// Its JSON object, with the fields that are among `columns`, in that order.
    fn object(&self, columns: &[String]) -> String {
        let own = fields_of(self.rows.whole(self.row));
        let mut members = Vec::new();
        for name in columns {
            let edited = self.cells.iter().find(|(column, _)| column == name);
            let value = match (edited, own.get(name)) {
                (Some((_, value)), _) => value.to_string(),
                (None, Some(value)) => value.get().to_owned(),
                (None, None) => continue,
            };
            members.push(format!("{}:{value}", Value::from(name.as_str())));
        }
        format!("{{{}}}", members.join(","))
    }
}

/// The names of a whole row's fields.
pub(crate) fn field_names(rows: &Rows, row: usize) -> impl Iterator<Item = String> {
    fields_of(rows.whole(row)).into_keys()
}

impl Destination<'_> {
    /// Writes `rows` with the columns of `form`, but does not give the output its name yet. Those of
    /// the inputs' columns that are `replaced` in any row do not keep their types.
    pub fn stage_form<'a>(
        &self,
        form: &Form,
        rows: impl Iterator<Item = EditedRow<'a>>,
        replaced: &[String],
        job: &JobContext,
    ) -> Result<StagedOutput> {
        let mut pending = PendingRows::new(self.path, &[])?;
        pending.declare(&form.columns);
        for edited in rows {
            job.check_cancelled()?;
            let object = edited.object(&form.columns);
            let names: Vec<&str> = edited.cells.iter().map(|&(name, _)| name).collect();
            let block = PendingBlock::of_object(edited.rows, edited.row, &object, &names);
            #[cfg(feature = "parquet")]
            let block = match self.format {
                RowFormat::Parquet => block.with_types_of(edited.rows, edited.row, replaced),
                _ => block,
            };
            pending.add(block)?;
        }
        #[cfg(not(feature = "parquet"))]
        let _ = replaced;

        let mut table = pending.finish(job)?;
        table.form = Some(form);
        let ((), staged) = write_staged(self.path, |out| {
            if form.marks_encoding && matches!(self.format, RowFormat::Csv | RowFormat::Tsv) {
                let written = out.write_all(BYTE_ORDER_MARK.as_bytes());
                written.map_err(|cause| Error::write(self.path, cause))?;
            }
            self.format.write(&mut table, self.escape_formulas, out)
        })?;
        Ok(staged)
    }
}

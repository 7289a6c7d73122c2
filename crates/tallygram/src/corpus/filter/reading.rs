//! What a filter asks of its input, so that each model reads what it was trained on.

use std::path::Path;

use super::condition::Condition;
use crate::corpus::subset::means_folder;
use crate::input::{Columns, Dataset, Format, Role, RowRequest};
use crate::output::RowFormat;
use crate::{JobContext, Result, Setting};

const ROLES: [Role; 3] = [Role::Text, Role::Category, Role::Number];

/// Text files that are larger than this on average are taken for shards of lines, not for documents.
const MOST_DOCUMENT_BYTES: u64 = 100_000;

pub(super) struct FilterReading {
    /// The columns that the models remember, each set once. Those of a model without any come last.
    views: Vec<Columns>,
    /// For each condition, the place of its model's columns in `views`.
    pub view_of_condition: Vec<usize>,
    /// Whether a text file in a folder is one row.
    documents: bool,
}

impl FilterReading {
    pub fn new(
        dataset: &Dataset,
        conditions: &[Condition],
        output: &Path,
        job: &JobContext,
    ) -> Result<Self> {
        let wanted: Vec<Columns> = conditions.iter().map(read_columns).collect();
        let mut views: Vec<Columns> = Vec::new();
        for columns in &wanted {
            if !views.contains(columns) {
                views.push(columns.clone());
            }
        }
        views.sort_by_key(|columns| columns.text.is_empty());
        let place_of = |columns| views.iter().position(|view| view == columns);
        let mut reading = Self {
            view_of_condition: wanted.iter().filter_map(place_of).collect(),
            views,
            documents: conditions.iter().any(Condition::is_classifier),
        };
        reading.settle_unit(dataset, output, job)?;
        Ok(reading)
    }

    pub fn request(&self) -> RowRequest<'_> {
        RowRequest {
            documents: self.documents,
            further: self.views.get(1..).unwrap_or_default(),
            ..RowRequest::new(&ROLES, self.views.first())
        }
    }

    /// A classifier takes each text file in a folder as a row, as it does in predicting, unless the
    /// files are shards or the output is lines. Either way the user is told.
    fn settle_unit(&mut self, dataset: &Dataset, output: &Path, job: &JobContext) -> Result<()> {
        let is_open = self.documents && dataset.options().format.is_none();
        if !is_open || dataset.folders().next().is_none() {
            return Ok(());
        }
        let formats = dataset.document_formats(&self.request())?;
        if !formats.contains(&Some(Format::Folder)) {
            return Ok(());
        }
        let is_small = dataset
            .mean_file_bytes()
            .is_some_and(|bytes| bytes <= MOST_DOCUMENT_BYTES);
        let holds_documents =
            means_folder(output, dataset) || RowFormat::of_name(output)?.is_some();
        self.documents = is_small && holds_documents;
        let flag = Setting::Format;
        let note = if self.documents {
            format!("keeping or dropping whole files; to filter their lines pass {flag} text")
        } else if holds_documents {
            format!(
                "filtering lines, as the files are large; to keep or drop whole files pass {flag} folder"
            )
        } else {
            "filtering lines; whole files are kept or dropped only if the output is a folder".into()
        };
        job.note(format!("{}: {note}", dataset.name()));
        Ok(())
    }
}

/// Those of a model's columns that it reads in a filter.
fn read_columns(condition: &Condition) -> Columns {
    let Some(columns) = condition.columns() else {
        return Columns::default();
    };
    Columns {
        text: columns.text.clone(),
        categories: columns.categories.clone(),
        numbers: columns.numbers.clone(),
        is_mail: columns.is_mail,
        ..Columns::default()
    }
}

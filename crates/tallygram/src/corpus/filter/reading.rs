//! What a filter asks of its input, so that each model reads what it was trained on.

use std::path::Path;

use super::condition::Condition;
use crate::corpus::subset::takes_documents;
use crate::input::{Columns, Dataset, Role, RowRequest};
use crate::{JobContext, Result};

const ROLES: [Role; 3] = [Role::Text, Role::Category, Role::Number];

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
        output: Option<&Path>,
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
        // A classifier takes each text file in a folder as a row, as it does in predicting.
        reading.documents = takes_documents(dataset, &reading.request(), output, job)?;
        Ok(reading)
    }

    pub fn request(&self) -> RowRequest<'_> {
        RowRequest {
            documents: self.documents,
            further: self.views.get(1..).unwrap_or_default(),
            ..RowRequest::new(&ROLES, self.views.first())
        }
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

//! Chooses columns for several models at once, among a file's own and those of its partition.

use super::choose::{ColumnChoice, choose_columns};
use super::names::folded_name;
use super::request::RowRequest;
use super::sample::{InputColumns, SampledColumn};
use crate::Result;
use crate::input::options::{Columns, Format};
use crate::input::partition::Partition;
use crate::input::rows::{ColumnName, RowSyntax, ViewColumns};

/// One input, and what the user has said of its columns.
pub(crate) struct ColumnOffer<'a> {
    pub file: &'a str,
    pub own: InputColumns,
    pub partition: Partition,
    pub syntax: RowSyntax,
    pub given: &'a Columns,
}

impl ColumnOffer<'_> {
    pub fn choose(mut self, request: &RowRequest<'_>) -> Result<ColumnChoice> {
        // Some writers keep a partition's column in the files too.
        let own_names = self
            .own
            .columns
            .iter()
            .filter_map(|column| column.name.as_deref());
        let own_names: Vec<String> = own_names.map(folded_name).collect();
        self.partition
            .columns
            .retain(|column| !own_names.contains(&folded_name(&column.name)));

        let mut request = *request;
        // Lines that go into plain text stay lines, for it has no room for a column.
        let has_room = request.verbatim != Some(Format::Text);
        if has_room && !self.partition.written_columns().is_empty() {
            request.verbatim = None;
        }
        let mut choice = self.choose_for_one(&request)?;
        let mut views = Vec::new();
        for remembered in request.further {
            views.push(self.further_view(remembered, &request, &mut choice)?);
        }
        choice.columns.is_mail = self.syntax.format == Some(Format::Mail);
        choice.plan.keeps_originals = request.originals;
        if !views.is_empty() || !self.partition.columns.is_empty() {
            let extras = choice.plan.extras.get_or_insert_default();
            extras.partition = self.partition;
            extras.views = views;
        }
        Ok(choice)
    }

    /// What another model would read if it were alone. Its notes and warnings join those of `first`.
    fn further_view(
        &self,
        remembered: &Columns,
        request: &RowRequest<'_>,
        first: &mut ColumnChoice,
    ) -> Result<ViewColumns> {
        let request = RowRequest {
            remembered: Some(remembered),
            ..*request
        };
        let choice = match self.choose_for_one(&request) {
            Ok(choice) => choice,
            // Another program's model remembers no columns, and so may as well follow the first.
            Err(_) if remembered.text.is_empty() => {
                return Ok(ViewColumns {
                    text: first.plan.text.clone(),
                    fields: Vec::new(),
                });
            }
            Err(error) => return Err(error),
        };
        if let (Some(note), Some(further_note)) = (&mut first.note, choice.note)
            && !note.contains(&further_note)
        {
            *note += &format!("; for another model, {further_note}");
        }
        first.warnings.extend(choice.warnings);
        Ok(ViewColumns {
            text: choice.plan.text,
            fields: choice.plan.fields,
        })
    }

    /// What is evident in the file itself stays so, however many partitions it lies in.
    fn choose_for_one(&self, request: &RowRequest<'_>) -> Result<ColumnChoice> {
        let choose_among =
            |columns| choose_columns(self.file, columns, self.syntax.clone(), self.given, request);
        if self.partition.columns.is_empty() {
            return choose_among(&self.own);
        }
        let mut all = self.own.clone();
        for column in &self.partition.columns {
            let mut sampled = SampledColumn::named(&column.name);
            sampled.samples.extend(column.value.clone());
            all.columns.push(sampled);
        }
        choose_among(&all).or_else(|error| {
            let mut choice = choose_among(&self.own).map_err(|_| error)?;
            for column in &self.partition.columns {
                choice.plan.names.push(ColumnName {
                    unique: column.name.clone(),
                    may_be_padding: false,
                });
            }
            Ok(choice)
        })
    }
}

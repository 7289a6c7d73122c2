//! The blocks of all of a dataset's inputs, in order.

use std::sync::Arc;

use super::columns::{ColumnChoice, ColumnOffer, RowRequest};
use super::dataset::{Dataset, MEMORY_NAME};
use super::formats::{BoxedReader, UnparsedBlock};
use super::open::{Input, InputOpener, OpenInput, UnopenedText};
use super::options::Columns;
use super::rows::{RowPlan, Rows};
use crate::{Error, ErrorKind, JobContext, Result};

/// Some rows of one input, with all that a thread needs to parse them.
pub(super) struct PlannedBlock {
    number: usize,
    starts_input: bool,
    plan: Arc<RowPlan>,
    unparsed: UnparsedBlock,
}

impl PlannedBlock {
    /// Replaces what `rows` held.
    pub fn parse_into(self, rows: &mut Rows) {
        rows.reset(self.number, self.plan);
        rows.starts_input = self.starts_input;
        (self.unparsed)(rows);
    }
}

/// Opens each input as its turn comes, chooses its columns, and yields its blocks.
pub(super) struct DatasetBlocks<'a> {
    opener: InputOpener<'a>,
    request: RowRequest<'a>,
    given_columns: &'a Columns,
    job: &'a JobContext,
    unopened: std::vec::IntoIter<Input>,
    current: Option<PlannedInput>,
    next_number: usize,
    /// Whether the next block is the first of its input.
    starts_input: bool,
    /// The columns chosen in the first input that has any.
    first_columns: Option<Columns>,
    /// Shards that are alike share one note.
    last_note: Option<String>,
}

struct PlannedInput {
    reader: BoxedReader,
    plan: Arc<RowPlan>,
    rest: Option<UnopenedText>,
    has_given_block: bool,
}

impl PlannedInput {
    fn new(input: OpenInput, plan: RowPlan) -> Self {
        Self {
            reader: input.reader,
            plan: Arc::new(plan),
            rest: input.rest,
            has_given_block: false,
        }
    }

    /// An input without rows has one block all the same, from which an output learns its columns.
    fn next_block(&mut self) -> Result<Option<UnparsedBlock>> {
        let block = self.reader.next_block(&self.plan)?;
        let is_first = !std::mem::replace(&mut self.has_given_block, true);
        if block.is_none() && is_first {
            return Ok(Some(Box::new(|_| {})));
        }
        Ok(block)
    }
}

impl<'a> DatasetBlocks<'a> {
    pub fn new(dataset: &'a Dataset, request: RowRequest<'a>, job: &'a JobContext) -> Result<Self> {
        let opener = InputOpener::new(dataset.options(), &request, job);
        let mut inputs = Vec::new();
        for source in &dataset.sources {
            inputs.extend(opener.inputs_of(source)?);
        }
        job.stage("reading", dataset.file_bytes().filter(|&bytes| bytes > 0));
        let mut blocks = Self {
            opener,
            request,
            given_columns: &dataset.options().columns,
            job,
            unopened: inputs.into_iter(),
            current: None,
            next_number: 0,
            starts_input: true,
            first_columns: None,
            last_note: None,
        };
        if let Some(table) = &dataset.table {
            blocks.begin(OpenInput::new(MEMORY_NAME.into(), table.reader()))?;
        }
        Ok(blocks)
    }

    /// The columns that were read, in the form that a model remembers.
    pub fn into_columns(self) -> Columns {
        self.first_columns.unwrap_or_default()
    }

    pub fn next_block(&mut self) -> Result<Option<PlannedBlock>> {
        loop {
            if let Some(input) = &mut self.current
                && let Some(unparsed) = input.next_block()?
            {
                let number = self.next_number;
                self.next_number += 1;
                let plan = Arc::clone(&input.plan);
                return Ok(Some(PlannedBlock {
                    number,
                    starts_input: std::mem::take(&mut self.starts_input),
                    plan,
                    unparsed,
                }));
            }
            if let Some(rest) = self.current.take().and_then(|input| input.rest) {
                self.begin(self.opener.open_rest(rest)?)?;
                continue;
            }
            let Some(input) = self.unopened.next() else {
                return Ok(None);
            };
            self.job.check_cancelled()?;
            self.starts_input = true;
            self.begin(self.opener.open(input)?)?;
        }
    }

    /// Makes `input` the current one, unless it is empty.
    fn begin(&mut self, mut input: OpenInput) -> Result<()> {
        if input.reader.columns().columns.is_empty() {
            return check_is_empty(input, self.job);
        }
        if input.reader.has_no_rows() {
            let request = RowRequest {
                whole: self.request.whole,
                ..RowRequest::new(&[], None)
            };
            let choice = self.choose(&input, &request)?;
            self.current = Some(PlannedInput::new(input, choice.plan));
            return Ok(());
        }
        let mut choice = self.choose(&input, &self.request);
        if choice.is_err() && input.reader.look_further()? {
            choice = self.choose(&input, &self.request);
        }
        let mut choice = choice?;
        self.report(&input.name, &choice);

        let first = self.first_columns.get_or_insert(choice.columns);
        if self.request.remembered.is_none() {
            // Columns that are chosen by number may be called otherwise in a later input.
            let first_names = first.categories.iter().chain(&first.numbers);
            for (field, name) in choice.plan.fields.iter_mut().zip(first_names) {
                field.name.clone_from(name);
            }
        }
        self.current = Some(PlannedInput::new(input, choice.plan));
        Ok(())
    }

    fn choose(&self, input: &OpenInput, request: &RowRequest<'_>) -> Result<ColumnChoice> {
        let offer = ColumnOffer {
            file: &input.name,
            own: input.reader.columns(),
            partition: input.partition.clone(),
            syntax: input.reader.syntax(),
            given: self.given_columns,
        };
        offer.choose(request)
    }

    fn report(&mut self, name: &str, choice: &ColumnChoice) {
        if let Some(note) = &choice.note
            && choice.note != self.last_note
        {
            self.job.note(format!("{name}: {note}"));
            self.last_note = Some(note.clone());
        }
        for warning in &choice.warnings {
            self.job.warn(format!("{name}: {warning}"));
        }
    }
}

/// An empty file has no columns to choose from. One whose first rows are all malformed has none
/// either, so such an input is read on for the sake of their errors.
fn check_is_empty(mut input: OpenInput, job: &JobContext) -> Result<()> {
    let plan = Arc::new(RowPlan {
        file: input.name,
        ..RowPlan::default()
    });
    let mut rows = Rows::default();
    while let Some(unparsed) = input.reader.next_block(&plan)? {
        job.check_cancelled()?;
        rows.reset(0, Arc::clone(&plan));
        unparsed(&mut rows);
        if let Some(error) = rows.take_bad_rows().into_iter().next() {
            return Err(error);
        }
        if rows.len() > 0 {
            let problem = "its first rows have no columns";
            return Err(Error::in_file(
                ErrorKind::MissingColumn,
                &plan.file,
                problem,
            ));
        }
    }
    Ok(())
}

//! Reads a dataset: the loop that streams its rows across threads.

use super::blocks::{DatasetBlocks, PlannedBlock};
use super::columns::{Role, RowRequest};
use super::dataset::Dataset;
use super::open::InputOpener;
use super::options::{Columns, Format};
use super::rows::Rows;
use crate::error::counted;
use crate::{Error, JobContext, Result, Setting};

/// How many of the rows that were skipped the warning lists.
const SKIPPED_ROWS_LISTED: usize = 10;

/// A few blank rows may be meant. So many, with no other, point to the wrong column.
const SUSPICIOUS_BLANK_ROWS: u64 = 5;

impl Dataset {
    /// Parses blocks of rows and runs `work` on them on all threads, each with a state made by
    /// `start`; `consume` gets the results in input order. Returns the states and the columns read.
    pub(crate) fn read<S: Send, R: Send>(
        &self,
        job: &JobContext,
        request: RowRequest<'_>,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, &Rows) -> Result<R> + Sync,
        consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<(Vec<S>, Columns)> {
        let work = |state: &mut S, rows: &mut Rows| work(state, rows);
        self.read_mut(job, request, start, work, consume)
    }

    /// [`read`](Self::read) for `work` that may take the rows, to hand them on to `consume`.
    pub(crate) fn read_mut<S: Send, R: Send>(
        &self,
        job: &JobContext,
        request: RowRequest<'_>,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, &mut Rows) -> Result<R> + Sync,
        mut consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<(Vec<S>, Columns)> {
        let mut blocks = DatasetBlocks::new(self, request, job)?;
        let mut all_faults = RowFaults::default();
        let start_worker = |thread| BlockWorker {
            state: start(thread),
            rows: Rows::default(),
        };
        let work_on_block = |worker: &mut BlockWorker<S>, block: PlannedBlock| {
            block.parse_into(&mut worker.rows);
            let faults = RowFaults::of_block(&mut worker.rows, self.options().skip_bad_rows)?;
            Ok((work(&mut worker.state, &mut worker.rows)?, faults))
        };
        let consume_block = |(result, faults)| {
            all_faults.add(faults);
            consume(result)
        };
        let tasks = std::iter::from_fn(|| blocks.next_block().transpose());
        let workers = job.in_order(tasks, start_worker, work_on_block, consume_block)?;
        all_faults.warn(job);
        if request.roles.contains(&Role::Text) {
            all_faults.warn_if_all_blank(&self.name(), job);
        }
        let states = workers.into_iter().map(|worker| worker.state).collect();
        Ok((states, blocks.into_columns()))
    }

    /// Reads the text of every row into memory.
    pub fn texts(&self) -> Result<Vec<String>> {
        self.texts_in(&self.default_job()).map_err(Error::plain)
    }

    /// [`texts`](Self::texts) in a job's context.
    pub fn texts_in(&self, job: &JobContext) -> Result<Vec<String>> {
        job.run(|| self.texts_of(RowRequest::new(&[Role::Text], None), job))
    }

    /// The texts of the rows that `request` asks for.
    pub(crate) fn texts_of(
        &self,
        request: RowRequest<'_>,
        job: &JobContext,
    ) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        let copy = |(): &mut (), rows: &Rows| Ok(rows.texts().map(str::to_owned).collect());
        let keep = |copies: Vec<String>| {
            texts.extend(copies);
            Ok(())
        };
        self.read(job, request, |_| (), copy, keep)?;
        Ok(texts)
    }

    /// The format of its first file, if the rows of that are lines or records. A pipe cannot be looked
    /// at beforehand, so only the options tell.
    pub(crate) fn line_format(&self) -> Result<Option<Format>> {
        if !self.is_repeatable() {
            return Ok(match self.options().format {
                Some(Format::Text | Format::FastText) => Some(Format::Text),
                Some(format @ (Format::JsonLines | Format::Csv | Format::Tsv)) => Some(format),
                _ => None,
            });
        }
        let Some(source) = self.sources.first() else {
            return Ok(None);
        };
        // The notes and warnings come when the file is read.
        let silent_job = JobContext::new();
        let request = RowRequest::new(&[Role::Text], None);
        let opener = InputOpener::new(self.options(), &request, &silent_job);
        match opener.inputs_of(source)?.into_iter().next() {
            Some(input) => Ok(opener.open(input)?.reader.syntax().format),
            None => Ok(None),
        }
    }
}

/// What each thread keeps from one block to the next.
struct BlockWorker<S> {
    state: S,
    rows: Rows,
}

/// What was amiss in some rows, and did not stop the job.
#[derive(Default)]
struct RowFaults {
    skipped_rows: u64,
    /// What is wrong with the first few of those.
    first_skipped: Vec<Error>,
    overlong_rows: u64,
    rows: u64,
    has_text: bool,
    garbled_messages: u64,
}

impl RowFaults {
    /// Fails at the first bad row, unless such rows are to be skipped.
    fn of_block(rows: &mut Rows, skip_bad_rows: bool) -> Result<Self> {
        let mut bad_rows = rows.take_bad_rows();
        if !bad_rows.is_empty() && !skip_bad_rows {
            return Err(with_skipping_advice(bad_rows.swap_remove(0)));
        }
        let skipped_rows = bad_rows.len() as u64;
        bad_rows.truncate(SKIPPED_ROWS_LISTED);
        Ok(Self {
            skipped_rows,
            first_skipped: bad_rows,
            overlong_rows: rows.overlong_rows,
            rows: rows.len() as u64,
            has_text: rows.texts().any(|text| !text.trim().is_empty()),
            garbled_messages: rows.garbled_messages,
        })
    }

    fn add(&mut self, later: Self) {
        self.skipped_rows += later.skipped_rows;
        self.first_skipped.extend(later.first_skipped);
        self.first_skipped.truncate(SKIPPED_ROWS_LISTED);
        self.overlong_rows += later.overlong_rows;
        self.garbled_messages += later.garbled_messages;
        self.rows += later.rows;
        self.has_text |= later.has_text;
    }

    fn warn_if_all_blank(&self, name: &str, job: &JobContext) {
        if !self.has_text && self.rows >= SUSPICIOUS_BLANK_ROWS {
            job.warn(format!(
                "{name}: the text is blank in all {} rows; if it is in another column, choose that with {}",
                self.rows,
                Setting::Text
            ));
        }
    }

    fn warn(&self, job: &JobContext) {
        if self.skipped_rows > 0 {
            let mut warning = format!("skipped {}:", counted(self.skipped_rows, "bad row"));
            for error in &self.first_skipped {
                warning += &format!("\n  {error}");
            }
            let unlisted = self.skipped_rows - self.first_skipped.len() as u64;
            if unlisted > 0 {
                warning += &format!("\n  and {unlisted} more");
            }
            job.warn(warning);
        }
        if self.garbled_messages > 0 {
            job.warn(format!(
                "{} lost characters that could not be decoded; for mail that names no charset, name one, as in {} windows-1252",
                counted(self.garbled_messages, "message"),
                Setting::Encoding
            ));
        }
        if self.overlong_rows > 0 {
            job.warn(format!(
                "{} with cells to the right of the header; if they belong to the text, add their columns with {}",
                counted(self.overlong_rows, "row"),
                Setting::Text
            ));
        }
    }
}

fn with_skipping_advice(mut error: Error) -> Error {
    if let Error::Malformed { problem, .. } = &mut error {
        *problem += &format!(" ({} passes over such rows)", Setting::SkipBadRows);
    }
    error
}

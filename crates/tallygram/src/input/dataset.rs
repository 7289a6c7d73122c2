//! The inputs of one job, and the loop that streams their rows across threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cell::Cell;
use super::chunks::encoding_named;
use super::columns::choose::choose;
use super::columns::roles::{KnownNames, Request, Role};
use super::formats::memory::{MemoryReader, MemoryTable};
use super::open::{Opener, Unit};
use super::options::{Columns, Format, Quote, ReadOptions};
use super::reader::{Block, Reader};
use super::rows::{Plan, Rows};
use super::sources::Source;
use super::table::{Table, Value};
use crate::error::{counted, some_of};
use crate::{Error, JobContext, Monitor, Result};

/// Rows of text, with or without labels: in files, on standard input or in memory.
#[derive(Clone, Debug)]
pub struct Dataset {
    sources: Vec<Source>,
    table: Option<MemoryTable>,
    options: ReadOptions,
    monitor: Monitor,
}

impl Dataset {
    /// Files and folders, read one after another. `-` is standard input.
    pub fn open(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: ReadOptions,
    ) -> Result<Self> {
        check(&options)?;
        let sources = paths
            .into_iter()
            .map(|path| Source::list(path.as_ref()))
            .collect::<Result<_>>()?;
        Ok(Self {
            sources,
            table: None,
            options,
            monitor: Monitor::default(),
        })
    }

    /// A table in memory. Of the options, only the columns and `skip_bad_rows` bear on it. Its
    /// columns must all have one length.
    pub fn from_table(table: Table, options: ReadOptions) -> Result<Self> {
        check(&options)?;
        Ok(Self::in_memory(table.into_rows()?, options))
    }

    /// Texts in memory.
    pub fn from_texts(texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let texts = texts.into_iter().map(|text| Cell::Text(text.into()));
        Self::in_memory(
            MemoryTable::of_texts(texts.collect()),
            ReadOptions::default(),
        )
    }

    /// Texts in memory, each with its label.
    pub fn from_labelled(
        rows: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let rows = rows.into_iter();
        Self::from_label_values(rows.map(|(text, label)| (text.into(), Value::Text(label.into()))))
    }

    /// Texts in memory, each with any number of labels.
    pub fn from_multi_labelled<L: Into<String>>(
        rows: impl IntoIterator<Item = (impl Into<String>, impl IntoIterator<Item = L>)>,
    ) -> Self {
        Self::from_label_values(rows.into_iter().map(|(text, labels)| {
            let labels = labels.into_iter().map(|label| Value::Text(label.into()));
            (text.into(), Value::List(labels.collect()))
        }))
    }

    fn from_label_values(rows: impl Iterator<Item = (String, Value)>) -> Self {
        let cells = rows.map(|(text, labels)| (Cell::Text(text), labels.into_cell()));
        let (texts, labels) = cells.unzip();
        Self::in_memory(
            MemoryTable::of_labelled(texts, labels),
            ReadOptions::default(),
        )
    }

    fn in_memory(table: MemoryTable, options: ReadOptions) -> Self {
        Self {
            sources: Vec::new(),
            table: Some(table),
            options,
            monitor: Monitor::default(),
        }
    }

    /// Says how much each of the rows in memory counts in training a classifier.
    pub fn with_weights(mut self, weights: impl IntoIterator<Item = f64>) -> Result<Self> {
        let weights: Vec<_> = weights.into_iter().map(Cell::of_number).collect();
        let row_count = self.table.as_ref().map_or(0, MemoryTable::row_count);
        if weights.len() != row_count {
            return Err(Error::Setting(format!(
                "there are {} weights for {row_count} rows in memory",
                weights.len()
            )));
        }
        if let Some(table) = &mut self.table {
            self.options.columns.weight = Some(table.set_weights(weights).into());
        }
        Ok(self)
    }

    /// Sends the notes, warnings and progress of any work on this dataset to `monitor`.
    /// Functions that take a [`JobContext`] use its monitor instead.
    #[must_use]
    pub fn with_monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Every file that may be read, including those inside folders.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources
            .iter()
            .flat_map(|source| &source.entries)
            .map(|entry| entry.path.as_path())
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.sources
            .iter()
            .filter(|source| source.is_folder)
            .map(|source| Path::new(&source.name))
    }

    /// Whether reading it again gives the same rows, as it does not for a pipe.
    pub(crate) fn is_repeatable(&self) -> bool {
        self.sources
            .iter()
            .flat_map(|source| &source.entries)
            .all(|entry| entry.bytes.is_some())
    }

    /// The format of its first file, if the rows of that are lines or records. A pipe cannot be looked
    /// at beforehand, so only the options tell.
    pub(crate) fn line_format(&self) -> Result<Option<Format>> {
        let given = self.options.format.map(|format| {
            if format == Format::FastText {
                Format::Text
            } else {
                format
            }
        });
        if !self.is_repeatable() {
            return Ok(given.filter(|format| {
                matches!(
                    format,
                    Format::Text | Format::JsonLines | Format::Csv | Format::Tsv
                )
            }));
        }
        let request = Request::new(&[Role::Text], None);
        let opener = Opener {
            options: &self.options,
            known: KnownNames::new(&self.options.columns, &request),
            job: &JobContext::new(),
        };
        let first = self
            .sources
            .first()
            .map(|source| opener.units(source, false))
            .transpose()?
            .and_then(|units| units.into_iter().next());
        Ok(first
            .map(|unit| opener.open(unit))
            .transpose()?
            .and_then(|(_, reader)| reader.spelling().format))
    }

    /// Reads the text of every row into memory.
    pub fn texts(&self) -> Result<Vec<String>> {
        self.texts_in(&self.default_job()).map_err(Error::plain)
    }

    /// [`texts`](Self::texts) in a job's context.
    pub fn texts_in(&self, job: &JobContext) -> Result<Vec<String>> {
        self.texts_of(None, job)
    }

    pub(crate) fn texts_of(
        &self,
        remembered: Option<&Columns>,
        job: &JobContext,
    ) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        let own =
            |(): &mut (), rows: &Rows| Ok(rows.texts().map(str::to_owned).collect::<Vec<_>>());
        self.read(
            job,
            Request::new(&[Role::Text], remembered),
            |_| (),
            own,
            |block| {
                texts.extend(block);
                Ok(())
            },
        )?;
        Ok(texts)
    }

    pub(crate) fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// Each file as a dataset of its own, with its path within its folder.
    pub(crate) fn shards(&self, job: &JobContext) -> Vec<(PathBuf, Self)> {
        let mut shards = Vec::new();
        for source in &self.sources {
            let tables = (source.is_folder && self.options.format != Some(Format::Text))
                .then(|| source.shards(job));
            for entry in tables.flatten().unwrap_or_else(|| source.entries.clone()) {
                let within = entry
                    .path
                    .strip_prefix(&source.name)
                    .ok()
                    .filter(|_| source.is_folder);
                let within = within
                    .unwrap_or(entry.path.file_name().unwrap_or_default().as_ref())
                    .to_owned();
                let sources = vec![Source {
                    name: entry.path.display().to_string(),
                    is_folder: false,
                    entries: vec![entry],
                }];
                shards.push((
                    within,
                    Self {
                        sources,
                        table: None,
                        options: self.options.clone(),
                        monitor: self.monitor.clone(),
                    },
                ));
            }
        }
        shards
    }

    /// The context of a function that takes none.
    pub(crate) fn default_job(&self) -> JobContext {
        JobContext::of_monitor(&self.monitor)
    }

    /// What messages call this dataset.
    pub(crate) fn name(&self) -> String {
        let name = |source: &Source| {
            if source.name == "-" {
                "standard input".into()
            } else {
                source.name.clone()
            }
        };
        if self.sources.is_empty() {
            "the data".into()
        } else {
            some_of(self.sources.iter().map(name), 3)
        }
    }

    /// Parses blocks of rows and runs `work` on them on all threads, each with a state made by
    /// `start`; `consume` gets the results in input order. Returns the states and the columns read.
    pub(crate) fn read<S: Send, R: Send>(
        &self,
        job: &JobContext,
        request: Request<'_>,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, &Rows) -> Result<R> + Sync,
        mut consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<(Vec<S>, Columns)> {
        let mut blocks = Blocks::new(self, request, job)?;
        let (mut skipped, mut first_skipped, mut spilled) = (0, Vec::new(), 0);
        let states = job.in_order(
            std::iter::from_fn(|| blocks.next().transpose())
                .enumerate()
                .map(|(number, block)| Ok((number, block?))),
            |thread| (start(thread), Rows::default()),
            |(state, rows), (number, (plan, block))| {
                rows.reset(plan);
                rows.number = number;
                block(rows);
                let mut bad = std::mem::take(&mut rows.bad);
                if !bad.is_empty() && !self.options.skip_bad_rows {
                    return Err(with_remedy(bad.swap_remove(0)));
                }
                Ok((work(state, rows)?, bad, rows.spilled))
            },
            |(result, bad, spills)| {
                (skipped, spilled) = (skipped + bad.len() as u64, spilled + spills);
                first_skipped.extend(bad.into_iter().take(10 - first_skipped.len()));
                consume(result)
            },
        )?;
        if skipped > 0 {
            let list: String = first_skipped
                .iter()
                .map(|error| format!("\n  {error}"))
                .collect();
            let more = skipped - first_skipped.len() as u64;
            let more = if more > 0 {
                format!("\n  and {more} more")
            } else {
                String::new()
            };
            job.warn(format!(
                "skipped {}:{list}{more}",
                counted(skipped, "bad row")
            ));
        }
        if spilled > 0 {
            job.warn(format!(
                "{} with cells to the right of the header; if they belong to the text, add their columns with --text",
                counted(spilled, "row")
            ));
        }
        Ok((
            states.into_iter().map(|(state, _)| state).collect(),
            blocks.columns.unwrap_or_default(),
        ))
    }
}

fn check(options: &ReadOptions) -> Result<()> {
    options
        .encoding
        .as_deref()
        .map(encoding_named)
        .transpose()?;
    let quote = if let Quote::With(quote) = options.quote {
        Some(quote)
    } else {
        None
    };
    let unfit = |byte: u8| !byte.is_ascii() || byte == b'\n' || byte == b'\r';
    if [options.separator, quote].into_iter().flatten().any(unfit)
        || quote.is_some() && quote == options.separator
    {
        return Err(Error::Setting(
            "the separator and the quote must be different ASCII characters, and no line end"
                .into(),
        ));
    } else if options.columns.label_separator.as_deref() == Some("") {
        return Err(Error::Setting(
            "the label separator must not be empty".into(),
        ));
    }
    Ok(())
}

fn with_remedy(mut error: Error) -> Error {
    if let Error::Malformed { problem, .. } = &mut error {
        problem.push_str(" (--skip-bad-rows passes over such rows)");
    }
    error
}

/// The blocks of all inputs, which are opened as their turn comes.
struct Blocks<'a> {
    opener: Opener<'a>,
    request: Request<'a>,
    units: std::vec::IntoIter<Unit>,
    current: Option<(Arc<Plan>, Box<dyn Reader>)>,
    /// The columns chosen in the first input.
    columns: Option<Columns>,
    last_note: Option<String>,
}

impl<'a> Blocks<'a> {
    fn new(dataset: &'a Dataset, request: Request<'a>, job: &'a JobContext) -> Result<Self> {
        let Dataset {
            sources,
            table,
            options,
            ..
        } = dataset;
        let opener = Opener {
            options,
            known: KnownNames::new(&options.columns, &request),
            job,
        };
        let mut units = Vec::new();
        for source in sources {
            units.extend(opener.units(source, request.documents)?);
        }
        let bytes = sources
            .iter()
            .flat_map(|source| &source.entries)
            .map(|entry| entry.bytes)
            .sum();
        job.stage("reading", Option::filter(bytes, |&bytes: &u64| bytes > 0));
        let mut blocks = Self {
            opener,
            request,
            units: units.into_iter(),
            current: None,
            columns: None,
            last_note: None,
        };
        if let Some(table) = table {
            blocks.begin("the data", Box::new(MemoryReader::new(table)))?;
        }
        Ok(blocks)
    }

    fn begin(&mut self, name: &str, mut reader: Box<dyn Reader>) -> Result<()> {
        // An empty file has no columns to choose from. One whose first rows are all malformed has
        // none either, and is read on for the sake of their errors.
        if reader.layout().columns.is_empty() {
            let mut rows = Rows::default();
            let plan = Arc::new(Plan {
                file: name.to_owned(),
                ..Plan::default()
            });
            while let Some(block) = reader.next_block(&plan)? {
                rows.reset(Arc::clone(&plan));
                block(&mut rows);
                if !rows.bad.is_empty() {
                    return Err(rows.bad.swap_remove(0));
                } else if rows.len() > 0 {
                    return Err(Error::unusable(name, "its first rows have no columns"));
                }
            }
            return Ok(());
        }
        let given = &self.opener.options.columns;
        let mut choice = match choose(name, &reader.layout(), given, &self.request) {
            Err(_) if reader.look_further()? => {
                choose(name, &reader.layout(), given, &self.request)
            }
            choice => choice,
        }?;
        if let Some(note) = choice
            .note
            .filter(|note| self.last_note.as_ref() != Some(note))
        {
            self.opener.job.note(format!("{name}: {note}"));
            self.last_note = Some(note);
        }
        choice.plan.spelling = reader.spelling();
        choice.plan.verbatim =
            self.request.verbatim.is_some() && self.request.verbatim == choice.plan.spelling.format;
        choice.plan.whole &= !choice.plan.verbatim;
        choice
            .warnings
            .iter()
            .for_each(|warning| self.opener.job.warn(format!("{name}: {warning}")));
        let first = self.columns.get_or_insert(choice.columns);
        if self.request.remembered.is_none() {
            // Columns that are chosen by number may be called otherwise in a later input.
            let names = first.categories.iter().chain(&first.numbers);
            choice
                .plan
                .fields
                .iter_mut()
                .zip(names)
                .for_each(|(field, name)| field.2.clone_from(name));
        }
        self.current = Some((Arc::new(choice.plan), reader));
        Ok(())
    }

    fn next(&mut self) -> Result<Option<(Arc<Plan>, Block)>> {
        loop {
            if let Some((plan, reader)) = &mut self.current
                && let Some(block) = reader.next_block(plan)?
            {
                return Ok(Some((Arc::clone(plan), block)));
            }
            self.current = None;
            let Some(unit) = self.units.next() else {
                return Ok(None);
            };
            let (name, reader) = self.opener.open(unit)?;
            self.begin(&name, reader)?;
        }
    }
}

//! Describes the inputs of one job, without reading them.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::files::{Source, SourceFile};
use super::formats::MemoryTable;
use super::options::{Columns, ReadOptions};
use super::rows::Cell;
use super::table::{Table, Value};
use crate::error::some_of;
use crate::{Error, JobContext, Monitor, Result};

/// What messages call rows in memory.
pub(super) const MEMORY_NAME: &str = "the data";

/// How many of a dataset's paths a message names.
const PATHS_NAMED: usize = 3;

/// Rows of text, with or without labels: in files, on standard input or in memory.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(super) sources: Vec<Source>,
    /// A dataset that has this has no sources.
    pub(super) table: Option<MemoryTable>,
    options: ReadOptions,
    monitor: Monitor,
    unlabelled: Option<Box<Self>>,
}

impl Dataset {
    /// Files and folders, read one after another. `-` is standard input.
    pub fn open(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: ReadOptions,
    ) -> Result<Self> {
        options.check()?;
        let mut sources = Vec::new();
        for path in paths {
            sources.push(Source::list(path.as_ref()).map_err(Error::plain)?);
        }
        let has_several = sources.len() > 1;
        for source in &mut sources {
            source.has_siblings = has_several;
        }
        Ok(Self {
            sources,
            table: None,
            options,
            monitor: Monitor::default(),
            unlabelled: None,
        })
    }

    /// A table in memory. Of the options, only the columns and `skip_bad_rows` bear on it. Its
    /// columns must all have one length.
    pub fn from_table(table: Table, options: ReadOptions) -> Result<Self> {
        options.check()?;
        Ok(Self::in_memory(table.into_memory_table()?, options))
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
    ///
    /// ```
    /// use tallygram::input::Dataset;
    ///
    /// let tickets = Dataset::from_labelled([("charged twice", "billing"), ("no parcel", "delivery")]);
    /// assert_eq!(tickets.texts()?, ["charged twice", "no parcel"]);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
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
            unlabelled: None,
        }
    }

    /// Says how much each of the rows in memory counts in training a classifier. To count n-grams or train
    /// a language model by them, set those options' `weight` to `"weight"`, or to `"(weight)"` for a [`Table`].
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

    /// Lets training and cross-validation of a classifier learn from the texts of `unlabelled` too.
    /// Any labels there are ignored, and so are the texts that have a label here. It may thus be the
    /// same file. Only [`Method::Auto`](crate::classify::Method::Auto) can use it, with one label to a row.
    ///
    /// ```
    /// use tallygram::classify::{Classifier, TrainOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let rows = Dataset::from_labelled([("red fox", "animal"), ("tall oak", "tree")]);
    /// let rows = rows.with_unlabelled(Dataset::from_texts(["fox cub", "oak leaf", "red fox"]));
    /// let classifier = Classifier::train(&rows, &TrainOptions::default())?;
    /// assert_eq!(classifier.unlabelled_rows(), 2);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    #[must_use]
    pub fn with_unlabelled(mut self, unlabelled: Self) -> Self {
        self.unlabelled = Some(Box::new(unlabelled));
        self
    }

    pub(crate) fn unlabelled(&self) -> Option<&Self> {
        self.unlabelled.as_deref()
    }

    /// Whether all its rows are read again as unlabelled ones.
    pub(crate) fn is_also_unlabelled(&self) -> bool {
        let Some(unlabelled) = self.unlabelled() else {
            return false;
        };
        let place = |file: &SourceFile| file.path.canonicalize().unwrap_or(file.path.clone());
        let places: HashSet<PathBuf> = unlabelled.source_files().map(place).collect();
        self.table.is_none()
            && self
                .source_files()
                .all(|file| places.contains(&place(file)))
    }

    /// Sends the notes, warnings and progress of any work on this dataset to `monitor`.
    /// Functions that take a [`JobContext`] use its monitor instead.
    #[must_use]
    pub fn with_monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Every file that may be read, including those inside folders and the unlabelled ones.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let unlabelled = self.unlabelled().into_iter().flat_map(Self::source_files);
        let files = self.source_files().chain(unlabelled);
        files.map(|file| file.path.as_path())
    }

    fn source_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.sources.iter().flat_map(|source| &source.files)
    }

    /// The folders that the user named.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        let folders = self.sources.iter().filter(|source| source.is_folder);
        folders.map(|source| Path::new(&source.name))
    }

    /// The size of all its files, unless one is a pipe.
    pub(super) fn file_bytes(&self) -> Option<u64> {
        self.source_files().map(|file| file.bytes).sum()
    }

    /// Whether reading it again gives the same rows, as it does not for a pipe.
    pub(crate) fn is_repeatable(&self) -> bool {
        self.file_bytes().is_some()
    }

    pub(crate) fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// The same rows, with the choice of columns as `change` leaves it.
    pub(crate) fn with_changed_columns(&self, change: impl FnOnce(&mut Columns)) -> Self {
        let mut dataset = self.clone();
        change(&mut dataset.options.columns);
        dataset
    }

    /// The context of a function that takes none.
    pub(crate) fn default_job(&self) -> JobContext {
        JobContext::of_monitor(&self.monitor)
    }

    /// What messages call this dataset.
    pub(crate) fn name(&self) -> String {
        if self.sources.is_empty() {
            return MEMORY_NAME.into();
        }
        let names = self
            .sources
            .iter()
            .map(|source| match source.name.as_str() {
                "-" => "standard input".to_owned(),
                path => path.to_owned(),
            });
        some_of(names, PATHS_NAMED)
    }

    /// Other sources, read in the same way.
    pub(super) fn with_sources(&self, sources: Vec<Source>) -> Self {
        Self {
            sources,
            table: None,
            options: self.options.clone(),
            monitor: self.monitor.clone(),
            unlabelled: None,
        }
    }
}

//! What every format provides: its columns, and blocks of rows that any thread can parse.

use crate::file::Stream;
use crate::input::columns::{AskedColumn, BreakTest, InputColumns, KnownNames};
use crate::input::files::{Chunks, SourceFile};
use crate::input::options::ReadOptions;
use crate::input::rows::{RowPlan, RowSyntax, Rows};
use crate::{JobContext, Result};

pub(crate) trait FormatReader: Send {
    /// The columns, as far as the start of the input shows them.
    fn columns(&self) -> InputColumns;

    /// How the rows are written. A format that says so must hand each to [`Rows::with_raw`].
    fn syntax(&self) -> RowSyntax {
        RowSyntax::default()
    }

    /// Whether it is known beforehand that there are columns, but no rows to choose among them by.
    fn has_no_rows(&self) -> bool {
        false
    }

    /// Looks at more rows to judge the columns by, which for a pipe means waiting. Returns whether it did.
    fn look_further(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// The next rows, about a chunk's worth. Only one thread at a time can be here.
    fn next_block(&mut self, plan: &RowPlan) -> Result<Option<UnparsedBlock>>;
}

pub(crate) type BoxedReader = Box<dyn FormatReader>;

/// Parses some rows and adds them. Readers leave it all the work that need not be done in order.
pub(crate) type UnparsedBlock = Box<dyn FnOnce(&mut Rows) + Send>;

/// What a format may consult as it opens an input.
pub(crate) struct ReaderSetup<'a> {
    pub options: &'a ReadOptions,
    pub known_names: KnownNames,
    /// For a format that has whichever columns are wanted.
    pub asked: Vec<AskedColumn>,
    /// Whether to read no more of a pipe than it takes to answer the rows that it has sent.
    pub answers_each_row: bool,
    /// With this, a row of plain text is a paragraph.
    pub paragraphs: Option<BreakTest>,
    pub job: &'a JobContext,
}

/// The function that opens a format's reader, by what it starts from.
pub(crate) enum Opening {
    /// One file, decompressed and decoded to UTF-8.
    Text(fn(Chunks, &ReaderSetup<'_>) -> Result<BoxedReader>),
    /// One file, only decompressed.
    #[cfg_attr(not(any(feature = "parquet", feature = "xlsx")), allow(dead_code))]
    Binary(fn(Stream, &ReaderSetup<'_>) -> Result<BoxedReader>),
    /// Any number of files. The first may be open already, and cannot be opened again if it is a pipe.
    Files(fn(Vec<SourceFile>, Option<Stream>, &ReaderSetup<'_>) -> Result<BoxedReader>),
}

//! Divides each source among readers, and opens them.

use super::columns::{KnownNames, RowRequest};
use super::detect::{check_is_text, format_of_signature, format_of_text, looks_like_mail};
use super::files::{Chunks, Source, SourceFile};
use super::formats::{BoxedReader, Opening, ReaderSetup, has_fasttext_label, opening};
use super::options::{FileContent, Format, ReadOptions, missing_feature};
use crate::file::Stream;
use crate::{JobContext, Result, Setting};

/// What one reader reads.
pub(super) enum Input {
    /// A file of rows, whose format is decided when it is opened.
    File(SourceFile),
    /// All the files of a source, in a format that holds documents.
    Documents { source: Source, format: Format },
}

pub(super) struct OpenInput {
    /// What messages call it.
    pub name: String,
    pub reader: BoxedReader,
}

pub(super) struct InputOpener<'a> {
    setup: ReaderSetup<'a>,
    /// Whether a folder's text files are a row each, where the format is not given.
    wants_documents: bool,
}

impl<'a> InputOpener<'a> {
    pub fn new(options: &'a ReadOptions, request: &RowRequest<'_>, job: &'a JobContext) -> Self {
        let known_names = KnownNames::new(&options.columns, request);
        Self {
            setup: ReaderSetup {
                options,
                known_names,
                job,
            },
            wants_documents: request.documents,
        }
    }

    /// The inputs that a path stands for: one for each file or shard, or one for all its documents.
    pub fn inputs_of(&self, source: &Source) -> Result<Vec<Input>> {
        let given = self.setup.options.format;
        let may_be_tables = given.is_none_or(|format| format.content() == FileContent::Table);
        if source.is_folder
            && may_be_tables
            && let Some(shards) = source.shards(self.setup.job)
        {
            return Ok(shards.into_iter().map(Input::File).collect());
        }
        let documents_format = match given {
            Some(format) => (format.content() == FileContent::Documents).then_some(format),
            None if source.is_folder => self.documents_format(source)?,
            None => None,
        };
        Ok(match documents_format {
            Some(format) => vec![Input::Documents {
                source: source.clone(),
                format,
            }],
            None => source.files.iter().cloned().map(Input::File).collect(),
        })
    }

    /// The format of a folder without shards, unless its files are to be read line by line.
    fn documents_format(&self, folder: &Source) -> Result<Option<Format>> {
        let is_mail = |file: &&SourceFile| Format::of_input(&file.path) == Some(Format::Mail);
        let mail_files = folder.files.iter().filter(is_mail).count();
        if 2 * mail_files > folder.files.len() {
            return Ok(Some(Format::Mail));
        }
        if !self.wants_documents {
            return Ok(None);
        }
        // The file is read again later, so this look at it is no progress.
        let stream = Stream::open(&folder.files[0].path, &self.setup.job.silent())?;
        let mut chunks = Chunks::new(stream, self.setup.options.encoding.as_deref())?;
        let first_line = chunks.first_line()?;
        if has_fasttext_label(first_line) {
            return Ok(None);
        }
        if looks_like_mail(first_line) {
            self.setup.job.warn(format!(
                "{}: these files look like e-mail; {} mail decodes them",
                folder.name,
                Setting::Format
            ));
        }
        Ok(Some(Format::Folder))
    }

    pub fn open(&self, input: Input) -> Result<OpenInput> {
        match input {
            Input::File(file) => {
                let stream = Stream::open(&file.path, self.setup.job)?;
                let name = stream.name.clone();
                let reader = self.open_file(file, stream)?;
                Ok(OpenInput { name, reader })
            }
            Input::Documents { source, format } => {
                let Some(Opening::Files(open)) = opening(format) else {
                    return Err(missing_feature(source.name, format));
                };
                let reader = open(source.files, None, &self.setup)?;
                Ok(OpenInput {
                    name: source.name,
                    reader,
                })
            }
        }
    }

    /// A signature has the first word on the format, then the user, and then the file's name.
    fn open_file(&self, file: SourceFile, stream: Stream) -> Result<BoxedReader> {
        let format = format_of_signature(&stream)?
            .or(self.setup.options.format)
            .or_else(|| Format::of_input(&file.path));
        match format.and_then(opening) {
            Some(Opening::Binary(open)) => open(stream, &self.setup),
            Some(Opening::Files(open)) => open(vec![file], Some(stream), &self.setup),
            Some(Opening::Text(_)) | None => self.open_text(stream, format),
        }
    }

    fn open_text(&self, stream: Stream, format: Option<Format>) -> Result<BoxedReader> {
        let name = stream.name.clone();
        let mut chunks = Chunks::new(stream, self.setup.options.encoding.as_deref())?;
        let first_line = chunks.first_line()?;
        check_is_text(&name, first_line)?;
        let format = format.unwrap_or_else(|| self.guess_format(&name, first_line));
        match opening(format) {
            Some(Opening::Text(open)) => open(chunks, &self.setup),
            _ => Err(missing_feature(name, format)),
        }
    }

    /// Tells the user of any guess but plain text.
    fn guess_format(&self, name: &str, first_line: &[u8]) -> Format {
        let format = format_of_text(first_line, &self.setup);
        if format != Format::Text {
            let flag = Setting::Format;
            self.setup.job.note(format!(
                "{name}: reading it as {flag} {format}; for plain lines pass {flag} text"
            ));
        }
        format
    }
}

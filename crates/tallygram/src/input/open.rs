//! Decides each input's format and opens its reader.

use super::chunks::Chunks;
use super::columns::roles::KnownNames;
use super::formats::delimited::Delimited;
use super::formats::documents::Documents;
use super::formats::fasttext::{FastText, is_labelled};
use super::formats::json::{Json, is_object};
use super::formats::lines::Lines;
use super::options::{Format, ReadOptions};
use super::reader::Reader;
use super::sources::{Entry, Source};
use crate::file::{Stream, extension};
use crate::{Error, JobContext, Result};

/// What one reader reads.
pub(super) enum Unit {
    File(Entry),
    /// A folder's name, and its files as [`Format::Folder`] or [`Format::Mail`].
    Collection(String, Format, Vec<Entry>),
}

pub(super) struct Opener<'a> {
    pub options: &'a ReadOptions,
    pub known: KnownNames,
    pub job: &'a JobContext,
}

/// The error for a format that was left out of the build.
pub(crate) fn missing_feature(file: impl std::fmt::Display, format: Format) -> Error {
    Error::unusable(
        file,
        format!("this format needs the tallygram crate's `{format}` feature"),
    )
}

impl Opener<'_> {
    /// `documents` says whether a folder's text files are a row each, where the format is not given.
    pub fn units(&self, source: &Source, documents: bool) -> Result<Vec<Unit>> {
        let files = |entries: Vec<Entry>| Ok(entries.into_iter().map(Unit::File).collect());
        let collection = |format| {
            Ok(vec![Unit::Collection(
                source.name.clone(),
                format,
                source.entries.clone(),
            )])
        };
        let is_mail =
            |entry: &&Entry| Format::of_extension(&extension(&entry.path)) == Some(Format::Mail);
        match self.options.format {
            Some(format @ (Format::Folder | Format::Mail)) => return collection(format),
            Some(Format::Text | Format::FastText) => return files(source.entries.clone()),
            _ if !source.is_folder => return files(source.entries.clone()),
            _ => {}
        }
        if let Some(shards) = source.shards(self.job) {
            return files(shards);
        } else if self.options.format.is_none()
            && 2 * source.entries.iter().filter(is_mail).count() > source.entries.len()
        {
            return collection(Format::Mail);
        } else if self.options.format.is_some() || !documents {
            return files(source.entries.clone());
        }
        let stream = Stream::open(&source.entries[0].path, &JobContext::new())?;
        let mut first = Chunks::new(stream, self.options.encoding.as_deref())?;
        let line = first.first_line()?;
        if is_labelled(line) {
            return files(source.entries.clone());
        }
        let transport = [
            "Return-Path:",
            "Received:",
            "Delivered-To:",
            "MIME-Version:",
        ];
        if transport
            .iter()
            .any(|field| line.starts_with(field.as_bytes()))
            || line.starts_with(b"From ") && line.contains(&b'@')
        {
            self.job.warn(format!(
                "{}: these files look like e-mail; --format mail decodes them",
                source.name
            ));
        }
        collection(Format::Folder)
    }

    /// The reader, and the name that messages give its input.
    pub fn open(&self, unit: Unit) -> Result<(String, Box<dyn Reader>)> {
        match unit {
            Unit::Collection(name, Format::Mail, entries) => {
                self.mail(&name, entries, None).map(|reader| (name, reader))
            }
            Unit::Collection(name, _, entries) => {
                let (encoding, job) = (self.options.encoding.clone(), self.job.clone());
                Ok((
                    name,
                    Box::new(Documents {
                        entries: entries.into_iter(),
                        encoding,
                        job,
                    }),
                ))
            }
            Unit::File(entry) => {
                let stream = Stream::open(&entry.path, self.job)?;
                Ok((stream.name.clone(), self.file(entry, stream)?))
            }
        }
    }

    fn file(&self, entry: Entry, stream: Stream) -> Result<Box<dyn Reader>> {
        let (options, job) = (self.options, self.job);
        let named = options
            .format
            .or_else(|| Format::of_extension(&extension(&entry.path)));
        let format = binary_format(&stream)?.or(named);
        match format {
            #[cfg(feature = "parquet")]
            Some(Format::Parquet) => {
                return Ok(Box::new(super::formats::parquet::Parquet::open(
                    stream, job,
                )?));
            }
            #[cfg(feature = "xlsx")]
            Some(Format::Xlsx) => {
                return Ok(Box::new(super::formats::xlsx::Xlsx::open(
                    stream,
                    options,
                    &self.known,
                    job,
                )?));
            }
            Some(Format::Mail) => {
                return self.mail(&stream.name.clone(), vec![entry], Some(stream));
            }
            _ => {}
        }
        let mut chunks = Chunks::new(stream, options.encoding.as_deref())?;
        let name = chunks.name.clone();
        let line = chunks.first_line()?;
        if line.len() >= 4 && 3 * line.iter().filter(|&&byte| byte == 0).count() > line.len() {
            let problem = "this is not UTF-8 text: it is full of zero bytes; if it is UTF-16, pass --encoding utf-16le";
            return Err(Error::unusable(name, problem));
        }
        let format = format.unwrap_or_else(|| {
            let found = self.text_format(line);
            if found != Format::Text {
                job.note(format!(
                    "{name}: reading it as --format {found}; for plain lines pass --format text"
                ));
            }
            found
        });
        Ok(match format {
            Format::Text => Box::new(Lines(chunks)),
            Format::FastText => Box::new(FastText::open(chunks)?),
            Format::JsonLines | Format::Json => {
                Box::new(Json::open(chunks, format == Format::JsonLines)?)
            }
            Format::Csv => Box::new(Delimited::open(chunks, b',', options, &self.known, job)?),
            Format::Tsv => Box::new(Delimited::open(chunks, b'\t', options, &self.known, job)?),
            other => return Err(missing_feature(name, other)),
        })
    }

    /// The format of a file whose name does not tell it, from its first line and the options.
    fn text_format(&self, line: &[u8]) -> Format {
        let header = String::from_utf8_lossy(&line[..line.len().min(1000)]);
        let cells: Vec<_> = header
            .split([',', ';', '\t', '|'])
            .map(|cell| cell.trim_matches('"'))
            .collect();
        let options = self.options;
        if is_object(line) || line.starts_with(b"{\"") && line.len() >= 1 << 20 {
            Format::JsonLines
        } else if is_labelled(line) {
            Format::FastText
        } else if options.separator.is_some()
            || options.header.is_some()
            || cells.len() > 1
                && cells.iter().any(|cell| self.known.weight(cell) > 1)
                && cells.iter().all(|cell| cell.trim().split(' ').count() <= 3)
        {
            Format::Csv
        } else {
            Format::Text
        }
    }

    #[cfg(feature = "mail")]
    fn mail(&self, _: &str, entries: Vec<Entry>, first: Option<Stream>) -> Result<Box<dyn Reader>> {
        Ok(Box::new(super::formats::mail::Mail::new(
            entries, first, self.job,
        )))
    }

    #[cfg(not(feature = "mail"))]
    fn mail(&self, name: &str, _: Vec<Entry>, _: Option<Stream>) -> Result<Box<dyn Reader>> {
        Err(missing_feature(name, Format::Mail))
    }
}

/// The format that a signature shows, or an error for one that holds no rows.
fn binary_format(stream: &Stream) -> Result<Option<Format>> {
    let problem = match stream.start() {
        [b'P', b'A', b'R', b'1', 0x15, ..] => return Ok(Some(Format::Parquet)),
        [b'P', b'K', 3, 4, ..] => return Ok(Some(Format::Xlsx)),
        [0x89, b'T', b'G', b'M', ..] | [0xBA, 0x16, 0x4F, 0x2F, ..] => {
            "this is a model, where data was expected; check the order of the arguments"
        }
        start if start.starts_with(b"mmap lm http://") => {
            "this is a KenLM model, where data was expected"
        }
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            "this is an old or password-protected Office file; save it as xlsx or CSV"
        }
        start if matches!(start.get(257..263), Some(b"ustar\0" | b"ustar ")) && start[99] == 0 => {
            "this is a tar archive; unpack it and give the folder"
        }
        _ => return Ok(None),
    };
    Err(Error::unusable(&stream.name, problem))
}

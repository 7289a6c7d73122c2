//! E-mail: files of one message each, and mbox files of many.
//!
//! `body` gathers the text of a message from its parts, and `html` takes it out of markup.
//! `charset` applies the user's encoding.

mod body;
mod charset;
mod html;

use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
use mail_parser::MessageParser;

use self::body::subject_and_body;
use self::charset::decode_undeclared;
use super::guard::{INCONSISTENT, unless_panic};
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::file::Stream;
use crate::input::columns::InputColumns;
use crate::input::files::{CHUNK_BYTES, Chunk, Chunks, SourceFile};
use crate::input::mail_signs::{
    SEPARATOR_START, after_first_line, field_name, second_message_start, without_emlx_frame,
    without_lead,
};
use crate::input::options::{Format, encoding_named};
use crate::input::rows::{Cell, Original, OriginalMessage, RowPlan, RowSyntax, Rows};
use crate::{Error, JobContext, Place, Result};

const DATE_COLUMN: &str = "date";

struct MailReader {
    /// The files that are not open yet.
    files: std::vec::IntoIter<SourceFile>,
    current: Option<OpenMailFile>,
    has_labels: bool,
    /// Whether there is a last column with each message's date. It is there only for a job that
    /// names it, so that no output gains a column.
    has_dates: bool,
    /// For the headers and parts that name no charset.
    encoding: Option<&'static Encoding>,
    job: JobContext,
}

struct OpenMailFile {
    chunks: Chunks,
    path: Arc<Path>,
    /// Where the next message starts.
    offset: u64,
    label: Option<String>,
}

struct RawMessage {
    file: String,
    path: Arc<Path>,
    offset: u64,
    label: Option<String>,
    content: Chunk,
}

pub(super) fn open(
    files: Vec<SourceFile>,
    first: Option<Stream>,
    setup: &ReaderSetup<'_>,
) -> Result<BoxedReader> {
    let named = setup
        .options
        .encoding
        .as_deref()
        .map(encoding_named)
        .transpose()?;
    let mut reader = MailReader {
        // A header is never UTF-16, so that name is meant for other inputs.
        encoding: named.map(Encoding::output_encoding),
        has_labels: files.iter().any(|file| file.label.is_some()),
        has_dates: setup.known_names.asks_for(DATE_COLUMN),
        files: files.into_iter(),
        current: None,
        job: setup.job.clone(),
    };
    if let Some(stream) = first
        && let Some(file) = reader.files.next()
    {
        reader.current = Some(OpenMailFile::new(stream, file));
    }
    Ok(Box::new(reader))
}

impl OpenMailFile {
    fn new(stream: Stream, file: SourceFile) -> Self {
        // Each part of a message declares its own encoding.
        let chunks = Chunks::undecoded(stream.name.clone(), stream.is_pipe, stream.into_reader());
        Self {
            chunks,
            path: file.path.into(),
            offset: 0,
            label: file.label,
        }
    }
}

impl MailReader {
    fn next_message(&mut self) -> Result<Option<RawMessage>> {
        loop {
            if let Some(file) = &mut self.current
                && let Some(content) = file.chunks.next(first_message_length)?
            {
                let offset = file.offset;
                file.offset += content.bytes.len() as u64;
                return Ok(Some(RawMessage {
                    path: Arc::clone(&file.path),
                    offset,
                    file: file.chunks.name.clone(),
                    label: file.label.clone(),
                    content,
                }));
            }
            let Some(file) = self.files.next() else {
                return Ok(None);
            };
            let stream = Stream::open(&file.path, &self.job)?;
            self.current = Some(OpenMailFile::new(stream, file));
        }
    }
}

impl FormatReader for MailReader {
    fn columns(&self) -> InputColumns {
        let mut names = vec!["file", "sender", "subject", "text"];
        names.extend(self.has_labels.then_some("label"));
        names.extend(self.has_dates.then_some(DATE_COLUMN));
        if self.has_labels {
            return InputColumns::fixed(&names);
        }
        let advice =
            "mail takes its label from its folder or mbox file; give a folder for each class";
        InputColumns::fixed_without_labels(&names, advice)
    }

    fn syntax(&self) -> RowSyntax {
        RowSyntax {
            format: Some(Format::Mail),
            ..RowSyntax::default()
        }
    }

    fn next_block(&mut self, _: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let mut messages = Vec::new();
        let mut bytes = 0;
        while bytes < CHUNK_BYTES
            && let Some(message) = self.next_message()?
        {
            bytes += message.content.bytes.len();
            messages.push(message);
        }
        if messages.is_empty() {
            return Ok(None);
        }
        let encoding = self.encoding;
        let date_column = self.has_dates.then(|| self.columns().columns.len() - 1);
        Ok(Some(Box::new(move |rows| {
            let parser = MessageParser::default();
            for message in &messages {
                add_message(rows, message, &parser, encoding, date_column);
            }
        })))
    }
}

/// It is 0 if more input is needed.
fn first_message_length(bytes: &[u8], ended: bool) -> usize {
    second_message_start(bytes).unwrap_or(if ended { bytes.len() } else { 0 })
}

fn add_message(
    rows: &mut Rows,
    raw: &RawMessage,
    parser: &MessageParser,
    encoding: Option<&'static Encoding>,
    date_column: Option<usize>,
) {
    let place = Place::Line(raw.content.line);
    let content = without_emlx_frame(&raw.content.bytes);
    let mut bytes = without_lead(content);
    if bytes.is_empty() {
        return;
    }
    let is_in_mbox = bytes.starts_with(SEPARATOR_START.as_bytes());
    if is_in_mbox {
        bytes = after_first_line(bytes);
    }
    // A build with debug assertions fails one of the parser's on some unfinished nested messages.
    let Some(parsed) = unless_panic(|| parser.parse(bytes)) else {
        rows.reject_with(Error::malformed(&raw.file, place, INCONSISTENT));
        return;
    };
    let Some(mut message) = parsed.filter(|_| field_name(bytes).is_some()) else {
        let problem = "this is not an e-mail message: it starts with no header field";
        rows.reject_with(Error::malformed(&raw.file, place, problem));
        return;
    };
    if let Some(encoding) = encoding {
        decode_undeclared(&mut message, encoding);
    }
    let sender = message.from().and_then(|from| from.first()?.address());
    let sender = sender.map(str::to_lowercase);
    let text = subject_and_body(&message, is_in_mbox);
    rows.garbled_messages += u64::from(text.contains(char::REPLACEMENT_CHARACTER));
    let date = date_column.and(message.date());
    let date = date.map(|date| date.to_rfc3339());
    let cells = [
        Cell::Text(raw.file.as_str()),
        Cell::of_optional_text(sender.as_deref()),
        Cell::Text(message.subject().unwrap_or_default()),
        Cell::Text(text.trim_start()),
        Cell::of_optional_text(raw.label.as_deref()),
    ];
    rows.push(place, |column| {
        if Some(column) == date_column {
            Cell::of_optional_text(date.as_deref())
        } else {
            cells[column]
        }
    });
    rows.keep_original(|| Original {
        file: Arc::clone(&raw.path),
        message: Some(OriginalMessage {
            offset: raw.offset,
            bytes: content.into(),
            has_separator: is_in_mbox,
        }),
    });
}

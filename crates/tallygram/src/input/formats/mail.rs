//! E-mail: files of one message each, and mbox files of many.
//!
//! `body` gathers the text of a message from its parts, and `html` takes it out of markup.
//! `charset` applies the user's encoding, and `headers` has the columns that must be asked for.

mod body;
mod charset;
mod headers;
mod html;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
use mail_parser::MessageParser;

use self::body::subject_and_body;
use self::charset::decode_undeclared;
use self::headers::HeaderColumn;
use super::guard::{INCONSISTENT, unless_panic};
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::error::excerpt;
use crate::file::Stream;
use crate::input::columns::{AskedBy, InputColumns, Role};
use crate::input::files::{CHUNK_BYTES, Chunk, Chunks, SourceFile};
use crate::input::mail_signs::{
    SEPARATOR_START, after_first_line, field_name, second_message_start, without_emlx_frame,
    without_lead,
};
use crate::input::options::{Format, encoding_named};
use crate::input::rows::{Cell, Original, OriginalMessage, RowPlan, RowSyntax, Rows};
use crate::{Error, JobContext, Place, Result};

/// The columns that all mail has, but the last only if its folder or mailbox gives one.
const COLUMNS: [&str; 5] = ["file", "sender", "subject", "text", "label"];

/// How far a header field is sought that is to hold the text or the label.
const SEARCHED_BYTES: usize = 16 << 20;

struct MailReader {
    /// What messages call the input: its file, or the folder that holds all its files.
    name: String,
    /// The files that are not open yet.
    files: std::vec::IntoIter<SourceFile>,
    current: Option<OpenMailFile>,
    /// Messages that were read to look for header fields.
    read_ahead: VecDeque<RawMessage>,
    has_labels: bool,
    /// The columns after the usual ones.
    headers: Vec<HeaderColumn>,
    /// Those among them that the user named, and that no message has had so far.
    unseen: Vec<HeaderColumn>,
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

/// What a block needs to make rows of its messages.
struct MessageReading {
    encoding: Option<&'static Encoding>,
    usual_columns: usize,
    headers: Vec<HeaderColumn>,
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
        name: match &first {
            Some(stream) => stream.name.clone(),
            None => common_path(&files).display().to_string(),
        },
        // A header is never UTF-16, so that name is meant for other inputs.
        encoding: named.map(Encoding::output_encoding),
        has_labels: files.iter().any(|file| file.label.is_some()),
        files: files.into_iter(),
        current: None,
        read_ahead: VecDeque::new(),
        headers: Vec::new(),
        unseen: Vec::new(),
        job: setup.job.clone(),
    };
    if let Some(stream) = first
        && let Some(file) = reader.files.next()
    {
        reader.current = Some(OpenMailFile::new(stream, file));
    }
    reader.add_headers(setup)?;
    Ok(Box::new(reader))
}

/// The longest path with which those of all `files` start.
fn common_path(files: &[SourceFile]) -> &Path {
    let (Some(first), Some(last)) = (files.first(), files.last()) else {
        return Path::new("");
    };
    // They are sorted.
    let mut folders = first.path.ancestors();
    folders
        .find(|folder| last.path.starts_with(folder))
        .unwrap_or(&first.path)
}

impl RawMessage {
    fn has(&self, header: &HeaderColumn) -> bool {
        header.is_in(without_lead(&self.content.bytes))
    }
}

impl OpenMailFile {
    fn new(stream: Stream, file: SourceFile) -> Self {
        Self {
            chunks: Chunks::of_mail(stream),
            path: file.path.into(),
            offset: 0,
            label: file.label,
        }
    }
}

impl MailReader {
    /// Makes a column of each header field that is asked for. A whole mailbox may well lack one that
    /// is a feature, but a text or label that no message has is a slip, which gets the usual error.
    fn add_headers(&mut self, setup: &ReaderSetup<'_>) -> Result<()> {
        for asked in &setup.asked {
            let header = HeaderColumn::named(&asked.name);
            let is_taken = COLUMNS.contains(&header.name.as_str())
                || self.headers.iter().any(|other| other.name == header.name);
            let is_number = header.name.parse::<usize>().is_ok();
            if is_taken || is_number || asked.by == AskedBy::OtherModel {
                continue;
            }
            if asked.by == AskedBy::User {
                if !matches!(
                    asked.role,
                    Some(Role::Text | Role::Label | Role::Truth | Role::Predicted)
                ) {
                    self.unseen.push(header.clone());
                } else if !self.finds(&header)? {
                    continue;
                }
            }
            self.headers.push(header);
        }
        Ok(())
    }

    /// Whether one of the first messages has a header field.
    fn finds(&mut self, header: &HeaderColumn) -> Result<bool> {
        let mut bytes = 0;
        let mut index = 0;
        while bytes < SEARCHED_BYTES {
            if index == self.read_ahead.len() {
                let Some(message) = self.read_message()? else {
                    break;
                };
                self.read_ahead.push_back(message);
            }
            if self.read_ahead[index].has(header) {
                return Ok(true);
            }
            bytes += self.read_ahead[index].content.bytes.len();
            index += 1;
        }
        Ok(false)
    }

    fn next_message(&mut self) -> Result<Option<RawMessage>> {
        let message = match self.read_ahead.pop_front() {
            Some(message) => Some(message),
            None => self.read_message()?,
        };
        if let Some(message) = &message {
            self.unseen.retain(|header| !message.has(header));
        }
        Ok(message)
    }

    fn warn_of_unseen_headers(&mut self) {
        for header in self.unseen.drain(..) {
            self.job.warn(format!(
                "{}: no message has the header field {}, so that column is empty",
                self.name,
                excerpt(&header.name)
            ));
        }
    }

    /// How many of the [`COLUMNS`] it has.
    fn usual_columns(&self) -> usize {
        COLUMNS.len() - usize::from(!self.has_labels)
    }

    fn read_message(&mut self) -> Result<Option<RawMessage>> {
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
        let mut names = COLUMNS[..self.usual_columns()].to_vec();
        names.extend(self.headers.iter().map(|header| header.name.as_str()));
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
            self.warn_of_unseen_headers();
            return Ok(None);
        }
        let reading = MessageReading {
            encoding: self.encoding,
            usual_columns: self.usual_columns(),
            headers: self.headers.clone(),
        };
        Ok(Some(Box::new(move |rows| {
            let parser = MessageParser::default();
            for message in &messages {
                add_message(rows, message, &parser, &reading);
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
    reading: &MessageReading,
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
    if let Some(encoding) = reading.encoding {
        decode_undeclared(&mut message, encoding);
    }
    let sender = message.from().and_then(|from| from.first()?.address());
    let sender = sender.map(str::to_lowercase);
    let text = subject_and_body(&message, is_in_mbox);
    rows.garbled_messages += u64::from(text.contains(char::REPLACEMENT_CHARACTER));
    let cells = [
        Cell::Text(raw.file.as_str()),
        Cell::of_optional_text(sender.as_deref()),
        Cell::Text(message.subject().unwrap_or_default()),
        Cell::Text(text.trim_start()),
        Cell::of_optional_text(raw.label.as_deref()),
    ];
    let cell_of = |header: &HeaderColumn| header.cell(&message, reading.encoding);
    let header_cells: Vec<Option<String>> = reading.headers.iter().map(cell_of).collect();
    rows.push(place, |column| {
        match column.checked_sub(reading.usual_columns) {
            Some(header) => Cell::of_optional_text(header_cells[header].as_deref()),
            None => cells[column],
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

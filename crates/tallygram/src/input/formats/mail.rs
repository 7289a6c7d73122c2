//! E-mail: files of one message each, and mbox files of many.

use mail_parser::{Message, MessageParser};
use memchr::{memchr, memmem};

use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::file::Stream;
use crate::input::columns::InputColumns;
use crate::input::files::{CHUNK_BYTES, Chunk, Chunks, SourceFile};
use crate::input::rows::{Cell, RowPlan, Rows};
use crate::{Error, JobContext, Place, Result};

/// How the line before each message of an mbox file starts.
const SEPARATOR_START: &str = "From ";

struct MailReader {
    /// The files that are not open yet.
    files: std::vec::IntoIter<SourceFile>,
    current: Option<OpenMailFile>,
    has_labels: bool,
    job: JobContext,
}

struct OpenMailFile {
    chunks: Chunks,
    label: Option<String>,
}

struct RawMessage {
    file: String,
    label: Option<String>,
    content: Chunk,
}

pub(super) fn open(
    files: Vec<SourceFile>,
    first: Option<Stream>,
    setup: &ReaderSetup<'_>,
) -> Result<BoxedReader> {
    let mut reader = MailReader {
        has_labels: files.iter().any(|file| file.label.is_some()),
        files: files.into_iter(),
        current: None,
        job: setup.job.clone(),
    };
    if let Some(stream) = first {
        let label = reader.files.next().and_then(|file| file.label);
        reader.current = Some(OpenMailFile::new(stream, label));
    }
    Ok(Box::new(reader))
}

impl OpenMailFile {
    fn new(stream: Stream, label: Option<String>) -> Self {
        // Each part of a message declares its own encoding.
        let chunks = Chunks::undecoded(stream.name.clone(), stream.is_pipe, stream.into_reader());
        Self { chunks, label }
    }
}

impl MailReader {
    fn next_message(&mut self) -> Result<Option<RawMessage>> {
        loop {
            if let Some(file) = &mut self.current
                && let Some(content) = file.chunks.next(first_message_length)?
            {
                return Ok(Some(RawMessage {
                    file: file.chunks.name.clone(),
                    label: file.label.clone(),
                    content,
                }));
            }
            let Some(file) = self.files.next() else {
                return Ok(None);
            };
            let stream = Stream::open(&file.path, &self.job)?;
            self.current = Some(OpenMailFile::new(stream, file.label));
        }
    }
}

impl FormatReader for MailReader {
    fn columns(&self) -> InputColumns {
        if self.has_labels {
            return InputColumns::fixed(&["file", "sender", "subject", "text", "label"]);
        }
        let advice =
            "mail takes its label from its folder or mbox file; give a folder for each class";
        InputColumns::fixed_without_labels(&["file", "sender", "subject", "text"], advice)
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
        Ok(Some(Box::new(move |rows| {
            let parser = MessageParser::default();
            for message in &messages {
                add_message(rows, message, &parser);
            }
        })))
    }
}

/// It is 0 if more input is needed. Only a file that starts with an mbox separator holds several.
fn first_message_length(bytes: &[u8], ended: bool) -> usize {
    if bytes.starts_with(SEPARATOR_START.as_bytes()) {
        for line_end in memmem::find_iter(bytes, b"\nFrom ") {
            if is_separator(&bytes[line_end + 1..]) {
                return line_end + 1;
            }
        }
    }
    if ended { bytes.len() } else { 0 }
}

/// Whether a line that starts with `From ` parts two messages, and is not a sentence in one: it
/// holds a time or only an address, and a header field follows.
fn is_separator(bytes: &[u8]) -> bool {
    let mut lines = bytes.splitn(3, |&byte| byte == b'\n');
    // Only if something follows the second line is that line whole.
    let (Some(line), Some(next_line), Some(_)) = (lines.next(), lines.next(), lines.next()) else {
        return false;
    };
    let is_time = |four: &[u8]| matches!(four, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9']);
    let has_time = line.windows(4).any(is_time);
    let is_only_address = !line[SEPARATOR_START.len()..].trim_ascii().contains(&b' ');
    (has_time || is_only_address) && starts_with_header_field(next_line)
}

fn starts_with_header_field(bytes: &[u8]) -> bool {
    let is_in_name = |byte: &&u8| byte.is_ascii_graphic() && **byte != b':';
    let name_length = bytes.iter().take_while(is_in_name).count();
    name_length > 0 && bytes.get(name_length) == Some(&b':')
}

fn add_message(rows: &mut Rows, raw: &RawMessage, parser: &MessageParser) {
    let place = Place::Line(raw.content.line);
    let mut bytes = &raw.content.bytes[..];
    bytes = bytes
        .strip_prefix("\u{FEFF}".as_bytes())
        .unwrap_or(bytes)
        .trim_ascii_start();
    let is_in_mbox = bytes.starts_with(SEPARATOR_START.as_bytes());
    if is_in_mbox {
        bytes = after_first_line(bytes);
    }
    let Some(message) = parser
        .parse(bytes)
        .filter(|_| starts_with_header_field(bytes))
    else {
        let problem = "this is not an e-mail message: it starts with no header field";
        rows.reject_with(Error::malformed(&raw.file, place, problem));
        return;
    };
    let sender = message.from().and_then(|from| from.first()?.address());
    let sender = sender.map(str::to_lowercase);
    let text = subject_and_body(&message, is_in_mbox);
    let cells = [
        Cell::Text(raw.file.as_str()),
        Cell::of_optional_text(sender.as_deref()),
        Cell::Text(message.subject().unwrap_or_default()),
        Cell::Text(text.trim_start()),
        Cell::of_optional_text(raw.label.as_deref()),
    ];
    rows.push(place, |column| cells[column]);
}

fn after_first_line(bytes: &[u8]) -> &[u8] {
    match memchr(b'\n', bytes) {
        Some(line_end) => &bytes[line_end + 1..],
        None => &[],
    }
}

fn subject_and_body(message: &Message<'_>, is_in_mbox: bool) -> String {
    let mut text = message.subject().unwrap_or_default().to_owned();
    for index in 0..message.text_body_count() {
        let Some(part) = message.body_text(index) else {
            continue;
        };
        for line in part.trim_end().lines() {
            text.push('\n');
            text.push_str(if is_in_mbox { unescaped(line) } else { line });
        }
    }
    text
}

/// mbox files protect a body line that starts with "From " by a ">" before it.
fn unescaped(line: &str) -> &str {
    match line.strip_prefix('>') {
        Some(rest) if rest.trim_start_matches('>').starts_with(SEPARATOR_START) => rest,
        _ => line,
    }
}

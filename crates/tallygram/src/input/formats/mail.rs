//! E-mail: files of one message each, and mbox files of many.

use mail_parser::MessageParser;
use memchr::memmem;

use crate::file::Stream;
use crate::input::cell::Cell;
use crate::input::chunks::{CHUNK_BYTES, Chunk, Chunks};
use crate::input::reader::{Block, Layout, Reader};
use crate::input::rows::{Plan, Rows};
use crate::input::sources::Entry;
use crate::{Error, JobContext, Place, Result};

pub(crate) struct Mail {
    entries: std::vec::IntoIter<Entry>,
    /// The file being read, and its label.
    current: Option<(Chunks, Option<String>)>,
    has_labels: bool,
    job: JobContext,
}

struct Message {
    file: String,
    label: Option<String>,
    raw: Chunk,
}

impl Mail {
    pub fn new(entries: Vec<Entry>, first: Option<Stream>, job: &JobContext) -> Self {
        let has_labels = entries.iter().any(|entry| entry.label.is_some());
        let mut entries = entries.into_iter();
        let current = first.map(|stream| {
            (
                undecoded(stream),
                entries.next().and_then(|entry| entry.label),
            )
        });
        Self {
            entries,
            current,
            has_labels,
            job: job.clone(),
        }
    }

    fn next_message(&mut self) -> Result<Option<Message>> {
        loop {
            if let Some((chunks, label)) = &mut self.current
                && let Some(raw) = chunks.next(first_message)?
            {
                return Ok(Some(Message {
                    file: chunks.name.clone(),
                    label: label.clone(),
                    raw,
                }));
            }
            let Some(entry) = self.entries.next() else {
                return Ok(None);
            };
            self.current = Some((
                undecoded(Stream::open(&entry.path, &self.job)?),
                entry.label,
            ));
        }
    }
}

/// Each part of a message declares its own encoding.
fn undecoded(stream: Stream) -> Chunks {
    Chunks::undecoded(stream.name.clone(), stream.is_pipe, stream.into_reader())
}

/// The length of the first message. Only a file that starts with an mbox separator holds several.
fn first_message(bytes: &[u8], ended: bool) -> usize {
    let mut starts = memmem::find_iter(bytes, b"\nFrom ").map(|at| at + 1);
    let next = bytes
        .starts_with(b"From ")
        .then(|| starts.find(|&at| is_separator(&bytes[at..])));
    next.flatten()
        .unwrap_or(if ended { bytes.len() } else { 0 })
}

/// Whether a line that starts with `From ` parts two messages, and is not a sentence in one: it
/// holds a time or only an address, and a header field follows.
fn is_separator(bytes: &[u8]) -> bool {
    let mut lines = bytes.splitn(3, |&byte| byte == b'\n');
    let (Some(line), Some(next), Some(_)) = (lines.next(), lines.next(), lines.next()) else {
        return false;
    };
    let has_time = line
        .windows(4)
        .any(|four| matches!(four, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9']));
    (has_time || !line[5..].trim_ascii().contains(&b' ')) && is_header_field(next)
}

fn is_header_field(line: &[u8]) -> bool {
    let name = line
        .iter()
        .take_while(|byte| byte.is_ascii_graphic() && **byte != b':')
        .count();
    name > 0 && line.get(name) == Some(&b':')
}

impl Reader for Mail {
    fn layout(&self) -> Layout {
        match self.has_labels {
            true => Layout::fixed(&["file", "sender", "subject", "text", "label"]),
            false => Layout {
                label_advice: Some(
                    "mail takes its label from its folder or mbox file; give a folder for each class",
                ),
                ..Layout::fixed(&["file", "sender", "subject", "text"])
            },
        }
    }

    fn next_block(&mut self, _: &Plan) -> Result<Option<Block>> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < CHUNK_BYTES
            && let Some(message) = self.next_message()?
        {
            bytes += message.raw.bytes.len();
            batch.push(message);
        }
        Ok((!batch.is_empty()).then(|| -> Block {
            Box::new(move |rows| {
                let parser = MessageParser::default();
                batch.iter().for_each(|message| message.add(&parser, rows));
            })
        }))
    }
}

impl Message {
    fn add(&self, parser: &MessageParser, rows: &mut Rows) {
        let place = Place::Line(self.raw.line);
        let bytes = self
            .raw
            .bytes
            .strip_prefix("\u{FEFF}".as_bytes())
            .unwrap_or(&self.raw.bytes)
            .trim_ascii_start();
        let in_mbox = bytes.starts_with(b"From ");
        let bytes = if in_mbox {
            bytes
                .splitn(2, |&byte| byte == b'\n')
                .nth(1)
                .unwrap_or_default()
        } else {
            bytes
        };
        let Some(message) = parser.parse(bytes).filter(|_| is_header_field(bytes)) else {
            return rows.bad.push(Error::malformed(
                &self.file,
                place,
                "this is not an e-mail message: it starts with no header field",
            ));
        };
        let subject = message.subject().unwrap_or_default();
        let sender = message
            .from()
            .and_then(|from| from.first()?.address())
            .map(str::to_lowercase);
        let mut text = subject.to_owned();
        for part in (0..message.text_body_count()).filter_map(|index| message.body_text(index)) {
            for line in part.trim_end().lines() {
                // mbox files protect a body line that starts with "From " by a ">" before it.
                let is_protected = in_mbox
                    && line.starts_with('>')
                    && line.trim_start_matches('>').starts_with("From ");
                text.push('\n');
                text.push_str(&line[usize::from(is_protected)..]);
            }
        }
        let cells = [
            Some(&self.file[..]),
            sender.as_deref(),
            Some(subject),
            Some(text.trim_start()),
            self.label.as_deref(),
        ];
        rows.push(place, |column| {
            cells[column].map_or(Cell::Missing, Cell::Text)
        });
    }
}

//! The columns that mail has only when they are asked for: any header field, and the recipients.

use encoding_rs::{Encoding, UTF_8};
use mail_parser::Message;
use mail_parser::parsers::MessageStream;

use crate::input::mail_signs::field_name;

const RECIPIENT_FIELDS: [&str; 3] = ["to", "cc", "bcc"];
const OTHER_ADDRESS_FIELDS: [&str; 2] = ["from", "reply-to"];

#[derive(Clone)]
pub(super) struct HeaderColumn {
    /// In lower case, and with hyphens between its words.
    pub name: String,
    content: HeaderContent,
}

#[derive(Clone, Copy, PartialEq)]
enum HeaderContent {
    Date,
    Addresses,
    /// The addresses of all [`RECIPIENT_FIELDS`].
    Recipients,
    Text,
}

impl HeaderColumn {
    pub fn named(name: &str) -> Self {
        let name = name.trim().to_lowercase().replace(['_', ' '], "-");
        let content = match name.as_str() {
            "date" => HeaderContent::Date,
            "recipients" => HeaderContent::Recipients,
            name if RECIPIENT_FIELDS.contains(&name) => HeaderContent::Addresses,
            name if OTHER_ADDRESS_FIELDS.contains(&name) => HeaderContent::Addresses,
            _ => HeaderContent::Text,
        };
        Self { name, content }
    }

    /// Whether it takes anything from the header field of this name.
    fn reads(&self, field: &[u8]) -> bool {
        let is_called = |name: &str| {
            let spelled = field.iter().map(|&byte| match byte {
                b'_' => b'-',
                other => other.to_ascii_lowercase(),
            });
            spelled.eq(name.bytes())
        };
        match self.content {
            HeaderContent::Recipients => RECIPIENT_FIELDS.into_iter().any(is_called),
            _ => is_called(&self.name),
        }
    }

    /// Whether a message that is not parsed has such a field.
    pub fn is_in(&self, message: &[u8]) -> bool {
        let lines = message.split(|&byte| byte == b'\n');
        let header = lines.take_while(|line| !matches!(line, [] | [b'\r']));
        header.filter_map(field_name).any(|field| self.reads(field))
    }

    /// Its cell, unless that is empty. `encoding` is for bytes that name no charset.
    pub fn cell(
        &self,
        message: &Message<'_>,
        encoding: Option<&'static Encoding>,
    ) -> Option<String> {
        let mut values = Vec::new();
        for header in message.headers() {
            let span = header.offset_start as usize..header.offset_end as usize;
            if self.reads(header.name.as_str().as_bytes())
                && let Some(bytes) = message.raw_message.get(span)
            {
                let (body, _) = encoding.unwrap_or(UTF_8).decode_without_bom_handling(bytes);
                self.add_values(&body, &mut values);
            }
        }
        let cell = match self.content {
            HeaderContent::Date => values.into_iter().next()?,
            HeaderContent::Text => values.join("\n"),
            HeaderContent::Addresses | HeaderContent::Recipients => {
                // The same people are then the same category.
                values.sort_unstable();
                values.dedup();
                values.join(", ")
            }
        };
        (!cell.is_empty()).then_some(cell)
    }

    /// Adds what the `body` of one field holds.
    fn add_values(&self, body: &str, values: &mut Vec<String>) {
        let mut stream = MessageStream::new(body.as_bytes());
        match self.content {
            HeaderContent::Date => {
                let parsed = stream.parse_date();
                let date = parsed.as_datetime().filter(|date| date.is_valid());
                values.extend(date.map(|date| date.to_rfc3339()));
            }
            HeaderContent::Text => {
                values.extend(stream.parse_unstructured().as_text().map(str::to_owned));
            }
            HeaderContent::Addresses | HeaderContent::Recipients => {
                let parsed = stream.parse_address();
                for person in parsed.as_address().iter().flat_map(|list| list.iter()) {
                    values.extend(person.address().map(str::to_lowercase));
                }
            }
        }
    }
}

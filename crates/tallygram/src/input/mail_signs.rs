//! Tells e-mail from other text, and one message of an mbox file from the next.

use memchr::memmem;

/// How the line before each message of an mbox file starts.
pub(super) const SEPARATOR_START: &str = "From ";

/// Header fields that only mail has, and that mail programs add on its way.
const DELIVERY_FIELDS: [&str; 3] = ["received", "return-path", "delivered-to"];

/// Header fields that people also type at the top of a note.
const LETTER_FIELDS: [&str; 5] = ["from", "to", "cc", "subject", "date"];

/// Header fields that only programs write, though not only in mail.
const TECHNICAL_FIELDS: [&str; 4] = [
    "message-id",
    "mime-version",
    "content-type",
    "content-transfer-encoding",
];

/// How much the start of a file looks like mail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MailEvidence {
    None,
    /// It starts with a header, which a person may have typed.
    Possible,
    Certain,
}

impl MailEvidence {
    pub fn of(start: &[u8]) -> Self {
        let start = without_lead(without_emlx_frame(start));
        if starts_mailbox(start) {
            return Self::Certain;
        }
        let Some(header) = Header::at(start) else {
            return Self::None;
        };
        let delivery = header.count(&DELIVERY_FIELDS);
        let letter = header.count(&LETTER_FIELDS);
        let technical = header.count(&TECHNICAL_FIELDS);
        let known = delivery + letter + technical;
        if known >= 2 && known > letter && known > technical {
            Self::Certain
        } else if known >= 2 || known == 1 && header.is_closed {
            Self::Possible
        } else {
            Self::None
        }
    }
}

struct Header<'a> {
    field_names: Vec<&'a [u8]>,
    /// Whether the blank line that ends it was seen.
    is_closed: bool,
}

impl<'a> Header<'a> {
    /// `None` if a line before the first blank one is no part of a header.
    fn at(start: &'a [u8]) -> Option<Self> {
        let mut header = Self {
            field_names: Vec::new(),
            is_closed: false,
        };
        let lines = start.split_inclusive(|&byte| byte == b'\n');
        for line in lines.filter(|line| line.ends_with(b"\n")) {
            if line.trim_ascii().is_empty() {
                header.is_closed = true;
                break;
            }
            let continues_field = line[0].is_ascii_whitespace();
            if !continues_field {
                header.field_names.push(field_name(line)?);
            }
        }
        Some(header)
    }

    /// How many of `names` it has.
    fn count(&self, names: &[&str]) -> usize {
        let has = |name: &&&str| {
            let mut found = self.field_names.iter();
            found.any(|field| field.eq_ignore_ascii_case(name.as_bytes()))
        };
        names.iter().filter(has).count()
    }
}

/// Without the byte order mark and the blank lines that may come before the first message.
pub(crate) fn without_lead(bytes: &[u8]) -> &[u8] {
    let unmarked = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    unmarked.trim_ascii_start()
}

/// The message in one of Apple Mail's `.emlx` files, which has a line with its length before it and
/// a property list after it. Other `bytes` are returned whole.
pub(super) fn without_emlx_frame(bytes: &[u8]) -> &[u8] {
    if !bytes.first().is_some_and(u8::is_ascii_digit) {
        return bytes;
    }
    let rest = after_first_line(bytes);
    let first_line = bytes[..bytes.len() - rest.len()].trim_ascii();
    let length = str::from_utf8(first_line)
        .ok()
        .and_then(|line| line.parse::<usize>().ok());
    match length {
        Some(length) if field_name(rest).is_some() => &rest[..length.min(rest.len())],
        _ => bytes,
    }
}

/// The name of the header field that starts `bytes`, if one does.
pub(super) fn field_name(bytes: &[u8]) -> Option<&[u8]> {
    let is_in_name = |byte: &&u8| byte.is_ascii_graphic() && **byte != b':';
    let length = bytes.iter().take_while(is_in_name).count();
    (length > 0 && bytes.get(length) == Some(&b':')).then(|| &bytes[..length])
}

/// Whether a file starts as an mbox file does.
pub(super) fn starts_mailbox(start: &[u8]) -> bool {
    let start = without_lead(start);
    if !start.starts_with(SEPARATOR_START.as_bytes()) || !is_separator(start) {
        return false;
    }
    // "From 9:00" and then "Monday: closed" would pass for a separator and a field.
    Header::at(after_first_line(start)).is_some_and(|header| {
        let known = [&DELIVERY_FIELDS[..], &LETTER_FIELDS, &TECHNICAL_FIELDS];
        known.iter().any(|names| header.count(names) > 0)
    })
}

/// Where the second message starts, if `bytes` show it. Only a file that starts with an mbox
/// separator holds several.
pub(super) fn second_message_start(bytes: &[u8]) -> Option<usize> {
    let message = without_lead(bytes);
    if !message.starts_with(SEPARATOR_START.as_bytes()) {
        return None;
    }
    let mut line_starts = memmem::find_iter(message, b"\nFrom ").map(|line_end| line_end + 1);
    let start = line_starts.find(|&start| is_separator(&message[start..]))?;
    Some(bytes.len() - message.len() + start)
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
    (has_time || is_only_address) && field_name(next_line).is_some()
}

pub(super) fn after_first_line(bytes: &[u8]) -> &[u8] {
    match memchr::memchr(b'\n', bytes) {
        Some(line_end) => &bytes[line_end + 1..],
        None => &[],
    }
}

//! Messages into one mbox file, as they stood.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use crate::input::{OriginalMessage, without_lead};

/// The line before a message that came without one. Mail programs go by the message's own date.
const SEPARATOR: &[u8] = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n";

pub(super) struct MailboxWriter<'a> {
    out: &'a mut (dyn Write + Send),
    /// Whether a message without a separator is written as it is, being the only one.
    is_single_message: bool,
    /// The file of the last message, and what that lacks of the blank line that parts messages.
    previous: Option<(Arc<Path>, &'static [u8])>,
}

impl<'a> MailboxWriter<'a> {
    pub fn new(out: &'a mut (dyn Write + Send), is_single_message: bool) -> Self {
        Self {
            out,
            is_single_message,
            previous: None,
        }
    }

    pub fn add(&mut self, file: Arc<Path>, message: &OriginalMessage) -> io::Result<()> {
        let mut bytes = &message.bytes[..];
        if let Some((previous_file, lacking)) = &self.previous
            && (*previous_file != file || message.offset == 0)
        {
            self.out.write_all(lacking)?;
            bytes = without_lead(bytes);
        }
        self.previous = Some((file, lacking_line_ends(bytes)));
        if message.has_separator || self.is_single_message {
            return self.out.write_all(bytes);
        }
        self.out.write_all(SEPARATOR)?;
        for line in without_lead(bytes).split_inclusive(|&byte| byte == b'\n') {
            if needs_escape(line) {
                self.out.write_all(b">")?;
            }
            self.out.write_all(line)?;
        }
        Ok(())
    }
}

fn lacking_line_ends(message: &[u8]) -> &'static [u8] {
    if message.ends_with(b"\n\n") || message.ends_with(b"\n\r\n") {
        b""
    } else if message.ends_with(b"\n") {
        b"\n"
    } else {
        b"\n\n"
    }
}

/// Readers take one `>` off such a line, and without any it would start a new message.
fn needs_escape(line: &[u8]) -> bool {
    let marks = line.iter().take_while(|&&byte| byte == b'>').count();
    line[marks..].starts_with(b"From ")
}

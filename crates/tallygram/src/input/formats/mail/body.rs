//! The text of a message: its subject, its body, and those of the messages that it forwards.

use std::borrow::Cow;

use mail_parser::{Message, MessagePart, PartType};

use super::html::text_of_html;
use crate::input::mail_signs::SEPARATOR_START;

pub(super) fn subject_and_body(message: &Message<'_>, is_in_mbox: bool) -> String {
    let mut text = String::new();
    // Forwarded messages can nest deeper than calls can.
    let mut waiting = vec![message];
    while let Some(message) = waiting.pop() {
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(message.subject().unwrap_or_default());
        for part in body_texts(message) {
            for line in part.trim_end().lines() {
                text.push('\n');
                text.push_str(if is_in_mbox { unescaped(line) } else { line });
            }
        }
        waiting.extend(message.parts.iter().rev().filter_map(MessagePart::message));
    }
    text
}

/// Of a plain and an HTML version the plain one is taken, unless the sender left it blank.
fn body_texts<'a>(message: &'a Message<'_>) -> Vec<Cow<'a, str>> {
    let texts_of = |numbers: &[u32]| -> Vec<Cow<'a, str>> {
        let parts = numbers.iter().filter_map(|&number| message.part(number));
        parts.filter_map(text_of_part).collect()
    };
    let plain = texts_of(&message.text_body);
    if plain.iter().all(|text| text.trim().is_empty()) {
        return texts_of(&message.html_body);
    }
    plain
}

fn text_of_part<'a>(part: &'a MessagePart<'_>) -> Option<Cow<'a, str>> {
    match &part.body {
        PartType::Text(text) => Some(Cow::Borrowed(text)),
        PartType::Html(html) => Some(Cow::Owned(text_of_html(html))),
        _ => None,
    }
}

/// mbox files protect a body line that starts with "From " by a ">" before it.
fn unescaped(line: &str) -> &str {
    match line.strip_prefix('>') {
        Some(rest) if rest.trim_start_matches('>').starts_with(SEPARATOR_START) => rest,
        _ => line,
    }
}

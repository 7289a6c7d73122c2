//! Reads the headers and parts that name no charset in the user's encoding. The parser takes them
//! for UTF-8.

use std::borrow::Cow;

use encoding_rs::Encoding;
use mail_parser::decoders::charsets::map::charset_decoder;
use mail_parser::parsers::MessageStream;
use mail_parser::{
    Encoding as TransferEncoding, Header, HeaderName, Message, MessagePart, MimeHeaders, PartType,
};

/// Does so in `message` and in those that it forwards.
pub(super) fn decode_undeclared(message: &mut Message<'_>, encoding: &'static Encoding) {
    let mut waiting = vec![message];
    while let Some(message) = waiting.pop() {
        let raw = &message.raw_message;
        for part in &mut message.parts {
            for header in &mut part.headers {
                decode_header(header, raw, encoding);
            }
            if !names_charset(part) {
                decode_body(part, raw, encoding);
            }
            if let PartType::Message(forwarded) = &mut part.body {
                waiting.push(forwarded);
            }
        }
    }
}

/// Encoded words, which name their own charset, are ASCII and so come through unharmed.
fn decode_header(header: &mut Header<'_>, raw: &[u8], encoding: &'static Encoding) {
    if !matches!(header.name, HeaderName::Subject | HeaderName::From) {
        return;
    }
    let Some(bytes) = raw.get(header.offset_start as usize..header.offset_end as usize) else {
        return;
    };
    let (text, _) = encoding.decode_without_bom_handling(bytes);
    let mut stream = MessageStream::new(text.as_bytes());
    let value = match header.name {
        HeaderName::From => stream.parse_address(),
        _ => stream.parse_unstructured(),
    };
    header.value = value.into_owned();
}

/// A name such as `unknown-8bit` is as good as none.
fn names_charset(part: &MessagePart<'_>) -> bool {
    let content_type = part.content_type();
    let name = content_type.and_then(|found| found.attribute("charset"));
    name.map(str::as_bytes)
        .is_some_and(|name| charset_decoder(name).is_some() || Encoding::for_label(name).is_some())
}

fn decode_body(part: &mut MessagePart<'_>, raw: &[u8], encoding: &'static Encoding) {
    let (PartType::Text(text) | PartType::Html(text)) = &mut part.body else {
        return;
    };
    let Some(body) = raw.get(part.offset_body as usize..part.offset_end as usize) else {
        return;
    };
    let mut stream = MessageStream::new(body);
    let no_boundary = b"";
    let bytes = match part.encoding {
        TransferEncoding::None => Cow::Borrowed(body),
        TransferEncoding::Base64 => stream.decode_base64_mime(no_boundary).1,
        TransferEncoding::QuotedPrintable => stream.decode_quoted_printable_mime(no_boundary).1,
    };
    let (decoded, ..) = encoding.decode(&bytes);
    *text = Cow::Owned(decoded.into_owned());
}

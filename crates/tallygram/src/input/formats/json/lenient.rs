//! JSON as Python and JavaScript write it, beyond what the standard allows.
//!
//! Python writes `NaN` and `Infinity`, and both write half of a surrogate pair where a text was cut
//! within an emoji. The strict parser goes first, so only rows that it refuses come here.

use std::ops::Range;

/// The length of an escape such as `\u00e9`.
const ESCAPE_BYTES: usize = 6;

const HIGH_SURROGATES: Range<u16> = 0xD800..0xDC00;
const LOW_SURROGATES: Range<u16> = 0xDC00..0xE000;

/// The same in standard JSON, if that differs: NaN is null, an infinity is the text `inf` or
/// `-inf`, and half a character is U+FFFD.
pub(crate) fn standard_json(json: &str) -> Option<String> {
    let mut standard = String::with_capacity(json.len());
    let mut rest = json;
    while !rest.is_empty() {
        // Tokens end beside ASCII characters, and so never within another.
        let length = token_length(rest.as_bytes()).unwrap_or(rest.len());
        let (token, after) = rest.split_at(length);
        if token.starts_with('"') {
            push_whole_characters(token, &mut standard);
        } else {
            standard.push_str(standard_word(token));
        }
        rest = after;
    }
    (standard != json).then_some(standard)
}

fn standard_word(word: &str) -> &str {
    let is_number = word.ends_with(|last: char| last.is_ascii_digit());
    let is_too_large = is_number && word.parse().is_ok_and(f64::is_infinite);
    match word {
        "NaN" => "null",
        "Infinity" => "\"inf\"",
        "-Infinity" => "\"-inf\"",
        _ if is_too_large && word.starts_with('-') => "\"-inf\"",
        _ if is_too_large => "\"inf\"",
        _ => word,
    }
}

fn push_whole_characters(string: &str, out: &mut String) {
    let mut rest = string;
    while let Some(backslash) = rest.find('\\') {
        out.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let unit = escaped_unit(rest).unwrap_or(0);
        let next_unit = rest.get(ESCAPE_BYTES..).and_then(escaped_unit).unwrap_or(0);
        let is_high = HIGH_SURROGATES.contains(&unit);
        let length = if is_high && LOW_SURROGATES.contains(&next_unit) {
            2 * ESCAPE_BYTES
        } else if is_high || LOW_SURROGATES.contains(&unit) {
            out.push_str("\\ufffd");
            rest = &rest[ESCAPE_BYTES..];
            continue;
        } else if rest.starts_with("\\\\") {
            2
        } else {
            1
        };
        out.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    out.push_str(rest);
}

/// The UTF-16 code unit whose escape starts `text`.
fn escaped_unit(text: &str) -> Option<u16> {
    let digits = text.get(..ESCAPE_BYTES)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok()
}

/// The length of the string, word or single mark that starts `bytes`; `None` if it does not end.
fn token_length(bytes: &[u8]) -> Option<usize> {
    let is_mark = |byte: &u8| b"{}[]:,\" \t\r\n".contains(byte);
    if *bytes.first()? != b'"' {
        return Some(bytes.iter().position(is_mark)?.max(1));
    }
    let mut offset = 1;
    loop {
        offset += memchr::memchr2(b'"', b'\\', bytes.get(offset..)?)?;
        if bytes[offset] == b'"' {
            return Some(offset + 1);
        }
        offset += 2;
    }
}

/// The length of the value that starts `bytes`, by its quotes and brackets alone; `None` if it
/// does not end.
pub(super) fn value_length(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    let mut length = 0;
    loop {
        match bytes.get(length)? {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        length += token_length(&bytes[length..])?;
        if depth == 0 {
            return Some(length);
        }
    }
}

/// Where each item of the array at `outer` is, or each key and value of the object there.
pub(super) fn parts(bytes: &[u8], outer: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let bytes = &bytes[..outer.end];
    let mut offset = outer.start + 1;
    std::iter::from_fn(move || {
        let is_filler = |byte: &u8| b":, \t\r\n".contains(byte);
        let start = offset + bytes.get(offset..)?.iter().position(|b| !is_filler(b))?;
        offset = start + value_length(&bytes[start..])?;
        Some(start..offset)
    })
}

/// A key of an object, and where its value is.
pub(super) struct Member {
    pub key: String,
    pub value: Range<usize>,
}

/// The members of the value at `object`. Anything but an object has none.
pub(super) fn members(bytes: &[u8], object: Range<usize>) -> Vec<Member> {
    let mut members = Vec::new();
    if bytes[object.start] != b'{' {
        return members;
    }
    let mut parts = parts(bytes, object);
    while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
        let key = serde_json::from_slice(&bytes[key]).unwrap_or_default();
        members.push(Member { key, value });
    }
    members
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_standard_lacks_is_changed() {
        let json = r#"["NaN \\ud83d \ud83d\ude00 é\"", "\ude00\ud83d", NaN, -Infinity, 1e999]"#;
        let standard = r#"["NaN \\ud83d \ud83d\ude00 é\"", "\ufffd\ufffd", null, "-inf", "inf"]"#;
        assert_eq!(standard_json(json).as_deref(), Some(standard));
        assert_eq!(standard_json(standard), None);
    }

    proptest::proptest! {
        #[test]
        fn any_text_can_be_scanned(text in r#"([{}\[\]:," \\é1]|\\ud83d|\\ude00|NaN){1,20}"#) {
            let standard = standard_json(&text).unwrap_or(text.clone());
            proptest::prop_assert_eq!(standard_json(&standard), None);
            for member in members(text.as_bytes(), 0..text.len()) {
                proptest::prop_assert!(text.get(member.value).is_some());
            }
        }
    }
}

//! The normalisation `plain`, for comparing texts: no capitals, accents or punctuation.

use std::sync::OnceLock;

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::characters::fold;
use crate::text::markers::lone_marker_at;

/// What [`PLAIN_BYTES`] has for a byte that leaves nothing.
const DROPPED: u8 = 0;

/// What each byte becomes once the characters beyond ASCII are plain.
const PLAIN_BYTES: [u8; 256] = {
    let mut table = [b' '; 256];
    let mut index = 0;
    while index < table.len() {
        let byte = index as u8;
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            table[index] = byte.to_ascii_lowercase();
        }
        index += 1;
    }
    // So that `don't` is one word, however it was typed.
    table[b'\'' as usize] = DROPPED;
    table
};

const PAGE_CHARS: usize = 64;
/// The plain forms of all characters, worked out a page at a time as they are met.
static PAGES: [OnceLock<Box<[PlainForm]>>; (char::MAX as usize + 1) / PAGE_CHARS] =
    [const { OnceLock::new() }; _];

struct PlainForm {
    text: String,
    /// Whether NFC may join it to, or swap it with, the character before.
    is_unsettled: bool,
}

/// The lines of `text`, each as its plain words with one space between them.
pub(in crate::text) fn plain(text: &str) -> String {
    let mut out = Vec::with_capacity(text.len());
    let mut line_start = 0;
    for line_end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        if line_start > 0 {
            out.push(b'\n');
        }
        let line = &text[line_start..line_end];
        let mut rest_start = 0;
        for offset in memchr::memchr_iter(b'<', line.as_bytes()) {
            if let Some(marker) = lone_marker_at(line, offset) {
                push_words(&line[rest_start..offset], &mut out);
                out.extend_from_slice(marker.as_bytes());
                rest_start = offset + marker.len();
            }
        }
        push_words(&line[rest_start..], &mut out);
        out.pop_if(|last| *last == b' ');
        line_start = line_end + 1;
    }
    String::from_utf8(out).expect("only ASCII bytes were changed")
}

fn push_words(text: &str, out: &mut Vec<u8>) {
    let substituted;
    let mut bytes = text.as_bytes();
    if !text.is_ascii() {
        substituted = with_plain_forms(text);
        bytes = substituted.as_bytes();
    }
    let mut follows_word = out.last().is_some_and(|&last| last > b' ');
    let mut len = out.len();
    out.resize(len + bytes.len(), 0);
    // Every byte is written, and one that is not wanted is then overwritten. That takes no branch.
    let room = out.as_mut_slice();
    for &byte in bytes {
        let plain = PLAIN_BYTES[usize::from(byte)];
        let is_in_word = plain > b' ';
        room[len] = plain;
        len += usize::from(is_in_word | (follows_word & (plain == b' ')));
        follows_word = is_in_word | (follows_word & (plain == DROPPED));
    }
    out.truncate(len);
}

/// `text` with the plain form of each character beyond ASCII.
fn with_plain_forms(mut text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut is_unsettled = false;
    while let Some(c) = text.chars().next() {
        if c.is_ascii() {
            let ascii_length = encoding_rs::Encoding::ascii_valid_up_to(text.as_bytes());
            out.push_str(&text[..ascii_length]);
            text = &text[ascii_length..];
        } else {
            let form = PlainForm::of(c);
            out.push_str(&form.text);
            is_unsettled |= form.is_unsettled;
            text = &text[c.len_utf8()..];
        }
    }
    if is_unsettled && is_nfc_quick(out.chars()) != IsNormalized::Yes {
        return out.nfc().collect();
    }
    out
}

impl PlainForm {
    fn of(c: char) -> &'static Self {
        let page = c as usize / PAGE_CHARS;
        let forms = PAGES[page].get_or_init(|| {
            let codes = page * PAGE_CHARS..(page + 1) * PAGE_CHARS;
            // The surrogates, which are no characters, fill whole pages.
            let chars = codes.filter_map(|code| char::from_u32(code as u32));
            chars.map(Self::work_out).collect()
        });
        &forms[c as usize % PAGE_CHARS]
    }

    fn work_out(c: char) -> Self {
        use GeneralCategory::*;
        let mut parts = String::new();
        for part in fold(c.encode_utf8(&mut [0; 4]), true).nfd() {
            match get_general_category(part) {
                _ if part.is_ascii() => parts.push(part),
                _ if is_accent(part) => {}
                ConnectorPunctuation | DashPunctuation | OpenPunctuation | ClosePunctuation
                | InitialPunctuation | FinalPunctuation | OtherPunctuation | Control | Format
                | SpaceSeparator | LineSeparator | ParagraphSeparator => parts.push(' '),
                MathSymbol | CurrencySymbol | ModifierSymbol | OtherSymbol => {
                    parts.extend([' ', part, ' ']);
                }
                _ => parts.push(without_stroke(part)),
            }
        }
        let text: String = parts.nfc().collect();
        let has_mark = text.chars().any(|c| canonical_combining_class(c) > 0);
        Self {
            is_unsettled: has_mark || is_nfc_quick(text.chars()) != IsNormalized::Yes,
            text,
        }
    }
}

/// The marks that writers may leave out. Those of Indic scripts, Thai and kana spell the word.
fn is_accent(c: char) -> bool {
    let is_in_range = matches!(u32::from(c),
        0x0300..=0x036F | 0x1AB0..=0x1AFF | 0x1DC0..=0x1DFF | 0xFE20..=0xFE2F // Of any alphabet
        | 0x0591..=0x05C7 | 0x0610..=0x06ED // Hebrew and Arabic
    );
    is_in_range && get_general_category(c) == GeneralCategory::NonspacingMark
}

/// Unicode does not take these letters apart.
fn without_stroke(c: char) -> char {
    match c {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ħ' => 'h',
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capitals_accents_and_punctuation_go() {
        for (text, expected) in [
            (" «Café», DON’T—wait… ", "cafe dont wait"),
            ("Cafe\u{301} don't well-known", "cafe dont well known"),
            ("$1.50 or 150€", "1 50 or 150 €"),
            ("Łódź STRAẞE İş ΟΔΌΣ", "lodz strasse is οδοσ"),
            ("ＦＵＬＬ！ﬁne re\u{AD}fund", "full fine refund"),
            ("One.\r\n\n- Two\n", "one\n\ntwo\n"),
            ("<s> A, <unk> <b>c </s>", "<s> a <unk> b c </s>"),
            ("किताब ซื้อ 한국어 ｶﾞ、好。", "किताब ซื้อ 한국어 ガ 好"),
            ("كِتَاب", "كتاب"),
            ("?!", ""),
        ] {
            assert_eq!(plain(text), expected);
        }
    }
}

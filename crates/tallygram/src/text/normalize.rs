//! Rewrites text so that byte classes alone find its tokens. ASCII is only copied; each stretch
//! of other characters takes the Unicode path.

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// What a character is to the `words` tokeniser.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Word,
    Alone,
    Invisible,
}

pub(super) fn class_of(c: char) -> Class {
    use GeneralCategory::*;
    match get_general_category(c) {
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | NonspacingMark | SpacingMark
        | EnclosingMark | DecimalNumber => Class::Word,
        ModifierLetter | OtherLetter if !is_han_or_kana(c) => Class::Word,
        Control | Format | SpaceSeparator | LineSeparator | ParagraphSeparator => Class::Invisible,
        _ => Class::Alone,
    }
}

/// Whether the `words` tokeniser makes a token of this character by itself.
pub(crate) fn stands_alone(c: char) -> bool {
    class_of(c) == Class::Alone
}

/// These scripts put no spaces between words.
fn is_han_or_kana(c: char) -> bool {
    matches!(u32::from(c),
        0x3005..=0x3007 | 0x303B | 0x3040..=0x30FF | 0x31F0..=0x31FF | 0x3400..=0x4DBF | 0x4E00..=0x9FFF
        | 0xF900..=0xFAFF | 0xFF66..=0xFF9F | 0x1AFF0..=0x1B16F | 0x20000..=0x3FFFF)
}

pub(super) fn case_only(text: &str, lower: bool, out: &mut Vec<u8>) {
    if lower {
        rewrite(text, true, false, out, push)
    } else {
        out.extend_from_slice(text.as_bytes())
    }
}

/// Leaves only word characters outside ASCII, and characters that stand between spaces.
pub(super) fn for_words(text: &str, lower: bool, out: &mut Vec<u8>) {
    rewrite(text, lower, true, out, |c, out| match class_of(c) {
        Class::Word => push(c, out),
        Class::Invisible => out.push(b' '),
        Class::Alone => {
            out.push(b' ');
            push(c, out);
            out.push(b' ');
        }
    });
}

/// Turns each run of white space into one space.
pub(super) fn for_chars(text: &str, lower: bool, out: &mut Vec<u8>) {
    for (index, word) in text.split(char::is_whitespace).enumerate() {
        if index > 0 && !(index > 1 && out.last() == Some(&b' ')) {
            out.push(b' ');
        }
        rewrite(word, lower, true, out, push);
    }
}

fn push(c: char, out: &mut Vec<u8>) {
    c.encode_utf8(&mut [0; 4])
        .bytes()
        .for_each(|byte| out.push(byte));
}

#[inline(always)]
fn rewrite(
    mut text: &str,
    lower: bool,
    compose: bool,
    out: &mut Vec<u8>,
    emit: impl Fn(char, &mut Vec<u8>),
) {
    while !text.is_empty() {
        // An accent may belong to the ASCII character before it, but nothing combines with the
        // ASCII character after it, so stretches can be normalised one by one.
        let ascii = encoding_rs::Encoding::ascii_valid_up_to(text.as_bytes());
        let plain = if ascii == text.len() {
            ascii
        } else {
            ascii.saturating_sub(1)
        };
        let bytes = &text.as_bytes()[..plain];
        if lower {
            out.extend(bytes.iter().map(u8::to_ascii_lowercase))
        } else {
            out.extend_from_slice(bytes)
        }
        let end = text
            .bytes()
            .skip(ascii)
            .position(|byte| byte.is_ascii())
            .map_or(text.len(), |length| ascii + length);
        let mut stretch = &text[plain..end];
        text = &text[end..];

        let (composed, lowered): (String, String);
        if compose && is_nfc_quick(stretch.chars()) != IsNormalized::Yes {
            composed = stretch.nfc().collect();
            stretch = &composed;
        }
        // The one letter whose small form depends on its neighbours.
        if lower && stretch.contains('Σ') {
            lowered = stretch.to_lowercase();
            stretch = &lowered;
        }
        for c in stretch.chars() {
            if lower {
                c.to_lowercase().for_each(|c| emit(c, out))
            } else {
                emit(c, out)
            }
        }
    }
}

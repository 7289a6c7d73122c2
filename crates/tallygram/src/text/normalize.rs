//! Rewrites text so that byte classes alone find its tokens. ASCII is only copied; each stretch
//! of other characters takes the Unicode path.

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// What a character is to the `words` tokeniser.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CharClass {
    /// A run of these is a token.
    Word,
    /// Each of these is a token.
    Alone,
    /// These only keep tokens apart.
    Invisible,
}

pub(super) fn class_of(c: char) -> CharClass {
    use GeneralCategory::*;
    match get_general_category(c) {
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | NonspacingMark | SpacingMark
        | EnclosingMark | DecimalNumber => CharClass::Word,
        ModifierLetter | OtherLetter if !is_han_or_kana(c) => CharClass::Word,
        Control | Format | SpaceSeparator | LineSeparator | ParagraphSeparator => {
            CharClass::Invisible
        }
        _ => CharClass::Alone,
    }
}

/// Whether the `words` tokeniser makes a token of this character by itself.
pub(crate) fn stands_alone(c: char) -> bool {
    class_of(c) == CharClass::Alone
}

/// These scripts put no spaces between words.
pub(super) fn is_han_or_kana(c: char) -> bool {
    matches!(u32::from(c),
        0x3005..=0x3007 | 0x303B // Ideographic repetition marks and zero
        | 0x3040..=0x30FF | 0x31F0..=0x31FF // Hiragana and katakana
        | 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF // Ideographs
        | 0xFF66..=0xFF9F // Half-width katakana
        | 0x1AFF0..=0x1B16F // Rare and historic kana
        | 0x20000..=0x3FFFF // The two planes of rare ideographs
    )
}

/// What [`rewrite`] does to a text.
#[derive(Clone, Copy)]
struct Rewriting {
    /// Whether capitals become small letters.
    lower: bool,
    /// Whether accents are composed with their letters, as in Unicode's form NFC.
    compose: bool,
}

/// Changes nothing but perhaps the capitals.
pub(super) fn case_only(text: &str, lower: bool, out: &mut Vec<u8>) {
    if lower {
        let compose = false;
        rewrite(text, Rewriting { lower, compose }, out, push_char);
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

/// Leaves only word characters outside ASCII, and characters that stand between spaces.
pub(super) fn for_words(text: &str, lower: bool, out: &mut Vec<u8>) {
    let compose = true;
    rewrite(text, Rewriting { lower, compose }, out, push_for_words);
}

#[inline(always)]
pub(super) fn push_for_words(c: char, out: &mut Vec<u8>) {
    match class_of(c) {
        CharClass::Word => push_char(c, out),
        CharClass::Invisible => out.push(b' '),
        CharClass::Alone => {
            out.push(b' ');
            push_char(c, out);
            out.push(b' ');
        }
    }
}

/// Turns each run of white space into one space.
pub(super) fn for_chars(text: &str, lower: bool, out: &mut Vec<u8>) {
    let compose = true;
    for (index, word) in text.split(char::is_whitespace).enumerate() {
        // A space before this text's first one belongs to an earlier text, and is no part of its run.
        let continues_run = index > 1 && out.last() == Some(&b' ');
        if index > 0 && !continues_run {
            out.push(b' ');
        }
        rewrite(word, Rewriting { lower, compose }, out, push_char);
    }
}

/// Byte by byte, since for so few that is quicker than a call to copy them.
fn push_char(c: char, out: &mut Vec<u8>) {
    for byte in c.encode_utf8(&mut [0; 4]).bytes() {
        out.push(byte);
    }
}

/// Copies the ASCII of `text` to `out`, and hands each character of the other stretches to `emit`.
#[inline(always)]
fn rewrite(text: &str, rewriting: Rewriting, out: &mut Vec<u8>, emit: impl Fn(char, &mut Vec<u8>)) {
    for_each_stretch(
        text,
        rewriting.lower,
        out,
        #[inline(always)]
        |stretch, out| rewrite_stretch(stretch, rewriting, out, &emit),
    );
}

/// Copies the ASCII of `text` to `out`, perhaps in small letters, and leaves the other stretches to
/// `write_stretch`.
#[inline(always)]
pub(super) fn for_each_stretch(
    mut text: &str,
    lower: bool,
    out: &mut Vec<u8>,
    mut write_stretch: impl FnMut(&str, &mut Vec<u8>),
) {
    while !text.is_empty() {
        // An accent may belong to the ASCII character before it, but nothing combines with the
        // ASCII character after it, so stretches can be normalised one by one.
        let ascii_length = encoding_rs::Encoding::ascii_valid_up_to(text.as_bytes());
        let stretch_start = if ascii_length == text.len() {
            ascii_length
        } else {
            ascii_length.saturating_sub(1)
        };
        let ascii = &text.as_bytes()[..stretch_start];
        if lower {
            out.extend(ascii.iter().map(u8::to_ascii_lowercase));
        } else {
            out.extend_from_slice(ascii);
        }

        let mut after_ascii = text.bytes().skip(ascii_length);
        let stretch_end = match after_ascii.position(|byte| byte.is_ascii()) {
            Some(length) => ascii_length + length,
            None => text.len(),
        };
        write_stretch(&text[stretch_start..stretch_end], out);
        text = &text[stretch_end..];
    }
}

#[inline(always)]
fn rewrite_stretch(
    original: &str,
    rewriting: Rewriting,
    out: &mut Vec<u8>,
    emit: &impl Fn(char, &mut Vec<u8>),
) {
    let mut stretch = original;
    let composed: String;
    if rewriting.compose && is_nfc_quick(stretch.chars()) != IsNormalized::Yes {
        composed = stretch.nfc().collect();
        stretch = &composed;
    }
    // Sigma is the one letter whose small form depends on its neighbours.
    let lowered: String;
    if rewriting.lower && stretch.contains('Σ') {
        lowered = stretch.to_lowercase();
        stretch = &lowered;
    }
    for c in stretch.chars() {
        if rewriting.lower {
            for small in c.to_lowercase() {
                emit(small, out);
            }
        } else {
            emit(c, out);
        }
    }
}

//! What a character becomes in an alphabet.

use std::collections::BTreeSet;

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{compose, is_combining_mark};

use crate::text::fold::fold;

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// The character itself, or the same in the other case.
    Kept(String),
    /// Something plainer, or nothing at all.
    Folded(String),
    /// It parts words, as a space does.
    Space,
    /// The word that has it cannot be spelled.
    Missing,
}

pub(super) fn form_of(c: char, alphabet: &BTreeSet<char>) -> Form {
    if let Some(kept) = in_either_case(c, alphabet) {
        return Form::Kept(kept);
    }
    let plain = fold(c.encode_utf8(&mut [0; 4]), false);
    let parts = plain.chars().map(|part| plainer(part, alphabet));
    match parts.collect::<Option<String>>() {
        Some(folded) => Form::Folded(folded),
        None if is_spoken(c) && plain != "'" => Form::Missing,
        None => Form::Space,
    }
}

/// Letters, numbers and signs of currency, which cannot be left out without a trace.
fn is_spoken(c: char) -> bool {
    c.is_alphanumeric()
        || is_combining_mark(c)
        || get_general_category(c) == GeneralCategory::CurrencySymbol
}

fn in_either_case(c: char, alphabet: &BTreeSet<char>) -> Option<String> {
    let spellings = [
        c.to_string(),
        c.to_lowercase().collect(),
        c.to_uppercase().collect(),
    ];
    let mut spellings = spellings.into_iter();
    spellings.find(|spelling| spelling.chars().all(|part| alphabet.contains(&part)))
}

/// `c` with only those of its accents that the alphabet has.
fn plainer(c: char, alphabet: &BTreeSet<char>) -> Option<String> {
    if let Some(kept) = in_either_case(c, alphabet) {
        return Some(kept);
    }
    let parts: Vec<char> = match stand_in(c) {
        Some(letters) if c.is_uppercase() => letters.to_uppercase().chars().collect(),
        Some(letters) => letters.chars().collect(),
        None => [c].into_iter().nfd().collect(),
    };
    let mut spelled = String::new();
    for part in parts {
        let composed = spelled.chars().last().and_then(|last| compose(last, part));
        if let Some(accented) = composed.filter(|accented| alphabet.contains(accented)) {
            spelled.pop();
            spelled.push(accented);
        } else if let Some(kept) = in_either_case(part, alphabet) {
            spelled += &kept;
        } else if !is_accent(part) {
            return None;
        }
    }
    Some(spelled)
}

/// What is written for a character that Unicode does not take apart.
fn stand_in(c: char) -> Option<&'static str> {
    Some(match c.to_lowercase().next()? {
        'æ' => "ae",
        'œ' => "oe",
        'ß' => "ss",
        'þ' => "th",
        'ð' | 'đ' => "d",
        'ħ' => "h",
        'ı' => "i",
        'ł' => "l",
        'ø' => "o",
        'ς' => "σ",
        '\'' => "’",
        _ => return None,
    })
}

/// The marks that a word can do without: accents, and the points of Hebrew and Arabic.
fn is_accent(c: char) -> bool {
    is_combining_mark(c) && matches!(u32::from(c), 0x0300..=0x036F | 0x0591..=0x06ED)
}

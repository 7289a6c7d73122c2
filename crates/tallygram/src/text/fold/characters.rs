//! The plain form of each character.

use unicode_normalization::char::decompose_compatible;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfkc_quick};

use crate::text::normalize::stands_alone;

pub(super) const NON_JOINER: char = '\u{200C}';
const DOT_ABOVE: char = '\u{307}';

/// `text` in Unicode's form NFKC, with plain punctuation, without invisible characters, and perhaps
/// in small letters.
pub(in crate::text) fn fold(text: &str, lower: bool) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        // In Persian it parts a word from its affixes, where others type a space. Elsewhere it
        // only chooses between the shapes of letters.
        if c == NON_JOINER && folded.ends_with(is_arabic) {
            folded.push(' ');
        } else if c.is_ascii() || is_dropped(c) || plain_punctuation(c).is_some() {
            push_plain(c, lower, &mut folded);
        } else {
            push_decomposed(c, lower, &mut folded);
        }
    }
    if is_nfc_quick(folded.chars()) == IsNormalized::Yes {
        return folded;
    }
    folded.nfc().collect()
}

/// Whether `c` makes `words` see other words than in the same text when it is typed plainly.
pub(crate) fn is_typographic(c: char) -> bool {
    let is_variant = || is_nfkc_quick([c].into_iter()) == IsNormalized::No;
    c == 'İ'
        || is_dropped(c)
        || plain_punctuation(c).is_some()
        || (is_variant() && c.is_alphanumeric())
}

fn push_decomposed(c: char, lower: bool, folded: &mut String) {
    let start = folded.len();
    let mut parts = 0;
    decompose_compatible(c, |part| {
        parts += 1;
        push_plain(part, lower, folded);
    });
    // What a sign such as ™ or ½ spells is no part of the word or number beside it. An accented
    // letter or a kana is a sign of no such kind, and may take further marks.
    if parts > 1 && stands_alone(c) && !c.is_alphabetic() {
        folded.insert(start, ' ');
        folded.push(' ');
    }
}

fn push_plain(c: char, lower: bool, folded: &mut String) {
    if is_dropped(c) {
        return;
    }
    let plain = plain_punctuation(c).unwrap_or(c);
    if !lower {
        folded.push(plain);
        return;
    }
    // A word in capitals does not show which of these it had, so each pair becomes one.
    for small in plain.to_lowercase() {
        match small {
            'ς' => folded.push('σ'),
            'ß' => folded.push_str("ss"),
            'ı' => folded.push('i'),
            DOT_ABOVE if folded.ends_with('i') => {}
            _ => folded.push(small),
        }
    }
}

fn is_arabic(c: char) -> bool {
    matches!(u32::from(c), 0x0600..=0x06FF | 0x0750..=0x077F | 0x0870..=0x08FF)
}

/// Unicode's default ignorable code points, and the tatweel.
fn is_dropped(c: char) -> bool {
    matches!(u32::from(c),
        0x00AD // Soft hyphen
        | 0x034F | 0x200B..=0x200D | 0xFEFF // Joiners, and spaces without width
        | 0x061C | 0x200E..=0x200F | 0x202A..=0x202E // Marks of direction
        | 0x2060..=0x206F // More of both kinds, and invisible operators
        | 0x0640 // The tatweel, which stretches an Arabic word
        | 0x115F..=0x1160 | 0x3164 | 0xFFA0 // Hangul fillers
        | 0x17B4..=0x17B5 // Khmer's unwritten vowels
        | 0x180B..=0x180F | 0xFE00..=0xFE0F // Variation selectors
        | 0xFFF0..=0xFFF8 | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A // Reserved, shorthand and music
        | 0xE0000..=0xE0FFF // Tags, and more variation selectors
    )
}

/// What a plain keyboard has for `c`, where NFKC leaves it or makes something else of it.
fn plain_punctuation(c: char) -> Option<char> {
    Some(match u32::from(c) {
        // Single quotes, primes, the acute accent, apostrophes that count as letters, and the geresh.
        0x2018..=0x201B | 0x2039..=0x203A | 0x275B..=0x275C | 0x2032 | 0x2035 => '\'',
        0x00B4 | 0x1FFD | 0x02B9 | 0x02BB..=0x02BD | 0x05F3 => '\'',
        // Double quotes, guillemets, double primes, corner brackets, and the gershayim.
        0x201C..=0x201F | 0x2E42 | 0x275D..=0x275E | 0x00AB | 0x00BB => '"',
        0x2033 | 0x2036 | 0x02BA | 0x02EE | 0x300C..=0x300F | 0x301D..=0x301F | 0x05F4 => '"',
        // Hyphens, dashes and the minus sign.
        0x2010..=0x2015 | 0x2043 | 0x2212 | 0x2E3A..=0x2E3B | 0x058A | 0x05BE => '-',
        // The slashes of fractions, and the wave dash.
        0x2044 | 0x2215 => '/',
        0x301C => '~',
        // The dots between Tibetan syllables, and what phones leave in the place of a picture.
        0x0F0B..=0x0F0C | 0xFFFC => ' ',
        _ => return None,
    })
}

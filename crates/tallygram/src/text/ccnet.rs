//! The normalisation that CCNet's published models were trained with (Wenzek and others, 2020).

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

pub(super) fn normalize(text: &str) -> String {
    // Python, whose `strip` CCNet uses, also counts these four separators as white space.
    let text = text
        .trim_matches(|c: char| c.is_whitespace() || ('\x1C'..='\x1F').contains(&c))
        .to_lowercase();
    let mut out = String::with_capacity(text.len());
    for c in text.nfd() {
        match get_general_category(c) {
            GeneralCategory::NonspacingMark | GeneralCategory::Control => {}
            GeneralCategory::DecimalNumber => out.push('0'),
            _ => out.push_str(plain_punctuation(c).unwrap_or(c.encode_utf8(&mut [0; 4]))),
        }
    }
    out
}

fn plain_punctuation(c: char) -> Option<&'static str> {
    Some(match u32::from(c) {
        0x2014 => " - ",
        0xFF01 => "!",
        0xAB | 0xBB | 0x201C..=0x201E | 0x300A..=0x300D => "\"",
        0xFF05 => "%",
        0xB4 | 0x2019 => "'",
        0xFF08 => "(",
        0xFF09 => ")",
        0x3001 | 0xFF0C => ",",
        0x2013 | 0x2501 | 0x25BA => "-",
        0x3002 => ".",
        0xFF0E => ". ",
        0x2026 => "...",
        0x2236 | 0xFF1A => ":",
        0xFF1B => ";",
        0x3008 => "<",
        0x3009 => ">",
        0xFF1F => "?",
        0x3010 => "[",
        0x3011 => "]",
        0xFF5E => "~",
        _ => return None,
    })
}

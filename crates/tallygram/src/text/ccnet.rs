//! The normalisation that CCNet's published models were trained with (Wenzek and others, 2020).

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

pub(super) fn normalize(text: &str) -> String {
    let text = text.trim_matches(is_space_to_python).to_lowercase();
    let mut out = String::with_capacity(text.len());
    // Once the text is decomposed, each accent is a nonspacing mark of its own.
    for c in text.nfd() {
        match get_general_category(c) {
            GeneralCategory::NonspacingMark | GeneralCategory::Control => {}
            GeneralCategory::DecimalNumber => out.push('0'),
            _ => match plain_punctuation(c) {
                Some(plain) => out.push_str(plain),
                None => out.push(c),
            },
        }
    }
    out
}

/// Python, whose `strip` CCNet uses, also counts four ASCII separators as white space.
fn is_space_to_python(c: char) -> bool {
    c.is_whitespace() || ('\x1C'..='\x1F').contains(&c)
}

/// What stands for a typographic, full-width or CJK punctuation mark.
fn plain_punctuation(c: char) -> Option<&'static str> {
    Some(match c {
        '—' => " - ",
        '！' => "!",
        '«' | '»' | '“'..='„' | '《'..='」' => "\"",
        '％' => "%",
        '´' | '’' => "'",
        '（' => "(",
        '）' => ")",
        '、' | '，' => ",",
        '–' | '━' | '►' => "-",
        '。' => ".",
        '．' => ". ",
        '…' => "...",
        '∶' | '：' => ":",
        '；' => ";",
        '〈' => "<",
        '〉' => ">",
        '？' => "?",
        '【' => "[",
        '】' => "]",
        '～' => "~",
        _ => return None,
    })
}

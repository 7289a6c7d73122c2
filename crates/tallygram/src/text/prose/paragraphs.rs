//! Which line ends only wrap a sentence.

use super::quotations::{LONGEST_QUOTATION_BYTES, has_open_quotation};
use super::stops::{MOST_ITEM_DIGITS, is_stop, is_wide, split_line};

const SOFT_HYPHEN: char = '\u{AD}';

/// Hands each sentence of `text` to `emit`. None is blank or has a line feed.
pub(in crate::text) fn for_each_sentence(text: &str, mut emit: impl FnMut(&str)) {
    let mut paragraph_start = 0;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        if line.trim_start().is_empty() {
            split_paragraph(&text[paragraph_start..line_start], &mut emit);
            paragraph_start = line_start + line.len();
        }
        line_start += line.len();
    }
    split_paragraph(&text[paragraph_start..], &mut emit);
}

/// Whether a sentence ends between the `earlier` lines of a paragraph and the next, whatever follows.
pub(in crate::text) fn is_sure_break(earlier: &[u8], next_line: &[u8]) -> bool {
    let lines = earlier.trim_ascii_end().rsplit(|&byte| byte == b'\n');
    let mut lines = lines.map(String::from_utf8_lossy);
    let last_line = lines.next().unwrap_or_default();
    let next_line = String::from_utf8_lossy(next_line);
    let last_word = last_line.split_whitespace().next_back().unwrap_or_default();
    let next_word = next_line.split_whitespace().next().unwrap_or_default();
    if !always_parts(last_word, next_word) {
        return false;
    }
    let mut tail = last_line.trim().to_owned();
    // Twice the length allows for the spaces that joining the lines would leave out.
    while tail.len() < 2 * LONGEST_QUOTATION_BYTES
        && let Some(line) = lines.next()
    {
        tail = format!("{} {tail}", line.trim());
    }
    !has_open_quotation(&tail)
}

/// Whether a sentence ends between these words, unless they are in a quotation.
fn always_parts(word: &str, next_word: &str) -> bool {
    // What a stop means before a small letter, or after a number, depends on its sentence's start.
    let starts_plainly = next_word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase());
    if !starts_plainly || !word.starts_with(char::is_alphabetic) {
        return false;
    }
    let mut joined = word.to_owned();
    push_line(next_word, &mut joined);
    let mut covered = 0;
    let mut is_break = false;
    split_line(&joined, &mut |sentence| {
        covered += sentence.len();
        is_break |= covered == word.len();
    });
    is_break
}

fn split_paragraph(paragraph: &str, emit: &mut impl FnMut(&str)) {
    // Lines without any stop are a list, or transcripts, unless they lead up to something.
    let is_prose = paragraph.contains(is_stop) || paragraph.trim_end().ends_with([':', ';', ',']);
    let mut joined = String::new();
    let mut previous = None;
    for line in paragraph.lines() {
        if previous.is_some_and(|previous| !is_prose || starts_anew(previous, line)) {
            split_line(&joined, emit);
            joined.clear();
        }
        push_line(line.trim(), &mut joined);
        previous = Some(line);
    }
    split_line(&joined, emit);
}

/// Appends `line` as if no line end had come before it.
fn push_line(line: &str, joined: &mut String) {
    if joined.ends_with(SOFT_HYPHEN) {
        joined.pop();
    } else if !joined.is_empty() {
        let stem = joined.strip_suffix('-');
        let is_hyphenated = stem.is_some_and(|stem| stem.ends_with(char::is_alphabetic))
            && line.starts_with(char::is_alphabetic);
        let is_unspaced = joined.ends_with(is_wide) && line.starts_with(is_wide);
        if !is_hyphenated && !is_unspaced {
            joined.push(' ');
        }
    }
    joined.push_str(line);
}

/// Whether the layout shows that `line` does not go on with the `previous` one.
fn starts_anew(previous: &str, line: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_indented = indent(line) > indent(previous);
    let is_outdented = indent(line) < indent(previous);
    let previous = previous.trim();
    let line = line.trim();
    let is_closed = previous.ends_with(|c| is_stop(c) || c == ':');
    let first_word = line.trim_start_matches(['"', '“']);
    // A wrapped line may start with a dash or a number by chance.
    let may_start_item = is_closed || is_item(previous) || is_outdented;

    (is_item(line) && may_start_item)
        || (is_indented && is_closed && first_word.starts_with(char::is_uppercase))
        || stands_apart(previous)
        || stands_apart(line)
        || is_headline(previous, first_word)
        || previous.ends_with("</s>")
}

/// Whether `line` starts with a bullet, or with a number as in `1.` or `1)`.
fn is_item(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_number = (1..=MOST_ITEM_DIGITS).contains(&(line.len() - rest.len()));
    let after_bullet = line.strip_prefix(['-', '*', '+', '•', '◦', '‣']);
    let has_bullet = after_bullet.is_some_and(|text| text.starts_with(char::is_whitespace));
    has_bullet || (has_number && (rest.starts_with(". ") || rest.starts_with(") ")))
}

/// Markdown's headings, fences and rows of tables, and the lines that underline a heading.
fn stands_apart(line: &str) -> bool {
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let is_rule = line.len() > 2
        && line
            .trim_start_matches(['-', '=', '~', '*', '_'])
            .is_empty();
    is_heading || is_rule || line.starts_with("```") || line.starts_with("| ")
}

/// Whether `line` is all in capitals, and the `next` one starts with a capital and a small letter.
fn is_headline(line: &str, next: &str) -> bool {
    let rest = next.strip_prefix(char::is_uppercase);
    rest.is_some_and(|rest| rest.starts_with(char::is_lowercase))
        && !line.contains(char::is_lowercase)
        && line.starts_with(char::is_uppercase)
        && !line.ends_with([',', '.'])
}

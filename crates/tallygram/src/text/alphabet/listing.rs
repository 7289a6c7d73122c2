//! The characters of an alphabet, which toolkits list in many shapes.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::input::read_list;
use crate::{Error, ErrorKind, Result};

/// What acoustic models write between words.
const WORD_SEPARATORS: [char; 2] = ['|', '▁'];

/// A longer word is more likely the alphabet itself.
const TITLE_WORD_LETTERS: RangeInclusive<usize> = 3..=15;
const LEAST_LABELS_BELOW_TITLE: usize = 20;

/// The labels that the file lists, in their order.
pub(super) fn read_labels(path: &Path) -> Result<Vec<String>> {
    let lines = read_list(path)?;
    let is_comment = |line: &&String| line.starts_with("# ") || line.starts_with("//");
    let text = lines[lines.iter().take_while(is_comment).count()..].join("\n");
    if let Some(labels) = labels_of_python(&text) {
        return Ok(labels);
    }
    let inside = text.strip_prefix(['{', '[']);
    if !inside.is_some_and(|inside| inside.trim_start().starts_with('"')) || lists_signs(&lines) {
        return Ok(labels_of_lines(&lines));
    }
    let refusal = |problem: &str| Error::in_file(ErrorKind::WrongFormat, path.display(), problem);
    let json = serde_json::from_str(&text)
        .map_err(|cause| refusal(&format!("this is not valid JSON: {cause}")))?;
    labels_of_json(&json).ok_or_else(|| {
        refusal(
            "an alphabet in JSON is a list of characters, or maps each to its number as vocab.json \
             does; if this has one for each language, keep only yours",
        )
    })
}

/// Whether each line is one character, so that a bracket and a quote among them are no JSON.
fn lists_signs(lines: &[String]) -> bool {
    lines.iter().all(|line| line.chars().count() == 1)
}

/// Those of a list as Python prints it.
fn labels_of_python(text: &str) -> Option<Vec<String>> {
    let items = text.strip_prefix("['")?.strip_suffix(']')?;
    let unquoted = |item: &str| {
        let item = item.trim();
        let rest = item.strip_prefix(['\'', '"']).unwrap_or(item);
        rest.strip_suffix(['\'', '"']).unwrap_or(rest).to_owned()
    };
    Some(items.split(", ").map(unquoted).collect())
}

fn labels_of_json(json: &Value) -> Option<Vec<String>> {
    match json {
        Value::Array(labels) => {
            let text = |label: &Value| label.as_str().map(str::to_owned);
            labels.iter().map(text).collect()
        }
        Value::Object(numbers) if numbers.values().all(Value::is_number) => {
            Some(numbers.keys().cloned().collect())
        }
        // pyctcdecode's `alphabet.json`.
        Value::Object(fields) => labels_of_json(fields.get("labels")?),
        _ => None,
    }
}

fn labels_of_lines(lines: &[String]) -> Vec<String> {
    // DeepSpeech's `alphabet.txt` has comments, and writes the sign itself as `\#`.
    let is_comment = |line: &str| line.starts_with("# ") && label_before_number(line).is_none();
    let lines = lines.iter().map(String::as_str);
    let mut lines: Vec<&str> = lines.filter(|line| !is_comment(line)).collect();

    for label_of in [label_before_number, label_after_number] {
        let numbered = lines.iter().filter_map(|line| label_of(line));
        let numbered: Vec<String> = numbered.map(str::to_owned).collect();
        // The line of a table that numbers the space has only the number left.
        if numbered.len() > 1 && numbered.len() + 1 >= lines.len() {
            return numbered;
        }
    }
    if has_title(&lines) {
        lines.remove(0);
    }
    let mut labels = Vec::new();
    for line in lines {
        let has_commas_between = line.matches(',').count() > 1;
        for label in line.split(|c: char| c.is_whitespace() || (c == ',' && has_commas_between)) {
            labels.push(label.replace("\\#", "#"));
        }
    }
    labels
}

/// The label of a line such as `e 4`, in a table of symbols or of counts.
fn label_before_number(line: &str) -> Option<&str> {
    let (label, number) = line.split_once([' ', '\t'])?;
    number.trim().parse::<u64>().is_ok().then_some(label)
}

/// The label of a line such as `4 e`.
fn label_after_number(line: &str) -> Option<&str> {
    let (number, label) = line.split_once([' ', '\t'])?;
    let is_one_label = !label.trim().contains(' ');
    (number.parse::<u64>().is_ok() && is_one_label).then_some(label)
}

/// Whether a line with a word stands above many that each have one character.
fn has_title(lines: &[&str]) -> bool {
    let [first, rest @ ..] = lines else {
        return false;
    };
    let is_word =
        |word: &str| TITLE_WORD_LETTERS.contains(&word.chars().count()) && !is_special(word);
    let is_label = |line: &&str| line.chars().count() == 1 || is_special(line);
    rest.len() >= LEAST_LABELS_BELOW_TITLE
        && first.split(' ').any(is_word)
        && rest.iter().all(is_label)
}

/// The characters of all labels but those that stand for no text.
pub(super) fn characters_of(labels: &[String]) -> BTreeSet<char> {
    // torchaudio's labels start with a dash for CTC's blank, and then the word separator.
    let labels = match labels {
        [blank, separator, rest @ ..] if blank == "-" && separator == "|" => rest,
        all => all,
    };
    let mut characters = BTreeSet::new();
    for label in labels.iter().filter(|label| !is_special(label)) {
        characters.extend(label.nfc());
    }
    characters.retain(|c| !c.is_whitespace() && !c.is_control() && !WORD_SEPARATORS.contains(c));
    characters
}

/// Such as `<pad>` and `[UNK]`.
fn is_special(label: &str) -> bool {
    let is_within = |open, close| label.starts_with(open) && label.ends_with(close);
    label.len() > 2 && (is_within('<', '>') || is_within('[', ']'))
}

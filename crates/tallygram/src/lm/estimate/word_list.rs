//! The words of a vocabulary, which toolkits keep in many shapes: a plain list, a table of counts or
//! symbols, or a pronunciation lexicon.

use hashbrown::HashSet;

use crate::error::{counted, excerpt, some_of};
use crate::lm::options::TrainOptions;
use crate::text::{Case, Losses, Tokenizer};
use crate::{Error, ErrorKind, JobContext, Result};

/// The empty label of a Kaldi or OpenFst symbol table.
const EPSILONS: [&str; 2] = ["<eps>", "<epsilon>"];

/// What starts a comment in CMU's lexicons, and in the vocabularies of its toolkit.
const COMMENT_STARTS: [&str; 2] = [";;;", "## "];

/// In a lexicon, at least this share of what follows the words is spelled as phones are.
const LEAST_SHARE_OF_PHONES: f64 = 0.9;

/// How many words a message quotes.
const MOST_QUOTED: usize = 5;

/// The words of a vocabulary's entries, with their capitals and letters as the model has them.
pub(super) fn listed_words(
    entries: &[String],
    options: &TrainOptions,
    job: &JobContext,
) -> Result<Vec<String>> {
    let mut lines: Vec<&str> = entries.iter().map(|entry| entry.trim_ascii()).collect();
    lines.retain(|line| !line.is_empty() && !is_comment(line));
    if is_json(&lines) {
        let problem = "the vocabulary is JSON; list its words, one on each line";
        return Err(Error::refused(ErrorKind::WrongFormat, problem));
    }

    let mut words = words_of_lines(&lines, job);
    if words.iter().any(|word| EPSILONS.contains(word)) {
        job.note("the vocabulary is a table of symbols; leaving out <eps> and those like #0, which are no words");
        words.retain(|word| !EPSILONS.contains(word) && !is_disambiguation_symbol(word));
    }
    if options.tokenizer.alphabet().is_some() {
        Ok(spelled_words(&words, &options.tokenizer, job))
    } else if options.tokenizer.case() == Case::Lower {
        Ok(words.into_iter().map(str::to_lowercase).collect())
    } else {
        Ok(words.into_iter().map(str::to_owned).collect())
    }
}

/// A decoder that has the list will not find a word that is spelled otherwise, so a note names those.
fn spelled_words(words: &[&str], tokenizer: &Tokenizer, job: &JobContext) -> Vec<String> {
    let mut spelled_words = Vec::new();
    let mut changes = Vec::new();
    for &word in words.iter().filter(|word| !stands_for_sound(word)) {
        let spelled = tokenizer.spelled(word, &mut Losses::default());
        let spelled = spelled.trim();
        if spelled != word {
            changes.push(format!("{} to {}", excerpt(word), excerpt(spelled)));
        }
        spelled_words.extend(fields(spelled).map(str::to_owned));
    }
    if !changes.is_empty() {
        job.note(format!(
            "the alphabet changes {} of the vocabulary: {}; to keep them as listed, give it their characters, in their case",
            counted(changes.len() as u64, "word"),
            some_of(changes, MOST_QUOTED)
        ));
    }
    spelled_words
}

/// Such as `<UNK>`, `[noise]` and `!SIL` in a lexicon, which no text that an alphabet has spelled can have.
fn stands_for_sound(word: &str) -> bool {
    let is_within = |open, close| word.starts_with(open) && word.ends_with(close);
    word.len() > 2 && (is_within('<', '>') || is_within('[', ']') || word.starts_with('!'))
}

fn words_of_lines<'a>(lines: &[&'a str], job: &JobContext) -> Vec<&'a str> {
    // One line shows no pattern.
    if lines.len() > 1 {
        let table = column_of_table(lines, word_before_numbers);
        if let Some(words) = table.or_else(|| column_of_table(lines, word_after_number)) {
            job.note("each line of the vocabulary is a word and a number; taking only the words");
            return words;
        }
        if is_lexicon(lines) {
            job.note("the vocabulary is a lexicon; taking only the first word of each line");
            let first_words = lines.iter().filter_map(|line| fields(line).next());
            return first_words.map(without_variant_number).collect();
        }
        if lines.iter().all(|line| fields(line).count() > 1) {
            job.warn("each line of the vocabulary has several words, and all are taken; if only the first is meant, put a tab after it");
        }
    }
    lines.iter().flat_map(|line| fields(line)).collect()
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace()
}

fn is_number(field: &str) -> bool {
    field.parse::<f64>().is_ok()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `## 5` is a word piece with its number.
fn is_comment(line: &str) -> bool {
    let starts_as_one = COMMENT_STARTS.iter().any(|start| line.starts_with(start));
    starts_as_one && word_before_numbers(line).is_none()
}

/// Whether a bracket comes first, and then a string with more after it.
fn is_json(lines: &[&str]) -> bool {
    let Some(rest) = lines.first().and_then(|line| line.strip_prefix(['{', '['])) else {
        return false;
    };
    let content = match lines.get(1) {
        Some(second) if rest.is_empty() => second,
        _ => rest.trim_ascii_start(),
    };
    content.starts_with('"') && (content.contains("\":") || content.contains("\","))
}

/// The word that `word_of` finds in each line, if it does in all. The first may be a header.
fn column_of_table<'a>(
    lines: &[&'a str],
    word_of: impl Fn(&'a str) -> Option<&'a str>,
) -> Option<Vec<&'a str>> {
    let has_columns = lines[0].contains(['\t', ' ', ',', ';']);
    let has_header = lines.len() > 2 && has_columns && word_of(lines[0]).is_none();
    let rows = &lines[usize::from(has_header)..];
    rows.iter().map(|line| word_of(line)).collect()
}

/// The word of `fox 30`, `fox 0.1 0.7` or `fox,30`.
fn word_before_numbers(line: &str) -> Option<&str> {
    if let Some((word, rest)) = line.split_once(|c: char| c.is_ascii_whitespace()) {
        return fields(rest).all(is_number).then_some(word);
    }
    let (cell, count) = line.rsplit_once([',', ';'])?;
    let unquoted = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    let word = unquoted.unwrap_or(cell);
    (!word.is_empty() && is_digits(count)).then_some(word)
}

/// The word of `30 fox`, as `uniq -c` writes it.
fn word_after_number(line: &str) -> Option<&str> {
    match fields(line).collect::<Vec<_>>()[..] {
        [count, word] if is_digits(count) => Some(word),
        _ => None,
    }
}

/// Whether each line has a word and then something else: after a tab, or spelled as phones are, or
/// from a set that is much smaller than that of the words.
fn is_lexicon(lines: &[&str]) -> bool {
    if !lines.iter().all(|line| fields(line).count() > 1) {
        return false;
    }
    let has_tab_after_word = |line: &&str| {
        let mut blanks = line.bytes().filter(u8::is_ascii_whitespace);
        blanks.next() == Some(b'\t')
    };
    if lines.iter().all(has_tab_after_word) {
        return true;
    }
    let later: Vec<&str> = lines.iter().flat_map(|line| fields(line).skip(1)).collect();
    let phones = later.iter().filter(|field| could_be_phone(field)).count();
    let distinct: HashSet<&str> = later.iter().copied().collect();
    let has_few_symbols = later.len() >= 2 * lines.len() && 2 * distinct.len() < lines.len();
    has_few_symbols || phones as f64 >= LEAST_SHARE_OF_PHONES * later.len() as f64
}

/// Such as `AH0`, `SIL`, `N_E`, `tʃ` or a letter, or the probability of a pronunciation.
fn could_be_phone(field: &str) -> bool {
    let without_position = field.split('_').next().unwrap_or_default();
    let name = without_position.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_in_capitals = name.bytes().all(|byte| byte.is_ascii_uppercase());
    let most_letters = if is_in_capitals { 3 } else { 2 };
    name.chars().count() <= most_letters || is_number(field)
}

/// A lexicon may list a word's second pronunciation under `word(2)`.
fn without_variant_number(entry: &str) -> &str {
    match entry
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
    {
        Some((word, number)) if !word.is_empty() && is_digits(number) => word,
        _ => entry,
    }
}

/// Kaldi's `#0`, `#1` and so on.
fn is_disambiguation_symbol(word: &str) -> bool {
    word.strip_prefix('#').is_some_and(is_digits)
}

//! The results of `suggest` and `audit`, for people.

use std::io::{self, Write};

use tallygram::labelling::{Audit, Reason, RowLabels, Suggestion};

use super::console::Console;
use super::numbers::percent;
use super::table::{TextTable, write_facts};

/// How many characters of a text a table shows.
const TEXT_CHARS: usize = 80;

/// How many labels, or pairs of them, the notes name.
const LABELS_NOTED: usize = 5;

pub fn rows(count: u64) -> String {
    let noun = if count == 1 { "row" } else { "rows" };
    format!("{count} {noun}")
}

/// The start of a text, on one line.
pub fn shortened(text: &str, most_chars: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// What to call each of some rows: by its number, and by its file too if they are from several,
/// or if the command `has_several_inputs`.
pub fn row_names<'a>(
    places: impl Iterator<Item = (&'a str, u64)> + Clone,
    has_several_inputs: bool,
) -> Vec<String> {
    let first_file = places.clone().next().map(|(file, _)| file);
    let has_one_file = places.clone().all(|(file, _)| Some(file) == first_file);
    let name = |(file, row): (&str, u64)| {
        if has_one_file && !has_several_inputs {
            row.to_string()
        } else {
            format!("{file}:{row}")
        }
    };
    places.map(name).collect()
}

fn shown_guess(guess: Option<&RowLabels>) -> String {
    guess.map_or("-".to_owned(), RowLabels::to_string)
}

pub fn write_suggestions(
    out: &mut dyn Write,
    chosen: &[Suggestion],
    has_several_inputs: bool,
) -> io::Result<()> {
    let header = ["row", "suggested", "text"];
    let mut table = TextTable::new(header.len());
    table.add_row(header);
    let names = row_names(
        chosen.iter().map(|row| (row.file.as_str(), row.row)),
        has_several_inputs,
    );
    for (name, row) in names.into_iter().zip(chosen) {
        let guess = shown_guess(row.suggested_label.as_ref());
        table.add_row([name, guess, shortened(&row.text, TEXT_CHARS)]);
    }
    table.write(out)
}

pub fn audit_facts(audit: &Audit) -> Vec<(&'static str, String)> {
    let mut facts = vec![
        ("labelled rows", audit.labelled_rows.to_string()),
        ("worth a look", audit.doubted_rows.to_string()),
    ];
    if !audit.conflicts.is_empty() {
        let texts = audit.conflicts.len();
        facts.push(("texts with different labels", texts.to_string()));
    }
    if audit.unjudged_rows > 0 {
        facts.push(("cannot be judged", audit.unjudged_rows.to_string()));
    }
    facts
}

pub fn write_audit(
    out: &mut dyn Write,
    audit: &Audit,
    most_rows: usize,
    has_several_inputs: bool,
) -> io::Result<()> {
    let shown = &audit.rows[..audit.rows.len().min(most_rows)];
    if !shown.is_empty() {
        let header = ["row", "label", "probability", "suggested", "reason", "text"];
        let mut table = TextTable::new(header.len());
        table.add_row(header);
        let names = row_names(
            audit.rows.iter().map(|row| (row.file.as_str(), row.row)),
            has_several_inputs,
        );
        for (name, row) in names.into_iter().zip(shown) {
            let mut guess = shown_guess(row.suggested_label.as_ref());
            if !row.words.is_empty() {
                guess += &format!(" ({})", row.words.join(", "));
            }
            table.add_row([
                name,
                row.label.to_string(),
                percent(row.label_probability),
                guess,
                row.reason.to_string(),
                shortened(&row.text, TEXT_CHARS),
            ]);
        }
        table.write(out)?;
        writeln!(out)?;
    }
    write_facts(out, &audit_facts(audit))
}

/// Tells of what concerns whole labels, and not single rows.
pub fn note_label_findings(audit: &Audit, console: &Console) {
    let pairs = audit.confused_labels.iter().map(|pair| {
        let [first, second] = &pair.labels;
        let all = rows(pair.rows);
        format!("{first:?} and {second:?} ({} of {all})", pair.confused_rows)
    });
    note_some(
        "these labels are confused so often that they may be one",
        pairs,
        console,
    );

    let (lone, rare): (Vec<_>, Vec<_>) = audit.rare_labels.iter().partition(|rare| rare.texts == 1);
    let is_misspelt = |label: &String| {
        let mut misspelt = audit
            .rows
            .iter()
            .filter(|row| row.reason == Reason::Spelling);
        misspelt.any(|row| row.label.as_slice().contains(label))
    };
    let lone: Vec<_> = lone
        .into_iter()
        .filter(|rare| !is_misspelt(&rare.label))
        .collect();
    let lone = lone.iter().map(|rare| format!("{:?}", rare.label));
    note_some(
        "these labels have only one text, which cannot be judged",
        lone,
        console,
    );
    let rare = rare
        .iter()
        .map(|rare| format!("{:?} ({})", rare.label, rare.texts));
    note_some(
        "these labels have too few different texts to learn from",
        rare,
        console,
    );
}

fn note_some(finding: &str, items: impl ExactSizeIterator<Item = String>, console: &Console) {
    let unnamed = items.len().saturating_sub(LABELS_NOTED);
    let named = items.take(LABELS_NOTED).collect::<Vec<_>>().join(", ");
    if unnamed > 0 {
        console.note(&format!(
            "{finding}: {named} and {unnamed} more, which --report lists"
        ));
    } else if !named.is_empty() {
        console.note(&format!("{finding}: {named}"));
    }
}

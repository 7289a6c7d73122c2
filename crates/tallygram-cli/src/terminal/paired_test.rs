//! The comparison of two classifiers as people read it.

use std::io::{self, Write};

use tallygram::evaluate::{LabelChange, PairedTest};

use super::numbers::{percent, significant};
use super::table::{TextTable, write_facts};

/// A difference whose p-value is below this is called more than chance.
const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// How many labels, and how many rows, are listed for the gains and again for the losses.
const EXCERPT_ROWS: usize = 5;

/// How many characters of a row's text are shown.
const TEXT_CHARS: usize = 60;

pub fn write_paired_test(out: &mut dyn Write, test: &PairedTest) -> io::Result<()> {
    writeln!(out, "\nAgainst the other model:")?;
    write_facts(out, &paired_figures(test))?;
    if test.rows.is_empty() {
        return Ok(());
    }
    write_labels(out, test)?;
    write_rows(out, test)
}

/// Each with its name.
pub fn paired_figures(test: &PairedTest) -> Vec<(&'static str, String)> {
    let verdict = if test.p_value >= SIGNIFICANCE_LEVEL {
        "the difference may be chance"
    } else if test.only_this_right > test.only_other_right {
        "this model is better"
    } else {
        "the other model is better"
    };
    let p_value = significant(test.p_value);
    vec![
        ("its accuracy", percent(test.accuracy)),
        ("only this right", test.only_this_right.to_string()),
        ("only the other right", test.only_other_right.to_string()),
        (
            "p-value",
            format!("{p_value} (McNemar's exact test): {verdict}"),
        ),
    ]
}

/// The labels that a row has or gets.
pub fn labels_cell(labels: &[String]) -> String {
    if labels.is_empty() {
        "(none)".into()
    } else {
        labels.join(", ")
    }
}

fn write_labels(out: &mut dyn Write, test: &PairedTest) -> io::Result<()> {
    let (gainers, rest) = test.labels.split_at(test.labels.len().min(EXCERPT_ROWS));
    let losers = &rest[rest.len().saturating_sub(EXCERPT_ROWS)..];
    let mut table = TextTable::new(1);
    table.add_row(["label", "gained", "lost", "net"]);
    for change in gainers.iter().chain(losers) {
        table.add_row(label_row(change));
    }
    writeln!(
        out,
        "\nThe labels that gained and lost the most rows (--json has all):"
    )?;
    table.write(out)
}

fn label_row(change: &LabelChange) -> [String; 4] {
    [
        change.label.clone(),
        change.only_this_right.to_string(),
        change.only_other_right.to_string(),
        format!("{:+}", change.net_gain()),
    ]
}

fn write_rows(out: &mut dyn Write, test: &PairedTest) -> io::Result<()> {
    let mut table = TextTable::new(5);
    table.add_row(["", "truth", "this", "other", "text"]);
    for (outcome, is_gain) in [("lost", false), ("gained", true)] {
        let rows = test.rows.iter().filter(|row| row.this_is_right == is_gain);
        for row in rows.take(EXCERPT_ROWS) {
            let mut text: String = row.text.chars().take(TEXT_CHARS).collect();
            if text.len() < row.text.len() {
                text.push('…');
            }
            let [truth, this, other] =
                [&row.truth, &row.this, &row.other].map(|labels| labels_cell(labels));
            table.add_row([outcome.to_owned(), truth, this, other, text]);
        }
    }
    writeln!(out, "\nThe first rows that changed (--json has all):")?;
    table.write(out)
}

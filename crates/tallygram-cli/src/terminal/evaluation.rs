//! An evaluation as people read it.

use std::io::{self, Write};

use tallygram::evaluate::{Averages, Confusion, Evaluation, LabelFigures};

use crate::terminal::table::{percent, write_facts, write_table};

/// With more labels than this, only the worst are listed.
const MOST_LABELS: usize = 25;
/// With more labels than this, the commonest mistakes stand in for the matrix.
const MOST_COLUMNS: usize = 12;
const EXCERPT: usize = 10;

/// The headline figures, each with its name.
pub fn summary(evaluation: &Evaluation) -> Vec<(&'static str, String)> {
    let [low, high] = evaluation.accuracy_interval.map(percent);
    let (exact, commonest) = if evaluation.confusion.is_some() {
        ("", "label")
    } else {
        (" of label sets exactly right", "set")
    };
    let mut facts = vec![
        ("documents", evaluation.documents.to_string()),
        (
            "accuracy",
            format!(
                "{}{exact} (95% interval {low} to {high})",
                percent(evaluation.accuracy)
            ),
        ),
        (
            "baseline",
            format!(
                "{} (always the commonest {commonest})",
                percent(evaluation.baseline)
            ),
        ),
    ];
    if !evaluation.folds.is_empty() {
        let [low, high] = [f64::min, f64::max].map(|pick| {
            percent(
                evaluation
                    .folds
                    .iter()
                    .copied()
                    .fold(evaluation.folds[0], pick),
            )
        });
        facts.push((
            "folds",
            format!(
                "{}, with accuracies from {low} to {high}",
                evaluation.folds.len()
            ),
        ));
    }
    facts.extend(
        evaluation
            .calibration_error
            .map(|error| ("calibration error", format!("{error:.3}"))),
    );
    facts
}

pub fn describe(evaluation: &Evaluation, out: &mut dyn Write) -> io::Result<()> {
    write_facts(out, &summary(evaluation))?;
    writeln!(out)?;
    write_labels(evaluation, out)?;
    match &evaluation.confusion {
        Some(confusion) if confusion.labels().len() <= MOST_COLUMNS => write_matrix(confusion, out),
        Some(confusion) => write_mistakes(confusion, out),
        None => Ok(()),
    }
}

fn write_labels(evaluation: &Evaluation, out: &mut dyn Write) -> io::Result<()> {
    let mut shown: Vec<&LabelFigures> = evaluation.labels.iter().collect();
    if shown.len() > MOST_LABELS {
        writeln!(
            out,
            "The {EXCERPT} worst of {} labels (--json has all):",
            shown.len()
        )?;
        shown.sort_by(|a, b| a.f1.total_cmp(&b.f1).then(b.support.cmp(&a.support)));
        shown.truncate(EXCERPT);
    }
    let row = |name: &str, figures: [f64; 3], counts: &[u64]| -> Vec<String> {
        let figures = figures.map(|figure| format!("{figure:.4}"));
        [name.to_owned()]
            .into_iter()
            .chain(figures)
            .chain(counts.iter().map(u64::to_string))
            .collect()
    };
    let mut rows = vec![
        [
            "label",
            "precision",
            "recall",
            "f1",
            "support",
            "tp",
            "fp",
            "fn",
            "tn",
        ]
        .map(String::from)
        .to_vec(),
    ];
    rows.extend(shown.iter().map(|label| {
        let counts = [
            label.support,
            label.true_positives,
            label.false_positives,
            label.false_negatives,
            label.true_negatives,
        ];
        row(
            &label.label,
            [label.precision, label.recall, label.f1],
            &counts,
        )
    }));
    let average =
        |name, figures: Averages| row(name, [figures.precision, figures.recall, figures.f1], &[]);
    rows.extend([
        Vec::new(),
        average("micro average", evaluation.micro),
        average("macro average", evaluation.macro_),
    ]);
    write_table(out, 1, &rows)
}

fn write_matrix(confusion: &Confusion, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "\nConfusion matrix (rows are the truth, columns the prediction):"
    )?;
    let labels = confusion.labels();
    let mut rows = vec![
        [String::new()]
            .iter()
            .chain(labels)
            .cloned()
            .collect::<Vec<_>>(),
    ];
    for (truth, label) in labels.iter().enumerate() {
        let counts =
            (0..labels.len()).map(|predicted| confusion.count(truth, predicted).to_string());
        rows.push([label.clone()].into_iter().chain(counts).collect());
    }
    write_table(out, 1, &rows)
}

fn write_mistakes(confusion: &Confusion, out: &mut dyn Write) -> io::Result<()> {
    let (labels, mistakes) = (confusion.labels(), confusion.mistakes());
    if mistakes.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "\nThe most confused pairs (--json has the whole matrix):"
    )?;
    let mut rows = vec![["truth", "taken for", "rows"].map(String::from).to_vec()];
    let row = |&(truth, predicted, count): &(usize, usize, u64)| {
        vec![
            labels[truth].clone(),
            labels[predicted].clone(),
            count.to_string(),
        ]
    };
    rows.extend(mistakes.iter().take(EXCERPT).map(row));
    write_table(out, 2, &rows)
}

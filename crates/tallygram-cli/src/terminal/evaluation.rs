//! An evaluation as people read it.

use std::io::{self, Write};

use tallygram::evaluate::{Averages, Confusion, Evaluation, LabelFigures, NewTexts};

use super::numbers::percent;
use super::table::{TextTable, write_facts};

/// With more labels than this, only the worst are listed.
const MOST_LABELS: usize = 25;

/// With more labels than this, the commonest mistakes stand in for the matrix.
const MOST_MATRIX_LABELS: usize = 12;

/// How many of the worst labels, or of the commonest mistakes, are listed then.
const EXCERPT_ROWS: usize = 10;

pub fn write_evaluation(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    write_facts(out, &headline_figures(evaluation))?;
    writeln!(out)?;
    write_labels(out, evaluation)?;
    match &evaluation.confusion {
        Some(confusion) if confusion.labels().len() <= MOST_MATRIX_LABELS => {
            write_matrix(out, confusion)
        }
        Some(confusion) => write_mistakes(out, confusion),
        None => Ok(()),
    }
}

/// Each with its name.
pub fn headline_figures(evaluation: &Evaluation) -> Vec<(&'static str, String)> {
    // Only single labels have a confusion matrix.
    let is_multi_label = evaluation.confusion.is_none();
    let of_what = if is_multi_label {
        " of label sets exactly right"
    } else {
        ""
    };
    let answer = if is_multi_label { "set" } else { "label" };

    let accuracy = percent(evaluation.accuracy);
    let [low, high] = evaluation.accuracy_interval.map(percent);
    let baseline = percent(evaluation.baseline);
    let mut figures = vec![
        ("documents", evaluation.documents.to_string()),
        (
            "accuracy",
            format!("{accuracy}{of_what} (95% interval {low} to {high})"),
        ),
    ];
    if let Some(new_texts) = evaluation.new_texts
        && new_texts.documents < evaluation.documents
    {
        figures.push(("on new texts", describe_new_texts(new_texts)));
    }
    figures.push((
        "baseline",
        format!("{baseline} (always the commonest {answer})"),
    ));
    if evaluation.answered < 1.0 {
        let answered = percent(evaluation.answered);
        let right = percent(evaluation.accuracy_when_answered);
        figures.push((
            "answered",
            format!("{answered}, with an accuracy of {right} on those"),
        ));
    }
    if !evaluation.folds.is_empty() {
        figures.push(("folds", describe_folds(&evaluation.folds)));
    }
    if let Some(error) = evaluation.calibration_error {
        figures.push(("calibration error", format!("{error:.3}")));
    }
    if let Some(error) = evaluation.calibration_error_of_labels {
        figures.push(("of the labels given", format!("{error:.3}")));
    }
    figures
}

fn describe_new_texts(new_texts: NewTexts) -> String {
    let Some(accuracy) = new_texts.accuracy.map(percent) else {
        return "unknown (nearly all rows are twins of one another)".into();
    };
    if new_texts.is_from_second_run {
        format!("{accuracy} (in a second run, which kept near copies in one fold)")
    } else {
        let rows = new_texts.documents;
        format!("{accuracy} (the {rows} rows with no near copy among their training rows)")
    }
}

fn describe_folds(accuracies: &[f64]) -> String {
    let folds = accuracies.len();
    let lowest = percent(accuracies.iter().copied().fold(accuracies[0], f64::min));
    let highest = percent(accuracies.iter().copied().fold(accuracies[0], f64::max));
    format!("{folds}, with accuracies from {lowest} to {highest}")
}

/// By F1, and among equals the label with more rows first.
pub fn labels_worst_first(evaluation: &Evaluation) -> Vec<&LabelFigures> {
    let mut labels: Vec<_> = evaluation.labels.iter().collect();
    labels.sort_by(|a, b| a.f1.total_cmp(&b.f1).then(b.support.cmp(&a.support)));
    labels
}

fn write_labels(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    let mut table = TextTable::new(1);
    table.add_row([
        "label",
        "precision",
        "recall",
        "f1",
        "support",
        "tp",
        "fp",
        "fn",
        "tn",
    ]);
    let labels = evaluation.labels.len();
    if labels > MOST_LABELS {
        writeln!(
            out,
            "The {EXCERPT_ROWS} worst of {labels} labels (--json has all):"
        )?;
        for label in &labels_worst_first(evaluation)[..EXCERPT_ROWS] {
            table.add_row(label_row(label));
        }
    } else {
        for label in &evaluation.labels {
            table.add_row(label_row(label));
        }
    }
    table.add_blank_row();
    table.add_row(average_row("micro average", evaluation.micro));
    table.add_row(average_row("macro average", evaluation.macro_));
    table.write(out)
}

fn label_row(label: &LabelFigures) -> [String; 9] {
    [
        label.label.clone(),
        format!("{:.4}", label.precision),
        format!("{:.4}", label.recall),
        format!("{:.4}", label.f1),
        label.support.to_string(),
        label.true_positives.to_string(),
        label.false_positives.to_string(),
        label.false_negatives.to_string(),
        label.true_negatives.to_string(),
    ]
}

fn average_row(name: &str, averages: Averages) -> [String; 4] {
    [
        name.to_owned(),
        format!("{:.4}", averages.precision),
        format!("{:.4}", averages.recall),
        format!("{:.4}", averages.f1),
    ]
}

fn write_matrix(out: &mut dyn Write, confusion: &Confusion) -> io::Result<()> {
    let labels = confusion.labels();
    let mut header = vec![String::new()];
    header.extend_from_slice(labels);
    let mut table = TextTable::new(1);
    table.add_row(header);
    for (truth, label) in labels.iter().enumerate() {
        let mut row = vec![label.clone()];
        for predicted in 0..labels.len() {
            row.push(confusion.count(truth, predicted).to_string());
        }
        table.add_row(row);
    }
    writeln!(
        out,
        "\nConfusion matrix (rows are the truth, columns the prediction):"
    )?;
    table.write(out)
}

fn write_mistakes(out: &mut dyn Write, confusion: &Confusion) -> io::Result<()> {
    let mistakes = confusion.mistakes();
    if mistakes.is_empty() {
        return Ok(());
    }
    let labels = confusion.labels();
    let mut table = TextTable::new(2);
    table.add_row(["truth", "taken for", "rows"]);
    for &(truth, predicted, count) in mistakes.iter().take(EXCERPT_ROWS) {
        table.add_row([&labels[truth], &labels[predicted], &count.to_string()]);
    }
    writeln!(
        out,
        "\nThe most confused pairs (--json has the whole matrix):"
    )?;
    table.write(out)
}

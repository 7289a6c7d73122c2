//! A confusion matrix as a picture.

use askama::Template;
use tallygram::evaluate::{Confusion, Evaluation};
use unicode_width::UnicodeWidthStr;

use crate::terminal::console::printable;

/// With more labels than this, only those with the most mistakes are drawn.
const MOST_LABELS: usize = 40;
const LONGEST_NAME: usize = 24;

struct Cell {
    x: usize,
    y: usize,
    count: u64,
    /// From 0 to 1.
    shade: f64,
    is_right: bool,
    title: String,
}

#[derive(Template)]
#[template(path = "heat_map.html")]
pub struct HeatMap {
    /// Each label's place along both axes, its shortened name and its whole one.
    names: Vec<(usize, String, String)>,
    of: usize,
    cells: Vec<Cell>,
    /// The room for the names, the side of a cell, and that of the picture.
    margin: usize,
    step: usize,
    side: usize,
}

impl HeatMap {
    pub fn new(evaluation: &Evaluation, confusion: &Confusion) -> Self {
        let labels = &evaluation.labels;
        let mut shown: Vec<usize> = (0..labels.len()).collect();
        if shown.len() > MOST_LABELS {
            // Whole pairs, or the mistakes themselves would fall outside the picture.
            let confused = confusion
                .mistakes()
                .into_iter()
                .flat_map(|(truth, predicted, _)| [truth, predicted]);
            shown = confused.chain(shown).fold(Vec::new(), |mut shown, label| {
                shown.extend(
                    (shown.len() < MOST_LABELS && !shown.contains(&label)).then_some(label),
                );
                shown
            });
        }
        let short = |label: usize| {
            let name = printable(&labels[label].label);
            if name.chars().count() > LONGEST_NAME {
                name.chars().take(LONGEST_NAME - 1).chain(['…']).collect()
            } else {
                name.into_owned()
            }
        };
        let margin = 20
            + 7 * shown
                .iter()
                .map(|&label| short(label).width())
                .max()
                .unwrap_or(0);
        let step = (640 / shown.len().max(1)).clamp(20, 64);
        let places = || (margin..).step_by(step).zip(shown.iter().copied());
        let cell = |(y, truth): (usize, usize), (x, predicted): (usize, usize)| {
            let count = confusion.count(truth, predicted);
            let [truth_name, predicted_name] =
                [truth, predicted].map(|label| printable(&labels[label].label));
            let shade =
                (100.0 * (count as f64 / labels[truth].support as f64).sqrt()).round() / 100.0;
            (count > 0).then(|| Cell {
                x,
                y,
                count,
                shade,
                is_right: truth == predicted,
                title: format!("{truth_name} taken for {predicted_name}: {count}"),
            })
        };
        Self {
            names: places()
                .map(|(place, label)| {
                    (
                        place + step / 2,
                        short(label),
                        printable(&labels[label].label).into_owned(),
                    )
                })
                .collect(),
            of: labels.len(),
            cells: places()
                .flat_map(|row| places().filter_map(move |column| cell(row, column)))
                .collect(),
            margin,
            step,
            side: margin + step * shown.len() + 1,
        }
    }
}

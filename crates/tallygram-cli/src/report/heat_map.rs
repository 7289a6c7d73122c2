//! A confusion matrix as a picture. All lengths are in pixels.

use askama::Template;
use tallygram::evaluate::{Confusion, LabelFigures};
use unicode_width::UnicodeWidthStr;

use crate::terminal::printable;

/// With more labels than this, only those with the most mistakes are drawn.
const MOST_LABELS: usize = 40;

/// A name with more characters is cut.
const LONGEST_NAME: usize = 24;

const CHARACTER_WIDTH: usize = 7;
const NAME_PADDING: usize = 20;

/// The side that the matrix has if its cells are then neither too small nor too large.
const PREFERRED_SIDE: usize = 640;
const SMALLEST_CELL: usize = 20;
const LARGEST_CELL: usize = 64;

/// A label's name, which stands beside its row and above its column.
struct Heading {
    /// The middle of that row, and of that column.
    centre: usize,
    short_name: String,
    whole_name: String,
}

struct Cell {
    x: usize,
    y: usize,
    count: u64,
    /// From 0 to 1.
    shade: f64,
    is_right: bool,
    tooltip: String,
}

#[derive(Template)]
#[template(path = "heat_map.html")]
pub(super) struct HeatMap {
    headings: Vec<Heading>,
    /// How many labels there are, drawn or not.
    all_labels: usize,
    /// Those whose count is not zero.
    cells: Vec<Cell>,
    /// The room for the headings.
    margin: usize,
    cell_side: usize,
    /// That of the whole picture.
    side: usize,
}

impl HeatMap {
    pub fn new(labels: &[LabelFigures], confusion: &Confusion) -> Self {
        let drawn = labels_to_draw(labels.len(), confusion);
        let name_widths = drawn
            .iter()
            .map(|&label| short_name(&labels[label]).width());
        let margin = NAME_PADDING + CHARACTER_WIDTH * name_widths.max().unwrap_or(0);
        let cell_side = (PREFERRED_SIDE / drawn.len().max(1)).clamp(SMALLEST_CELL, LARGEST_CELL);

        let mut headings = Vec::new();
        let mut cells = Vec::new();
        for (row, &truth) in drawn.iter().enumerate() {
            let y = margin + row * cell_side;
            let true_name = printable(&labels[truth].label);
            headings.push(Heading {
                centre: y + cell_side / 2,
                short_name: short_name(&labels[truth]),
                whole_name: true_name.to_string(),
            });
            for (column, &predicted) in drawn.iter().enumerate() {
                let count = confusion.count(truth, predicted);
                if count == 0 {
                    continue;
                }
                let predicted_name = printable(&labels[predicted].label);
                cells.push(Cell {
                    x: margin + column * cell_side,
                    y,
                    count,
                    shade: shade(count, labels[truth].support),
                    is_right: truth == predicted,
                    tooltip: format!("{true_name} taken for {predicted_name}: {count}"),
                });
            }
        }
        // One pixel more leaves room for the frame's line.
        let side = margin + cell_side * drawn.len() + 1;
        Self {
            headings,
            all_labels: labels.len(),
            cells,
            margin,
            cell_side,
            side,
        }
    }
}

fn labels_to_draw(all_labels: usize, confusion: &Confusion) -> Vec<usize> {
    if all_labels <= MOST_LABELS {
        return (0..all_labels).collect();
    }
    // Labels are taken in pairs, or the mistakes themselves would fall outside the picture.
    let mistakes = confusion.mistakes().into_iter();
    let confused = mistakes.flat_map(|(truth, predicted, _)| [truth, predicted]);
    let mut drawn = Vec::new();
    for label in confused.chain(0..all_labels) {
        if drawn.len() < MOST_LABELS && !drawn.contains(&label) {
            drawn.push(label);
        }
    }
    drawn
}

fn short_name(label: &LabelFigures) -> String {
    let name = printable(&label.label);
    if name.chars().count() > LONGEST_NAME {
        name.chars().take(LONGEST_NAME - 1).chain(['…']).collect()
    } else {
        name.into_owned()
    }
}

/// The square root of a cell's share of its row, so that small shares are visible, to two decimals.
fn shade(count: u64, row_total: u64) -> f64 {
    let share = count as f64 / row_total as f64;
    (100.0 * share.sqrt()).round() / 100.0
}

//! The part of `eval`'s page that compares two classifiers.

use askama::Template;
use tallygram::evaluate::{ChangedRow, PairedTest};

use crate::terminal::paired_test::{labels_cell, paired_figures};
use crate::terminal::printable;

/// How many of the rows that were lost are shown, and of those that were gained.
const MOST_ROWS: usize = 100;

#[derive(Template)]
#[template(path = "paired_test.html")]
pub struct PairedTestSection<'a> {
    test: &'a PairedTest,
    facts: Vec<(&'static str, String)>,
    row_lists: [RowList<'a>; 2],
}

struct RowList<'a> {
    heading: &'static str,
    shown: Vec<&'a ChangedRow>,
    all: usize,
}

impl<'a> PairedTestSection<'a> {
    pub fn new(test: &'a PairedTest) -> Self {
        let list = |heading, is_gain| {
            let rows = test
                .rows
                .iter()
                .filter(move |row| row.this_is_right == is_gain);
            RowList {
                heading,
                all: rows.clone().count(),
                shown: rows.take(MOST_ROWS).collect(),
            }
        };
        Self {
            test,
            facts: paired_figures(test),
            row_lists: [
                list("Rows that only the other model gets right", false),
                list("Rows that only this model gets right", true),
            ],
        }
    }
}

// The template calls what follows.

fn listed(labels: &[String]) -> String {
    printable(&labels_cell(labels)).into_owned()
}

fn on_one_line(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    printable(&words.join(" ")).into_owned()
}

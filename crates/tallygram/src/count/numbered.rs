//! Notices a text that is really a table, with a count or a row's number on every line.

use std::ops::AddAssign;

use crate::Setting;
use crate::input::Rows;

/// How many rows of each block are looked at.
const ROWS_PER_BLOCK: usize = 8;

/// How many of the lines that were looked at have words and then a number, or the reverse.
#[derive(Clone, Copy, Default)]
pub(super) struct NumberedLines {
    lines: u64,
    number_last: u64,
    number_first: u64,
}

impl NumberedLines {
    pub fn of(rows: &Rows) -> Self {
        let mut tally = Self::default();
        for (row, text) in rows.texts().enumerate().take(ROWS_PER_BLOCK) {
            let has_words = text.contains(char::is_alphabetic);
            let mut fields = text.split_ascii_whitespace();
            let number_first = fields.next().is_some_and(is_number);
            let number_last = fields.next_back().is_some_and(is_number);
            let may_be_header = rows.place(row).number() == 1 && !number_first && !number_last;
            if has_words && !may_be_header {
                tally.lines += 1;
                tally.number_last += u64::from(number_last);
                tally.number_first += u64::from(number_first);
            }
        }
        tally
    }

    /// What to tell the user of the text called `name`, if all its lines have a number.
    pub fn warning(self, name: &str) -> Option<String> {
        let flag = Setting::Counts;
        let (place, remedy) = if self.lines < 2 {
            return None;
        } else if self.number_last == self.lines {
            ("end", format!("if these are counts, train with {flag}"))
        } else if self.number_first == self.lines {
            (
                "start",
                format!(
                    "if these are counts, train with {flag}, and if the lines' numbers, on text without them"
                ),
            )
        } else {
            return None;
        };
        Some(format!(
            "{name}: its lines {place} with a number, which is learned as a word; {remedy}"
        ))
    }
}

impl AddAssign for NumberedLines {
    fn add_assign(&mut self, other: Self) {
        self.lines += other.lines;
        self.number_last += other.number_last;
        self.number_first += other.number_first;
    }
}

/// A sentence that ends `in 1999.` has none.
fn is_number(field: &str) -> bool {
    field.ends_with(|last: char| last.is_ascii_digit()) && field.parse::<f64>().is_ok()
}

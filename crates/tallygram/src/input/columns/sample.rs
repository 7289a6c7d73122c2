//! An input's columns, as far as its first rows show them.

use std::ops::Range;

use hashbrown::HashSet;

/// How many rows are looked at to judge the columns.
pub(crate) const SAMPLE_ROWS: usize = 1000;

/// How many characters of a text are enough to judge its column by.
const SAMPLE_CHARS: usize = 300;

/// The most columns in a table, which is also Excel's limit.
pub(crate) const COLUMN_LIMIT: usize = 16_384;

#[derive(Clone, Default)]
pub(crate) struct InputColumns {
    pub columns: Vec<SampledColumn>,
    /// Whether the format itself names the columns, so that there is no choice to report.
    pub is_fixed: bool,
    /// For an input without labels: how to provide them.
    pub label_advice: Option<String>,
    /// The columns that are paths into lists. They are never guessed to have a role.
    pub in_lists: Range<usize>,
    /// The keys under which a JSON file has its rows. A column's name may start with them.
    pub row_path: Option<String>,
}

impl InputColumns {
    /// The columns that were found in a table.
    pub fn found(columns: Vec<SampledColumn>) -> Self {
        Self {
            columns,
            ..Self::default()
        }
    }

    /// The columns that every input of a format has.
    pub fn fixed(names: &[&str]) -> Self {
        Self {
            columns: names.iter().copied().map(SampledColumn::named).collect(),
            is_fixed: true,
            ..Self::default()
        }
    }

    /// The same where none holds labels, with `advice` for a job that needs them.
    pub fn fixed_without_labels(names: &[&str], advice: impl Into<String>) -> Self {
        Self {
            label_advice: Some(advice.into()),
            ..Self::fixed(names)
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct SampledColumn {
    pub name: Option<String>,
    /// The cells of the first rows, without the empty ones.
    pub samples: Vec<String>,
}

impl SampledColumn {
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            samples: Vec::new(),
        }
    }

    pub(super) fn is_numeric(&self) -> bool {
        !self.samples.is_empty() && self.samples.iter().all(|sample| is_number(sample))
    }

    pub(super) fn distinct_values(&self) -> usize {
        self.samples.iter().collect::<HashSet<_>>().len()
    }

    pub(super) fn mean_words(&self) -> f64 {
        let words: usize = self.samples.iter().map(|sample| count_words(sample)).sum();
        words as f64 / self.samples.len().max(1) as f64
    }
}

/// The start of a text, as a sample of its column.
pub(crate) fn shortened_sample(text: &str) -> String {
    text.chars().take(SAMPLE_CHARS).collect()
}

pub(super) fn count_words(cell: &str) -> usize {
    cell.split_whitespace().count()
}

/// It must have a digit, since words such as "nan" and "infinity" parse too.
pub(super) fn is_number(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
        && cell.trim().replace(',', ".").parse::<f64>().is_ok()
}

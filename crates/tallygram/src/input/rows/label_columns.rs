//! The ways in which a table's columns hold a row's labels.

use super::cell::Cell;
use super::labels::{LabelForm, LabelSyntax, canonical_label};
use crate::error::excerpt;

/// How a cell says that its column's label applies, and that it does not, in any letter case.
const YES: [&str; 6] = ["1", "true", "yes", "y", "x", "✓"];
const NO: [&str; 5] = ["0", "false", "no", "n", ""];

/// The same as databases, forms and spreadsheets in other languages export it.
const RARER_YES: [&str; 16] = [
    "t",
    "checked",
    "on",
    "wahr",
    "vrai",
    "verdadero",
    "verdadeiro",
    "vero",
    "waar",
    "ja",
    "oui",
    "si",
    "sí",
    "sì",
    "sim",
    "✔",
];
const RARER_NO: [&str; 11] = [
    "f",
    "unchecked",
    "off",
    "falsch",
    "faux",
    "falso",
    "onwaar",
    "nein",
    "nee",
    "non",
    "não",
];

/// The columns that hold the truth, or a prediction.
pub(crate) enum LabelColumns {
    One(usize),
    /// A row has the labels of all these.
    Gathered(Vec<usize>),
    /// Each of these says whether a row has one label.
    Indicators(Vec<Indicator>),
}

pub(crate) struct Indicator {
    pub column: usize,
    pub label: String,
}

/// A cell that does not hold what its column is wanted for.
pub(super) struct UnfitCell {
    pub column: usize,
    /// What it holds instead.
    pub content: String,
}

impl LabelColumns {
    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::One(column) => vec![*column],
            Self::Gathered(columns) => columns.clone(),
            Self::Indicators(indicators) => indicators.iter().map(|one| one.column).collect(),
        }
    }

    /// Hands each of a row's labels to `add`, in its canonical spelling.
    #[inline]
    pub(super) fn read<'a>(
        &self,
        cell: &impl Fn(usize) -> Cell<&'a str>,
        syntax: &LabelSyntax,
        add: impl FnMut(&str),
    ) -> Result<LabelForm, UnfitCell> {
        if syntax.is_partly_filled {
            return self.read_partly_filled(cell, syntax, add);
        }
        self.read_cells(cell, syntax, add)
    }

    #[cold]
    #[inline(never)]
    fn read_partly_filled<'a>(
        &self,
        cell: &impl Fn(usize) -> Cell<&'a str>,
        syntax: &LabelSyntax,
        add: impl FnMut(&str),
    ) -> Result<LabelForm, UnfitCell> {
        let is_blank = |column| cell(column).content().trim().is_empty();
        if self.columns().into_iter().all(is_blank) {
            return Ok(LabelForm::Single);
        }
        self.read_cells(&|column| unescaped(cell(column)), syntax, add)
    }

    #[inline(always)]
    fn read_cells<'a>(
        &self,
        cell: &impl Fn(usize) -> Cell<&'a str>,
        syntax: &LabelSyntax,
        mut add: impl FnMut(&str),
    ) -> Result<LabelForm, UnfitCell> {
        let mut split = |column| {
            let form = syntax.split(cell(column), &mut add);
            form.map_err(|content| UnfitCell { column, content })
        };
        match self {
            Self::One(column) => return split(*column),
            Self::Gathered(columns) => {
                for &column in columns {
                    split(column)?;
                }
            }
            Self::Indicators(indicators) => {
                for indicator in indicators {
                    if indicator.applies(cell(indicator.column).content())? {
                        add(&indicator.label);
                    }
                }
            }
        }
        Ok(LabelForm::List)
    }
}

/// Without the `'` that a form in CSV has before a label such as `+` or `-ve`.
fn unescaped(cell: Cell<&str>) -> Cell<&str> {
    match cell.content().strip_prefix('\'') {
        Some(label) if label.starts_with(['=', '@', '+', '-']) => Cell::Text(label),
        _ => cell,
    }
}

impl Indicator {
    fn applies(&self, cell: &str) -> Result<bool, UnfitCell> {
        parse_flag(cell).ok_or_else(|| UnfitCell {
            column: self.column,
            content: format!(
                "{}, where a column that stands for a label has 1 or 0",
                excerpt(cell)
            ),
        })
    }
}

/// What an indicator's cell says; `None` if it is neither yes nor no.
pub(crate) fn parse_flag(cell: &str) -> Option<bool> {
    let cell = canonical_label(cell);
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(&cell));
    if is_among(&NO) {
        Some(false)
    } else if is_among(&YES) || is_among(&RARER_YES) {
        Some(true)
    } else {
        is_among(&RARER_NO).then_some(false)
    }
}

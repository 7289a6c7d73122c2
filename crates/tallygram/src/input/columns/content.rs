//! Tells the text from the label by their cells, where a table of one or two columns leaves no doubt.

use super::finder::ColumnFinder;
use super::names::folded_name;
use super::roles::Role;
use super::sample::SampledColumn;

/// A column without a name is in use unless the fullest has at least so many times its cells.
const SPARSE_RATIO: usize = 10;

/// Beside a label or an id, text has so many times the words, or so many times the distinct values.
const WORDIER_RATIO: f64 = 1.5;
const MORE_VARIED_RATIO: usize = 2;

/// A role that a job needs filled, and its columns so far.
pub(super) struct RoleColumns {
    pub role: Role,
    pub columns: Vec<usize>,
    /// Whether the user named the columns.
    pub is_given: bool,
}

/// Fills the text's and the label's role, if they are still open. The `reserved` columns are the
/// weight and the fields.
pub(super) fn fill_by_content(
    finder: &ColumnFinder<'_>,
    roles: &mut [RoleColumns],
    reserved: &[usize],
) {
    let mut free = columns_in_use(finder);
    free.retain(|column| !reserved.contains(column) && !finder.input.in_lists.contains(column));
    if finder.input.is_fixed || free.len() > 2 {
        return;
    }
    free.retain(|column| !roles.iter().any(|role| role.columns.contains(column)));
    let (text, label) = match roles {
        [text] if text.role == Role::Text => (&mut text.columns, None),
        [text, label] if text.role == Role::Text => (&mut text.columns, Some(&mut label.columns)),
        _ => return,
    };
    match free[..] {
        [only] if text.is_empty() => {
            // Beside a label, the last column must be able to pass for text.
            let may_be_text =
                label.is_none_or(|label| !label.is_empty() && !finder.column(only).is_numeric());
            if may_be_text && !is_named_as_id(finder, only) {
                text.push(only);
            }
        }
        [only] => {
            if let Some(label) = label
                && label.is_empty()
            {
                label.push(only);
            }
        }
        [left, right] if text.is_empty() => {
            let Some(text_column) = evident_text(finder, left, right) else {
                return;
            };
            text.push(text_column);
            if let Some(label) = label {
                label.push(if text_column == left { right } else { left });
            }
        }
        _ => {}
    }
}

fn columns_in_use(finder: &ColumnFinder<'_>) -> Vec<usize> {
    let cell_counts = finder
        .input
        .columns
        .iter()
        .map(|column| column.samples.len());
    let most_cells = cell_counts.max().unwrap_or(0);
    let has_header = finder.has_header();
    let is_in_use = |column: &SampledColumn| {
        if column.name.is_some() {
            return true;
        }
        // Neither a row index nor the few cells that spilled out of their column count.
        let is_row_index = has_header && column.is_numeric();
        !is_row_index && SPARSE_RATIO * column.samples.len() > most_cells
    };
    finder
        .all()
        .filter(|&column| is_in_use(finder.column(column)))
        .collect()
}

/// Which of two columns is evidently the text, with a label or an id beside it.
fn evident_text(finder: &ColumnFinder<'_>, left: usize, right: usize) -> Option<usize> {
    for (column, other) in [(left, right), (right, left)] {
        if !is_named_as_label(finder, column)
            && is_text_beside(finder.column(column), finder.column(other))
        {
            return Some(column);
        }
    }
    None
}

fn is_text_beside(column: &SampledColumn, other: &SampledColumn) -> bool {
    if column.samples.is_empty() || column.is_numeric() {
        return false;
    }
    let words = column.mean_words();
    let other_words = other.mean_words();
    let distinct = column.distinct_values();
    let other_distinct = other.distinct_values();
    // Labels can be wordy too, but they repeat.
    let is_varied = distinct >= other_distinct.min(column.samples.len() / 2);
    let is_wordier = is_varied && words >= WORDIER_RATIO * other_words;
    let is_more_varied = distinct >= MORE_VARIED_RATIO * other_distinct && words >= other_words;
    is_wordier || is_more_varied || other.is_numeric()
}

fn is_named_as_id(finder: &ColumnFinder<'_>, column: usize) -> bool {
    let name = folded_name(finder.name(column).unwrap_or_default());
    name == "id" || name.ends_with(" id")
}

fn is_named_as_label(finder: &ColumnFinder<'_>, column: usize) -> bool {
    let name = folded_name(finder.name(column).unwrap_or_default());
    Role::Label.certain_names().contains(&name.as_str())
        || Role::Label.likely_names().contains(&name.as_str())
}

//! Tells column names from other cells.

use super::request::{CountUse, RowRequest};
use super::roles::Role;
use crate::input::options::Columns;

/// A longer cell is no name, and is not worth comparing.
const LONGEST_NAME_BYTES: usize = 1000;

/// The column of our guesses, by which a form is known.
pub(crate) const GUESS_COLUMN: &str = "suggested_label";

/// What a column of counts is called, and the column of n-grams beside it.
pub(crate) const COUNT_NAMES: [&str; 9] = [
    "count",
    "counts",
    "frequency",
    "frequencies",
    "freq",
    "occurrences",
    "n",
    "cnt",
    "weight",
];
pub(super) const NGRAM_NAMES: [&str; 11] = [
    "ngram", "ngrams", "n gram", "unigram", "bigram", "trigram", "word", "words", "phrase", "term",
    "token",
];

/// A column name as it is compared: in lower case, with single spaces between its words.
pub(crate) fn folded_name(name: &str) -> String {
    let spaced = name.to_lowercase().replace(['_', '-', '\u{FEFF}'], " ");
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// How sure it is that a cell is a column's name. A row scores the sum of its cells' points.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NameEvidence {
    None,
    Likely,
    Certain,
}

impl NameEvidence {
    /// Two likely names are as good as a certain one.
    pub const fn points(self) -> usize {
        match self {
            Self::None => 0,
            Self::Likely => 1,
            Self::Certain => 2,
        }
    }
}

/// The names by which a header row can be recognised: the conventional ones, and those that the
/// user gave or the model remembers.
pub(crate) struct KnownNames {
    /// The latter, folded.
    asked_for: Vec<String>,
    /// Those among them that are the text's.
    asked_for_text: Vec<String>,
    /// Those that have several steps, as they were spelled.
    paths: Vec<String>,
    /// Whether the table lists n-grams with their counts, so that any name may be among its words.
    pub(super) lists_counts: bool,
    /// Whether a column holds counts or weights.
    pub(super) has_weights: bool,
}

impl KnownNames {
    pub fn new(given: &Columns, request: &RowRequest<'_>) -> Self {
        let mut known = Self {
            asked_for: Vec::new(),
            asked_for_text: Vec::new(),
            paths: Vec::new(),
            lists_counts: request.counts == CountUse::Ngrams,
            has_weights: request.counts == CountUse::Ngrams || given.weight.is_some(),
        };
        if known.lists_counts {
            known.asked_for.extend(COUNT_NAMES.map(String::from));
        }
        let wants_labels = request.roles.iter().any(|role| role.holds_labels());
        for role in Role::ALL {
            known.add(role, role.columns_in(given));
            // Indicators are named after labels, which are everyday words in a text.
            if let Some(remembered) = request.remembered
                && !(role.holds_labels() && remembered.has_indicators && !wants_labels)
            {
                known.add(role, role.columns_in(remembered));
            }
        }
        for column in request.named {
            known.add_name(column.name, false);
        }
        known
    }

    fn add(&mut self, role: Role, names: &[String]) {
        for name in names {
            self.add_name(name, role == Role::Text);
        }
    }

    fn add_name(&mut self, name: &str, is_text: bool) {
        let is_column_number = name.parse::<usize>().is_ok();
        if is_column_number {
            return;
        }
        self.asked_for.push(folded_name(name));
        if name.contains('.') {
            self.paths.push(name.to_owned());
        }
        if is_text {
            self.asked_for_text.push(folded_name(name));
        }
    }

    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Whether a column of this name may be taken for the text, whatever its cells hold.
    pub fn is_name_of_text(&self, cell: &str) -> bool {
        let name = folded_name(cell);
        self.asked_for_text.contains(&name)
            || Role::Text.certain_names().contains(&name.as_str())
            || Role::Text.likely_names().contains(&name.as_str())
    }

    pub fn evidence(&self, cell: &str) -> NameEvidence {
        if cell.len() > LONGEST_NAME_BYTES {
            return NameEvidence::None;
        }
        let name = folded_name(cell);
        let is_among = |names: &[&str]| names.contains(&name.as_str());
        // The truth's names are left out, since a word such as "true" is as often a label.
        let is_certain = [Role::Text, Role::Label, Role::Predicted]
            .iter()
            .any(|role| is_among(role.certain_names()));
        let is_likely = Role::ALL.iter().any(|role| is_among(role.likely_names()));
        if is_certain || cell == GUESS_COLUMN || self.asked_for.contains(&name) {
            NameEvidence::Certain
        } else if is_likely || is_among(&["id", "truth"]) {
            NameEvidence::Likely
        } else {
            NameEvidence::None
        }
    }
}

//! Looks up an input's columns by name or number, and words the errors when that fails.

use std::ops::Range;

use hashbrown::HashSet;

use super::indicators::indicator_settings;
use super::names::folded_name;
use super::request::NamedColumn;
use super::roles::Role;
use super::sample::{InputColumns, SampledColumn};
use crate::error::{counted, excerpt};
use crate::input::rows::ColumnName;
use crate::{Error, ErrorKind, Result, Setting};

/// How many columns an error lists.
const COLUMNS_LISTED: usize = 100;

/// The columns of one input. They are counted from 0 here, and from 1 wherever the user sees them.
pub(super) struct ColumnFinder<'a> {
    pub file: &'a str,
    pub input: &'a InputColumns,
}

impl ColumnFinder<'_> {
    pub fn all(&self) -> Range<usize> {
        0..self.input.columns.len()
    }

    pub fn column(&self, column: usize) -> &SampledColumn {
        &self.input.columns[column]
    }

    pub fn name(&self, column: usize) -> Option<&str> {
        self.column(column).name.as_deref()
    }

    pub fn has_header(&self) -> bool {
        self.all().any(|column| self.name(column).is_some())
    }

    /// What messages call a column.
    pub fn shown_name(&self, column: usize) -> String {
        match self.name(column) {
            Some(name) => excerpt(name),
            None => (column + 1).to_string(),
        }
    }

    /// What a model calls a column.
    pub fn remembered_name(&self, column: usize) -> String {
        match self.name(column) {
            Some(name) => name.trim().to_lowercase(),
            None => (column + 1).to_string(),
        }
    }

    /// What outputs call each column.
    pub fn unique_names(&self) -> Vec<ColumnName> {
        let has_header = self.has_header();
        let mut taken = HashSet::new();
        let mut names = Vec::new();
        for (number, column) in (1..).zip(&self.input.columns) {
            let mut unique = match &column.name {
                Some(name) => name.clone(),
                None => format!("column_{number}"),
            };
            while !taken.insert(unique.clone()) {
                unique = format!("{unique}_{number}");
            }
            let may_be_padding = column.name.is_none() && (has_header || column.samples.is_empty());
            names.push(ColumnName {
                unique,
                may_be_padding,
            });
        }
        names
    }

    /// The columns whose unique name is not the input's, each with the latter.
    pub fn renamed(&self) -> Vec<(usize, String)> {
        let mut renamed = Vec::new();
        for (column, output_name) in self.unique_names().iter().enumerate() {
            if let Some(name) = self.name(column).filter(|&name| name != output_name.unique) {
                renamed.push((column, name.to_owned()));
            }
        }
        renamed
    }

    /// The one column with this name, or else with this number.
    pub fn require(&self, name: &str, role: Role) -> Result<usize> {
        match self.called(name)[..] {
            [column] => Ok(column),
            [] => self.numbered(name).ok_or_else(|| {
                let problem = format!("there is no column {name:?}");
                self.refusal(ErrorKind::MissingColumn, &problem, &[role])
            }),
            _ => {
                let problem = format!("several columns are called {name:?}");
                Err(self.refusal(ErrorKind::Ambiguous, &problem, &[role]))
            }
        }
    }

    /// The same for a column that has no role.
    pub fn require_named(&self, named: NamedColumn<'_>) -> Result<usize> {
        let NamedColumn { name, setting } = named;
        let refusal = |kind, problem: String| {
            let listing = self.listing();
            let message =
                format!("{problem}; choose with {setting} COL, by name or number:{listing}");
            Error::in_file(kind, self.file, message)
        };
        match self.called(name)[..] {
            [column] => Ok(column),
            [] => self.numbered(name).ok_or_else(|| {
                refusal(
                    ErrorKind::MissingColumn,
                    format!("there is no column {name:?}"),
                )
            }),
            _ => Err(refusal(
                ErrorKind::Ambiguous,
                format!("several columns are called {name:?}"),
            )),
        }
    }

    /// As [`require`](Self::require), but all columns of one name, as a tracker's export has them.
    pub fn require_all(&self, name: &str, role: Role) -> Result<Vec<usize>> {
        let called = self.called(name);
        if self.share_name(&called) {
            return Ok(called);
        }
        Ok(vec![self.require(name, role)?])
    }

    /// Whether these are several columns, all with the very same name.
    pub fn share_name(&self, columns: &[usize]) -> bool {
        let [first, others @ ..] = columns else {
            return false;
        };
        let name = self.name(*first);
        let has_same_name = |&other: &usize| self.name(other) == name;
        name.is_some() && !others.is_empty() && others.iter().all(has_same_name)
    }

    /// All columns that have this one's name, itself among them.
    pub fn namesakes(&self, column: usize) -> Vec<usize> {
        match self.name(column) {
            Some(name) => self.named(|other| other == name),
            None => vec![column],
        }
    }

    /// The columns that a model remembers for `role`, apart from those that are `taken`. It finds
    /// all or none, and it is an error if a table has only some.
    pub fn recall(&self, role: Role, remembered: &[String], taken: &[usize]) -> Result<Vec<usize>> {
        let mut recalled = Vec::new();
        let mut has_all = true;
        for name in remembered {
            let mut columns = self.recall_one(name);
            columns.retain(|column| !taken.contains(column));
            has_all &= !columns.is_empty();
            recalled.extend(columns);
        }
        if has_all {
            return Ok(recalled);
        }
        let is_table = self.all().len() > 1 && !self.input.is_fixed;
        if is_table && !recalled.is_empty() {
            let problem = format!(
                "the model was trained on the columns {remembered:?}, and not all are here"
            );
            return Err(self.refusal(ErrorKind::MissingColumn, &problem, &[role]));
        }
        Ok(Vec::new())
    }

    /// A remembered number stands only for a column that has no name of its own.
    fn recall_one(&self, name: &str) -> Vec<usize> {
        let called = self.called(name);
        if called.len() == 1 || self.share_name(&called) {
            return called;
        }
        let lacks_own_name =
            |&column: &usize| self.name(column).is_none() || self.namesakes(column).len() > 1;
        Vec::from_iter(self.numbered(name).filter(lacks_own_name))
    }

    /// The column with a conventional name for `role`, apart from those that are `taken`.
    pub fn conventional(&self, role: Role, taken: &[usize]) -> Result<Option<usize>> {
        for names in [role.certain_names(), role.likely_names()] {
            let mut found = self.named(|name| names.contains(&folded_name(name).as_str()));
            found.retain(|column| !taken.contains(column));
            match found[..] {
                [] => {}
                [column] => return Ok(Some(column)),
                _ => return Err(self.undecided(&[role])),
            }
        }
        Ok(None)
    }

    /// The columns called `name`: spelled exactly so if there are any, otherwise loosely.
    fn called(&self, name: &str) -> Vec<usize> {
        let exact = self.named(|other| other == name);
        if !exact.is_empty() {
            return exact;
        }
        let folded = folded_name(name);
        let loose = self.named(|other| folded_name(other) == folded);
        match &self.input.row_path {
            Some(path) if loose.is_empty() => {
                self.named(|other| folded_name(&format!("{path}.{other}")) == folded)
            }
            _ => loose,
        }
    }

    fn named(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        self.all()
            .filter(|&column| self.name(column).is_some_and(&is_wanted))
            .collect()
    }

    fn numbered(&self, number: &str) -> Option<usize> {
        let number: usize = number.trim().parse().ok()?;
        let column = number.checked_sub(1)?;
        self.all().contains(&column).then_some(column)
    }

    /// The error for roles whose columns could not be recognised.
    pub fn undecided(&self, roles: &[Role]) -> Error {
        let names: Vec<_> = roles.iter().map(|role| role.name()).collect();
        let problem = format!(
            "it is not evident which column holds the {}",
            names.join(" and which the ")
        );
        self.refusal(ErrorKind::Ambiguous, &problem, roles)
    }

    /// Says how to choose columns for `roles`, and lists those that there are.
    fn refusal(&self, kind: ErrorKind, problem: &str, roles: &[Role]) -> Error {
        if let Some(advice) = &self.input.label_advice
            && roles.iter().any(|role| role.holds_labels())
        {
            return Error::in_file(ErrorKind::MissingColumn, self.file, advice);
        }
        let flags: Vec<_> = roles
            .iter()
            .map(|role| format!("{} COL", role.setting()))
            .collect();
        let mut message = format!(
            "{problem}; choose with {}, by name or number:{}",
            flags.join(" "),
            self.listing()
        );
        if roles.contains(&Role::Label)
            && let Some(settings) = indicator_settings(&self.input.columns)
        {
            message += &format!("\nif each column of 1 and 0 stands for a label, pass {settings}");
        }
        if roles.contains(&Role::Weight) && self.input.is_fixed && self.all().len() == 1 {
            let format = Setting::Format;
            message += &format!("\nif it is a table, pass {format} tsv or {format} csv");
        }
        Error::in_file(kind, self.file, message)
    }

    /// A line for each column that has a name or content.
    fn listing(&self) -> String {
        let numbered = (1..).zip(&self.input.columns);
        let mut in_use =
            numbered.filter(|(_, column)| column.name.is_some() || !column.samples.is_empty());
        let mut listing = String::new();
        for (number, column) in in_use.by_ref().take(COLUMNS_LISTED) {
            let name = match &column.name {
                Some(name) => excerpt(name),
                None => "(no name)".to_owned(),
            };
            listing += &format!("\n{number:>4}  {name}");
            if let Some(sample) = column.samples.first() {
                listing += &format!(", such as {}", excerpt(sample));
            }
        }
        let unlisted = in_use.count() as u64;
        if unlisted > 0 {
            listing += &format!("\n      and {}", counted(unlisted, "more column"));
        }
        listing
    }
}

//! Gives each role that a job asks for its columns in one input.
//!
//! The user's choice comes first, then what a model remembers, then what a form records, then
//! conventional names, and last the content of the cells.

use super::content::{RoleColumns, fill_by_content};
use super::counts::{unused_counts_warning, with_count_columns};
use super::finder::ColumnFinder;
use super::form::{TableLayout, is_form, is_form_column};
use super::indicators::are_indicators;
use super::names::folded_name;
use super::request::{CountUse, RowRequest};
use super::roles::Role;
use super::sample::InputColumns;
use crate::error::{excerpt, some_of};
use crate::input::options::Columns;
use crate::input::rows::{
    FieldColumn, FieldKind, Indicator, LabelColumns, LabelSyntax, RowExtras, RowPlan, RowSyntax,
    canonical_label,
};
use crate::{Error, ErrorKind, Result};

/// How many of the columns of one role a note names.
const COLUMNS_NOTED: usize = 5;

/// The columns chosen in one input.
pub(crate) struct ColumnChoice {
    pub plan: RowPlan,
    /// The same, in the form that a model remembers.
    pub columns: Columns,
    /// What to tell the user, unless they made the choice themselves.
    pub note: Option<String>,
    pub warnings: Vec<String>,
}

/// Chooses among the columns of `file`, which is written in `syntax`. The user has named `given`.
pub(crate) fn choose_columns(
    file: &str,
    input: &InputColumns,
    syntax: RowSyntax,
    given: &Columns,
    request: &RowRequest<'_>,
) -> Result<ColumnChoice> {
    let finder = ColumnFinder { file, input };
    let given = match request.counts {
        CountUse::Ngrams => &with_count_columns(&finder, given)?,
        _ => given,
    };
    let chooser = ColumnChooser {
        finder,
        given,
        recorded: TableLayout::recorded_in(input).unwrap_or_default(),
        request,
    };
    let mut choice = chooser.empty_choice(syntax);
    // The optional roles go first, so that their columns are not mistaken for the text or the label.
    for &role in request.roles.iter().filter(|role| role.is_optional()) {
        chooser.add_optional(role, &mut choice)?;
    }
    let reserved: Vec<usize> = choice.plan.wanted().collect();
    let named = request.named.iter();
    let named = named.map(|&named| chooser.finder.require_named(named));
    let named = named.collect::<Result<Vec<_>>>()?;
    let required = chooser.find_required_beside(&named, &reserved)?;
    if !named.is_empty() {
        choice.plan.extras = Some(RowExtras {
            named,
            ..RowExtras::default()
        });
    }
    for role_columns in &required {
        chooser.add_required(role_columns, &mut choice);
    }
    let mut label_columns = choice.plan.labels.iter().flat_map(LabelColumns::columns);
    if let Some(column) = label_columns.find(|column| reserved.contains(column)) {
        let problem = format!(
            "column {} holds the label, so it can be neither a feature nor the weight",
            chooser.finder.shown_name(column)
        );
        return Err(Error::in_file(ErrorKind::BadSetting, file, problem));
    }
    if request.counts == CountUse::Suspected {
        let warning = unused_counts_warning(&chooser.finder, &choice.plan.text);
        choice.warnings.extend(warning);
    }
    choice.note = chooser.note(&required);
    Ok(choice)
}

struct ColumnChooser<'a> {
    finder: ColumnFinder<'a>,
    given: &'a Columns,
    /// Empty unless the input is a form that records its columns.
    recorded: TableLayout,
    request: &'a RowRequest<'a>,
}

impl ColumnChooser<'_> {
    fn empty_choice(&self, syntax: RowSyntax) -> ColumnChoice {
        let request = self.request;
        let remembered_separator = || request.remembered?.label_separator.clone();
        let label_separator = self
            .given
            .label_separator
            .clone()
            .or_else(remembered_separator)
            .or_else(|| self.recorded.label_separator.clone());
        let is_partly_filled = request.may_lack_labels || is_form(self.finder.input);
        let has_lists = request.multi_label || label_separator.is_some();
        let mut label_syntax = LabelSyntax::new(label_separator.clone(), request.known_labels);
        label_syntax.is_partly_filled = is_partly_filled;
        let keeps_verbatim = request.verbatim.is_some() && request.verbatim == syntax.format;
        ColumnChoice {
            plan: RowPlan {
                file: self.finder.file.to_owned(),
                names: self.finder.unique_names(),
                renamed: self.finder.renamed(),
                empty_is_no_label: has_lists && !is_partly_filled,
                label_syntax,
                keeps_json: request.whole && !keeps_verbatim,
                keeps_verbatim,
                answers_bad_rows: request.answers_bad_rows,
                count_limit: request.counts.limit(),
                syntax,
                ..RowPlan::default()
            },
            columns: Columns {
                label_separator,
                ..Columns::default()
            },
            note: None,
            warnings: Vec::new(),
        }
    }

    /// Finds the weight, the categories or the numbers. A model can predict without the last two.
    fn add_optional(&self, role: Role, choice: &mut ColumnChoice) -> Result<()> {
        // A model's fields are part of it, but new rows may be weighted by another column.
        let is_new_weight = role == Role::Weight && self.given.weight.is_some();
        let remembered = self.request.remembered.filter(|_| !is_new_weight);
        let is_training = self.request.roles.contains(&Role::Weight);
        for name in role.columns_in(remembered.unwrap_or(self.given)) {
            match self.finder.require(name, role) {
                Ok(column) if remembered.is_some() => choice.assign(role, column, name.clone()),
                Ok(column) => choice.assign(role, column, self.finder.remembered_name(column)),
                Err(_) if remembered.is_some() && !is_training => choice.warnings.push(format!(
                    "the model also uses the column {}, which is not here; going by the rest",
                    excerpt(name)
                )),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn add_required(&self, found: &RoleColumns, choice: &mut ColumnChoice) {
        let mut names = self.remembered_names(&found.columns);
        if found.role == Role::Text {
            choice.plan.text.clone_from(&found.columns);
            choice.columns.text = names.iter().map(|name| name.to_lowercase()).collect();
            return;
        }
        let label_columns = self.label_columns(found);
        let has_indicators = matches!(label_columns, LabelColumns::Indicators(_));
        choice.plan.labels.push(label_columns);
        if found.role == Role::Predicted {
            choice.columns.predicted = names.pop().map(|name| name.to_lowercase());
        } else if names.len() == 1 && !has_indicators {
            choice.columns.label = names.pop().map(|name| name.to_lowercase());
        } else {
            choice.columns.labels = names;
            choice.columns.has_indicators = has_indicators;
        }
    }

    /// What a model can find these columns by, in their own letter case. A name stands for all
    /// columns that have it, so only some of those go by their numbers.
    fn remembered_names(&self, columns: &[usize]) -> Vec<String> {
        let mut names = Vec::new();
        for &column in columns {
            let namesakes = self.finder.namesakes(column);
            let has_all = namesakes.iter().all(|other| columns.contains(other));
            match self.finder.name(column) {
                Some(_) if has_all && column != namesakes[0] => {}
                Some(name) if has_all => names.push(name.trim().to_owned()),
                _ => names.push((column + 1).to_string()),
            }
        }
        names
    }

    fn label_columns(&self, found: &RoleColumns) -> LabelColumns {
        let columns = &found.columns;
        let trained_on = self
            .request
            .remembered
            .filter(|model| !model.labels.is_empty());
        let names_several = !self.given.labels.is_empty() && found.role != Role::Predicted;
        if columns.len() == 1 && !names_several {
            return LabelColumns::One(columns[0]);
        }
        let has_indicators = match trained_on {
            _ if self.finder.share_name(columns) => false,
            Some(model) if !found.is_given => model.has_indicators,
            _ => {
                let sampled = columns.iter().map(|&column| self.finder.column(column));
                are_indicators(&sampled.collect::<Vec<_>>())
            }
        };
        if has_indicators {
            LabelColumns::Indicators(
                columns
                    .iter()
                    .map(|&column| self.indicator(column))
                    .collect(),
            )
        } else {
            LabelColumns::Gathered(columns.clone())
        }
    }

    /// Its label is the column's name, spelled as in training if there was any.
    fn indicator(&self, column: usize) -> Indicator {
        let number = (column + 1).to_string();
        let name = self.finder.name(column).unwrap_or(&number);
        let trained_on = self
            .request
            .remembered
            .map_or(&[][..], |model| &model.labels);
        let folded = folded_name(name);
        let exact = trained_on.iter().find(|other| *other == name);
        let alike = || trained_on.iter().find(|other| folded_name(other) == folded);
        let spelling = exact.or_else(alike).map_or(name, String::as_str);
        Indicator {
            column,
            label: canonical_label(spelling).into_owned(),
        }
    }

    /// As [`find_required`](Self::find_required). One of the `named` columns is taken for the text or
    /// the label only if it is called just that, or if no other will do.
    fn find_required_beside(
        &self,
        named: &[usize],
        reserved: &[usize],
    ) -> Result<Vec<RoleColumns>> {
        let is_called_for_role = |column: usize| {
            let name = folded_name(self.finder.name(column).unwrap_or_default());
            let mut roles = self.request.roles.iter();
            roles.any(|role| role.certain_names().contains(&name.as_str()))
        };
        let mut avoided = reserved.to_vec();
        avoided.extend(named.iter().filter(|&&column| !is_called_for_role(column)));
        let found = self.find_required(&avoided);
        if found.is_err() && avoided.len() > reserved.len() {
            return self.find_required(reserved);
        }
        found
    }

    /// The columns of the text and the labels. None is guessed to be one of the `reserved`.
    fn find_required(&self, reserved: &[usize]) -> Result<Vec<RoleColumns>> {
        let mut required = Vec::new();
        let mut taken = reserved.to_vec();
        for &role in self.request.roles.iter().filter(|role| !role.is_optional()) {
            if self.may_lack(role) && self.is_new_column(role) {
                continue;
            }
            let columns = self.find_given(role)?;
            taken.extend(&columns);
            let is_given = !columns.is_empty();
            required.push(RoleColumns {
                role,
                columns,
                is_given,
            });
        }
        for open in required.iter_mut().filter(|found| !found.is_given) {
            open.columns = self.find_by_name(open.role, &taken)?;
            taken.extend(&open.columns);
        }
        self.guess_by_content(&mut required, reserved);

        let unfilled = required.iter().filter(|found| found.columns.is_empty());
        let unfilled: Vec<Role> = unfilled.map(|found| found.role).collect();
        if !unfilled.is_empty() {
            return Err(self.finder.undecided(&unfilled));
        }
        Ok(required)
    }

    fn may_lack(&self, role: Role) -> bool {
        self.request.may_lack_labels && role == Role::Label
    }

    /// Whether no column has this name. A number is no name.
    fn lacks_name(&self, name: &str, role: Role) -> bool {
        let found = self.finder.require_all(name, role);
        let is_missing = found.is_err_and(|error| error.kind() == ErrorKind::MissingColumn);
        is_missing && !is_column_number(name)
    }

    /// Whether the user has named one column for `role`, which is yet to be added.
    fn is_new_column(&self, role: Role) -> bool {
        matches!(role.columns_in(self.given), [name] if self.lacks_name(name, role))
    }

    /// The columns that the user has named. A form's record takes the place of numbers, and of names
    /// that it lacks: those are meant for the input that it was made from.
    fn find_given(&self, role: Role) -> Result<Vec<usize>> {
        let names = role.columns_in(self.given);
        let is_foreign = |name: &String| is_column_number(name) || self.lacks_name(name, role);
        if !self.recorded.columns_for(role).is_empty() && names.iter().any(is_foreign) {
            return Ok(Vec::new());
        }
        let mut columns = Vec::new();
        for name in names {
            columns.extend(self.finder.require_all(name, role)?);
        }
        Ok(columns)
    }

    /// Fills the roles that are still open, and drops any that the input may lack, and does.
    fn guess_by_content(&self, required: &mut Vec<RoleColumns>, reserved: &[usize]) {
        let finder = &self.finder;
        let mut avoided = reserved.to_vec();
        let is_ours = |&column: &usize| finder.name(column).is_some_and(is_form_column);
        avoided.extend(finder.all().filter(is_ours));
        let may_stay_open =
            |found: &RoleColumns| self.may_lack(found.role) && found.columns.is_empty();
        let open_label = required.iter().position(may_stay_open);
        fill_by_content(finder, required, &avoided);
        let Some(label) = open_label else {
            return;
        };
        // A column that is filled in every row is an id or the like, and not labels given so far.
        let cells =
            |found: &RoleColumns| Some(finder.column(*found.columns.first()?).samples.len());
        let text_cells = required
            .iter()
            .find(|found| found.role == Role::Text)
            .and_then(cells);
        let has_gaps = cells(&required[label]).is_some_and(|cells| Some(cells) < text_cells);
        if !has_gaps {
            required.remove(label);
            fill_by_content(finder, required, &avoided);
        }
    }

    /// The columns that the model remembers or a form records, or else the one with a conventional
    /// name, if any.
    fn find_by_name(&self, role: Role, taken: &[usize]) -> Result<Vec<usize>> {
        if let Some(remembered) = self.request.remembered {
            let recalled = self
                .finder
                .recall(role, role.columns_in(remembered), taken)?;
            // A model with one label to a row was not trained on several columns of one name.
            let is_unfit = role.holds_labels() && recalled.len() > 1 && !self.request.multi_label;
            if !recalled.is_empty() && !is_unfit {
                return Ok(recalled);
            }
        }
        let recorded = self.recorded.columns_for(role);
        if let Ok(columns) = self.finder.recall(role, recorded, taken)
            && !columns.is_empty()
        {
            return Ok(columns);
        }
        Ok(self.finder.conventional(role, taken)?.into_iter().collect())
    }

    /// Tells which columns were chosen on the user's behalf.
    fn note(&self, required: &[RoleColumns]) -> Option<String> {
        let mut choices = Vec::new();
        for found in required.iter().filter(|found| !found.is_given) {
            let names = found
                .columns
                .iter()
                .map(|&column| self.finder.shown_name(column));
            let names = if found.columns.len() > 2 {
                some_of(names, COLUMNS_NOTED)
            } else {
                names.collect::<Vec<_>>().join(" and ")
            };
            choices.push(format!("{} from column {names}", found.role.name()));
        }
        if choices.is_empty() || self.finder.input.is_fixed {
            return None;
        }
        Some(format!("taking the {}", choices.join(" and the ")))
    }
}

fn is_column_number(name: &str) -> bool {
    name.trim().parse::<usize>().is_ok()
}

impl ColumnChoice {
    /// Records that `column` has the optional `role`, and that a model knows it by `name`.
    fn assign(&mut self, role: Role, column: usize, name: String) {
        match role {
            Role::Text | Role::Label | Role::Truth | Role::Predicted | Role::By => {
                unreachable!("the role is not optional")
            }
            Role::Weight => {
                self.plan.weight = Some(column);
                self.columns.weight = Some(name);
            }
            Role::Category => {
                self.columns.categories.push(name.clone());
                let kind = FieldKind::Category;
                self.plan.fields.push(FieldColumn { column, kind, name });
            }
            Role::Number => {
                self.columns.numbers.push(name.clone());
                let kind = FieldKind::Number;
                self.plan.fields.push(FieldColumn { column, kind, name });
            }
        }
    }
}

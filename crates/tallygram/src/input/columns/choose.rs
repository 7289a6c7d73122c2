//! Which column holds the text, which the label, and so on.

use hashbrown::HashSet;

use super::fields::Field;
use super::roles::{Request, Role, plain};
use crate::error::excerpt;
use crate::input::options::Columns;
use crate::input::reader::{Column, Layout};
use crate::input::rows::Plan;
use crate::{Error, Result};

/// The columns chosen in one input.
pub(crate) struct Choice {
    pub plan: Plan,
    /// The same, in the form that a model remembers.
    pub columns: Columns,
    /// What to tell the user, unless they made the choice themselves.
    pub note: Option<String>,
    pub warnings: Vec<String>,
}

pub(crate) fn choose(
    file: &str,
    layout: &Layout,
    given: &Columns,
    request: &Request<'_>,
) -> Result<Choice> {
    let table = Table { file, layout };
    let label_separator = [Some(given), request.remembered]
        .into_iter()
        .find_map(|columns| columns?.label_separator.clone());
    let plan = Plan {
        file: file.to_owned(),
        names: table.unique_names(),
        empty_is_no_label: request.multi_label || label_separator.is_some(),
        label_separator: label_separator.clone(),
        whole: request.whole,
        ..Plan::default()
    };
    let columns = Columns {
        label_separator,
        ..Columns::default()
    };
    let mut choice = Choice {
        plan,
        columns,
        note: None,
        warnings: Vec::new(),
    };
    let is_main = |role: &Role| !matches!(role, Role::Weight | Role::Category | Role::Number);
    let (main, further) = request
        .roles
        .split_at(request.roles.partition_point(is_main));
    for &role in further {
        choice.add_further(&table, role, given, request)?;
    }
    choice.add_main(&table, main, given, request.remembered)?;
    Ok(choice)
}

impl Choice {
    fn add_main(
        &mut self,
        table: &Table<'_>,
        roles: &[Role],
        given: &Columns,
        remembered: Option<&Columns>,
    ) -> Result<()> {
        let mut chosen: Vec<Vec<usize>> = Vec::new();
        for role in roles {
            let columns = role
                .columns_in(given)
                .iter()
                .map(|name| table.require(name, *role));
            chosen.push(columns.collect::<Result<_>>()?);
        }
        let further: Vec<usize> = self.plan.wanted().collect();
        let open: Vec<usize> = (0..chosen.len())
            .filter(|&at| chosen[at].is_empty())
            .collect();
        for &at in &open {
            chosen[at] = table.by_name(
                roles[at],
                remembered,
                &[chosen.concat(), further.clone()].concat(),
            )?;
        }
        table.by_content(roles, &mut chosen, &further);
        let unsettled: Vec<Role> = open
            .iter()
            .filter(|&&at| chosen[at].is_empty())
            .map(|&at| roles[at])
            .collect();
        if !unsettled.is_empty() {
            return Err(table.undecided(&unsettled));
        }
        for (role, picked) in roles.iter().zip(&chosen) {
            let mut names = picked.iter().map(|&column| table.remembered_name(column));
            match role {
                Role::Text => self.columns.text = names.collect(),
                Role::Predicted => self.columns.predicted = names.next(),
                _ => self.columns.label = names.next(),
            }
            (if *role == Role::Text {
                &mut self.plan.text
            } else {
                &mut self.plan.labels
            })
            .extend(picked);
        }
        if let Some(&column) = self
            .plan
            .labels
            .iter()
            .find(|column| further.contains(column))
        {
            let problem = format!(
                "column {} holds the label, so it can be neither a feature nor the weight",
                table.display(column)
            );
            return Err(Error::unusable(table.file, problem));
        }
        let told = open.iter().map(|&at| {
            let names: Vec<_> = chosen[at]
                .iter()
                .map(|&column| table.display(column))
                .collect();
            format!("{} from column {}", roles[at].name(), names.join(" and "))
        });
        self.note = (!table.layout.fixed && !open.is_empty())
            .then(|| format!("taking the {}", told.collect::<Vec<_>>().join(" and the ")));
        Ok(())
    }

    /// Finds the weight, the categories or the numbers. A model can predict without the last two.
    fn add_further(
        &mut self,
        table: &Table<'_>,
        role: Role,
        given: &Columns,
        request: &Request<'_>,
    ) -> Result<()> {
        let remembered = request
            .remembered
            .filter(|_| role != Role::Weight || given.weight.is_none());
        for name in role.columns_in(remembered.unwrap_or(given)) {
            let column = match table.require(name, role) {
                Err(_) if remembered.is_some() && !request.roles.contains(&Role::Weight) => {
                    self.warnings.push(format!(
                        "the model also uses the column {}, which is not here; going by the rest",
                        excerpt(name)
                    ));
                    continue;
                }
                found => found?,
            };
            let name = if remembered.is_some() {
                name.clone()
            } else {
                table.remembered_name(column)
            };
            let (names, field) = match role {
                Role::Category => (&mut self.columns.categories, Field::Category),
                Role::Number => (&mut self.columns.numbers, Field::Number),
                _ => {
                    (self.plan.weight, self.columns.weight) = (Some(column), Some(name));
                    continue;
                }
            };
            names.push(name.clone());
            self.plan.fields.push((column, field, name));
        }
        Ok(())
    }
}

struct Table<'a> {
    file: &'a str,
    layout: &'a Layout,
}

impl Table<'_> {
    fn name(&self, column: usize) -> Option<&str> {
        self.layout.columns[column].name.as_deref()
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.layout.columns.len()
    }

    fn has_header(&self) -> bool {
        self.all().any(|column| self.name(column).is_some())
    }

    fn display(&self, column: usize) -> String {
        self.name(column)
            .map_or_else(|| (column + 1).to_string(), excerpt)
    }

    fn remembered_name(&self, column: usize) -> String {
        self.name(column).map_or_else(
            || (column + 1).to_string(),
            |name| name.trim().to_lowercase(),
        )
    }

    fn unique_names(&self) -> Vec<(String, bool)> {
        let mut taken = HashSet::new();
        let unique = |column: usize| {
            let given = self.name(column);
            let mut name = given.map_or_else(|| format!("column_{}", column + 1), str::to_owned);
            while !taken.insert(name.clone()) {
                name = format!("{name}_{}", column + 1);
            }
            (
                name,
                given.is_some()
                    || (!self.has_header() && !self.layout.columns[column].samples.is_empty()),
            )
        };
        self.all().map(unique).collect()
    }

    /// The columns called `name`: spelled exactly so if there are any, otherwise loosely.
    fn called(&self, name: &str) -> Vec<usize> {
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            self.all()
                .filter(|&column| self.name(column).is_some_and(same))
                .collect()
        };
        let (exact, loose) = (matching(&|other| other == name), plain(name));
        if exact.is_empty() {
            matching(&|other| plain(other) == loose)
        } else {
            exact
        }
    }

    fn numbered(&self, number: &str) -> Option<usize> {
        number
            .trim()
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|column| self.all().contains(column))
    }

    fn require(&self, name: &str, role: Role) -> Result<usize> {
        let problem = match (&self.called(name)[..], self.numbered(name)) {
            (&[column], _) | (&[], Some(column)) => return Ok(column),
            ([], None) => format!("there is no column {name:?}"),
            _ => format!("several columns are called {name:?}"),
        };
        Err(self.refusal(&problem, &[role]))
    }

    /// The columns that the model remembers, or else the one with a conventional name.
    fn by_name(
        &self,
        role: Role,
        remembered: Option<&Columns>,
        taken: &[usize],
    ) -> Result<Vec<usize>> {
        let recall = |name: &String| match self.called(name)[..] {
            [column] => Some(column),
            [] => self
                .numbered(name)
                .filter(|&column| self.name(column).is_none()),
            _ => None,
        };
        let remembered = remembered.map_or(&[][..], |columns| role.columns_in(columns));
        let recalled: Vec<_> = remembered
            .iter()
            .filter_map(recall)
            .filter(|c| !taken.contains(c))
            .collect();
        if !recalled.is_empty() && recalled.len() == remembered.len() {
            return Ok(recalled);
        } else if !recalled.is_empty() && self.all().len() > 1 && !self.layout.fixed {
            let problem = format!(
                "the model was trained on the columns {remembered:?}, and not all are here"
            );
            return Err(self.refusal(&problem, &[role]));
        }
        for names in role.conventions() {
            let conventional = |name: &str| names.contains(&plain(name).as_str());
            let free = self.all().filter(|column| !taken.contains(column));
            match free
                .filter(|&column| self.name(column).is_some_and(conventional))
                .collect::<Vec<_>>()
            {
                found if found.len() == 1 => return Ok(found),
                found if found.is_empty() => {}
                _ => return Err(self.undecided(&[role])),
            }
        }
        Ok(Vec::new())
    }

    /// Fills the open roles where a table of one or two columns leaves no doubt.
    fn by_content(&self, roles: &[Role], chosen: &mut [Vec<usize>], further: &[usize]) {
        let columns = &self.layout.columns;
        let fullest = columns
            .iter()
            .map(|column| column.samples.len())
            .max()
            .unwrap_or(0);
        let in_use = |&column: &usize| match self.name(column) {
            Some(_) => true,
            // Neither a row index nor the few cells that spilled out of their column count.
            None if self.has_header() && columns[column].is_numeric() => false,
            None => 10 * columns[column].samples.len() > fullest,
        };
        let used: Vec<usize> = self
            .all()
            .filter(in_use)
            .filter(|column| !further.contains(column))
            .collect();
        if self.layout.fixed || used.len() > 2 || roles.first() != Some(&Role::Text) {
            return;
        }
        let taken = chosen.concat();
        let free: Vec<usize> = used
            .iter()
            .copied()
            .filter(|column| !taken.contains(column))
            .collect();
        let is_id = |column: usize| {
            self.name(column)
                .is_some_and(|name| plain(name).rsplit(' ').next() == Some("id"))
        };
        let is_label = |column: usize| {
            let name = self.name(column).map(plain).unwrap_or_default();
            Role::Label
                .conventions()
                .iter()
                .any(|names| names.contains(&name.as_str()))
        };
        match (chosen, &free[..]) {
            ([text, ..], &[only]) if text.is_empty() && is_id(only) => {}
            ([text], &[only]) if text.is_empty() => text.push(only),
            ([text, label], &[only])
                if text.is_empty() && !label.is_empty() && !columns[only].is_numeric() =>
            {
                text.push(only);
            }
            ([text, label], &[only]) if !text.is_empty() && label.is_empty() => label.push(only),
            ([text, label @ ..], &[a, b]) if text.is_empty() => {
                let evident = [(a, b), (b, a)]
                    .into_iter()
                    .find(|&(t, l)| !is_label(t) && columns[t].is_text_beside(&columns[l]));
                if let Some((text_column, label_column)) = evident {
                    text.push(text_column);
                    label.iter_mut().for_each(|label| label.push(label_column));
                }
            }
            _ => {}
        }
    }

    fn undecided(&self, roles: &[Role]) -> Error {
        let names: Vec<_> = roles.iter().map(|role| role.name()).collect();
        self.refusal(
            &format!(
                "it is not evident which column holds the {}",
                names.join(" and which the ")
            ),
            roles,
        )
    }

    fn refusal(&self, problem: &str, roles: &[Role]) -> Error {
        if let Some(advice) = self.layout.label_advice.filter(|_| {
            roles
                .iter()
                .any(|role| matches!(role, Role::Label | Role::Truth | Role::Predicted))
        }) {
            return Error::unusable(self.file, advice);
        }
        let flags: Vec<_> = roles
            .iter()
            .map(|role| format!("--{} COL", role.name()))
            .collect();
        let mut message = format!(
            "{problem}; choose with {}, by name or number:",
            flags.join(" ")
        );
        let columns = self.layout.columns.iter().enumerate();
        for (index, column) in columns
            .filter(|(_, c)| c.name.is_some() || !c.samples.is_empty())
            .take(100)
        {
            let name = column
                .name
                .as_deref()
                .map_or("(no name)".to_owned(), excerpt);
            let sample = column
                .samples
                .first()
                .map(|value| format!(", such as {}", excerpt(value)));
            message += &format!("\n{:>4}  {name}{}", index + 1, sample.unwrap_or_default());
        }
        Error::unusable(self.file, message)
    }
}

impl Column {
    pub(crate) fn is_numeric(&self) -> bool {
        !self.samples.is_empty() && self.samples.iter().all(|value| is_number(value))
    }

    pub(crate) fn distinct(&self) -> usize {
        self.samples.iter().collect::<HashSet<_>>().len()
    }

    pub(crate) fn mean(&self, measure: impl Fn(&str) -> usize) -> f64 {
        self.samples
            .iter()
            .map(|value| measure(value))
            .sum::<usize>() as f64
            / self.samples.len().max(1) as f64
    }

    /// Whether this is evidently the text, and `other` a label or an id.
    fn is_text_beside(&self, other: &Self) -> bool {
        let words = |column: &Self| column.mean(|value| value.split_whitespace().count());
        let wordier = words(self) >= 1.5 * words(other)
            && self.distinct() >= other.distinct().min(self.samples.len() / 2);
        let more_varied = self.distinct() >= 2 * other.distinct() && words(self) >= words(other);
        !self.samples.is_empty()
            && !self.is_numeric()
            && (wordier || more_varied || other.is_numeric())
    }
}

pub(crate) fn is_number(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
        && cell.trim().replace(',', ".").parse::<f64>().is_ok()
}

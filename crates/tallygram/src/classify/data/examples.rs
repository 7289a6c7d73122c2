//! The rows that are learned from: which they are, and a copy for methods that pass over them again.

use hashbrown::HashMap;

use super::classes::{Classes, Group, TOO_HEAVY, UNIT};
use crate::error::counted;
use crate::input::{Columns, Dataset, LabelSet, Request, Role, Rows};
use crate::{JobContext, Result};

/// What a classifier is told of a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Document<'a> {
    pub text: &'a str,
    /// Its categories and numbers, a line for each.
    pub fields: &'a str,
}

impl<'a> Document<'a> {
    pub fn of(rows: &'a Rows, row: usize) -> Self {
        Self {
            text: rows.text(row),
            fields: rows.fields(row),
        }
    }
}

pub(crate) fn training_request(remembered: Option<&Columns>, multi_label: bool) -> Request<'_> {
    let roles = &[
        Role::Text,
        Role::Label,
        Role::Weight,
        Role::Category,
        Role::Number,
    ];
    Request {
        documents: true,
        multi_label,
        ..Request::new(roles, remembered)
    }
}

/// One thread's record of the rows that it has seen.
#[derive(Default)]
pub(crate) struct Register {
    labels: LabelSet,
    numbers: HashMap<Vec<u32>, u32>,
    groups: Vec<Group>,
    key: Vec<u32>,
    saw_list: bool,
    /// Rows without a text, without a label, and without weight.
    passed_over: [u64; 3],
}

impl Register {
    /// A row's group and weight, unless it is passed over.
    pub fn admit(&mut self, rows: &Rows, row: usize) -> Result<Option<(u32, u64)>> {
        let has_text = !rows.text(row).trim().is_empty() || !rows.fields(row).is_empty();
        let (labels, weight) = (
            rows.labels(row, 0),
            (rows.weight(row) * UNIT as f64).round() as u64,
        );
        let Some(labels) = labels.filter(|_| has_text && weight > 0) else {
            let has_label = labels.is_some_and(|labels| has_text || labels.iter().len() > 0);
            let causes = [
                has_label && !has_text,
                has_text && !has_label,
                has_text && has_label,
            ];
            self.passed_over
                .iter_mut()
                .zip(causes)
                .for_each(|(rows, holds)| *rows += u64::from(holds));
            return Ok(None);
        };
        self.saw_list |= labels.is_list;
        self.key.clear();
        for label in labels.iter() {
            self.key.push(self.labels.number(label)?);
        }
        let number = *self.numbers.entry_ref(&self.key[..]).or_insert_with(|| {
            self.groups.push(Group {
                labels: self.key.clone(),
                ..Group::default()
            });
            self.groups.len() as u32 - 1
        });
        let group = &mut self.groups[number as usize];
        (group.rows, group.weight) = (
            group.rows + 1,
            group.weight.checked_add(weight).ok_or(TOO_HEAVY)?,
        );
        Ok(Some((number, weight)))
    }

    /// The classes, all threads' groups in one list, and where each thread's start in it.
    pub fn join(
        registers: Vec<Self>,
        multi_label: bool,
        job: &JobContext,
    ) -> Result<(Classes, Vec<Group>, Vec<u32>)> {
        for (index, cause) in ["a missing text", "a missing label", "the weight 0"]
            .into_iter()
            .enumerate()
        {
            let rows = registers
                .iter()
                .map(|register| register.passed_over[index])
                .sum();
            if rows > 0 {
                job.warn(format!(
                    "passing over {} with {cause}",
                    counted(rows, "row")
                ));
            }
        }
        let multi_label = multi_label || registers.iter().any(|register| register.saw_list);
        let (mut all, mut groups, mut starts) = (LabelSet::default(), Vec::new(), Vec::new());
        for mut register in registers {
            let numbers = register
                .labels
                .names
                .iter()
                .map(|label| all.number(label))
                .collect::<Result<Vec<_>>>()?;
            register
                .groups
                .iter_mut()
                .flat_map(|group| &mut group.labels)
                .for_each(|label| *label = numbers[*label as usize]);
            starts.push(groups.len() as u32);
            groups.extend(register.groups);
        }
        Ok((
            Classes::of_groups(&all.names, &mut groups, multi_label)?,
            groups,
            starts,
        ))
    }
}

pub(crate) struct Example {
    content: Box<str>,
    text_length: usize,
    pub group: u32,
    pub weight: u64,
}

impl Example {
    pub fn document(&self) -> Document<'_> {
        let (text, fields) = self.content.split_at(self.text_length);
        Document { text, fields }
    }
}

/// All rows of a dataset, in its order.
pub(crate) struct Examples {
    rows: Vec<Example>,
    classes: Classes,
    groups: Vec<Group>,
    pub columns: Columns,
}

impl Examples {
    pub fn read(dataset: &Dataset, multi_label: bool, job: &JobContext) -> Result<Self> {
        let work = |(thread, register): &mut (usize, Register), rows: &Rows| {
            let mut block = Vec::with_capacity(rows.len());
            for row in 0..rows.len() {
                if let Some((group, weight)) = register.admit(rows, row)? {
                    let content = [rows.text(row), rows.fields(row)].concat().into();
                    block.push((
                        *thread,
                        Example {
                            content,
                            text_length: rows.text(row).len(),
                            group,
                            weight,
                        },
                    ));
                }
            }
            Ok(block)
        };
        let mut rows = Vec::new();
        let keep = |block| {
            rows.extend(block);
            Ok(())
        };
        let (states, columns) = dataset.read(
            job,
            training_request(None, multi_label),
            |thread| (thread, Register::default()),
            work,
            keep,
        )?;
        let registers = states.into_iter().map(|(_, register)| register).collect();
        let (classes, groups, starts) = Register::join(registers, multi_label, job)?;
        let renumbered = |(thread, row): (usize, Example)| Example {
            group: row.group + starts[thread],
            ..row
        };
        Ok(Self {
            rows: rows.into_iter().map(renumbered).collect(),
            classes,
            groups,
            columns,
        })
    }

    pub fn all(&self) -> Selection<'_> {
        let picks = self.rows.iter().map(|example| (example, 1)).collect();
        Selection {
            picks,
            classes: self.classes.clone(),
            groups: self.groups.clone(),
        }
    }
}

/// Some of the examples, each with its number of copies, and the classes that they have.
pub(crate) struct Selection<'a> {
    pub picks: Vec<(&'a Example, u32)>,
    pub classes: Classes,
    pub groups: Vec<Group>,
}

impl Selection<'_> {
    pub fn len(&self) -> usize {
        self.picks.len()
    }

    pub fn document(&self, row: usize) -> Document<'_> {
        self.picks[row].0.document()
    }

    pub fn labels(&self, row: usize) -> &[u32] {
        &self.groups[self.picks[row].0.group as usize].labels
    }

    /// That of all its copies.
    pub fn weight(&self, row: usize) -> u64 {
        self.picks[row]
            .0
            .weight
            .saturating_mul(self.picks[row].1.into())
    }

    /// The rows for which `copies` gives more than 0.
    pub fn select(&self, copies: impl Fn(usize) -> u32) -> Result<Self> {
        let picks = self
            .picks
            .iter()
            .enumerate()
            .map(|(row, &(example, own))| (example, own * copies(row)));
        let picks: Vec<_> = picks.filter(|&(_, copies)| copies > 0).collect();
        let mut groups: Vec<_> = self
            .groups
            .iter()
            .map(|group| Group {
                labels: group.labels.clone(),
                ..Group::default()
            })
            .collect();
        for &(example, copies) in &picks {
            let group = &mut groups[example.group as usize];
            group.rows += u64::from(copies);
            group.weight = example
                .weight
                .checked_mul(copies.into())
                .and_then(|own| own.checked_add(group.weight))
                .ok_or(TOO_HEAVY)?;
        }
        let classes =
            Classes::of_groups(&self.classes.labels, &mut groups, self.classes.multi_label)?;
        Ok(Self {
            picks,
            classes,
            groups,
        })
    }
}

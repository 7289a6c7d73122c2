//! Decides which rows of a dataset are learned from, and keeps a record of their labels.

use hashbrown::HashMap;

use super::classes::{Classes, LabelGroup, UNIT};
use crate::error::counted;
use crate::input::{Columns, LabelSet, Role, RowRequest, Rows};
use crate::{JobContext, Result};

/// What training needs from a dataset. A model that is updated has `remembered` its columns.
pub(crate) fn training_request(remembered: Option<&Columns>, multi_label: bool) -> RowRequest<'_> {
    let roles = &[
        Role::Text,
        Role::Label,
        Role::Weight,
        Role::Category,
        Role::Number,
    ];
    RowRequest {
        documents: true,
        multi_label,
        ..RowRequest::new(roles, remembered)
    }
}

/// A row that is learned from.
#[derive(Clone, Copy)]
pub(crate) struct Admitted {
    /// The number of its [`LabelGroup`].
    pub group: u32,
    pub weight: u64,
}

/// One thread's record of the rows that it has seen. Each thread numbers labels and groups for itself.
#[derive(Default)]
pub(crate) struct Register {
    labels: LabelSet,
    groups: Vec<LabelGroup>,
    group_numbers: HashMap<Vec<u32>, u32>,
    /// The labels of the latest row.
    row_labels: Vec<u32>,
    saw_list: bool,
    rows_without_text: u64,
    pub rows_without_label: u64,
    rows_without_weight: u64,
}

/// What all threads' registers come to.
pub(crate) struct JoinedRegisters {
    pub classes: Classes,
    /// Each thread's groups in turn.
    pub groups: Vec<LabelGroup>,
    /// Where each thread's start.
    pub first_groups: Vec<u32>,
}

impl Register {
    /// Records a row, unless it is passed over. One with neither a text nor a label is only a blank
    /// row, and is not worth a warning.
    pub fn admit(&mut self, rows: &Rows, row: usize) -> Result<Option<Admitted>> {
        let has_text = !rows.text(row).trim().is_empty() || !rows.fields(row).is_empty();
        let Some(labels) = rows.labels(row, 0) else {
            self.rows_without_label += u64::from(has_text);
            return Ok(None);
        };
        if !has_text {
            self.rows_without_text += u64::from(labels.iter().len() > 0);
            return Ok(None);
        }
        let weight = (rows.weight(row) * UNIT as f64).round() as u64;
        if weight == 0 {
            self.rows_without_weight += 1;
            return Ok(None);
        }

        self.saw_list |= labels.is_list;
        self.row_labels.clear();
        for label in labels.iter() {
            self.row_labels.push(self.labels.number(label)?);
        }
        let group = self.group_of_latest_row();
        self.groups[group as usize].add(1, weight)?;
        Ok(Some(Admitted { group, weight }))
    }

    fn group_of_latest_row(&mut self) -> u32 {
        let labels = &self.row_labels[..];
        *self.group_numbers.entry_ref(labels).or_insert_with(|| {
            self.groups.push(LabelGroup::without_rows(labels));
            self.groups.len() as u32 - 1
        })
    }

    /// A list of labels in any row makes the classes `multi_label` too.
    pub fn join(
        registers: Vec<Self>,
        multi_label: bool,
        job: &JobContext,
    ) -> Result<JoinedRegisters> {
        warn_of_rows_passed_over(&registers, job);
        let multi_label = multi_label || registers.iter().any(|register| register.saw_list);

        let mut labels = LabelSet::default();
        let mut groups = Vec::new();
        let mut first_groups = Vec::new();
        for register in registers {
            let mut shared_numbers = Vec::new();
            for name in &register.labels.names {
                shared_numbers.push(labels.number(name)?);
            }
            first_groups.push(groups.len() as u32);
            for mut group in register.groups {
                for label in &mut group.labels {
                    *label = shared_numbers[*label as usize];
                }
                groups.push(group);
            }
        }
        let classes = Classes::of_groups(&labels.names, &mut groups, multi_label)?;
        Ok(JoinedRegisters {
            classes,
            groups,
            first_groups,
        })
    }
}

fn warn_of_rows_passed_over(registers: &[Register], job: &JobContext) {
    let warn = |cause: &str, rows_of: fn(&Register) -> u64| {
        let rows = registers.iter().map(rows_of).sum();
        if rows > 0 {
            job.warn(format!(
                "passing over {} with {cause}",
                counted(rows, "row")
            ));
        }
    };
    warn("a missing text", |register| register.rows_without_text);
    warn("a missing label", |register| register.rows_without_label);
    warn("the weight 0", |register| register.rows_without_weight);
}

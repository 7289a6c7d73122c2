//! Training rows that are too many for a linear model to learn from at once.
//!
//! They wait in temporary files, and come back in random order: a sample, and then smaller batches.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{CopiedRows, Example, Examples};
use crate::classify::data::register::training_request;
use crate::input::Dataset;
use crate::machine::budget::GrowingBuffer;
use crate::random::Random;
use crate::{JobContext, Result};

/// The most memory that training was seen to take for each byte of text, and for each row beyond that.
const BYTES_PER_TEXT_BYTE: usize = 22;
const BYTES_PER_ROW: usize = 500;

/// The shares of the budget, in percent, for the sample and for each later batch.
const SAMPLE_PERCENT: usize = 75;
const BATCH_PERCENT: usize = 10;

/// However small the budget, so much is not worth spilling.
const LEAST_BYTES: usize = 16 << 20;

/// So many rows of each class come first, so that the sample knows even the rare ones.
const FIRST_ROWS_PER_CLASS: u8 = 20;

fn training_bytes(content_bytes: usize) -> usize {
    BYTES_PER_ROW + BYTES_PER_TEXT_BYTE * content_bytes
}

/// All rows of a dataset that are learned from.
pub(crate) enum CopiedExamples {
    InMemory(Examples),
    Spilled(SpilledExamples),
}

/// An [`Example`] whose content lies among that of all.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SpilledRow {
    start: u64,
    weight: u64,
    length: u32,
    text_length: u32,
    group: u32,
    /// The thread that gave the group its number.
    thread: u32,
}

struct Spill {
    contents: GrowingBuffer<u8>,
    rows: GrowingBuffer<SpilledRow>,
}

impl Spill {
    fn add(&mut self, run: CopiedRows) -> Result<()> {
        for example in run.examples {
            self.rows.extend_from_slice(&[SpilledRow {
                start: self.contents.len() as u64,
                weight: example.weight,
                length: example.content.len() as u32,
                text_length: example.text_length as u32,
                group: example.group,
                thread: run.thread as u32,
            }])?;
            self.contents
                .extend_from_slice(example.content.as_bytes())?;
        }
        Ok(())
    }
}

pub(crate) struct SpilledExamples {
    spill: Spill,
    /// All that is known of the rows together.
    whole: Examples,
    /// The rows of the sample, and then of each batch.
    parts: Vec<Range<usize>>,
}

impl CopiedExamples {
    /// They are spilled if a linear model of them all would not be trained within the job's budget.
    pub fn read(dataset: &Dataset, multi_label: bool, seed: u64, job: &JobContext) -> Result<Self> {
        let mut runs = Vec::new();
        let mut needed_bytes = 0;
        let mut spill: Option<Spill> = None;
        let mut keep = |run: CopiedRows| {
            let contents = run.examples.iter().map(|example| example.content.len());
            needed_bytes += contents.map(training_bytes).sum::<usize>();
            runs.push(run);
            if needed_bytes <= LEAST_BYTES || needed_bytes <= job.budget().bytes() {
                return Ok(());
            }
            let spill = spill.get_or_insert_with(|| {
                let on_disk = job.budget().on_disk();
                Spill {
                    contents: GrowingBuffer::new(&on_disk),
                    rows: GrowingBuffer::new(&on_disk),
                }
            });
            runs.drain(..).try_for_each(|run| spill.add(run))
        };
        let request = training_request(None, multi_label);
        let (mut whole, first_groups) =
            Examples::copy_rows(dataset, request, false, &mut keep, job)?;
        let Some(mut spill) = spill else {
            whole.add_runs(runs, &first_groups);
            return Ok(Self::InMemory(whole));
        };
        for row in spill.rows.iter_mut() {
            row.group += first_groups[row.thread as usize];
        }
        Random::new(seed).shuffle(&mut spill.rows);
        bring_rare_rows_forward(&mut spill.rows, &whole);
        let parts = cut_into_parts(&spill.rows, job.budget().bytes().max(LEAST_BYTES));
        Ok(Self::Spilled(SpilledExamples {
            spill,
            whole,
            parts,
        }))
    }
}

/// Moves the first few rows of each class to the front.
fn bring_rare_rows_forward(rows: &mut [SpilledRow], whole: &Examples) {
    let mut rows_in_front = vec![0; whole.classes.len()];
    let mut front = 0;
    for index in 0..rows.len() {
        let labels = &whole.groups[rows[index].group as usize].labels;
        if labels
            .iter()
            .any(|&class| rows_in_front[class as usize] < FIRST_ROWS_PER_CLASS)
        {
            for &class in labels {
                rows_in_front[class as usize] =
                    u8::saturating_add(rows_in_front[class as usize], 1);
            }
            rows.swap(front, index);
            front += 1;
        }
    }
}

fn cut_into_parts(rows: &[SpilledRow], budget_bytes: usize) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut bytes = 0;
    for (index, row) in rows.iter().enumerate() {
        bytes += training_bytes(row.length as usize);
        let percent = if parts.is_empty() {
            SAMPLE_PERCENT
        } else {
            BATCH_PERCENT
        };
        if bytes >= budget_bytes / 100 * percent || index + 1 == rows.len() {
            parts.push(start..index + 1);
            start = index + 1;
            bytes = 0;
        }
    }
    parts
}

impl SpilledExamples {
    /// The memory that the sample and one batch take to learn from, of a budget of so many bytes.
    pub fn working_bytes(budget_bytes: usize) -> usize {
        budget_bytes / 100 * (SAMPLE_PERCENT + 2 * BATCH_PERCENT)
    }

    /// The sample, and then the batches. Each has the classes of all rows.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Examples> + Send {
        self.parts.iter().map(|part| Examples {
            rows: self.spill.rows[part.clone()]
                .iter()
                .map(|&row| self.example(row))
                .collect(),
            classes: self.whole.classes.clone(),
            groups: self.whole.groups.clone(),
            columns: self.whole.columns.clone(),
            rows_without_label: self.whole.rows_without_label,
        })
    }

    fn example(&self, row: SpilledRow) -> Example {
        let content = &self.spill.contents[row.start as usize..][..row.length as usize];
        Example {
            content: simdutf8::basic::from_utf8(content)
                .expect("it was a string")
                .into(),
            text_length: row.text_length as usize,
            group: row.group,
            weight: row.weight,
        }
    }
}

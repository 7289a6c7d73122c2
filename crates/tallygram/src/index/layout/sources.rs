//! From which file each row of the corpus came, and which row it is there.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::store::{Container, Section};

const RUNS_SECTION: &str = "sources.runs";
const NAMES_SECTION: &str = "sources.names";

/// Rows that follow one another both in the corpus and in a file. It lasts until the next one.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Run {
    /// The number of its first row in the corpus, and in the file. Both count from 1.
    corpus_row: u64,
    file_row: u64,
    /// Where the file's name is among the names.
    name_start: u64,
    name_end: u64,
}

#[derive(Default)]
pub(in crate::index) struct SourcesBuilder {
    runs: Vec<Run>,
    names: String,
    rows: u64,
    /// The number in its file with which a row would continue the last run.
    next_file_row: u64,
}

impl SourcesBuilder {
    /// Notes that the corpus's next rows are those with these numbers in `file`.
    pub fn add(&mut self, file: &str, file_rows: impl Iterator<Item = u64>) {
        let mut name_start = self.runs.last().map_or(0, |run| run.name_start);
        let mut is_new_file = self.runs.is_empty() || self.names[name_start as usize..] != *file;
        for file_row in file_rows {
            self.rows += 1;
            if is_new_file {
                name_start = self.names.len() as u64;
                self.names.push_str(file);
            }
            if is_new_file || file_row != self.next_file_row {
                self.runs.push(Run {
                    corpus_row: self.rows,
                    file_row,
                    name_start,
                    name_end: self.names.len() as u64,
                });
            }
            is_new_file = false;
            self.next_file_row = file_row + 1;
        }
    }

    pub fn store(self, container: &mut Container) {
        container.add(RUNS_SECTION, Section::new(self.runs));
        container.add(NAMES_SECTION, Section::new(self.names.into_bytes()));
    }
}

#[derive(Clone, Debug)]
pub(in crate::index) struct Sources {
    runs: Section<Run>,
    names: Section,
}

impl Sources {
    pub fn load(container: &Container) -> Result<Self> {
        Ok(Self {
            runs: container.section(RUNS_SECTION)?,
            names: container.section(NAMES_SECTION)?,
        })
    }

    /// The file of one of the corpus's rows, and the row's number there.
    pub fn locate(&self, corpus_row: u64) -> (String, u64) {
        let runs = &self.runs[..];
        let started = runs.partition_point(|run| run.corpus_row <= corpus_row);
        let run = runs[..started].last().copied().unwrap_or_default();
        let name = self
            .names
            .get(run.name_start as usize..run.name_end as usize);
        let file = String::from_utf8_lossy(name.unwrap_or_default());
        let rows_into_run = corpus_row.saturating_sub(run.corpus_row);
        (file.into(), run.file_row.saturating_add(rows_into_run))
    }
}

//! A copy of the training rows, for methods that pass over them more than once.

mod spilled;

pub(crate) use self::spilled::{CopiedExamples, SpilledExamples};
use super::classes::{Classes, LabelGroup, UNIT};
use super::document::Document;
use super::label_names::words_of_name;
use super::register::{Admitted, Register, training_request};
use crate::input::{Columns, Dataset, RowRequest, Rows};
use crate::{JobContext, Result};

/// One training row.
struct Example {
    /// The text and then the fields, in one allocation.
    content: Box<str>,
    text_length: usize,
    group: u32,
    weight: u64,
}

impl Example {
    fn new(document: Document<'_>, admitted: Admitted) -> Self {
        Self {
            content: [document.text, document.fields].concat().into(),
            text_length: document.text.len(),
            group: admitted.group,
            weight: admitted.weight,
        }
    }

    fn document(&self) -> Document<'_> {
        let (text, fields) = self.content.split_at(self.text_length);
        Document { text, fields }
    }
}

/// What one thread needs to copy rows.
struct Copier {
    thread: usize,
    register: Register,
}

/// A run of examples, whose groups still have the numbers that one thread gave them.
struct CopiedRows {
    thread: usize,
    examples: Vec<Example>,
    /// The block that they came from and their rows in it, if those are kept.
    source: Option<(Rows, Vec<usize>)>,
}

/// Where an example stands among the blocks of the input.
#[derive(Clone, Copy)]
pub(crate) struct RowSource {
    pub block: usize,
    pub row: usize,
}

/// The input's rows, and the place of each example among them.
#[derive(Default)]
pub(crate) struct Sources {
    pub blocks: Vec<Rows>,
    pub of_examples: Vec<RowSource>,
}

impl Sources {
    fn add(&mut self, block: Rows, rows: Vec<usize>) {
        let source = |row| RowSource {
            block: self.blocks.len(),
            row,
        };
        self.of_examples.extend(rows.into_iter().map(source));
        self.blocks.push(block);
    }
}

impl Copier {
    fn new(thread: usize) -> Self {
        Self {
            thread,
            register: Register::default(),
        }
    }

    fn copy(&mut self, rows: &mut Rows, keeps_source: bool) -> Result<CopiedRows> {
        let mut examples = Vec::with_capacity(rows.len());
        let mut admitted_rows = Vec::new();
        for row in 0..rows.len() {
            if let Some(admitted) = self.register.admit(rows, row)? {
                examples.push(Example::new(Document::of(rows, row), admitted));
                admitted_rows.extend(keeps_source.then_some(row));
            }
        }
        Ok(CopiedRows {
            thread: self.thread,
            examples,
            source: keeps_source.then(|| (std::mem::take(rows), admitted_rows)),
        })
    }
}

/// All rows of a dataset that are learned from, in its order.
pub(crate) struct Examples {
    rows: Vec<Example>,
    classes: Classes,
    groups: Vec<LabelGroup>,
    pub columns: Columns,
    /// How many rows were passed over for lack of a label.
    pub rows_without_label: u64,
}

impl Examples {
    pub fn read(dataset: &Dataset, multi_label: bool, job: &JobContext) -> Result<Self> {
        let request = training_request(None, multi_label);
        let (examples, _) = Self::read_with_sources(dataset, request, job)?;
        Ok(examples)
    }

    /// The sources are empty unless `request` asks for whole rows or for named columns.
    pub fn read_with_sources(
        dataset: &Dataset,
        request: RowRequest<'_>,
        job: &JobContext,
    ) -> Result<(Self, Sources)> {
        let keeps_sources = request.whole || !request.named.is_empty();
        let mut runs = Vec::new();
        let mut sources = Sources::default();
        let mut keep = |mut run: CopiedRows| {
            if let Some((block, rows)) = run.source.take() {
                sources.add(block, rows);
            }
            runs.push(run);
            Ok(())
        };
        let (mut examples, first_groups) =
            Self::copy_rows(dataset, request, keeps_sources, &mut keep, job)?;
        examples.add_runs(runs, &first_groups);
        Ok((examples, sources))
    }

    /// Hands all rows to `keep`. Returns examples that have all but those, and the first group's number
    /// for each thread.
    fn copy_rows(
        dataset: &Dataset,
        request: RowRequest<'_>,
        keeps_sources: bool,
        keep: &mut (dyn FnMut(CopiedRows) -> Result<()> + Send),
        job: &JobContext,
    ) -> Result<(Self, Vec<u32>)> {
        let copy = |copier: &mut Copier, rows: &mut Rows| copier.copy(rows, keeps_sources);

        let (copiers, columns) = dataset.read_mut(job, request, Copier::new, copy, keep)?;
        let mut registers = Vec::from_iter(copiers.into_iter().map(|copier| copier.register));
        let is_also_unlabelled = dataset.is_also_unlabelled();
        let mut rows_without_label = 0;
        for register in &mut registers {
            if is_also_unlabelled {
                register.rows_without_label = 0;
            }
            rows_without_label += register.rows_without_label;
        }
        let joined = Register::join(registers, request.multi_label, job)?;
        let examples = Self {
            rows: Vec::new(),
            classes: joined.classes,
            groups: joined.groups,
            columns,
            rows_without_label,
        };
        Ok((examples, joined.first_groups))
    }

    fn add_runs(&mut self, runs: Vec<CopiedRows>, first_groups: &[u32]) {
        self.rows
            .reserve(runs.iter().map(|run| run.examples.len()).sum());
        for run in runs {
            for mut example in run.examples {
                example.group += first_groups[run.thread];
                self.rows.push(example);
            }
        }
    }

    /// A row for each of `classes`, whose text is its name.
    pub fn of_label_names(classes: &Classes) -> Result<Self> {
        let mut rows = Vec::new();
        let mut groups = Vec::new();
        for (class, label) in (0..).zip(&classes.labels) {
            let document = Document {
                text: &words_of_name(label),
                fields: "",
            };
            let admitted = Admitted {
                group: class,
                weight: UNIT,
            };
            rows.push(Example::new(document, admitted));
            let mut group = LabelGroup::without_rows(&[class]);
            group.add(1, UNIT)?;
            groups.push(group);
        }
        Ok(Self {
            rows,
            classes: Classes::of_groups(&classes.labels, &mut groups, classes.multi_label)?,
            groups,
            columns: Columns::default(),
            rows_without_label: 0,
        })
    }

    pub fn all(&self) -> Selection<'_> {
        let once = |example| Pick { example, copies: 1 };
        Selection {
            picks: self.rows.iter().map(once).collect(),
            classes: self.classes.clone(),
            groups: self.groups.clone(),
        }
    }
}

/// An example that is learned from so many times.
struct Pick<'a> {
    example: &'a Example,
    copies: u32,
}

/// Some of the examples, and the classes that they have. A row is a place among them, counted from 0.
pub(crate) struct Selection<'a> {
    picks: Vec<Pick<'a>>,
    pub classes: Classes,
    pub groups: Vec<LabelGroup>,
}

impl Selection<'_> {
    pub fn len(&self) -> usize {
        self.picks.len()
    }

    pub fn document(&self, row: usize) -> Document<'_> {
        self.picks[row].example.document()
    }

    /// Its place in [`groups`](Self::groups).
    pub fn group(&self, row: usize) -> u32 {
        self.picks[row].example.group
    }

    /// The numbers of its classes.
    pub fn labels(&self, row: usize) -> &[u32] {
        &self.groups[self.group(row) as usize].labels
    }

    /// That of all its copies.
    pub fn weight(&self, row: usize) -> u64 {
        let pick = &self.picks[row];
        pick.example.weight.saturating_mul(pick.copies.into())
    }

    /// The rows for which `is_kept` holds. Their classes are numbered anew.
    pub fn subset(&self, is_kept: impl Fn(usize) -> bool) -> Result<Self> {
        self.repeated(|row| is_kept(row).into())
    }

    /// Each row so many `times`, which may be 0. The classes are numbered anew.
    pub(super) fn repeated(&self, times: impl Fn(usize) -> u32) -> Result<Self> {
        let emptied = |group: &LabelGroup| LabelGroup::without_rows(&group.labels);
        let mut groups: Vec<LabelGroup> = self.groups.iter().map(emptied).collect();
        let mut picks = Vec::new();
        for (row, pick) in self.picks.iter().enumerate() {
            let example = pick.example;
            let copies = pick.copies * times(row);
            if copies > 0 {
                groups[example.group as usize].add(copies, example.weight)?;
                picks.push(Pick { example, copies });
            }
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

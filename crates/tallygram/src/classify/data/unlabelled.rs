//! A copy of the rows that are learned from without a label.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::document::Document;
use super::examples::{Examples, Selection};
use crate::classify::options::TrainOptions;
use crate::error::counted;
use crate::input::{Columns, Dataset, Role, RowRequest, Rows};
use crate::{Error, JobContext, Result, Setting};

/// More rows than this add time, and next to no accuracy.
const MOST_ROWS: usize = 50_000;
/// Each fold keeps scores for every row and class. This bounds their number, unless that would
/// leave fewer than [`LOWEST_LIMIT`] rows.
const MOST_SCORES: usize = 1 << 23;
const LOWEST_LIMIT: usize = 1000;

/// Rows without a label are worth a word if there are so many, and a fifth as many as have one.
const MANY_ROWS: u64 = 50;

/// What training on the `examples` of `dataset` is to use of its unlabelled rows.
pub(crate) fn unlabelled_rows(
    dataset: &Dataset,
    examples: &Examples,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<Vec<UnlabelledRow>> {
    let labelled = examples.all();
    if labelled.classes.obstacle_to_unlabelled(options).is_some() {
        return Ok(Vec::new());
    }
    if examples.rows_without_label >= MANY_ROWS.max(labelled.classes.rows / 5) {
        job.note(format!(
            "to learn from the rows without a label too, give their file to {} as well",
            Setting::Unlabelled
        ));
    }
    let Some(unlabelled) = dataset.unlabelled() else {
        return Ok(Vec::new());
    };
    if !dataset.is_repeatable() && dataset.is_also_unlabelled() {
        return Err(Error::Setting(format!(
            "{} can be read only once, so it cannot be {} too; save it to a file first",
            dataset.name(),
            Setting::Unlabelled
        )));
    }
    UnlabelledRow::read_all(unlabelled, &labelled, &examples.columns, job)
}

pub(crate) struct UnlabelledRow {
    text: Box<str>,
    fields: Box<str>,
}

impl UnlabelledRow {
    pub fn document(&self) -> Document<'_> {
        Document {
            text: &self.text,
            fields: &self.fields,
        }
    }

    /// The rows of `dataset` whose texts are not among the `labelled`, each text once, from the
    /// `columns` that those were read from. Their order depends on the texts alone.
    ///
    /// A copy of a labelled row would count again, perhaps for another class, and copies of an
    /// unlabelled one would confirm each other's guess.
    fn read_all(
        dataset: &Dataset,
        labelled: &Selection<'_>,
        columns: &Columns,
        job: &JobContext,
    ) -> Result<Vec<Self>> {
        let known = (0..labelled.len()).filter_map(|row| key_of(labelled.document(row)));
        let known: HashSet<u64> = known.collect();
        let copy = |(): &mut (), rows: &Rows| Ok(copy_unknown(rows, &known));

        // Keeping the lowest hashes draws evenly from the whole input, in bounded memory.
        let limit = (MOST_SCORES / labelled.classes.len()).clamp(LOWEST_LIMIT, MOST_ROWS);
        let mut by_key = BTreeMap::new();
        let mut is_sample = false;
        let keep = |copies: Vec<(u64, Self)>| {
            for (key, row) in copies {
                by_key.entry(key).or_insert(row);
                if by_key.len() > limit {
                    by_key.pop_last();
                    is_sample = true;
                }
            }
            Ok(())
        };
        let request = RowRequest {
            documents: true,
            ..RowRequest::new(&[Role::Text, Role::Category, Role::Number], Some(columns))
        };
        dataset.read(job, request, |_| (), copy, keep)?;

        if by_key.is_empty() {
            job.warn(format!(
                "{}: there is no text beside those of the labelled rows, so only those are learned from",
                dataset.name()
            ));
        } else if is_sample {
            job.note(format!(
                "{}: using {} without a label, drawn from all, which is the most for so many classes",
                dataset.name(),
                counted(limit as u64, "row")
            ));
        }
        Ok(by_key.into_values().collect())
    }
}

/// The rows that are not blank and whose keys are not `known`, with their keys.
fn copy_unknown(rows: &Rows, known: &HashSet<u64>) -> Vec<(u64, UnlabelledRow)> {
    let mut copies = Vec::new();
    for row in 0..rows.len() {
        let document = Document::of(rows, row);
        if let Some(key) = key_of(document).filter(|key| !known.contains(key)) {
            let text = document.text.into();
            let fields = document.fields.into();
            copies.push((key, UnlabelledRow { text, fields }));
        }
    }
    copies
}

/// A hash of the text, whatever its case and spacing, or else of the fields. A blank row has none.
fn key_of(document: Document<'_>) -> Option<u64> {
    let words: Vec<&str> = document.text.split_whitespace().collect();
    let content = if words.is_empty() {
        document.fields.to_owned()
    } else {
        words.join(" ").to_lowercase()
    };
    (!content.is_empty()).then(|| xxh3_64(content.as_bytes()))
}

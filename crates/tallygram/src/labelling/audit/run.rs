//! From labelled rows to the findings, and to a table to correct.

use std::path::PathBuf;

use serde_json::Value;

use super::conflict::Conflicts;
use super::confusion::Confusions;
use super::evidence::WordCounts;
use super::findings::{Audit, AuditedRow, RareLabel};
use super::spelling::doubt_misspelt;
use super::verdict::{LabelsPerRow, Verdict};
use crate::classify::{UnseenRow, predict_unseen};
use crate::corpus::WriteOptions;
use crate::error::counted;
use crate::input::{Dataset, GUESS_COLUMN, RowRequest};
use crate::labelling::form::{FormContent, FormOutput, FormPurpose, Remarks};
use crate::labelling::labels::LabelledRows;
use crate::labelling::rows::{HeldRows, request};
use crate::similar::twin_groups;
use crate::{Error, ErrorKind, JobContext, Result};

/// A label with fewer different texts than this is rare.
const ENOUGH_TEXTS: u64 = 5;

const REMARK_COLUMNS: [&str; 4] = [
    GUESS_COLUMN,
    "label_probability",
    "audit_reason",
    "audit_words",
];
/// What a table has for the reason of a row that cannot be judged.
const UNJUDGED: &str = "cannot be judged";
/// A table has the probabilities in whole numbers of such parts.
const PROBABILITY_PARTS: f64 = 10_000.0;

/// Settings for [`audit`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AuditOptions {
    /// How many rows the result lists. By default it has those that are worth a look.
    pub top: Option<usize>,
    /// Whether a text may have any number of labels. Lists of labels in the data imply it.
    pub multi_label: bool,
    /// Where to write all rows, the likeliest to be wrong first, as a table to correct. A file that
    /// holds labels is not replaced.
    pub output: Option<PathBuf>,
    /// How to write it.
    pub write: WriteOptions,
    /// The same data, settings and seed give the same findings.
    pub seed: u64,
}

/// Ranks the labelled rows of `dataset` by the probability of their labels, under classifiers that
/// have seen neither the row nor its twins.
///
/// ```
/// use tallygram::JobContext;
/// use tallygram::input::Dataset;
/// use tallygram::labelling::{AuditOptions, audit};
///
/// let rows = Dataset::from_labelled([
///     ("my parcel is late", "delivery"),
///     ("late parcel again", "delivery"),
///     ("where is the parcel", "delivery"),
///     ("the invoice is wrong", "billing"),
///     ("send an invoice", "billing"),
///     ("wrong invoice total", "billing"),
///     ("parcel came late", "billing"),
/// ]);
/// let findings = audit(&rows, &AuditOptions::default(), &JobContext::new())?;
/// assert_eq!(findings.rows[0].text, "parcel came late");
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn audit(dataset: &Dataset, options: &AuditOptions, job: &JobContext) -> Result<Audit> {
    let path = options.output.as_ref();
    let output = path.map(|path| FormOutput::new(dataset, path, &options.write, job));
    let output = output.transpose()?;
    job.run(|| audit_and_write(dataset, output.as_ref(), options, job))
}

fn audit_and_write(
    dataset: &Dataset,
    output: Option<&FormOutput<'_>>,
    options: &AuditOptions,
    job: &JobContext,
) -> Result<Audit> {
    let request = RowRequest {
        whole: output.is_some(),
        ..request(None, options.multi_label)
    };
    let held = HeldRows::read(dataset, request, job)?;
    let mut other_rows = held.rows();
    let labelled = LabelledRows::new(&other_rows, options.multi_label, job)?;
    other_rows.retain(|row| !row.is_example());
    if labelled.names.is_empty() {
        let problem = "there is no row with both a text and a label to check";
        return Err(Error::in_file(ErrorKind::NoData, dataset.name(), problem));
    }
    let unlabelled = other_rows.iter().filter(|row| row.has_text()).count();
    if unlabelled > 0 {
        let rows = counted(unlabelled as u64, "row");
        job.note(format!("not checking {rows} without a label"));
    }

    let group_of = twin_groups(&labelled.texts(), job)?;
    let conflicts = Conflicts::find(&labelled);
    let (verdicts, confusions) = judge(&labelled, &group_of, &conflicts, options.seed, job)?;
    let mut ranking = Ranking::new(&labelled, verdicts);
    let listed = ranking.listed(options.top);
    let explained = output.map_or(listed.clone(), |_| ranking.order.clone());
    ranking.find_words(&explained, &group_of, job)?;

    if let Some(output) = output {
        let ranked = ranking.order.iter().map(|&row| labelled.rows[row]);
        let content = FormContent {
            purpose: FormPurpose::Correcting,
            blocks: &held.blocks,
            rows: &ranked.chain(other_rows).collect::<Vec<_>>(),
            labelled: &labelled,
            remark_columns: &REMARK_COLUMNS,
        };
        output.write(&content, |place| ranking.remarks_at(place), job)?;
    }
    let judged = ranking.verdicts.iter().flatten();
    Ok(Audit {
        rows: listed.iter().filter_map(|&row| ranking.row(row)).collect(),
        labelled_rows: labelled.rows.len() as u64,
        doubted_rows: judged.clone().filter(|row| row.is_doubted).count() as u64,
        unjudged_rows: (labelled.rows.len() - judged.count()) as u64,
        conflicts: conflicts.findings(&labelled),
        confused_labels: confusions.findings(&labelled),
        rare_labels: rare_labels(&labelled, &group_of),
    })
}

/// Each row's verdict, unless it cannot be judged.
fn judge(
    labelled: &LabelledRows<'_>,
    group_of: &[u32],
    conflicts: &Conflicts<'_>,
    seed: u64,
    job: &JobContext,
) -> Result<(Vec<Option<Verdict>>, Confusions)> {
    let per_row = if !labelled.is_multi_label {
        LabelsPerRow::One
    } else if labelled.classes_of.iter().any(Vec::is_empty) {
        LabelsPerRow::Any
    } else {
        LabelsPerRow::AtLeastOne
    };
    let mut verdicts = vec![None; labelled.rows.len()];
    let mut confusions = Confusions::default();
    let mut visit = |unseen: UnseenRow<'_>| {
        let own = &labelled.classes_of[unseen.row];
        verdicts[unseen.row] = Verdict::of(own, &unseen, conflicts.of_row(unseen.row), per_row);
        confusions.add(own, &unseen);
    };
    if labelled.has_different_labels() && group_of.iter().any(|&group| group > 0) {
        let options = labelled.train_options(seed);
        predict_unseen(&labelled.as_dataset(), &options, group_of, visit, job)?;
    } else {
        job.note("it takes different texts and different labels to tell which labels are unlikely");
        let classes = labelled.names.len();
        let probabilities = &vec![1.0 / classes.max(2) as f64; classes];
        let is_learned = &vec![false; classes];
        for row in 0..labelled.rows.len() {
            visit(UnseenRow {
                row,
                probabilities,
                is_learned,
            });
        }
    }
    doubt_misspelt(labelled, &mut verdicts);
    Ok((verdicts, confusions))
}

/// The labelled rows with their verdicts.
struct Ranking<'a> {
    labelled: &'a LabelledRows<'a>,
    verdicts: Vec<Option<Verdict>>,
    /// For each row, the words that speak for a better label.
    words: Vec<Vec<String>>,
    /// All rows by the probability of their labels, and last those that cannot be judged.
    order: Vec<usize>,
}

impl<'a> Ranking<'a> {
    fn new(labelled: &'a LabelledRows<'a>, verdicts: Vec<Option<Verdict>>) -> Self {
        let probability = |row: usize| match &verdicts[row] {
            Some(verdict) => verdict.label_probability,
            None => f64::INFINITY,
        };
        let mut order: Vec<usize> = (0..verdicts.len()).collect();
        order.sort_by(|&a, &b| probability(a).total_cmp(&probability(b)));
        Self {
            labelled,
            words: vec![Vec::new(); verdicts.len()],
            verdicts,
            order,
        }
    }

    fn listed(&self, top: Option<usize>) -> Vec<usize> {
        let is_listed = |row: &usize| {
            let verdict = self.verdicts[*row].as_ref();
            verdict.is_some_and(|verdict| verdict.is_doubted || top.is_some())
        };
        let listed = self.order.iter().copied().filter(is_listed);
        listed.take(top.unwrap_or(usize::MAX)).collect()
    }

    fn find_words(&mut self, rows: &[usize], group_of: &[u32], job: &JobContext) -> Result<()> {
        let better_for = |row: usize| self.verdicts[row].as_ref()?.better.as_ref();
        let mut explained = rows.to_vec();
        explained.retain(|&row| better_for(row).is_some());
        let counts = WordCounts::new(self.labelled, group_of, &explained, job)?;
        for row in explained {
            job.check_cancelled()?;
            if let Some(better) = better_for(row) {
                self.words[row] = counts.speaking_for(row, better);
            }
        }
        Ok(())
    }

    fn row(&self, row: usize) -> Option<AuditedRow> {
        let verdict = self.verdicts[row].as_ref()?;
        let labelled = self.labelled;
        let held = labelled.rows[row];
        let better = verdict.better.as_ref();
        Some(AuditedRow {
            file: held.file().to_owned(),
            row: held.number,
            text: held.text().to_owned(),
            label: labelled.labels_of(&labelled.classes_of[row]),
            label_probability: verdict.label_probability,
            suggested_label: better.map(|classes| labelled.labels_of(classes)),
            reason: verdict.reason,
            words: self.words[row].clone(),
        })
    }

    /// For the row at this place in a table. Those without a label follow the others.
    fn remarks_at(&self, place: usize) -> Remarks {
        let Some(&row) = self.order.get(place) else {
            return (None, vec![Value::Null; REMARK_COLUMNS.len() - 1]);
        };
        let Some(verdict) = &self.verdicts[row] else {
            return (None, vec![Value::Null, UNJUDGED.into(), Value::Null]);
        };
        let better = verdict.better.as_ref();
        let guess = better.map(|classes| self.labelled.labels_of(classes));
        let rounded = (verdict.label_probability * PROBABILITY_PARTS).round() / PROBABILITY_PARTS;
        let reason = verdict.is_doubted.then(|| verdict.reason.to_string());
        let words = &self.words[row];
        let words = (!words.is_empty()).then(|| words.join(", "));
        (guess, vec![rounded.into(), reason.into(), words.into()])
    }
}

fn rare_labels(labelled: &LabelledRows<'_>, group_of: &[u32]) -> Vec<RareLabel> {
    let mut pairs = Vec::new();
    for (classes, &group) in labelled.classes_of.iter().zip(group_of) {
        pairs.extend(classes.iter().map(|&class| (class, group)));
    }
    pairs.sort_unstable();
    let mut rare = Vec::new();
    for rows in pairs.chunk_by(|a, b| a.0 == b.0) {
        let (class, _) = rows[0];
        let texts = rows.chunk_by(|a, b| a == b).count() as u64;
        if texts < ENOUGH_TEXTS {
            rare.push(RareLabel {
                label: labelled.names[class as usize].clone(),
                rows: rows.len() as u64,
                texts,
            });
        }
    }
    rare.sort_by_key(|label| label.texts);
    rare
}

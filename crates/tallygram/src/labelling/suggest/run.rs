//! From a pool and the labels so far to the rows to label next.

use std::path::PathBuf;

use serde::Serialize;

use super::cover::{Candidate, pick};
use super::doubt::guess;
use super::neighbours::nearest_neighbours;
use crate::corpus::WriteOptions;
use crate::error::counted;
use crate::file::check_output;
use crate::input::{Dataset, GUESS_COLUMN, RowRequest};
use crate::labelling::form::{FormContent, FormOutput, FormPurpose};
use crate::labelling::labels::{LabelledRows, RowLabels};
use crate::labelling::rows::{HeldRow, HeldRows, request};
use crate::random::Random;
use crate::similar::twin_groups;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

const DEFAULT_COUNT: usize = 100;

/// Of more different texts than this, a random sample is compared, unless more rows are wanted. It
/// shows as well what is common, and the time to compare grows with the square of their number.
const MOST_COMPARED: usize = 20_000;

/// Settings for [`suggest`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SuggestOptions {
    /// How many rows to choose. The default is 100.
    pub count: usize,
    /// Whether a text may have any number of labels. Lists of labels in the data imply it.
    pub multi_label: bool,
    /// Where to write the chosen rows as a table to fill in. A file that holds labels is not replaced.
    pub output: Option<PathBuf>,
    /// How to write it.
    pub write: WriteOptions,
    /// The same data, settings and seed give the same rows.
    pub seed: u64,
}

impl Default for SuggestOptions {
    fn default() -> Self {
        Self {
            count: DEFAULT_COUNT,
            multi_label: false,
            output: None,
            write: WriteOptions::default(),
            seed: 0,
        }
    }
}

/// A row that is worth labelling.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The input that has it.
    pub file: String,
    /// Its place among the data rows there, counted from 1.
    pub row: u64,
    /// Its text.
    pub text: String,
    /// What a classifier of the labels so far gives it, once there are two different ones.
    pub suggested_label: Option<RowLabels>,
}

/// Chooses the rows of `pool` that are most worth labelling next, the best first: those that are
/// like many others, and of whose like the labels so far leave the most doubt.
///
/// Labels in `pool` count as those of `labelled` do. No chosen row is a twin of a labelled row, or of
/// another chosen one, so there may be fewer than were asked for.
pub fn suggest(
    pool: &Dataset,
    labelled: Option<&Dataset>,
    options: &SuggestOptions,
    job: &JobContext,
) -> Result<Vec<Suggestion>> {
    if options.count == 0 {
        return Err(Error::Setting("the count must be at least 1".into()));
    }
    let mut output = None;
    if let Some(path) = &options.output {
        check_output(path, labelled.into_iter().flat_map(Dataset::files))?;
        output = Some(FormOutput::new(pool, path, &options.write, job)?);
    }
    job.run(|| choose_and_write(pool, labelled, output.as_ref(), options, job))
}

fn choose_and_write(
    pool: &Dataset,
    rounds: Option<&Dataset>,
    output: Option<&FormOutput<'_>>,
    options: &SuggestOptions,
    job: &JobContext,
) -> Result<Vec<Suggestion>> {
    let rounds = rounds.map(|rounds| read_rounds(rounds, options, job));
    let rounds = rounds.transpose()?;
    let pool_request = RowRequest {
        may_lack_labels: true,
        whole: output.is_some(),
        ..request(
            rounds.as_ref().map(|held| &held.columns),
            options.multi_label,
        )
    };
    let held_pool = HeldRows::read(pool, pool_request, job)?;
    let mut unlabelled = held_pool.rows();
    let mut all_rows = rounds.as_ref().map_or(Vec::new(), HeldRows::rows);
    all_rows.extend(&unlabelled);
    let labelled = LabelledRows::new(&all_rows, options.multi_label, job)?;
    review_pool(&unlabelled, pool, job)?;
    unlabelled.retain(|row| row.has_text() && !row.is_example());

    let (rows, guesses) = choose(&unlabelled, &labelled, options, job)?;
    if let Some(output) = output {
        let content = FormContent {
            purpose: FormPurpose::Labelling,
            blocks: &held_pool.blocks,
            rows: &rows,
            labelled: &labelled,
            remark_columns: &[GUESS_COLUMN],
        };
        output.write(&content, |place| (guesses[place].clone(), Vec::new()), job)?;
    }
    let suggestion = |(row, suggested_label): (HeldRow<'_>, _)| Suggestion {
        file: row.file().to_owned(),
        row: row.number,
        text: row.text().to_owned(),
        suggested_label,
    };
    Ok(rows.into_iter().zip(guesses).map(suggestion).collect())
}

fn read_rounds(rounds: &Dataset, options: &SuggestOptions, job: &JobContext) -> Result<HeldRows> {
    let held = HeldRows::read(rounds, request(None, options.multi_label), job)?;
    for file in held.rows().chunk_by(|a, b| a.file() == b.file()) {
        if !file.iter().any(|row| row.is_example()) {
            job.warn(format!(
                "{}: no row has a label yet, so its rows may be offered again; fill it in and save it",
                file[0].file()
            ));
        }
    }
    Ok(held)
}

/// Refuses a pool without texts, and tells what became of its labels.
fn review_pool(rows: &[HeldRow<'_>], pool: &Dataset, job: &JobContext) -> Result<()> {
    let name = pool.name();
    let with_text = rows.iter().filter(|row| row.has_text()).count();
    let labelled = rows.iter().filter(|row| row.is_example()).count();
    let Some(first) = rows.first().filter(|_| with_text > 0) else {
        let problem = "there is no row with a text to choose from";
        return Err(Error::in_file(ErrorKind::NoData, name, problem));
    };
    let flag = Setting::Label;
    if labelled == with_text {
        job.warn(format!(
            "{name}: every row has a label already; if that column is not the one to learn, name a \
             new one, as in {flag} 'my_label'"
        ));
    } else if labelled > 0 {
        let rows = counted(labelled as u64, "row");
        job.note(format!("{name}: using the labels of {rows} in it"));
    } else if !first.block.has_label_column() && first.block.declared_columns().count() > 1 {
        job.note(format!(
            "{name}: found no column of labels; if it has one, choose that with {flag}"
        ));
    }
    Ok(())
}

/// The first row of a group of twins, none of which is labelled.
struct NewText<'a> {
    row: HeldRow<'a>,
    rows_in_group: u32,
}

/// The chosen rows, and the guess for each.
fn choose<'a>(
    unlabelled: &[HeldRow<'a>],
    labelled: &LabelledRows<'_>,
    options: &SuggestOptions,
    job: &JobContext,
) -> Result<(Vec<HeldRow<'a>>, Vec<Option<RowLabels>>)> {
    let mut new_texts = new_texts(unlabelled, labelled, job)?;
    if new_texts.len() < options.count && !unlabelled.is_empty() {
        note_shortfall(new_texts.len(), unlabelled.len(), job);
    }
    // The order also breaks ties, which would otherwise favour the start of the pool.
    let mut random = Random::new(options.seed);
    random.shuffle(&mut new_texts);
    new_texts.truncate(MOST_COMPARED.max(options.count));
    let mut labelled_texts = labelled.texts();
    random.shuffle(&mut labelled_texts);
    labelled_texts.truncate(MOST_COMPARED);

    let mut texts: Vec<&str> = new_texts.iter().map(|new| new.row.text()).collect();
    let guesses = guess(&texts, labelled, options.seed, job)?;
    let picked = if new_texts.len() <= MOST_COMPARED {
        let mut candidates = Vec::new();
        for (new, guess) in new_texts.iter().zip(&guesses) {
            candidates.push(Candidate {
                doubt: guess.doubt,
                size: (new.rows_in_group as f32).sqrt(),
            });
        }
        texts.extend(labelled_texts);
        let neighbours = nearest_neighbours(&texts, job)?;
        pick(&candidates, &neighbours, options.count, job)?
    } else {
        // All of the sample is wanted.
        (0..new_texts.len()).collect()
    };
    let chosen = |place: usize| (new_texts[place].row, guesses[place].labels.clone());
    Ok(picked.into_iter().map(chosen).unzip())
}

fn new_texts<'a>(
    unlabelled: &[HeldRow<'a>],
    labelled: &LabelledRows<'_>,
    job: &JobContext,
) -> Result<Vec<NewText<'a>>> {
    // With the labelled texts first, any group that has one is known by it.
    let mut texts = labelled.texts();
    let first_unlabelled = texts.len();
    texts.extend(unlabelled.iter().map(|row| row.text()));
    let mut group_sizes = vec![0; texts.len()];
    for group in twin_groups(&texts, job)? {
        group_sizes[group as usize] += 1;
    }
    let mut new_texts = Vec::new();
    for (&row, &rows_in_group) in unlabelled.iter().zip(&group_sizes[first_unlabelled..]) {
        if rows_in_group > 0 {
            new_texts.push(NewText { row, rows_in_group });
        }
    }
    Ok(new_texts)
}

fn note_shortfall(offered: usize, unlabelled: usize, job: &JobContext) {
    let cause = if offered == unlabelled {
        "the pool has no more without a label"
    } else {
        "the rest are twins of these, or of labelled rows"
    };
    let rows = counted(offered as u64, "row");
    job.note(format!("offering only {rows}, since {cause}"));
}

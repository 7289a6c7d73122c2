//! Rescoring from end to end, and what it gives.

use std::f64::consts::LN_10;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::candidate::{Candidate, LN_IMPOSSIBLE, Weights};
use super::errors::{WordReader, word_errors};
use super::options::RescoreOptions;
use super::read::{GROUP_COLUMN, Group, Lists};
use super::tune::tuned;
use crate::corpus::writing::table_destination;
use crate::error::counted;
use crate::input::{Dataset, Rows};
use crate::lm::LanguageModel;
use crate::output::{ColumnType, Destination, OutputColumn, RowResults};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// What [`rescore()`] chose, and by which weights.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rescoring {
    /// One for each group, in the order of their first rows.
    pub best: Vec<BestCandidate>,
    /// As given, learned or by default.
    pub lm_weight: f64,
    /// Likewise.
    pub word_bonus: f64,
    /// If there is a truth.
    #[serde(flatten)]
    pub errors: Option<WordErrorRates>,
}

/// The best of one group. It is serialised as `tallygram lm rescore --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BestCandidate {
    /// The group's cell, which is a number where the input's format says so.
    pub group: Value,
    /// The candidate.
    pub text: String,
    /// Its input.
    pub file: String,
    /// Its number among the data rows there, from 1.
    pub row: u64,
    /// What the model gives it. Negative infinity if the probability is zero.
    pub log10_probability: f64,
    /// Its own score, with the model's part and the words' bonus.
    pub total_score: f64,
}

/// Substituted, inserted and deleted words, over the words of the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WordErrorRates {
    /// Of the chosen candidates.
    pub word_error_rate: f64,
    /// Of those with the best scores of their own.
    pub word_error_rate_before: f64,
    /// Of the best that any choice could do.
    pub oracle_word_error_rate: f64,
    /// How many words the truth has.
    pub words: u64,
}

/// Picks the best of each group's candidates, by score + weight · ln P + bonus · words. The rows
/// are held in memory.
///
/// ```
/// use tallygram::JobContext;
/// use tallygram::corpus::{RescoreOptions, rescore};
/// use tallygram::input::{Dataset, ReadOptions, Table};
/// use tallygram::lm::{LanguageModel, TrainOptions};
///
/// let model = LanguageModel::train(&Dataset::from_texts(["hot tea"]), &TrainOptions::default())?;
/// let lists = Table::new()
///     .with_column("clip", [1, 1])
///     .with_column("text", ["hot tee", "hot tea"])
///     .with_column("score", [-4.0, -4.2]);
/// let lists = Dataset::from_table(lists, ReadOptions::default())?;
/// let mut options = RescoreOptions::new("clip");
/// options.score = Some("score".into());
/// assert_eq!(rescore(&model, &lists, &options, &JobContext::new())?.best[0].text, "hot tea");
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn rescore(
    model: &LanguageModel,
    dataset: &Dataset,
    options: &RescoreOptions,
    job: &JobContext,
) -> Result<Rescoring> {
    options.check()?;
    let mut destination = None;
    if let Some(path) = &options.output {
        let names = ["log10_probability", "total_score"];
        let columns = names.map(|name| OutputColumn::new(name, ColumnType::Float));
        destination = Some(table_destination(
            dataset,
            path,
            columns.into(),
            &options.writing,
        )?);
    }
    let job = &*job.watching(model.mapped_files());
    job.run(|| {
        let mut lists = Lists::read(model, dataset, options, job)?;
        note_odd_lists(&lists, options, job);
        let mut weights = Weights {
            lm_weight: options.lm_weight.unwrap_or(1.0),
            word_bonus: options.word_bonus.unwrap_or(0.0),
        };
        let mut errors = None;
        if options.truth.is_some() {
            let words = count_errors(&mut lists, model, job)?;
            let groups = groups_with_truth(&lists, &dataset.name(), job)?;
            weights = tuned(&groups, options.lm_weight, options.word_bonus);
            errors = Some(error_rates(&groups, weights, words));
        }

        let groups = lists.groups.values();
        let best = groups.map(|group| best_of(group, &lists.blocks, weights));
        let rescoring = Rescoring {
            best: best.collect(),
            lm_weight: weights.lm_weight,
            word_bonus: weights.word_bonus,
            errors,
        };
        if let Some(destination) = &destination {
            write_best(&lists, weights, &rescoring.best, destination, job)?;
        }
        Ok(rescoring)
    })
}

fn note_odd_lists(lists: &Lists, options: &RescoreOptions, job: &JobContext) {
    let mut groups = lists.groups.values();
    if groups.len() > 1 && groups.all(|group| group.candidates.len() == 1) {
        job.warn(format!(
            "every group has one candidate, so there is nothing to choose; check {}",
            Setting::Group
        ));
    }
    let mut candidates = lists.groups.values().flat_map(|group| &group.candidates);
    let has_scores = options.score.is_some() && !lists.groups.is_empty();
    if has_scores && candidates.all(|candidate| candidate.score > 0.0) {
        job.note("all scores are above 0; they count as logarithms, of which higher is better, so negate costs and take the logarithm of probabilities");
    }
}

/// Gives each candidate its errors, and returns the number of words in the truths.
fn count_errors(lists: &mut Lists, model: &LanguageModel, job: &JobContext) -> Result<u64> {
    let reader = WordReader::new(model.tokenizer());
    let blocks = &lists.blocks;
    let count_in_group = |group: &mut Group| {
        job.check_cancelled()?;
        if group.truth.is_empty() {
            return Ok(0);
        }
        let truth = reader.words(&group.truth);
        for (candidate, origin) in group.candidates.iter_mut().zip(&group.origins) {
            let words = reader.words(blocks[origin.block].text(origin.row));
            candidate.errors = word_errors(&words, &truth);
        }
        Ok(truth.len() as u64)
    };
    let groups: Vec<&mut Group> = lists.groups.values_mut().collect();
    groups.into_par_iter().map(count_in_group).sum()
}

fn groups_with_truth<'a>(
    lists: &'a Lists,
    name: &str,
    job: &JobContext,
) -> Result<Vec<&'a [Candidate]>> {
    let with_truth = lists
        .groups
        .values()
        .filter(|group| !group.truth.is_empty());
    let groups: Vec<&[Candidate]> = with_truth.map(|group| &group.candidates[..]).collect();
    if groups.is_empty() {
        let problem = format!(
            "no row has a text in the column given for {}",
            Setting::Truth
        );
        return Err(Error::in_file(ErrorKind::NoData, name, problem));
    }
    if groups.len() < lists.groups.len() {
        let without = counted((lists.groups.len() - groups.len()) as u64, "group");
        job.note(format!("the error rates leave out {without} with no truth"));
    }
    Ok(groups)
}

fn error_rates(groups: &[&[Candidate]], weights: Weights, words: u64) -> WordErrorRates {
    let rate = |errors: u64| errors as f64 / words.max(1) as f64;
    let fewest = |group: &&[Candidate]| group.iter().map(|candidate| candidate.errors).min();
    WordErrorRates {
        word_error_rate: rate(weights.errors(groups)),
        word_error_rate_before: rate(Weights::default().errors(groups)),
        oracle_word_error_rate: rate(groups.iter().filter_map(fewest).sum()),
        words,
    }
}

fn best_of(group: &Group, blocks: &[Rows], weights: Weights) -> BestCandidate {
    let index = weights.best(&group.candidates);
    let candidate = &group.candidates[index];
    let origin = group.origins[index];
    let rows = &blocks[origin.block];
    let mut best = BestCandidate {
        group: rows.named_value(origin.row, GROUP_COLUMN),
        text: rows.text(origin.row).to_owned(),
        file: rows.file().to_owned(),
        row: origin.number,
        log10_probability: candidate.ln_probability / LN_10,
        total_score: weights.total(candidate),
    };
    if candidate.ln_probability == LN_IMPOSSIBLE {
        best.log10_probability = f64::NEG_INFINITY;
        if weights.lm_weight > 0.0 {
            best.total_score = f64::NEG_INFINITY;
        }
    }
    best
}

/// Writes the rows of `best`, which has one for each group, in the order of the input.
fn write_best(
    lists: &Lists,
    weights: Weights,
    best: &[BestCandidate],
    destination: &Destination<'_>,
    job: &JobContext,
) -> Result<()> {
    let left_out = |rows: &Rows| vec![None; rows.len()];
    let mut results: Vec<Vec<RowResults>> = lists.blocks.iter().map(left_out).collect();
    for (group, best) in lists.groups.values().zip(best) {
        let origin = group.origins[weights.best(&group.candidates)];
        let values = vec![json!(best.log10_probability), json!(best.total_score)];
        results[origin.block][origin.row] = Some(values);
    }
    destination.write(job, |sink| {
        for (rows, results) in lists.blocks.iter().zip(&results) {
            sink.add(destination.prepare(rows, results)?)?;
        }
        Ok(())
    })
}

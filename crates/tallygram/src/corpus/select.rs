//! Selection by cross-entropy difference (Moore and Lewis, 2010), in three passes over the pool.

use std::collections::BinaryHeap;
use std::path::Path;

use hashbrown::HashMap;
use serde::Serialize;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::annotate::WriteOptions;
use super::sieve::destination;
use crate::input::{Dataset, Request, Role, Rows};
use crate::lm::{self, LanguageModel, ScoreOptions, Scorer};
use crate::machine::budget::{Budget, Spool};
use crate::output::values::{Column, Kind};
use crate::text::Tokenizer;
use crate::{Error, JobContext, Result};

/// Past this, the rows' scores go to a temporary file.
const MEMORY: u64 = 128 << 20;

/// Settings for [`select`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelectOptions {
    /// The share of the rows to keep. The default is 0.1.
    pub fraction: f64,
    /// That of the language models. The default is 3.
    pub order: usize,
    /// The default splits at white space and keeps capitals.
    pub tokenizer: Tokenizer,
    /// Whether to add each row's `cross_entropy_difference`.
    pub scores: bool,
    /// Chooses the rows that stand for the pool.
    pub seed: u64,
    /// For rows that change their format.
    pub write: WriteOptions,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self {
            fraction: 0.1,
            order: 3,
            tokenizer: lm::default_tokenizer(),
            scores: false,
            seed: 0,
            write: WriteOptions::default(),
        }
    }
}

/// What [`select`] did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SelectSummary {
    /// How many rows the pool has.
    pub rows_in: u64,
    /// How many were kept.
    pub rows_out: u64,
    /// The highest difference among those: the cross-entropy under the sample's model less that under
    /// the pool's, as log10 for each token.
    pub threshold: f64,
}

/// Writes the rows of `pool` that are most like `sample` to `output`, in order and as [`filter`](super::filter()) does.
/// The pool is read three times, and never held in memory.
pub fn select(
    pool: &Dataset,
    sample: &Dataset,
    output: impl AsRef<Path>,
    options: &SelectOptions,
) -> Result<SelectSummary> {
    select_in(pool, sample, output, options, &pool.default_job()).map_err(Error::plain)
}

/// [`select()`] in a job's context.
pub fn select_in(
    pool: &Dataset,
    sample: &Dataset,
    output: impl AsRef<Path>,
    options: &SelectOptions,
    job: &JobContext,
) -> Result<SelectSummary> {
    let output = output.as_ref();
    job.run(|| {
        if !(0.0..=1.0).contains(&options.fraction) {
            return Err(Error::Setting(format!(
                "the fraction must be from 0 to 1, not {}",
                options.fraction
            )));
        } else if !pool.is_repeatable() {
            return Err(Error::unusable(
                pool.name(),
                "the pool is read three times, so it must be a file and not a pipe",
            ));
        }
        let columns = options
            .scores
            .then(|| Column::new("cross_entropy_difference", Kind::Float));
        let destination = destination(pool, output, columns.into_iter().collect(), &options.write)?;
        let (models, again) = (train(pool, sample, options, job)?, job.progress_only());

        let (mut scores, mut starts) = (
            Spool::<f32>::new(&Budget::new(Some(MEMORY), None)),
            Vec::new(),
        );
        let start = |_| {
            models
                .each_ref()
                .map(|model| model.scorer(ScoreOptions::default()))
        };
        pool.read(
            &again,
            TEXT,
            start,
            |scorers, rows| Ok(differences(scorers, rows, options.seed)),
            |block| {
                starts.push(scores.len());
                scores.extend_from_slice(&block)
            },
        )?;
        let wanted = (options.fraction * scores.len() as f64).round() as usize;
        let (threshold, last) = cut(&scores, wanted);

        let changed = || Error::unusable(pool.name(), "it changed while it was being read");
        let work = |(): &mut (), rows: &Rows| {
            let first = *starts.get(rows.number).ok_or_else(changed)?;
            let own = (first..).zip(scores.get(first..first + rows.len()).ok_or_else(changed)?);
            let result = |(row, &score): (usize, &f32)| {
                let is_kept = wanted > 0 && (rank(score), row) <= (rank(threshold), last);
                is_kept.then(|| {
                    if options.scores {
                        json!([score])
                    } else {
                        json!([])
                    }
                })
            };
            destination.prepare(rows, &own.map(result).collect::<Vec<_>>())
        };
        let request = Request {
            whole: true,
            verbatim: Some(destination.format),
            ..TEXT
        };
        destination.write(job, |sink| {
            pool.read(&again, request, |_| (), work, |part| sink.add(part))
        })?;
        Ok(SelectSummary {
            rows_in: scores.len() as u64,
            rows_out: wanted as u64,
            threshold: threshold.into(),
        })
    })
}

const TEXT: Request<'_> = Request::new(&[Role::Text], None);

/// Which half of the pool a text is in, and its turn in a random draw.
fn lot(text: &str, seed: u64) -> (usize, u64) {
    let hash = xxh3_64_with_seed(text.as_bytes(), seed);
    (hash as usize & 1, hash)
}

/// The sample's model, and one for a draw of its size from each half of the pool. A row is judged by
/// the other half's model, so never by one that has seen it.
fn train(
    pool: &Dataset,
    sample: &Dataset,
    options: &SelectOptions,
    job: &JobContext,
) -> Result<[LanguageModel; 3]> {
    let (texts, mut counts) = (sample.texts_in(job)?, HashMap::<String, usize>::new());
    texts
        .iter()
        .flat_map(|text| options.tokenizer.tokenize(text))
        .for_each(|word| *counts.entry(word).or_default() += 1);
    let vocabulary: Vec<String> = counts
        .into_iter()
        .filter(|&(_, count)| count > 1)
        .map(|(word, _)| word)
        .collect();
    if vocabulary.is_empty() {
        return Err(Error::Data(format!(
            "{}: no word occurs twice, so the sample is too small to select by",
            sample.name()
        )));
    }
    let (size, mut draws) = (
        texts.iter().map(String::len).sum::<usize>(),
        <[(BinaryHeap<(u64, String)>, usize); 2]>::default(),
    );
    let work = |(): &mut (), rows: &Rows| {
        Ok(Vec::from_iter(
            rows.texts()
                .filter(|text| !text.trim().is_empty())
                .map(|text| (lot(text, options.seed), text.to_owned())),
        ))
    };
    pool.read(
        job,
        TEXT,
        |_| (),
        work,
        |block| {
            for ((half, turn), text) in block {
                let (draw, bytes) = &mut draws[half];
                if *bytes < size || draw.peek().is_some_and(|last| turn < last.0) {
                    *bytes += text.len();
                    draw.push((turn, text));
                    while draw
                        .peek()
                        .is_some_and(|last| *bytes - last.1.len() >= size)
                    {
                        *bytes -= draw.pop().map_or(0, |last| last.1.len());
                    }
                }
            }
            Ok(())
        },
    )?;
    let training = lm::TrainOptions {
        order: options.order,
        tokenizer: options.tokenizer.clone(),
        vocabulary: Some(vocabulary),
        ..Default::default()
    };
    let model = |texts: Vec<&String>| {
        LanguageModel::train_in(&Dataset::from_texts(texts), &training, &job.silent())
    };
    // A tiny pool may have an empty half, and the other then serves for both.
    let drawn = |half: usize| match [half, 1 - half]
        .map(|half| &draws[half].0)
        .into_iter()
        .find(|draw| !draw.is_empty())
    {
        Some(draw) => model(draw.iter().map(|(_, text)| text).collect()),
        None => Err(Error::Data(format!(
            "{}: there is no text to select from",
            pool.name()
        ))),
    };
    Ok([model(texts.iter().collect())?, drawn(0)?, drawn(1)?])
}

fn differences(scorers: &mut [Scorer<'_>; 3], rows: &Rows, seed: u64) -> Vec<f32> {
    let own = scorers[0].score_batch(rows.texts());
    let mut differences = vec![f32::INFINITY; rows.len()];
    for half in 0..2 {
        let wanted = Vec::from_iter((0..rows.len()).filter(|&row| {
            lot(rows.text(row), seed).0 == half && !rows.text(row).trim().is_empty()
        }));
        for (&row, general) in wanted
            .iter()
            .zip(scorers[2 - half].score_batch(wanted.iter().map(|&row| rows.text(row))))
        {
            differences[row] = ((general.log10_probability - own[row].log10_probability)
                / general.tokens as f64) as f32;
        }
    }
    differences
}

/// A whole number that sorts as `score` does.
fn rank(score: f32) -> u32 {
    if score.is_sign_negative() {
        !score.to_bits()
    } else {
        score.to_bits() | 1 << 31
    }
}

/// The `wanted`th lowest score and its row, with equal scores in order. It is found half of its bits
/// at a time, so the scores are only read in order.
fn cut(scores: &[f32], wanted: usize) -> (f32, usize) {
    let (mut found, mut before) = (0u64, 0);
    for shift in [16, 0] {
        let mut counts = vec![0; 1 << 16];
        let ranks = scores.iter().map(|&score| u64::from(rank(score)) >> shift);
        ranks
            .filter(|own| own >> 16 == found)
            .for_each(|own| counts[own as usize & 0xFFFF] += 1);
        let passed = counts.iter().take_while(|&&count| {
            let is_below = before + count < wanted;
            before += if is_below { count } else { 0 };
            is_below
        });
        found = found << 16 | passed.count() as u64;
    }
    let equal = scores
        .iter()
        .copied()
        .zip(0..)
        .filter(|&(score, _)| u64::from(rank(score)) == found);
    equal
        .take(wanted - before)
        .last()
        .unwrap_or((f32::NEG_INFINITY, 0))
}

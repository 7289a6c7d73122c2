//! Counts a text's n-grams, scores them and puts them in order.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::counts::{Entry, NgramCounts};
use super::options::{CountOptions, Rank};
use super::scores::{GroupSizes, PairMargins, Scoring};
use crate::count::{Corpus, CorpusOptions, Listing};
use crate::input::Dataset;
use crate::lm::{claim_working_memory, with_affordable_threads};
use crate::text::note_if_unspaced;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// The n-grams of `dataset`, each line of which is a sentence, with their counts. It keeps within
/// the job's memory.
///
/// The commonest come first, and those of one count are in the order of their words' bytes. A score
/// comes before the count, and a group before that.
///
/// ```
/// use tallygram::JobContext;
/// use tallygram::corpus::{CountOptions, count};
/// use tallygram::input::Dataset;
///
/// let text = Dataset::from_texts(["red fox runs", "red hen sits", "red fox sits"]);
/// let mut options = CountOptions::default();
/// options.orders = Some(2..=2);
/// options.boundaries = false;
/// let counts = count(&text, &options, &JobContext::new())?;
/// let commonest = counts.get(0).unwrap();
/// assert_eq!((commonest.ngram.as_str(), commonest.count), ("red fox", 2));
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn count(dataset: &Dataset, options: &CountOptions, job: &JobContext) -> Result<NgramCounts> {
    let orders = options.checked_orders()?;
    let job = with_affordable_threads(job)?;
    if options.rank == Some(Rank::Pmi) && options.min_count <= 1 {
        job.note(format!(
            "pairs of rare words have the highest mutual information; to leave those out, pass {} 5",
            Setting::MinCount
        ));
    }
    job.run(|| count_and_rank(dataset, options, orders, &job))
}

fn count_and_rank(
    dataset: &Dataset,
    options: &CountOptions,
    orders: RangeInclusive<usize>,
    job: &JobContext,
) -> Result<NgramCounts> {
    let corpus = read_corpus(dataset, options, job)?;
    let _claim = claim_working_memory(corpus.vocabulary.len(), job);
    let groups = corpus.groups.clone();
    let highest_order = *orders.end();
    let boundaries = options.boundaries && options.rank.is_none();
    let listing = Listing::of_corpus(corpus, orders, boundaries, job)?;

    job.stage("ranking", None);
    let scoring = match options.rank {
        Some(rank) => Scoring::Collocations(rank, PairMargins::of(&listing, job)?),
        None if groups.is_empty() => Scoring::None,
        None => Scoring::Groups(GroupSizes::of(&listing, highest_order, groups.len(), job)?),
    };
    let to_entry = |tally| Entry::new(tally, scoring.score(tally, &listing));
    let mut entries = listing.collect(options.min_count, to_entry, job)?;

    let top = options.top.unwrap_or(usize::MAX);
    let len = match scoring {
        Scoring::None => sort_first(&mut entries, top, by_frequency),
        Scoring::Collocations(..) => sort_first(&mut entries, top, by_score),
        Scoring::Groups(_) => {
            sort_first(&mut entries, usize::MAX, by_score);
            keep_first_of_each_group(&mut entries, top, groups.len())
        }
    };
    job.check_cancelled()?;
    Ok(NgramCounts {
        listing,
        entries,
        len,
        has_scores: !matches!(scoring, Scoring::None),
        groups,
    })
}

fn read_corpus(dataset: &Dataset, options: &CountOptions, job: &JobContext) -> Result<Corpus> {
    let corpus_options = CorpusOptions {
        weight: options.weight.as_deref(),
        by: options.by.as_deref(),
        ..CorpusOptions::new(&options.tokenizer)
    };
    let corpus = Corpus::read(dataset, &corpus_options, job)?;
    if options.by.is_some() && corpus.groups.len() < 2 {
        let problem = format!(
            "{}: {} compares groups, and the rows are in {}; choose a column with several values",
            dataset.name(),
            Setting::By,
            if corpus.groups.is_empty() {
                "none"
            } else {
                "only one"
            }
        );
        return Err(Error::refused(ErrorKind::NoData, problem));
    }
    note_if_unspaced(corpus.vocabulary.view(), &options.tokenizer, job);
    Ok(corpus)
}

#[inline]
fn by_frequency(a: &Entry, b: &Entry) -> Ordering {
    a.frequency_key().cmp(&b.frequency_key())
}

#[inline]
fn by_score(a: &Entry, b: &Entry) -> Ordering {
    let by_group = a.group().cmp(&b.group());
    by_group
        .then_with(|| b.score.total_cmp(&a.score))
        .then_with(|| by_frequency(a, b))
}

/// Puts the first `top` entries in their places, and returns how many those are.
fn sort_first(
    entries: &mut [Entry],
    top: usize,
    compare: impl Fn(&Entry, &Entry) -> Ordering + Sync + Copy,
) -> usize {
    if top < entries.len() {
        entries.select_nth_unstable_by(top, compare);
    }
    let len = top.min(entries.len());
    entries[..len].par_sort_unstable_by(compare);
    len
}

/// Moves the first `top` entries of each group to the front, and returns how many those are.
fn keep_first_of_each_group(entries: &mut [Entry], top: usize, group_count: usize) -> usize {
    let mut kept_by_group = vec![0; group_count];
    let mut len = 0;
    for index in 0..entries.len() {
        let kept = &mut kept_by_group[entries[index].group()];
        if *kept < top {
            *kept += 1;
            entries[len] = entries[index];
            len += 1;
        }
    }
    len
}

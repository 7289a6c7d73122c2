//! Reads the counts to train on, and says what they lack.

use crate::count::{CorpusOptions, GivenCounts};
use crate::input::Dataset;
use crate::lm::options::{Smoothing, TrainOptions};
use crate::text::{BEGIN, END};
use crate::{JobContext, Result, Setting};

pub(in crate::lm::estimate) fn read_counts(
    dataset: &Dataset,
    reading: &CorpusOptions<'_>,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<GivenCounts> {
    let given = GivenCounts::read(dataset, reading, options.order, options.boundaries, job)?;
    let name = dataset.name();
    let order = given.trie.order();
    if order < options.order {
        job.note(format!(
            "{name}: its longest n-grams are of order {order}, so the model is too"
        ));
    }
    if !given.unlisted_orders.is_empty() {
        let orders: Vec<_> = given.unlisted_orders.iter().map(usize::to_string).collect();
        job.warn(format!(
            "{name}: lower orders are missing ({}), so they are summed from the longer n-grams",
            orders.join(", ")
        ));
    }
    if options.boundaries {
        warn_of_missing_boundaries(&given.trie.level(1).counts, &name, job);
    }
    if options.smoothing == Smoothing::KneserNey && given.trie.seems_cut() {
        job.warn(format!(
            "{name}: rare n-grams seem to have been cut away. Kneser-Ney needs the number of different words before each n-gram, which cut counts understate; {} witten-bell does not, and suits them",
            Setting::Smoothing
        ));
    }
    Ok(given)
}

fn warn_of_missing_boundaries(word_counts: &[u64], name: &str, job: &JobContext) {
    let missing = match [BEGIN, END].map(|marker| word_counts[marker as usize] > 0) {
        [true, true] => return,
        [true, false] => "sentence ends (</s>)",
        [false, true] => "sentence starts (<s>)",
        [false, false] => "sentence starts and ends (<s> and </s>)",
    };
    job.warn(format!(
        "{name}: {missing} are missing from the counts, so the model knows nothing of them; for one that scores without them, pass {}",
        Setting::NoBoundaries
    ));
}

//! The words that follow a phrase, with their counts.
//!
//! Among a phrase's ranks those words are in order, so each is one run. To list them all takes a
//! jump over each run. The commonest can be found sooner, since a sample at even steps hits every
//! long run.

use std::cmp::Reverse;

use crate::index::layout::{Occurrences, Shards};

/// The first sample takes so many ranks of each shard for each word that is wanted.
const SAMPLES_PER_WORD: usize = 32;
/// Each further sample is so many times as dense.
const DENSER_BY: usize = 4;
/// A denser sample than this costs more than jumping over the runs.
const LEAST_STRIDE: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Follower {
    pub word: u32,
    pub count: u64,
}

/// The `most` commonest words after `history`, in order. Of two that tie, the one that is commoner
/// in the corpus comes first.
pub(super) fn followers(shards: &Shards<'_>, history: &Occurrences, most: usize) -> Vec<Follower> {
    if most == 0 {
        return Vec::new();
    }
    let ranks_per_shard = (history.count() / shards.all.len() as u64) as usize;
    let mut stride = ranks_per_shard / SAMPLES_PER_WORD / most;
    while stride >= LEAST_STRIDE {
        if let Some(commonest) = by_sample(shards, history, most, stride) {
            return commonest;
        }
        stride /= DENSER_BY;
    }
    let mut all = by_runs(shards, history);
    if most < all.len() {
        all.select_nth_unstable_by_key(most, commonest_first);
        all.truncate(most);
    }
    all.sort_unstable_by_key(commonest_first);
    all
}

fn commonest_first(follower: &Follower) -> (Reverse<u64>, u32) {
    (Reverse(follower.count), follower.word)
}

fn by_runs(shards: &Shards<'_>, history: &Occurrences) -> Vec<Follower> {
    let mut runs = Vec::new();
    for (shard, mut ranks) in shards.parts(history) {
        while !ranks.is_empty() {
            let word = shard.word_at(ranks.start, history.len);
            let end = shard.run_end(ranks.start + 1..ranks.end, history.len, word);
            let count = (end - ranks.start) as u64;
            runs.push(Follower { word, count });
            ranks.start = end;
        }
    }
    summed_by_word(runs)
}

/// The `most` commonest, exactly, if a look at every `stride`th rank is enough to be sure of them.
fn by_sample(
    shards: &Shards<'_>,
    history: &Occurrences,
    most: usize,
    stride: usize,
) -> Option<Vec<Follower>> {
    let mut samples = Vec::new();
    for (shard, ranks) in shards.parts(history) {
        for rank in (ranks.start + stride - 1..ranks.end).step_by(stride) {
            samples.push(Follower {
                word: shard.word_at(rank, history.len),
                count: stride as u64,
            });
        }
    }
    let mut estimates = summed_by_word(samples);
    estimates.sort_unstable_by_key(commonest_first);
    // In each shard, a run is less than one stride longer than its estimate.
    let margin = (shards.all.len() * (stride - 1)) as u64;
    let beats = |commonest: &[Follower], estimate: u64| {
        let last_wanted = commonest.get(most - 1);
        last_wanted.is_some_and(|last| last.count > estimate + margin)
    };
    // Counting costs far more than sampling, so it waits until the estimates promise success.
    if !beats(&estimates, margin) {
        return None;
    }

    let mut commonest: Vec<Follower> = Vec::new();
    for estimate in estimates {
        if beats(&commonest, estimate.count) {
            break;
        }
        let exact = Follower {
            word: estimate.word,
            count: shards.followed_by(history, estimate.word).count(),
        };
        let key = commonest_first(&exact);
        let place = commonest.partition_point(|other| commonest_first(other) < key);
        commonest.insert(place, exact);
        commonest.truncate(most);
    }
    // A word that the sample missed has the estimate 0.
    beats(&commonest, 0).then_some(commonest)
}

fn summed_by_word(mut followers: Vec<Follower>) -> Vec<Follower> {
    // Each shard's part is in order already, which this sort makes use of.
    followers.sort_by_key(|follower| follower.word);
    followers.dedup_by(|later, kept| {
        let is_same = later.word == kept.word;
        if is_same {
            kept.count += later.count;
        }
        is_same
    });
    followers
}

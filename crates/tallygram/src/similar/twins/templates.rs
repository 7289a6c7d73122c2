//! Groups the texts that share their gist.
//!
//! One text may mislead, by a long slot or a short message, so all texts that have a run vote on
//! whether it is part of a gist. The texts that have a run which wins are then in one group.

use super::passages::{PassageFinder, Passages};
use super::runs::RunIndex;
use crate::{JobContext, Result};

/// A run wins with two votes, and those of this share of its texts.
const LEAST_VOTE_SHARE: f32 = 0.3;
/// A text must have this much of what the voters share on average. With less, it only has a phrase
/// in common with them.
const LEAST_SHARE_OF_GIST: f32 = 0.7;

const TEXTS_PER_TASK: usize = 512;

#[derive(Clone, Copy, Default)]
struct Ballot {
    votes: u32,
    /// The words of the voters' passages, summed.
    shared_words: f32,
    /// The first text to be grouped by this run.
    first_member: Option<u32>,
}

/// For each of `texts`, which are some of `all_texts` different ones, the first of its group.
pub(super) fn template_groups(
    texts: &[&[u64]],
    all_texts: usize,
    job: &JobContext,
) -> Result<Vec<u32>> {
    let index = RunIndex::new(texts, job)?;
    let find = |finder: &mut PassageFinder<'_>, first: usize| {
        let mut found = Passages::default();
        for text in (first..texts.len()).take(TEXTS_PER_TASK) {
            finder.find(text, &mut found);
        }
        found
    };
    let tasks = (0..texts.len()).step_by(TEXTS_PER_TASK);
    let (found, _) = job.map(tasks, || PassageFinder::new(&index, all_texts), find)?;

    let mut ballots = vec![Ballot::default(); index.runs.len()];
    for passages in &found {
        for passage in passages.list.iter().filter(|passage| passage.is_gist) {
            for &run in &passages.runs[passage.runs.clone()] {
                ballots[run as usize].votes += 1;
                ballots[run as usize].shared_words += passage.shared_words as f32;
            }
        }
    }

    let mut groups = Groups::new(texts.len());
    for passages in &found {
        job.check_cancelled()?;
        for passage in &passages.list {
            for &run in &passages.runs[passage.runs.clone()] {
                let ballot = &mut ballots[run as usize];
                let votes = ballot.votes as f32;
                let voters = index.runs[run as usize].texts as f32;
                let has_won = ballot.votes > 1 && votes > LEAST_VOTE_SHARE * voters;
                let least_words = LEAST_SHARE_OF_GIST * ballot.shared_words / votes;
                if has_won && passage.shared_words as f32 >= least_words {
                    groups.join(
                        passage.text,
                        *ballot.first_member.get_or_insert(passage.text),
                    );
                }
            }
        }
    }
    Ok((0..texts.len() as u32)
        .map(|text| groups.first(text))
        .collect())
}

/// Disjoint sets, in which each text points to an earlier one of its group, or to itself.
struct Groups {
    earlier: Vec<u32>,
}

impl Groups {
    fn new(texts: usize) -> Self {
        Self {
            earlier: (0..texts as u32).collect(),
        }
    }

    /// Halves the way for the next search.
    fn first(&mut self, mut text: u32) -> u32 {
        while self.earlier[text as usize] != text {
            let two_back = self.earlier[self.earlier[text as usize] as usize];
            self.earlier[text as usize] = two_back;
            text = two_back;
        }
        text
    }

    fn join(&mut self, one: u32, other: u32) {
        let one = self.first(one);
        let other = self.first(other);
        self.earlier[one.max(other) as usize] = one.min(other);
    }
}

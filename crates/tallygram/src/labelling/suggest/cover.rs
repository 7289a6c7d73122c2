//! Facility location: picks, one by one, the text that most raises the weighted sum, over all texts,
//! of the similarity to their nearest picked one.
//!
//! A text's gain can only fall as others are picked, so only the one that leads has to be worked out
//! again (Minoux's lazy greedy search).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::neighbours::Neighbour;
use crate::{JobContext, Result};

/// What a text is worth for its own sake. It is little, since a text that is like no other teaches
/// little, and it only decides among texts that cover nothing more.
const OWN_SIMILARITY: f32 = 0.01;

/// A text that may be picked, or covered by another.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// How much a label would tell, from 0 to 1.
    pub doubt: f32,
    /// How many rows it stands for. A template counts for more than one row, but not for all its rows.
    pub size: f32,
}

struct Coverage<'a> {
    candidates: &'a [Candidate],
    neighbours: &'a [Vec<Neighbour>],
    /// For each text, its similarity to the nearest picked one.
    covered: Vec<f32>,
}

/// The places of up to `count` candidates, the best first. `neighbours` has a list for each of them,
/// and then one for each text that has been labelled already.
pub(super) fn pick(
    candidates: &[Candidate],
    neighbours: &[Vec<Neighbour>],
    count: usize,
    job: &JobContext,
) -> Result<Vec<usize>> {
    let mut coverage = Coverage {
        candidates,
        neighbours,
        covered: vec![0.0; neighbours.len()],
    };
    for labelled in candidates.len()..neighbours.len() {
        coverage.add(labelled);
    }
    let entries = (0..candidates.len()).map(|text| coverage.entry(text));
    let mut queue: BinaryHeap<_> = entries.collect();
    let mut picked = Vec::new();
    while picked.len() < count
        && let Some((_, Reverse(text))) = queue.pop()
    {
        job.check_cancelled()?;
        let current = coverage.entry(text);
        if queue.peek().is_some_and(|next| *next > current) {
            queue.push(current);
        } else {
            coverage.add(text);
            picked.push(text);
        }
    }
    Ok(picked)
}

impl Coverage<'_> {
    fn add(&mut self, text: usize) {
        self.covered[text] = 1.0;
        for neighbour in &self.neighbours[text] {
            let covered = &mut self.covered[neighbour.text as usize];
            *covered = covered.max(neighbour.similarity);
        }
    }

    fn gain(&self, text: usize) -> f32 {
        let own = self.candidates[text];
        let twins = own.size - 1.0;
        let mut gain = own.doubt * (twins + OWN_SIMILARITY) * (1.0 - self.covered[text]).max(0.0);
        for neighbour in &self.neighbours[text] {
            let place = neighbour.text as usize;
            if let Some(other) = self.candidates.get(place) {
                let rise = (neighbour.similarity - self.covered[place]).max(0.0);
                gain += other.doubt * other.size * rise;
            }
        }
        gain
    }

    /// Its place in the queue: by gain, and then the earlier first. Floats that are not negative are
    /// ordered as their bits are.
    fn entry(&self, text: usize) -> (u32, Reverse<usize>) {
        (self.gain(text).to_bits(), Reverse(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two stars, with 0 and 4 in the middle. The last text is linked to 1, 2 and 3 if it is there.
    fn picks(doubt_of_second_star: f32, has_labelled: bool) -> Vec<usize> {
        let mut links = vec![
            &[1, 2, 3][..],
            &[0],
            &[0],
            &[0],
            &[5, 6],
            &[4],
            &[4],
            &[1, 2, 3],
        ];
        links.truncate(7 + usize::from(has_labelled));
        let similarity = 0.5;
        let list = |texts: &[u32]| {
            Vec::from_iter(texts.iter().map(|&text| Neighbour { text, similarity }))
        };
        let neighbours: Vec<_> = links.into_iter().map(list).collect();
        let mut candidates = [Candidate {
            doubt: 0.5,
            size: 1.0,
        }; 7];
        for candidate in &mut candidates[4..] {
            candidate.doubt = doubt_of_second_star;
        }
        pick(&candidates, &neighbours, 2, &JobContext::new()).unwrap()
    }

    #[test]
    fn the_text_that_covers_the_most_doubt_comes_first() {
        // 3 · 0.5 against 2 · 0.5, and then against 2 · 1.
        assert_eq!(picks(0.5, false), [0, 4]);
        assert_eq!(picks(1.0, false), [4, 0]);
        // With its points covered, the middle of the first star gains less than a point does.
        assert_eq!(picks(0.5, true), [4, 1]);
    }
}

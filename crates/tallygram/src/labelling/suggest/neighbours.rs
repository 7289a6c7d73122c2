//! Each text's nearest neighbours, by the cosine of their words' idf weights.

use crate::labelling::words::WordNumbers;
use crate::{JobContext, Result};

const NEIGHBOURS: usize = 30;

/// The start of a word stands in for its stem, in any language.
const STEM_CHARS: usize = 5;

/// A text's words are looked up from the rarest on, until so many of their occurrences have been
/// visited. That bounds the time for long texts, and leaves out only words that weigh little.
const MOST_VISITS: usize = 40_000;

const TEXTS_PER_TASK: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Neighbour {
    pub text: u32,
    /// Above 0, and up to 1.
    pub similarity: f32,
}

/// A word in one text.
#[derive(Clone, Copy)]
struct Occurrence {
    text: u32,
    /// Its part of the text's vector, which has the length 1.
    weight: f32,
}

struct WordIndex {
    /// For each text, the words that it shares with any other, the rarest first, with their weights.
    vectors: Vec<Vec<(u32, f32)>>,
    /// For each word.
    occurrences: Vec<Vec<Occurrence>>,
}

/// For each text, some others in no particular order. They share a word with it.
pub(super) fn nearest_neighbours(texts: &[&str], job: &JobContext) -> Result<Vec<Vec<Neighbour>>> {
    let index = WordIndex::new(texts, job)?;
    job.stage("comparing", Some(texts.len() as u64));
    let search = |similarities: &mut Vec<f32>, first: usize| {
        let run = first..texts.len().min(first + TEXTS_PER_TASK);
        job.advance(run.len());
        let found = run.map(|text| index.neighbours_of(text, similarities));
        found.collect::<Vec<_>>()
    };
    let firsts = (0..texts.len()).step_by(TEXTS_PER_TASK);
    let (runs, _) = job.map(firsts, || vec![0.0; texts.len()], search)?;
    Ok(runs.into_iter().flatten().collect())
}

impl WordIndex {
    fn new(texts: &[&str], job: &JobContext) -> Result<Self> {
        let mut numbers = WordNumbers::of_stems(STEM_CHARS);
        let mut word_sets = Vec::with_capacity(texts.len());
        for text in texts {
            job.check_cancelled()?;
            word_sets.push(numbers.set_of(text));
        }
        let mut text_counts = vec![0u32; numbers.len()];
        for &word in word_sets.iter().flatten() {
            text_counts[word as usize] += 1;
        }
        let idf = |count: &u32| 1.0 + ((1 + texts.len()) as f32 / (1 + count) as f32).ln();
        let idfs: Vec<f32> = text_counts.iter().map(idf).collect();

        let mut vectors = Vec::with_capacity(texts.len());
        let mut occurrences = vec![Vec::new(); numbers.len()];
        for (text, mut words) in (0..).zip(word_sets) {
            words.retain(|&word| text_counts[word as usize] > 1);
            words.sort_by_key(|&word| text_counts[word as usize]);
            let squares = words.iter().map(|&word| idfs[word as usize].powi(2));
            let length = squares.sum::<f32>().sqrt();
            let mut vector = Vec::with_capacity(words.len());
            for word in words {
                let weight = idfs[word as usize] / length;
                vector.push((word, weight));
                occurrences[word as usize].push(Occurrence { text, weight });
            }
            vectors.push(vector);
        }
        Ok(Self {
            vectors,
            occurrences,
        })
    }

    /// `similarities` is a buffer with a place for each text.
    fn neighbours_of(&self, text: usize, similarities: &mut [f32]) -> Vec<Neighbour> {
        similarities.fill(0.0);
        let mut visits = 0;
        for &(word, weight) in &self.vectors[text] {
            let occurrences = &self.occurrences[word as usize];
            for other in occurrences {
                similarities[other.text as usize] += weight * other.weight;
            }
            visits += occurrences.len();
            if visits > MOST_VISITS {
                break;
            }
        }
        similarities[text] = 0.0;
        most_similar(similarities)
    }
}

fn most_similar(similarities: &[f32]) -> Vec<Neighbour> {
    let mut kept = Vec::with_capacity(2 * NEIGHBOURS);
    let mut to_beat = 0.0;
    for (text, &similarity) in (0..).zip(similarities) {
        if similarity > to_beat {
            kept.push(Neighbour { text, similarity });
            if kept.len() == 2 * NEIGHBOURS {
                keep_nearest(&mut kept);
                to_beat = kept[NEIGHBOURS - 1].similarity;
            }
        }
    }
    keep_nearest(&mut kept);
    kept.shrink_to_fit();
    kept
}

/// Leaves the nearest first. In a tie that is the earlier text.
fn keep_nearest(neighbours: &mut Vec<Neighbour>) {
    neighbours.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    neighbours.truncate(NEIGHBOURS);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_cosine_of_shared_stems() {
        // "refun" and "late" are in two texts each, so they weigh the same. No other word counts.
        let texts = ["late refund", "refunded twice", "LATE", "hello"];
        let found = nearest_neighbours(&texts, &JobContext::new()).unwrap();
        let others = |text: usize| Vec::from_iter(found[text].iter().map(|other| other.text));
        assert_eq!([0, 1, 2, 3].map(others), [&[1, 2][..], &[0], &[0], &[]]);
        for neighbour in found.iter().flatten() {
            assert!((neighbour.similarity - 0.5f32.sqrt()).abs() < 1e-6);
        }
    }
}

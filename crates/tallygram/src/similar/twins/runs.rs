//! Which texts have each run of three words.

use hashbrown::HashMap;

use crate::similar::shingles::fill_shingles;
use crate::{JobContext, Result};

pub(super) const RUN_WORDS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Run {
    /// How many texts have it.
    pub texts: u32,
    pub first_text: u32,
    pub last_text: u32,
}

pub(super) struct RunIndex<'a> {
    /// The words of each text, with the marks for its start and end.
    pub texts: &'a [&'a [u64]],
    /// A run's number is its place here.
    pub runs: Vec<Run>,
    /// For each text in turn, the number of the run that starts at each of its words.
    numbers: Vec<u32>,
    /// Where each text's start, and the last one's end.
    starts: Vec<usize>,
}

impl<'a> RunIndex<'a> {
    pub fn new(texts: &'a [&'a [u64]], job: &JobContext) -> Result<Self> {
        let all_words: usize = texts.iter().map(|words| words.len()).sum();
        let mut number_of_key = HashMap::<u64, u32>::with_capacity(all_words / 4);
        let mut runs = Vec::new();
        let mut numbers = Vec::with_capacity(all_words);
        let mut starts = vec![0];
        let mut keys = Vec::new();
        for (text, words) in (0..).zip(texts) {
            job.check_cancelled()?;
            fill_shingles(words, RUN_WORDS, &mut keys);
            for &key in &keys {
                let number = *number_of_key.entry(key).or_insert_with(|| {
                    runs.push(Run {
                        texts: 1,
                        first_text: text,
                        last_text: text,
                    });
                    runs.len() as u32 - 1
                });
                let run = &mut runs[number as usize];
                run.texts += u32::from(run.last_text != text);
                run.last_text = text;
                numbers.push(number);
            }
            starts.push(numbers.len());
        }
        Ok(Self {
            texts,
            runs,
            numbers,
            starts,
        })
    }

    /// The numbers of a text's runs, in their order.
    pub fn numbers(&self, text: usize) -> &[u32] {
        &self.numbers[self.starts[text]..self.starts[text + 1]]
    }
}

//! Ranks words by their probabilities, and draws one.

use std::f64::consts::LOG2_10;

use crate::lm::options::GenerateOptions;
use crate::random::Random;
use crate::{Error, Result};

/// Keeps [`Sampler::sharpness`] finite at the temperature 0.
const MOST_SHARPNESS: f64 = 1e30;

/// Leaves in `words` the `most` likeliest that are possible at all, in order.
pub(super) fn rank(log10_probabilities: &[f32], most: usize, words: &mut Vec<u32>) {
    let log10_of = |word: u32| log10_probabilities[word as usize];
    let likeliest_first = |&a: &u32, &b: &u32| log10_of(b).total_cmp(&log10_of(a)).then(a.cmp(&b));
    let all_words = 0..log10_probabilities.len() as u32;
    words.clear();
    words.extend(all_words.filter(|&word| log10_of(word) > f32::NEG_INFINITY));
    if most < words.len() {
        words.select_nth_unstable_by(most, likeliest_first);
        words.truncate(most);
    }
    words.sort_unstable_by(likeliest_first);
}

/// Draws words with weights of p^(1 / temperature).
pub(crate) struct Sampler {
    /// What turns a log10 probability into the base-2 logarithm of a weight.
    pub(super) sharpness: f32,
    pub(super) top_k: usize,
    pub(super) top_p: f64,
    pub(super) random: Random,
    /// The words to draw from.
    candidates: Vec<u32>,
    /// The running sum of their weights.
    sums: Vec<f64>,
}

impl Sampler {
    pub fn new(options: &GenerateOptions) -> Result<Self> {
        let is_valid = (0.0..f64::INFINITY).contains(&options.temperature)
            && options.top_k != Some(0)
            && (f64::MIN_POSITIVE..=1.0).contains(&options.top_p);
        if !is_valid {
            let problem = "the temperature must be 0 or more, top-k at least 1, and top-p above 0 and at most 1";
            return Err(Error::Setting(problem.into()));
        }
        let top_k = if options.temperature == 0.0 {
            1
        } else {
            options.top_k.unwrap_or(usize::MAX)
        };
        Ok(Self {
            sharpness: (LOG2_10 / options.temperature).min(MOST_SHARPNESS) as f32,
            top_k,
            top_p: options.top_p,
            random: Random::new(options.seed),
            candidates: Vec::new(),
            sums: Vec::new(),
        })
    }

    /// Whether it draws from only the likeliest of so many words.
    pub(super) fn cuts_off(&self, words: usize) -> bool {
        self.top_k < words || self.top_p < 1.0
    }

    /// `None` if no word is possible.
    pub fn draw(&mut self, log10_probabilities: &[f32]) -> Option<u32> {
        let words = log10_probabilities.len();
        if self.cuts_off(words) {
            rank(log10_probabilities, self.top_k, &mut self.candidates);
        } else if self.candidates.len() != words {
            // Without a cut-off their order does not matter, so one list serves all draws from as many.
            self.candidates.clear();
            self.candidates.extend(0..words as u32);
        }
        let total = self.weigh(log10_probabilities);

        // The nucleus is the fewest candidates that have the share `top_p` of the weight.
        let last_of_nucleus = self.sums.partition_point(|&sum| sum < self.top_p * total);
        let nucleus_weight = *self.sums.get(last_of_nucleus)?;
        let point = self.random.fraction() * nucleus_weight;
        let drawn = self.sums.partition_point(|&sum| sum <= point);
        let word = *self.candidates.get(drawn)?;
        (total > 0.0).then_some(word)
    }

    /// Sets `sums`, and returns the total. The likeliest word weighs 1, so that it cannot underflow.
    fn weigh(&mut self, log10_probabilities: &[f32]) -> f64 {
        let all = log10_probabilities.iter().copied();
        let log10_best = all.fold(f32::NEG_INFINITY, f32::max);
        let mut total = 0.0;
        self.sums.clear();
        self.sums.extend(self.candidates.iter().map(|&word| {
            let log2_weight = (log10_probabilities[word as usize] - log10_best) * self.sharpness;
            total += f64::from(log2_weight.exp2());
            total
        }));
        total
    }
}

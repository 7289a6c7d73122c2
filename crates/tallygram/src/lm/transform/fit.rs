//! Limits on a model's size, and the search for the largest model within them.

use super::size::FileForm;
use crate::lm::model::LanguageModel;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// The load that the search aims for, and the least at which it stops.
const AIMED_LOAD: f64 = 0.998;
const SUFFICIENT_LOAD: f64 = 0.994;

/// After so many trials, every other one halves the range, in case the size rises in steps.
const INTERPOLATED_TRIALS: usize = 6;

/// At least one of the two is set.
#[derive(Clone, Copy)]
pub(in crate::lm) struct Limits {
    /// Of all orders together.
    pub ngrams: Option<u64>,
    pub file: Option<FileLimit>,
}

#[derive(Clone, Copy)]
pub(in crate::lm) struct FileLimit {
    pub bytes: u64,
    pub form: FileForm,
}

pub(in crate::lm) struct Trial {
    /// How many n-grams above order 1 it was made of. If that is fewer than were wanted, there are no more.
    pub ngrams: usize,
    pub model: LanguageModel,
}

/// How near the limits a model of so many n-grams came.
#[derive(Clone, Copy)]
struct Measured {
    ngrams: usize,
    load: f64,
}

impl Limits {
    /// The greatest share of a limit that `model` takes. It fits if this is at most 1.
    pub fn load(self, model: &LanguageModel, job: &JobContext) -> Result<f64> {
        Ok(self.load_of(model, self.file_size(model, job)?))
    }

    fn load_of(self, model: &LanguageModel, bytes: u64) -> f64 {
        let ngrams: u64 = model.ngram_counts().iter().sum();
        let of_ngrams = self.ngrams.map_or(0.0, |most| ngrams as f64 / most as f64);
        let of_file = self
            .file
            .map_or(0.0, |file| bytes as f64 / file.bytes as f64);
        of_ngrams.max(of_file)
    }

    /// Zero unless it is limited.
    fn file_size(self, model: &LanguageModel, job: &JobContext) -> Result<u64> {
        self.file
            .map_or(Ok(0), |file| file.form.size_of(model, job))
    }

    /// About how much of the limits an n-gram takes, in any unit, by order from 2.
    pub fn costs(self, words: usize, highest_order: usize) -> Vec<f64> {
        let cost = |order| match self.file {
            Some(file) => file.form.bytes_per_ngram(order, highest_order, words),
            None => 1.0,
        };
        (2..=highest_order).map(cost).collect()
    }

    /// How many n-grams above order 1 could fit beside the words, if all were of the cheapest order.
    pub fn most_ngrams(self, words: usize, highest_order: usize, bytes_of_words: u64) -> usize {
        let mut most = self.ngrams.unwrap_or(u64::MAX).saturating_sub(words as u64);
        if let Some(file) = self.file {
            let costs = self.costs(words, highest_order);
            let least_cost = costs.into_iter().fold(f64::INFINITY, f64::min);
            let room = file.bytes.saturating_sub(bytes_of_words);
            most = most.min((room as f64 / least_cost).ceil() as u64);
        }
        usize::try_from(most).unwrap_or(usize::MAX)
    }

    /// A model that fills the limits, or has all n-grams. `make` gives the best with so many above order 1.
    pub fn largest_model(
        self,
        highest_order: usize,
        mut make: impl FnMut(usize) -> Result<Trial>,
        job: &JobContext,
    ) -> Result<LanguageModel> {
        let mut best = make(0)?.model;
        let bytes_of_words = self.file_size(&best, job)?;
        self.check_words(&best, bytes_of_words)?;
        let words_alone = Measured {
            ngrams: 0,
            load: self.load_of(&best, bytes_of_words),
        };
        let mut fitting = words_alone;
        let mut too_large = None;
        let mut previous = words_alone;
        let mut wanted = self.most_ngrams(best.vocabulary_size(), highest_order, bytes_of_words);
        for trials in 1usize.. {
            if wanted <= fitting.ngrams {
                break;
            }
            let Trial { ngrams, model } = make(wanted)?;
            let load = self.load(&model, job)?;
            let measured = Measured { ngrams, load };
            if load > 1.0 {
                too_large = Some(ngrams);
            } else {
                best = model;
                fitting = measured;
                if load >= SUFFICIENT_LOAD || ngrams < wanted {
                    break;
                }
            }
            let end = too_large.unwrap_or(2 * ngrams + 1);
            let aimed = aim(previous, measured, fitting.load).min(2 * ngrams);
            let is_in_range = fitting.ngrams < aimed && aimed < end;
            let must_halve = trials >= INTERPOLATED_TRIALS && trials.is_multiple_of(2);
            wanted = if is_in_range && !must_halve {
                aimed
            } else {
                fitting.ngrams.midpoint(end)
            };
            previous = measured;
        }
        Ok(best)
    }

    /// Fails unless `model`, which has only unigrams and takes so many bytes, fits.
    fn check_words(self, model: &LanguageModel, bytes: u64) -> Result<()> {
        let words = model.vocabulary_size();
        let ngrams: u64 = model.ngram_counts().iter().sum();
        let (problem, setting) = match (self.ngrams, self.file) {
            (Some(most), _) if ngrams > most => (
                format!("the model's {words} words are n-grams too, so it cannot have only {most}"),
                Setting::MaxNgrams,
            ),
            (_, Some(file)) if bytes > file.bytes => (
                format!(
                    "the model's {words} words alone take {bytes} bytes, so it cannot fit in {}",
                    file.bytes
                ),
                Setting::MaxSize,
            ),
            _ => return Ok(()),
        };
        let problem = format!(
            "{problem}; raise {setting}, or train on fewer words with {}",
            Setting::MaxVocabulary
        );
        Err(Error::refused(ErrorKind::Limit, problem))
    }
}

/// The number of n-grams at which the line through two trials has the load that is aimed for, or 0 if
/// there is none. `fitting_load` is that of the best so far.
fn aim(earlier: Measured, later: Measured, fitting_load: f64) -> usize {
    // Where the words alone nearly fill the limits, half of the room that is left is tried.
    let aimed_load = AIMED_LOAD.max(fitting_load.midpoint(1.0));
    let ngrams_per_load =
        (later.ngrams as f64 - earlier.ngrams as f64) / (later.load - earlier.load);
    (later.ngrams as f64 + (aimed_load - later.load) * ngrams_per_load) as usize
}

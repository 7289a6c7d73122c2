//! Training settings as a model stores them: checked, and with the method's defaults filled in.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::options::{Balance, Feature, Method, Prior, TrainOptions};
use crate::lm::{self, Smoothing};
use crate::{Error, JobContext, Result};

const LONGEST_NGRAM: usize = 10;

/// The shortest and the longest n-grams; zeros for none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lengths(pub usize, pub usize);

impl Lengths {
    pub const NONE: Self = Self(0, 0);

    pub fn has(self, length: usize) -> bool {
        (self.0..=self.1).contains(&length)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub method: Method,
    pub alpha: f64,
    pub ngrams: Lengths,
    pub char_ngrams: Lengths,
    pub binary: bool,
    pub prior: Prior,
    pub one_vs_rest: bool,
    pub at_least_one: Option<bool>,
    pub balance: Balance,
    pub urls: bool,
    pub emails: bool,
    /// Each entry is its tokens with spaces between them.
    pub dictionaries: BTreeMap<String, Vec<String>>,
    pub calibrate: bool,
    pub max_size: Option<u64>,
    pub order: usize,
    pub smoothing: Smoothing,
    pub boundaries: bool,
}

impl Recipe {
    pub fn new(options: &TrainOptions, job: &JobContext) -> Result<Self> {
        lm::check_alpha(options.alpha)?;
        let TrainOptions { method, .. } = *options;
        let (is_linear, is_lm) = (!method.is_counted(), method == Method::LanguageModel);
        let (usual, mut idle) = (TrainOptions::default(), Vec::new());
        // A setting that has no effect is stored as its default, so that it makes no other model.
        macro_rules! used_if {
            ($is_used:expr, $field:ident, $flag:literal) => {{
                idle.extend((!$is_used && options.$field != usual.$field).then_some($flag));
                if $is_used {
                    options.$field.clone()
                } else {
                    usual.$field.clone()
                }
            }};
        }
        let lengths = |given: Option<RangeInclusive<usize>>, bayes, linear| {
            given.map_or(if is_linear { linear } else { bayes }, |range| {
                Lengths(*range.start(), *range.end())
            })
        };
        let features = used_if!(!is_lm, features, "--feature");
        let mut recipe = Self {
            method,
            alpha: used_if!(
                !is_linear && (!is_lm || options.smoothing == Smoothing::AddK),
                alpha,
                "--alpha"
            ),
            ngrams: lengths(
                used_if!(!is_lm, ngrams, "--ngrams"),
                Lengths(1, 1),
                Lengths(1, 2),
            ),
            char_ngrams: lengths(
                used_if!(!is_lm, char_ngrams, "--char-ngrams"),
                Lengths::NONE,
                Lengths(2, 5),
            ),
            binary: used_if!(!is_linear && !is_lm, binary, "--binary")
                || method == Method::Bernoulli,
            prior: options.prior,
            one_vs_rest: options.one_vs_rest && !is_linear,
            at_least_one: options.at_least_one,
            balance: options.balance,
            urls: features.contains(&Feature::Urls),
            emails: features.contains(&Feature::Emails),
            dictionaries: used_if!(!is_lm, dictionaries, "--dictionary"),
            calibrate: options.calibrate || is_linear,
            max_size: options.max_size,
            order: used_if!(is_lm, order, "--order"),
            smoothing: used_if!(is_lm, smoothing, "--smoothing"),
            boundaries: used_if!(is_lm, boundaries, "--no-boundaries"),
        };
        for (name, entries) in &mut recipe.dictionaries {
            entries
                .iter_mut()
                .for_each(|entry| *entry = options.tokenizer.tokenize(entry.trim()).join(" "));
            entries.retain(|entry| !entry.is_empty());
            entries.sort_unstable();
            entries.dedup();
            if entries.is_empty() {
                return Err(Error::Data(format!(
                    "the dictionary {name:?} has no words; list them, one on each line"
                )));
            }
        }
        recipe.check()?;
        if !idle.is_empty() {
            job.warn(format!(
                "this method, {method}, has no use for {}",
                idle.join(", ")
            ));
        }
        Ok(recipe)
    }

    pub fn check(&self) -> Result<()> {
        let is_sound =
            |Lengths(low, high)| low <= high && high <= LONGEST_NGRAM && (low > 0 || high == 0);
        if !is_sound(self.ngrams) || !is_sound(self.char_ngrams) {
            let problem = format!(
                "the lengths of n-grams must be from 1 to {LONGEST_NGRAM}, as in 1-2, or 0 for none"
            );
            return Err(Error::Setting(problem));
        } else if self.method == Method::LanguageModel && self.max_size.is_some() {
            let problem = "--method lm cannot drop counts to meet --max-size; lower --order, or choose another method";
            return Err(Error::Setting(problem.into()));
        }
        let Self {
            order,
            smoothing,
            boundaries,
            alpha,
            ..
        } = *self;
        lm::TrainOptions {
            order,
            smoothing,
            boundaries,
            alpha,
            ..Default::default()
        }
        .check()
    }

    pub fn resamples(&self) -> bool {
        matches!(self.balance, Balance::Undersample | Balance::Oversample)
    }

    pub fn has_uniform_priors(&self) -> bool {
        self.prior == Prior::Uniform || self.balance == Balance::Weights
    }

    /// Why the model is more than the sum of its rows' counts, if it is.
    pub fn inexactness(&self) -> Option<&'static str> {
        let causes = [
            (
                !self.method.is_counted(),
                "is linear (--method auto or svm)",
            ),
            (self.calibrate, "is calibrated"),
            (self.max_size.is_some(), "is trimmed to a size"),
            (self.resamples(), "was trained on resampled rows"),
        ];
        causes
            .into_iter()
            .find_map(|(holds, cause)| holds.then_some(cause))
    }
}

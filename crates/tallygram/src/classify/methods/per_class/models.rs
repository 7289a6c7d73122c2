//! Estimates each class's language model from the counts of its windows.

use rayon::prelude::*;

use crate::classify::data::classes::UNIT;
use crate::classify::methods::counts::{CountCell, Counts, inconsistent_counts};
use crate::classify::settings::ClassifierSettings;
use crate::count::{GramStream, stream_order};
use crate::lm::BareModel;
use crate::machine::budget::Budget;
use crate::text::{Interner, MARKERS};
use crate::{Error, JobContext, Result};

/// The most n-grams and unigrams in all models together.
const SIZE_LIMIT: usize = 100_000_000;

#[derive(Debug)]
pub(crate) struct PerClassModels {
    pub(super) counts: Counts,
    /// The one vocabulary of all models.
    pub(super) words: Interner,
    pub(super) boundaries: bool,
    pub(super) classes: Vec<ClassModels>,
}

#[derive(Debug)]
pub(super) struct ClassModels {
    pub class: BareModel,
    /// In a binary classifier, the model of all other rows.
    pub complement: Option<BareModel>,
}

impl PerClassModels {
    /// `name` is the model's, for messages.
    pub fn new(
        counts: Counts,
        settings: &ClassifierSettings,
        name: &str,
        job: &JobContext,
    ) -> Result<Self> {
        let mut words = Interner::new(&MARKERS);
        let mut windows = Vec::new();
        for spelling in counts.spellings.view().iter() {
            windows.push(number_words(spelling, &mut words, name)?);
        }
        let mut estimator = ClassEstimator {
            settings,
            has_complements: settings.one_vs_rest || counts.classes.multi_label,
            words: words.len(),
            sorted_windows: (0..windows.len()).collect(),
            windows,
            totals: &counts.totals,
            job,
        };
        estimator.check_size(counts.classes.len())?;
        let classes = job
            .run(|| estimator.estimate_all(&counts))
            .map_err(|error| match error {
                // Estimation refuses only windows that no text could have given.
                Error::Data(_) | Error::Refused { .. } => inconsistent_counts(name),
                other => other,
            })?;
        Ok(Self {
            counts,
            words,
            boundaries: settings.boundaries,
            classes,
        })
    }
}

/// The numbers of a window's words, which are spelled with spaces between them.
fn number_words(spelling: &[u8], words: &mut Interner, name: &str) -> Result<Vec<u32>> {
    let mut numbers = Vec::new();
    for word in spelling.split(|&byte| byte == b' ') {
        if word.is_empty() {
            return Err(inconsistent_counts(name));
        }
        numbers.push(words.intern(word)?);
    }
    Ok(numbers)
}

/// How often some rows have a window, in millionths.
#[derive(Clone, Copy)]
struct WindowCount {
    window: usize,
    count: u64,
}

/// What the estimation of all classes shares. A window's number is its number as a feature.
struct ClassEstimator<'a> {
    settings: &'a ClassifierSettings,
    has_complements: bool,
    words: usize,
    windows: Vec<Vec<u32>>,
    /// The windows' numbers, in the order in which estimation takes n-grams once they are sorted.
    sorted_windows: Vec<usize>,
    totals: &'a [u64],
    job: &'a JobContext,
}

impl ClassEstimator<'_> {
    /// Every model has all unigrams, and a complement's has nearly all windows at every order.
    fn check_size(&self, classes: usize) -> Result<()> {
        let mut ngrams_per_class = self.words;
        if self.has_complements {
            ngrams_per_class += self.settings.order * self.windows.len();
        }
        if classes * ngrams_per_class <= SIZE_LIMIT {
            return Ok(());
        }
        Err(Error::Limit {
            what: "n-grams in the classes' language models",
            limit: SIZE_LIMIT as u64,
            remedy: "lower --order, or choose another --method",
        })
    }

    fn estimate_all(&mut self, counts: &Counts) -> Result<Vec<ClassModels>> {
        let windows = &self.windows;
        self.sorted_windows
            .par_sort_unstable_by(|&a, &b| stream_order(&windows[a], &windows[b]));

        let cells_by_window: Vec<&[CountCell]> = counts.cells_by_feature().collect();
        let mut counts_by_class = vec![Vec::new(); counts.classes.len()];
        for &window in &self.sorted_windows {
            for cell in cells_by_window[window] {
                let count = cell.count;
                counts_by_class[cell.label as usize].push(WindowCount { window, count });
            }
        }
        let classes = counts_by_class.par_iter();
        classes.map(|counts| self.estimate_class(counts)).collect()
    }

    fn estimate_class(&self, counts: &[WindowCount]) -> Result<ClassModels> {
        let class = self.estimate(counts.iter().copied())?;
        let complement = if self.has_complements {
            Some(self.estimate(self.complement_of(counts))?)
        } else {
            None
        };
        Ok(ClassModels { class, complement })
    }

    /// Each window's total, less its count in one class.
    fn complement_of(&self, class_counts: &[WindowCount]) -> impl Iterator<Item = WindowCount> {
        let mut class_counts = class_counts.iter().peekable();
        self.sorted_windows.iter().map(move |&window| {
            let mut count = self.totals[window];
            if let Some(in_class) = class_counts.next_if(|next| next.window == window) {
                count -= in_class.count;
            }
            WindowCount { window, count }
        })
    }

    fn estimate(&self, counts: impl Iterator<Item = WindowCount>) -> Result<BareModel> {
        self.job.check_cancelled()?;
        let settings = self.settings;
        // Opening a model writes no temporary file, so the job's budget does not apply.
        let budget = Budget::unlimited();
        let mut stream = GramStream::new(self.words, settings.order, settings.boundaries, &budget);
        for WindowCount { window, count } in counts {
            if count > 0 {
                stream.push(&self.windows[window], count / UNIT)?;
            }
        }
        BareModel::estimate(stream.finish(), settings.smoothing, settings.alpha)
    }
}

//! The steps of training, in order.

mod batches;
mod unseen;

use std::cell::OnceCell;

pub(crate) use self::unseen::UnseenFold;
use super::count::count_matrix;
use super::extract::Extracted;
use super::fit::{FittedWeights, fit};
use super::learned::Learned;
use super::matrix::FeatureMatrix;
use super::problem::{LinearProblem, TrainingRows};
use super::rivals;
use super::select::{COSTS, ChosenSettings, SettingsSearch};
use super::strongest::strongest_names;
use super::tile::{WIDE_TILE, first_columns};
use super::unlabelled::learn_from_unlabelled;
use crate::classify::calibrate::blend::WeightedLabels;
use crate::classify::calibrate::head::Calibration;
use crate::classify::calibrate::refine::{HeldOutScores, WordCounts};
use crate::classify::data::document::Document;
use crate::classify::data::examples::Selection;
use crate::classify::data::label_names::words_of_name;
use crate::classify::data::unlabelled::UnlabelledRow;
use crate::classify::features::keys::FeatureScheme;
use crate::classify::methods::linear::held_out::HeldOutLessons;
use crate::classify::methods::linear::weights::{column_count, is_binary};
use crate::classify::options::{Balance, Method};
use crate::classify::settings::ClassifierSettings;
use crate::store::schema::linear::StoredLinear;
use crate::text::{Splitting, Tokenizer};
use crate::{JobContext, Result};

/// In multi-label data, a label that is n times rarer than the commonest has its rows weighted up by
/// n to this power, unless full balance is asked for.
const RARE_LABEL_POWER: f32 = 0.3;

/// What is learned from beside the labelled rows. In the matrix it follows them in this order, and
/// it is never held out.
#[derive(Clone, Copy)]
pub(crate) struct FurtherTexts<'a> {
    pub has_label_names: bool,
    pub unlabelled: &'a [UnlabelledRow],
}

/// Training rows with their features counted, from which it can learn more than once.
pub(crate) struct Learner<'a> {
    rows: &'a Selection<'a>,
    /// The class of each row that is a label's name.
    named_classes: Vec<u32>,
    settings: &'a ClassifierSettings,
    seed: u64,
    extracted: Extracted,
    matrix: FeatureMatrix,
    /// The rows that each fold holds out.
    folds: Vec<Vec<usize>>,
    /// Whether a multi-label classifier always chooses its best label.
    at_least_one: bool,
    /// Whether the scores of unfamiliar texts may be shrunk. That needs format version 2, and is not
    /// worth it in a model that release 0.1.0 could otherwise open.
    may_shrink: bool,
}

impl<'a> Learner<'a> {
    /// Settings will be chosen on the rows that the `folds` hold out.
    pub fn new(
        rows: &'a Selection<'a>,
        further: FurtherTexts<'_>,
        folds: Vec<Vec<usize>>,
        settings: &'a ClassifierSettings,
        tokenizer: &Tokenizer,
        seed: u64,
        job: &JobContext,
    ) -> Result<Self> {
        let mut names = Vec::new();
        if further.has_label_names {
            names.extend(rows.classes.labels.iter().map(|label| words_of_name(label)));
        }
        let mut documents = Vec::from_iter((0..rows.len()).map(|row| rows.document(row)));
        documents.extend(names.iter().map(|text| Document { text, fields: "" }));
        documents.extend(further.unlabelled.iter().map(UnlabelledRow::document));
        let extracted = Extracted::new(&documents, FeatureScheme::new(settings)?, tokenizer, job)?;
        let matrix = count_matrix(&extracted, rows.len() + names.len(), job)?;
        let all_have_labels = || (0..rows.len()).all(|row| !rows.labels(row).is_empty());
        Ok(Self {
            rows,
            named_classes: (0..names.len() as u32).collect(),
            settings,
            seed,
            extracted,
            matrix,
            folds,
            at_least_one: settings.at_least_one.unwrap_or_else(all_have_labels),
            may_shrink: matches!(tokenizer.splitting(), Splitting::Folded)
                || settings.none_label.is_some(),
        })
    }

    /// Drops all but the `most` features that have the most influence in `learned`.
    pub fn keep(&mut self, learned: &Learned, most: usize) {
        self.matrix.keep(&learned.most_influential(most));
    }

    /// Chooses the settings on held-out rows, and then trains on all rows.
    pub fn learn(&self, job: &JobContext) -> Result<Learned> {
        let problem = self.problem();
        let (chosen, fitted) = if problem.columns() == 1 {
            self.choose_and_fit::<1>(&problem, job)?
        } else {
            self.choose_and_fit::<WIDE_TILE>(&problem, job)?
        };
        self.learned(&problem, &self.folds, chosen, fitted, job)
    }

    /// The outcome, if the `chosen` settings were found on the rows of `folds`.
    fn learned(
        &self,
        problem: &LinearProblem<'_>,
        folds: &[Vec<usize>],
        chosen: ChosenSettings,
        fitted: FittedWeights,
        job: &JobContext,
    ) -> Result<Learned> {
        let mut calibration = Calibration {
            scale: [1.0, 0.0],
            bias: fitted.bias,
            cutoff: chosen.cutoff,
            at_least_one: self.at_least_one,
        };
        let held_out = HeldOutScores {
            truth: problem.labels_of(folds),
            scores: chosen.held_out_scores,
            words: self.held_out_words(folds),
        };
        let classes = &self.rows.classes;
        let lessons = HeldOutLessons::new(
            held_out,
            self.settings,
            classes,
            self.may_shrink,
            &mut calibration,
            job,
        )?;
        Ok(Learned {
            calibration,
            lessons,
            metadata: StoredLinear {
                per_feature: fitted.per_feature,
                strongest: strongest_names(problem, &fitted.rows, &self.extracted),
                cost: chosen.cost,
            },
            features: self.matrix.features.clone(),
            weights: fitted.rows,
            has_size_limit: self.settings.max_size.is_some(),
            by_influence: OnceCell::new(),
        })
    }

    fn held_out_words(&self, folds: &[Vec<usize>]) -> Vec<WordCounts> {
        let words_of = |&row: &usize| WordCounts {
            all: self.extracted.distinct_words.get(row).len() as u32,
            known: self.matrix.known_words(row, self.extracted.first_phrase()),
        };
        folds.iter().flatten().map(words_of).collect()
    }

    fn problem(&self) -> LinearProblem<'_> {
        let mut rows = weighted_labels(self.rows, self.settings);

        for labels in self.named_classes.chunks(1) {
            rows.push(WeightedLabels {
                labels,
                weight: 1.0,
            });
        }
        LinearProblem {
            matrix: &self.matrix,
            rows,
            boosts: self.boosts(),
            is_binary: is_binary(&self.rows.classes),
            is_multi_label: self.rows.classes.multi_label,
            seed: self.seed,
        }
    }

    /// For each column, what the weight of the rows that have its label is multiplied by.
    fn boosts(&self) -> Vec<f32> {
        let classes = &self.rows.classes;
        let power = if !classes.multi_label {
            // Each row has one label, so any balancing is in the row's own weight.
            0.0
        } else if self.settings.balance == Balance::Weights {
            1.0
        } else {
            RARE_LABEL_POWER
        };
        let label_weights = &classes.label_weights[..column_count(classes)];
        let boost = |&weight: &u64| (label_weights[0] as f32 / weight as f32).powf(power);
        label_weights.iter().map(boost).collect()
    }

    fn search<'s>(
        &self,
        problem: &'s LinearProblem<'s>,
        folds: &'s [Vec<usize>],
    ) -> SettingsSearch<'s> {
        SettingsSearch {
            problem,
            folds,
            allows_bayes: self.settings.method == Method::Auto && !problem.is_multi_label,
            at_least_one: self.at_least_one,
        }
    }

    /// Trains in tiles of `L` columns.
    fn choose_and_fit<const L: usize>(
        &self,
        problem: &LinearProblem<'_>,
        job: &JobContext,
    ) -> Result<(ChosenSettings, FittedWeights)> {
        let trainings = if rivals::suits(problem) {
            problem.columns() * (self.folds.len() + 1)
        } else {
            first_columns::<L>(problem).len() * (COSTS.len() * self.folds.len() + 1)
        };
        job.stage("training", Some(trainings as u64));
        let search = self.search(problem, &self.folds);

        let (chosen, all_rows) = rayon::join(
            || search.choose::<L>(job),
            || TrainingRows::all_but(problem, &[]),
        );
        let mut chosen = chosen?;
        let mut guessed = None;
        if self.matrix.rows.len() > problem.rows.len() {
            let weights = learn_from_unlabelled::<L>(
                problem,
                &self.extracted,
                &self.folds,
                &mut chosen,
                job,
            )?;
            guessed = Some(weights);
            job.stage("training", Some(first_columns::<L>(problem).len() as u64));
        }
        let fitted = fit::<L>(problem, &all_rows, &chosen, guessed.as_ref(), job)?;
        Ok((chosen, fitted))
    }
}

fn weighted_labels<'r>(
    rows: &'r Selection<'_>,
    settings: &ClassifierSettings,
) -> Vec<WeightedLabels<'r>> {
    let weights = rows
        .relative_weights(settings.balance)
        .into_iter()
        .enumerate();
    let labelled = |(row, weight)| WeightedLabels {
        labels: rows.labels(row),
        weight,
    };
    weights.map(labelled).collect()
}

//! One fold's guesses. They are made without the rows that it holds out, since a label that had
//! shaped the guesses for a row's neighbours would come back to it, and flatter naive Bayes.

use std::ops::Range;

use super::tally::{Ballot, Tally, Vote};
use super::views::{VIEWS, Views};
use crate::classify::methods::linear::train::bayes::BayesTile;
use crate::classify::methods::linear::train::matrix::SparseRow;
use crate::classify::methods::linear::train::problem::{LinearProblem, TrainingRows};
use crate::classify::methods::linear::train::svm::SvmTile;
use crate::classify::methods::linear::train::tile::{WIDE_TILE, first_columns};
use crate::{JobContext, Result};

/// The weights of a blend's signals, and a bias for each class.
pub(super) struct Mixture {
    pub svm_weight: f32,
    pub bayes_weight: f32,
    pub view_weights: [f32; VIEWS],
    pub bias: Vec<f64>,
}

impl Mixture {
    fn uses_views(&self) -> bool {
        self.view_weights != [0.0; VIEWS]
    }
}

/// The signals of the models that know only true labels, with a score for each row and class.
struct LabelledSignals {
    svm: Vec<f32>,
    bayes: Vec<f32>,
}

pub(super) struct Fold<'a> {
    problem: &'a LinearProblem<'a>,
    views: &'a Views,
    /// The labelled rows that it learns from.
    training: Vec<usize>,
    held_out: Vec<SparseRow>,
    of_held_out: LabelledSignals,
    of_unlabelled: LabelledSignals,
    /// A class for each unlabelled row; none at first.
    guesses: Vec<usize>,
}

/// The best class so far for one row.
#[derive(Clone, Copy)]
struct Leader {
    class: usize,
    score: f32,
}

impl Leader {
    const NONE: Self = Self {
        class: 0,
        score: f32::NEG_INFINITY,
    };

    /// In a tie the earlier class leads.
    fn challenge(&mut self, other: Self) {
        if other.score > self.score {
            *self = other;
        }
    }
}

impl<'a> Fold<'a> {
    /// Trains the SVM with `cost`, in tiles of `L` columns.
    pub fn new<const L: usize>(
        problem: &'a LinearProblem<'a>,
        views: &'a Views,
        held_out: &[usize],
        cost: f32,
        job: &JobContext,
    ) -> Result<Self> {
        let training = TrainingRows::all_but(problem, held_out);
        let held_out = problem.matrix.as_unseen(held_out);
        let unlabelled = &problem.matrix.rows[problem.rows.len()..];
        let score_tile = |(): &mut (), first_column| {
            let rows = || held_out.iter().chain(unlabelled);
            let bayes = BayesTile::<L>::new(problem, &training, first_column)?;
            let bayes_scores: Vec<[f32; L]> = rows().map(|row| bayes.score(row)).collect();
            let mut svm = SvmTile::new(bayes.tile);
            svm.train(cost, job)?;
            let margins: Vec<[f32; L]> = rows().map(|row| svm.score(row)).collect();
            Ok((margins, bayes_scores))
        };
        let (tiles, _) = job.map(first_columns::<L>(problem), || (), score_tile)?;
        let tiles = tiles.into_iter().collect::<Result<Vec<_>>>()?;
        let (margins, bayes_scores): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();

        let signals = |rows: Range<usize>| LabelledSignals {
            svm: by_class(problem, &margins, rows.clone()),
            bayes: by_class(problem, &bayes_scores, rows),
        };
        Ok(Self {
            problem,
            views,
            training: training.rows,
            of_held_out: signals(0..held_out.len()),
            of_unlabelled: signals(held_out.len()..held_out.len() + unlabelled.len()),
            held_out,
            guesses: Vec::new(),
        })
    }

    /// Its guesses, each with this `weight`.
    pub fn guessed_votes(&self, weight: f32) -> impl Iterator<Item = Vote> {
        let guesses = (self.problem.rows.len()..).zip(&self.guesses);
        guesses.map(move |(row, &class)| Vote { row, class, weight })
    }

    fn ballot(&self) -> Ballot {
        let known = self.training.iter();
        let known = known.map(|&row| true_vote(self.problem, row));
        Ballot::new(self.views, known.chain(self.guessed_votes(1.0)))
    }

    /// The classes of a tile.
    fn classes_of(&self, tile: usize) -> Range<usize> {
        tile * WIDE_TILE..self.views.classes.min((tile + 1) * WIDE_TILE)
    }

    /// The held-out rows' signals: the SVM's, that of naive Bayes on true labels, and each view's.
    pub fn score_held_out(&self, job: &JobContext) -> Result<Vec<Vec<f32>>> {
        let ballot = self.ballot();
        let score_tile = |tally: &mut Tally<'_>, tile: usize| {
            tally.fill(&ballot, tile, [1.0; VIEWS]);
            Vec::from_iter(self.held_out.iter().map(|row| tally.score_by_view(row)))
        };
        let start = || Tally::new(self.views);
        let (tiles, _) = job.map(0..ballot.tile_count(), start, score_tile)?;

        let mut signals = vec![self.of_held_out.svm.clone(), self.of_held_out.bayes.clone()];
        for view in 0..VIEWS {
            let mut signal = Vec::new();
            for row in 0..self.held_out.len() {
                for (tile, scores) in tiles.iter().enumerate() {
                    signal.extend(&scores[row][view][..self.classes_of(tile).len()]);
                }
            }
            signals.push(signal);
        }
        Ok(signals)
    }

    /// Gives each unlabelled row the class that `mixture` scores highest.
    pub fn guess(&mut self, mixture: &Mixture, job: &JobContext) -> Result<()> {
        let ballot = self.ballot();
        let lead_tile = |tally: &mut Tally<'_>, tile: usize| {
            if mixture.uses_views() {
                tally.fill(&ballot, tile, mixture.view_weights);
            }
            self.leaders_in(tally, self.classes_of(tile), mixture)
        };
        let start = || Tally::new(self.views);
        let (tiles, _) = job.map(0..ballot.tile_count(), start, lead_tile)?;
        let mut leaders = vec![Leader::NONE; self.views.rows.len() - self.problem.rows.len()];
        for tile in tiles {
            for (leader, challenger) in leaders.iter_mut().zip(tile) {
                leader.challenge(challenger);
            }
        }
        self.guesses = leaders.iter().map(|leader| leader.class).collect();
        Ok(())
    }

    /// For each unlabelled row, the best of the `classes` that `tally` was filled for.
    fn leaders_in(
        &self,
        tally: &mut Tally<'_>,
        classes: Range<usize>,
        mixture: &Mixture,
    ) -> Vec<Leader> {
        let unlabelled = &self.views.rows[self.problem.rows.len()..];
        let uses_views = mixture.uses_views();
        let mut leaders = vec![Leader::NONE; unlabelled.len()];
        for (index, (row, leader)) in unlabelled.iter().zip(&mut leaders).enumerate() {
            let mut tallied = [0.0; WIDE_TILE];
            if uses_views {
                tallied = tally.score(row);
                if let Some(guess) = self.guesses.get(index)
                    && classes.contains(guess)
                {
                    let lane = guess - classes.start;
                    tallied[lane] = tally.score_without_own_vote(row, lane);
                }
            }
            for (class, tallied) in classes.clone().zip(tallied) {
                let at = index * self.views.classes + class;
                let score = mixture.svm_weight * self.of_unlabelled.svm[at]
                    + mixture.bayes_weight * self.of_unlabelled.bayes[at]
                    + tallied
                    + mixture.bias[class] as f32;
                leader.challenge(Leader { class, score });
            }
        }
        leaders
    }
}

/// The vote of a labelled row.
pub(super) fn true_vote(problem: &LinearProblem<'_>, row: usize) -> Vote {
    let labelled = problem.rows[row];
    Vote {
        row,
        class: labelled.labels[0] as usize,
        weight: labelled.weight,
    }
}

/// The signal of some `rows`, from each tile's scores for all rows.
fn by_class<const L: usize>(
    problem: &LinearProblem<'_>,
    tiles: &[Vec<[f32; L]>],
    rows: Range<usize>,
) -> Vec<f32> {
    let mut signal = Vec::with_capacity(rows.len() * problem.classes());
    let mut by_column = Vec::new();
    for row in rows {
        by_column.clear();
        for tile in tiles {
            by_column.extend(tile[row]);
        }
        problem.push_by_class(&by_column, &mut signal);
    }
    signal
}

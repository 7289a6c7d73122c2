//! Naive Bayes on true and guessed labels, for a tile of classes at a time.
//!
//! In each view, every class's counts are scaled to the same total. Otherwise a class that is
//! guessed often knows more words, and draws still more rows in the next round. That needs no
//! estimate of how common the classes are, which rows that were picked for labelling do not give.
//! All classes then have one denominator, and a feature weighs idf · log(1 + count / α).

use multiversion::multiversion;

use super::views::{VIEWS, Views, for_each_value};
use crate::classify::methods::linear::train::matrix::SparseRow;
use crate::classify::methods::linear::train::tile::{
    FeatureLine, SQUARED_SCALES, WEIGHTS, WIDE_TILE, any_lane, by_lane, weigh_row,
};
use crate::machine::vector::{log10, log10_in_place};

/// What is added to every count.
const ALPHA: f32 = 0.4;

/// The half of a line that the SVM has for its scales.
const COUNTS: usize = SQUARED_SCALES;

/// A value for each class of a tile.
pub(super) type Lanes = [f32; WIDE_TILE];

/// That a row counts for a class, and how much.
#[derive(Clone, Copy)]
pub(super) struct Vote {
    pub row: usize,
    pub class: usize,
    pub weight: f32,
}

/// All votes, by tile.
pub(super) struct Ballot {
    tiles: Vec<Vec<Vote>>,
    /// What each class's counts are multiplied by in each view, with the division by α.
    scales: Vec<[f32; VIEWS]>,
}

impl Ballot {
    pub fn new(views: &Views, votes: impl Iterator<Item = Vote>) -> Self {
        let mut tiles = vec![Vec::new(); views.classes.div_ceil(WIDE_TILE)];
        let mut totals = vec![[0.0; VIEWS]; tiles.len() * WIDE_TILE];
        for vote in votes {
            tiles[vote.class / WIDE_TILE].push(vote);
            for (total, mass) in totals[vote.class].iter_mut().zip(views.masses[vote.row]) {
                *total += vote.weight * mass;
            }
        }
        let mut scales = vec![[0.0; VIEWS]; totals.len()];
        for view in 0..VIEWS {
            let mean = totals.iter().map(|total| total[view]).sum::<f32>() / views.classes as f32;
            for (scale, total) in scales.iter_mut().zip(&totals) {
                if total[view] > 0.0 {
                    scale[view] = mean / total[view] / ALPHA;
                }
            }
        }
        Self { tiles, scales }
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }
}

/// One thread's counts and weights for a tile. It is filled anew for each.
pub(super) struct Tally<'a> {
    views: &'a Views,
    lines: Vec<FeatureLine<WIDE_TILE>>,
    /// The ballot's scales for this tile, by view.
    scales: [Lanes; VIEWS],
    /// What each view's weights were multiplied by.
    view_weights: [f32; VIEWS],
    /// The two halves of each term of [`score_without_own_vote`](Self::score_without_own_vote).
    factors: Vec<f32>,
    logarithms: Vec<f32>,
}

impl<'a> Tally<'a> {
    pub fn new(views: &'a Views) -> Self {
        Self {
            views,
            lines: Vec::new(),
            scales: [[0.0; WIDE_TILE]; VIEWS],
            view_weights: [0.0; VIEWS],
            factors: Vec::new(),
            logarithms: Vec::new(),
        }
    }

    /// Counts the votes for the classes of one tile, and weighs the features.
    pub fn fill(&mut self, ballot: &Ballot, tile: usize, view_weights: [f32; VIEWS]) {
        self.lines.clear();
        self.lines
            .resize(self.views.features.len(), [[0.0; WIDE_TILE]; 2]);
        let lines = &mut self.lines[..];
        for vote in &ballot.tiles[tile] {
            let lane = vote.class % WIDE_TILE;
            for_each_value(&self.views.rows[vote.row], |feature, value| {
                lines[feature][COUNTS][lane] += vote.weight * value;
            });
        }
        let scales = &ballot.scales[tile * WIDE_TILE..];
        self.scales = std::array::from_fn(|view| by_lane(|lane| scales[lane][view]));
        self.view_weights = view_weights;
        set_weights(self);
    }

    /// Each feature's weights.
    pub fn weights(&self) -> impl Iterator<Item = Lanes> {
        self.lines.iter().map(|line| line[WEIGHTS])
    }

    /// The scores of all views together.
    pub fn score(&self, row: &SparseRow) -> Lanes {
        weigh_row(&self.lines, row)
    }

    pub fn score_by_view(&self, row: &SparseRow) -> [Lanes; VIEWS] {
        let mut scores = [[0.0; WIDE_TILE]; VIEWS];
        for_each_value(row, |feature, value| {
            let weights = &self.lines[feature][WEIGHTS];
            let sums = &mut scores[usize::from(self.views.features[feature].view)];
            *sums = by_lane(|lane| sums[lane] + value * weights[lane]);
        });
        scores
    }

    /// The score in `lane` of a row that voted for it with the weight 1. With its own counts, every
    /// row would only confirm its guess.
    pub fn score_without_own_vote(&mut self, row: &SparseRow, lane: usize) -> f32 {
        self.factors.clear();
        self.logarithms.clear();
        for_each_value(row, |number, value| {
            let feature = self.views.features[number];
            let view = usize::from(feature.view);
            let others = (self.lines[number][COUNTS][lane] - value).max(0.0);
            self.factors
                .push(value * feature.idf * self.view_weights[view]);
            self.logarithms
                .push(1.0 + others * feature.idf * self.scales[view][lane]);
        });
        log10_in_place(&mut self.logarithms);
        let terms = self.factors.iter().zip(&self.logarithms);
        terms.map(|(factor, logarithm)| factor * logarithm).sum()
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn set_weights(tally: &mut Tally<'_>) {
    for (line, feature) in tally.lines.iter_mut().zip(&tally.views.features) {
        let counts = line[COUNTS];
        if !any_lane::<WIDE_TILE>(|lane| counts[lane] > 0.0) {
            continue;
        }
        let view = usize::from(feature.view);
        let scales = tally.scales[view];
        let factor = feature.idf * tally.view_weights[view];
        for lane in 0..WIDE_TILE {
            line[WEIGHTS][lane] = factor * log10(1.0 + counts[lane] * feature.idf * scales[lane]);
        }
    }
}

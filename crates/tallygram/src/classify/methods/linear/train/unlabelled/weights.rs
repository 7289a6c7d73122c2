//! What naive Bayes on the final guesses adds to the model's weights.

use super::tally::{Ballot, Tally};
use super::views::{VIEWS, Views};
use crate::classify::methods::linear::train::tile::{WIDE_TILE, by_lane};
use crate::{JobContext, Result};

pub(in crate::classify::methods::linear::train) struct GuessedWeights {
    views: Views,
    ballot: Ballot,
    view_weights: [f32; VIEWS],
    /// Each feature's least weight over all classes. Taking it from all of them changes no
    /// probability, and keeps those of common features within what a byte can code.
    floors: Vec<f32>,
}

impl GuessedWeights {
    pub(super) fn new(
        views: Views,
        ballot: Ballot,
        view_weights: [f32; VIEWS],
        job: &JobContext,
    ) -> Result<Self> {
        let mut floors = vec![f32::INFINITY; views.features.len()];
        let mut tally = Tally::new(&views);
        for tile in 0..ballot.tile_count() {
            job.check_cancelled()?;
            tally.fill(&ballot, tile, view_weights);
            let lanes = WIDE_TILE.min(views.classes - tile * WIDE_TILE);
            for (floor, weights) in floors.iter_mut().zip(tally.weights()) {
                *floor = weights[..lanes].iter().copied().fold(*floor, f32::min);
            }
        }
        Ok(Self {
            views,
            ballot,
            view_weights,
            floors,
        })
    }

    /// Each feature's weights in the tile of `L` columns that starts at `first_column`.
    pub fn of_tile<const L: usize>(&self, first_column: usize) -> Vec<[f32; L]> {
        let mut tally = Tally::new(&self.views);
        tally.fill(&self.ballot, first_column / WIDE_TILE, self.view_weights);
        let lanes = self.views.classes - first_column;
        let mut columns = Vec::with_capacity(self.floors.len());
        for (weights, floor) in tally.weights().zip(&self.floors) {
            columns.push(by_lane(|lane| match self.views.classes {
                // One column decides between two classes.
                2 => weights[0] - weights[1],
                _ if lane < lanes => weights[lane] - floor,
                _ => 0.0,
            }));
        }
        columns
    }
}

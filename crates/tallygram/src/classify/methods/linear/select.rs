//! Chooses the cost and the blend on held-out training rows, and then trains on all rows.

use rayon::prelude::*;

use super::extract::Extracted;
use super::learned::{Learned, Summary};
use super::matrix::{Matrix, Row};
use super::scorer::columns;
use super::svm::{Fold, Problem, Tile};
use super::table::{Cell, WEIGHT_UNIT, decode, encode};
use crate::classify::calibrate::blend::{Blend, HeldOut};
use crate::classify::calibrate::head::Calibration;
use crate::classify::data::examples::Selection;
use crate::classify::methods::engine::STRONGEST;
use crate::classify::options::{Balance, Method};
use crate::classify::recipe::Recipe;
use crate::text::Tokenizer;
use crate::{JobContext, Result};

const COSTS: [f32; 2] = [0.2, 1.0];

pub(crate) struct Learner<'a> {
    rows: &'a Selection<'a>,
    recipe: &'a Recipe,
    seed: u64,
    extracted: Extracted,
    matrix: Matrix,
    /// The rows that each fold holds out.
    held_out: Vec<Vec<usize>>,
    at_least_one: bool,
}

struct Choice {
    cost: f32,
    /// The weights of the SVM and of naive Bayes.
    blend: [f32; 2],
    bias: Vec<f64>,
    cutoff: f64,
}

impl<'a> Learner<'a> {
    pub fn new(
        rows: &'a Selection<'a>,
        recipe: &'a Recipe,
        tokenizer: &Tokenizer,
        seed: u64,
        job: &JobContext,
    ) -> Result<Self> {
        let extracted = Extracted::new(rows, recipe, tokenizer, job)?;
        Ok(Self {
            matrix: extracted.matrix(job)?,
            held_out: rows.held_out(seed, job),
            at_least_one: recipe
                .at_least_one
                .unwrap_or_else(|| (0..rows.len()).all(|row| !rows.labels(row).is_empty())),
            rows,
            recipe,
            seed,
            extracted,
        })
    }

    /// Drops all but the `most` strongest features.
    pub fn keep(&mut self, learned: &Learned, most: usize) {
        self.matrix.keep(&learned.strongest(most));
    }

    pub fn learn(&self, job: &JobContext) -> Result<Learned> {
        let (classes, weights) = (
            &self.rows.classes,
            self.rows.relative_weights(self.recipe.balance),
        );
        let power = match self.recipe.balance {
            _ if !classes.multi_label => 0.0,
            Balance::Weights => 1.0,
            _ => 0.3,
        };
        let boost = |&weight: &u64| (classes.label_weights[0] as f32 / weight as f32).powf(power);
        let problem = Problem {
            matrix: &self.matrix,
            rows: (0..self.rows.len())
                .map(|row| (self.rows.labels(row), weights[row]))
                .collect(),
            boosts: classes.label_weights[..columns(classes)]
                .iter()
                .map(boost)
                .collect(),
            is_binary: columns(classes) < classes.len(),
            seed: self.seed,
        };
        if problem.boosts.len() == 1 {
            self.in_tiles::<1>(&problem, job)
        } else {
            self.in_tiles::<8>(&problem, job)
        }
    }

    fn in_tiles<const L: usize>(&self, problem: &Problem<'_>, job: &JobContext) -> Result<Learned> {
        let firsts = (0..problem.boosts.len()).step_by(L);
        job.stage(
            "training",
            Some((firsts.len() * (COSTS.len() * self.held_out.len() + 1)) as u64),
        );
        let (choice, all) = rayon::join(
            || self.choose::<L>(problem, job),
            || Fold::new(problem, &[]),
        );
        let Choice {
            cost,
            blend,
            mut bias,
            cutoff,
        } = choice?;
        let (tiles, _) = job.map(
            firsts,
            || (),
            |(), first| {
                let mut tile = Tile::<L>::new(problem, &all, first)?;
                tile.train(cost);
                job.advance(1);
                Ok((tile.bias, tile.per_feature, tile.into_codes(blend)))
            },
        )?;
        let (tiles, columns) = (
            tiles.into_iter().collect::<Result<Vec<_>>>()?,
            problem.boosts.len(),
        );
        let own_bias: Vec<f32> = tiles.iter().flat_map(|tile| tile.0).take(columns).collect();
        bias.iter_mut()
            .zip(by_class(problem, &own_bias))
            .for_each(|(bias, own)| *bias += f64::from(blend[0] * own));
        let per_feature = tiles
            .iter()
            .flat_map(|tile| tile.1)
            .take(columns)
            .map(|own| blend[1] * own)
            .collect();

        let (mut starts, mut cells) = (vec![0], Vec::new());
        let mut rests: Vec<&[(u32, [i8; L])]> = tiles.iter().map(|tile| &tile.2[..]).collect();
        for feature in 0..self.matrix.features.len() as u32 {
            for (tile, rest) in rests
                .iter_mut()
                .enumerate()
                .filter(|(_, rest)| rest.first().is_some_and(|first| first.0 == feature))
            {
                cells.extend(
                    (tile * L..columns)
                        .zip(rest[0].1)
                        .filter(|&(_, code)| code != 0)
                        .map(|(column, code)| (column as u16, code)),
                );
                *rest = &rest[1..];
            }
            if !self.rows.classes.multi_label && !problem.is_binary {
                centre(&mut cells, starts[feature as usize], columns);
            }
            starts.push(cells.len());
        }
        let mut learned = Learned {
            calibration: Calibration {
                scale: [1.0, 0.0],
                bias,
                cutoff,
                at_least_one: self.at_least_one,
            },
            summary: Summary {
                per_feature,
                strongest: Vec::new(),
                cost,
            },
            features: self.matrix.features.clone(),
            starts,
            cells,
            is_tight: self.recipe.max_size.is_some(),
            ranked: Default::default(),
        };
        learned.summary.strongest = self.strongest(&learned, problem.is_binary);
        Ok(learned)
    }

    fn choose<const L: usize>(&self, problem: &Problem<'_>, job: &JobContext) -> Result<Choice> {
        let (classes, independent) = (self.rows.classes.len(), self.rows.classes.multi_label);
        let blends = self.recipe.method == Method::Auto && !independent;
        if self.held_out.is_empty() {
            return Ok(Choice {
                cost: 1.0,
                blend: [3.0, if blends { 0.1 } else { 0.0 }],
                bias: vec![0.0; classes],
                cutoff: 0.0,
            });
        }
        let [bayes, margins @ ..] = self.held_out_scores::<L>(problem, job)?;
        let held = HeldOut {
            classes,
            independent,
            rows: self
                .held_out
                .iter()
                .flatten()
                .map(|&row| problem.rows[row])
                .collect(),
        };
        let best = |merit: &(dyn Fn(usize) -> f64 + Sync)| {
            let merits: Vec<f64> = (0..COSTS.len()).into_par_iter().map(merit).collect();
            (0..COSTS.len())
                .rev()
                .max_by(|&a, &b| merits[a].total_cmp(&merits[b]))
                .unwrap_or(0)
        };
        let choice = |cost: usize, Blend { weights, bias, .. }: Blend, cutoff: f32| Choice {
            cost: COSTS[cost],
            blend: [0, 1].map(|at| weights.get(at).map_or(0.0, |&own| own as f32)),
            bias,
            cutoff: cutoff.into(),
        };
        if independent {
            let cost = best(&|cost| held.best_cutoff(&margins[cost], self.at_least_one).0);
            let blend = held.fit(&[&margins[cost]], &[4.0]);
            let (_, cutoff) =
                held.best_cutoff(&held.scores(&[&margins[cost]], &blend), self.at_least_one);
            return Ok(choice(cost, blend, cutoff));
        }
        let used = 1 + usize::from(blends);
        let fits: Vec<Blend> = margins
            .par_iter()
            .map(|margins| held.fit(&[&margins[..], &bayes][..used], &[4.0, 0.0][..used]))
            .collect();
        let cost = best(&|cost| -fits[cost].loss);
        let (margins, blend) = (&margins[cost][..], fits[cost].clone());
        if blends {
            let alone = held.fit(&[margins], &blend.weights[..1]);
            if held.right(&held.scores(&[margins], &alone))
                > held.right(&held.scores(&[margins, &bayes], &blend))
            {
                return Ok(choice(cost, alone, 0.0));
            }
        }
        Ok(choice(cost, blend, 0.0))
    }

    /// Each held-out row's score for each class: by naive Bayes, and by the SVM at each cost.
    fn held_out_scores<const L: usize>(
        &self,
        problem: &Problem<'_>,
        job: &JobContext,
    ) -> Result<[Vec<f32>; COSTS.len() + 1]> {
        let folds: Vec<(Fold, Vec<Row>)> = self
            .held_out
            .par_iter()
            .map(|rows| rayon::join(|| Fold::new(problem, rows), || self.matrix.as_unseen(rows)))
            .collect();
        let firsts = (0..problem.boosts.len()).step_by(L);
        let jobs = folds
            .iter()
            .flat_map(|fold| firsts.clone().map(move |first| (fold, first)));
        let (tiles, _) = job.map(
            jobs,
            || (),
            |(), ((fold, rows), first)| {
                let mut tile = Tile::<L>::new(problem, fold, first)?;
                let mut scores = vec![tile.score(rows)];
                for cost in COSTS {
                    tile.train(cost);
                    scores.push(tile.score(rows));
                    job.advance(1);
                }
                Ok(scores)
            },
        )?;
        let tiles = tiles.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|signal| {
            let (mut scores, mut columns) = (Vec::new(), Vec::new());
            for tiles in tiles.chunks(firsts.len()) {
                for row in 0..tiles[0][signal].len() {
                    columns.clear();
                    tiles
                        .iter()
                        .for_each(|tile| columns.extend(tile[signal][row]));
                    scores.extend(by_class(problem, &columns[..problem.boosts.len()]));
                }
            }
            scores
        }))
    }

    /// The names of each class's words and phrases that weigh most, the frequent ones preferred.
    fn strongest(&self, learned: &Learned, is_binary: bool) -> Vec<Vec<String>> {
        let mut classes = vec![Vec::<(f32, usize)>::new(); self.rows.classes.len()];
        for (number, feature) in learned
            .features
            .iter()
            .enumerate()
            .filter(|(_, feature)| self.extracted.has_name(feature))
        {
            let frequency = (feature.documents as f32).ln_1p();
            for &(column, code) in learned
                .cells(number)
                .iter()
                .filter(|&&(_, code)| is_binary || code > 0)
            {
                let (best, strength) = (
                    &mut classes[usize::from(column) + usize::from(code < 0)],
                    decode(code).abs() * frequency,
                );
                if best.get(STRONGEST - 1).is_none_or(|last| last.0 < strength) {
                    best.insert(
                        best.partition_point(|other| other.0 >= strength),
                        (strength, number),
                    );
                    best.truncate(STRONGEST);
                }
            }
        }
        let names = self.extracted.names(
            classes
                .iter()
                .flatten()
                .map(|&(_, number)| learned.features[number]),
        );
        let named = |best: &Vec<(f32, usize)>| {
            best.iter()
                .filter_map(|&(_, number)| names.get(&learned.features[number].key).cloned())
                .collect()
        };
        classes.iter().map(named).collect()
    }
}

/// Takes their median from the weights of the feature whose cells are the last, from `start` on. Under a
/// softmax that changes nothing, and what is left shows how far the feature tells the classes apart.
fn centre(cells: &mut Vec<Cell>, start: usize, columns: usize) {
    if 2 * (cells.len() - start) >= columns {
        let mut codes = vec![0; columns];
        cells
            .drain(start..)
            .for_each(|(column, code)| codes[usize::from(column)] = code);
        let median = decode(*codes.clone().select_nth_unstable((columns - 1) / 2).1);
        let centred = codes
            .into_iter()
            .map(|code| encode((decode(code) - median) * WEIGHT_UNIT));
        cells.extend((0..).zip(centred).filter(|&(_, code)| code != 0));
    }
}

/// The columns' values as the classes'.
fn by_class(problem: &Problem<'_>, columns: &[f32]) -> impl Iterator<Item = f32> {
    let signs: &[f32] = if problem.is_binary {
        &[0.5, -0.5]
    } else {
        &[1.0]
    };
    signs
        .iter()
        .flat_map(move |sign| columns.iter().map(move |value| sign * value))
}

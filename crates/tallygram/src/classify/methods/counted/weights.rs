//! Naive Bayes as a linear model, laid out by feature with a row's classes side by side.

use std::sync::OnceLock;

use hashbrown::HashMap;
use multiversion::multiversion;

use super::bayes::Formula;
use super::counts::Counts;
use crate::classify::data::examples::Document;
use crate::classify::features::extras::shown;
use crate::classify::features::spelled::{Features, Featurizer};
use crate::classify::methods::engine::{Engine, Weigher};
use crate::classify::options::Method;
use crate::classify::predict::explanation::Shares;
use crate::classify::recipe::Recipe;
use crate::text::{ABSENT, Tokenizer, Vocabulary};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct NaiveBayes {
    counts: Counts,
    featurizer: Featurizer,
    /// Derived from the counts when they are first needed.
    weights: OnceLock<Weights>,
}

#[derive(Debug)]
struct Weights {
    formula: Formula,
    /// The score of a text without features, which is 0 but for Bernoulli.
    base: Vec<f64>,
    /// Features are numbered by falling count, so the first ones occur in most classes. These have
    /// full rows, which vector instructions add.
    dense_features: usize,
    /// Those rows, and then one for each different total, with the weights of a count of 0.
    dense: Vec<f64>,
    /// For each later feature: that row, and where its cells end.
    rows: Vec<(usize, usize)>,
    /// A class, and what its weight differs by from that row's.
    sparse: Vec<(u32, f64)>,
}

impl NaiveBayes {
    pub fn new(counts: Counts, recipe: &Recipe, name: &str) -> Result<Self> {
        let rows = &counts.classes.label_weights;
        if recipe.binary
            && counts
                .cells
                .iter()
                .any(|cell| cell.count > rows[cell.label as usize])
        {
            return Err(Error::damaged(name, "its counts are inconsistent"));
        }
        Ok(Self {
            counts,
            featurizer: Featurizer::new(recipe)?,
            weights: OnceLock::new(),
        })
    }
}

impl Weights {
    fn new(counts: &Counts, recipe: &Recipe) -> Self {
        let (formula, classes) = (Formula::new(counts, recipe), counts.classes.len());
        // Full rows may take as much room as all cells would.
        let dense_features = counts.features().min(2 * counts.cells.len() / classes);
        let (mut base, mut dense) = (vec![0.0; classes], vec![0.0; dense_features * classes]);
        let (mut rows, mut sparse) = (Vec::new(), Vec::new());
        // For each total: its row, and how many features have it.
        let mut unseen = HashMap::<u64, (usize, f64)>::new();
        let bernoulli = recipe.method == Method::Bernoulli;
        for (feature, (cells, &stored)) in counts.rows().zip(&*counts.totals).enumerate() {
            let total = formula.total(cells, stored);
            let (row, features) = unseen.entry(total.to_bits()).or_insert_with(|| {
                dense.extend((0..classes).map(|class| formula.weight(class, 0.0, total)));
                (dense.len() / classes - 1, 0.0)
            });
            *features += 1.0;
            if feature < dense_features {
                dense.copy_within(*row * classes..(*row + 1) * classes, feature * classes);
            }
            for cell in cells {
                let (class, count) = (cell.label as usize, formula.count(cell));
                if feature < dense_features {
                    dense[feature * classes + class] = formula.weight(class, count, total);
                } else {
                    sparse.push((
                        cell.label,
                        formula.weight(class, count, total) - dense[*row * classes + class],
                    ));
                }
                if bernoulli {
                    base[class] +=
                        formula.absence(class, count, total) - formula.absence(class, 0.0, total);
                }
            }
            rows.extend((feature >= dense_features).then_some((*row, sparse.len())));
        }
        let mut totals: Vec<_> = unseen.into_iter().filter(|_| bernoulli).collect();
        totals.sort_unstable_by_key(|&(total, _)| total);
        for (total, (_, features)) in totals {
            (0..classes).for_each(|class| {
                base[class] += features * formula.absence(class, 0.0, f64::from_bits(total))
            });
        }
        Self {
            formula,
            base,
            dense_features,
            dense,
            rows,
            sparse,
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_rows(weights: &Weights, features: &[u32], scores: &mut [f64]) {
    // Two classes are the commonest case, and their sums fit in one register.
    if let ([first, second], []) = (&mut *scores, &weights.rows[..]) {
        let rows = weights.dense.as_chunks::<2>().0;
        let rows = features
            .iter()
            .filter_map(|&feature| rows.get(feature as usize));
        [*first, *second] = rows.fold([*first, *second], |sums, row| {
            [sums[0] + row[0], sums[1] + row[1]]
        });
        return;
    }
    for &feature in features {
        let mut row = feature as usize;
        if let Some(later) = row.checked_sub(weights.dense_features) {
            let start = later
                .checked_sub(1)
                .map_or(0, |before| weights.rows[before].1);
            weights.sparse[start..weights.rows[later].1]
                .iter()
                .for_each(|&(class, weight)| scores[class as usize] += weight);
            row = weights.rows[later].0;
        }
        let row = &weights.dense[row * scores.len()..];
        scores
            .iter_mut()
            .zip(row)
            .for_each(|(score, weight)| *score += weight);
    }
}

impl Engine for NaiveBayes {
    fn weigher<'a>(&'a self, tokenizer: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        let weights = self
            .weights
            .get_or_init(|| Weights::new(&self.counts, &self.featurizer.recipe));
        let (words, features) = (self.counts.words.view(), Features::default());
        Box::new(Buffers {
            model: self,
            weights,
            tokenizer,
            words,
            features,
            numbers: Vec::new(),
        })
    }

    fn features(&self) -> usize {
        self.counts.features()
    }

    fn names(&self) -> Option<Vec<String>> {
        Some(self.counts.names())
    }

    fn strongest(&self) -> Vec<Vec<String>> {
        self.counts.strongest()
    }
}

struct Buffers<'a> {
    model: &'a NaiveBayes,
    weights: &'a Weights,
    tokenizer: &'a Tokenizer,
    words: Vocabulary<'a>,
    features: Features,
    numbers: Vec<u32>,
}

impl Buffers<'_> {
    /// Leaves the known features in `numbers`.
    fn find(&mut self, document: Document<'_>) {
        self.model
            .featurizer
            .extract(document, self.tokenizer, &mut self.features);
        self.words.find_all(&self.features.list, &mut self.numbers);
        self.numbers.retain(|&feature| feature != ABSENT);
        if self.model.featurizer.recipe.binary {
            self.numbers.sort_unstable();
            self.numbers.dedup();
        }
    }
}

impl Weigher for Buffers<'_> {
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        self.find(document);
        scores.copy_from_slice(&self.weights.base);
        add_rows(self.weights, &self.numbers, scores);
        self.numbers.len()
    }

    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        self.find(document);
        let (Counts { cells, totals, .. }, formula) = (&self.model.counts, &self.weights.formula);
        let (mut shares, mut absent) = (Shares::default(), self.weights.base[class]);
        let bernoulli = self.model.featurizer.recipe.method == Method::Bernoulli;
        for &feature in &self.numbers {
            let [start, end] = [feature, feature + 1]
                .map(|feature| cells.partition_point(|cell| cell.feature < feature));
            let count = cells[start..end]
                .iter()
                .find(|cell| cell.label as usize == class)
                .map_or(0.0, |cell| formula.count(cell));
            let total = formula.total(&cells[start..end], totals[feature as usize]);
            let absence = if bernoulli {
                formula.absence(class, count, total)
            } else {
                0.0
            };
            absent -= absence;
            let share = shares.add(
                shown(self.words.spelling(feature)),
                1,
                formula.weight(class, count, total) + absence,
            );
            // Fixed point has six decimals.
            [share.count, share.total] =
                [count, formula.size(class)].map(|figure| Some((figure * 1e6).round() / 1e6));
        }
        if bernoulli {
            shares.add(
                "(all absent features)".into(),
                (totals.len() - self.numbers.len()) as u64,
                absent,
            );
        }
        shares
    }
}

//! Training: from rows to a container, by whichever method.

use super::calibrate::blend::HeldOut;
use super::calibrate::head::{Calibration, Link};
use super::data::classes::Classes;
use super::data::examples::{Examples, Selection, training_request};
use super::features::spelled::Featurizer;
use super::methods::counted::Counts;
use super::methods::linear;
use super::model::Classifier;
use super::options::{PredictOptions, TrainOptions};
use super::recipe::Recipe;
use crate::input::{Columns, Dataset};
use crate::store::{Container, Kind};
use crate::text::Tokenizer;
use crate::{Error, JobContext, Result};

impl Classifier {
    /// Learns from the texts and labels of `dataset`. Rows that lack either are counted in a warning.
    pub fn train(dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        Self::train_in(dataset, options, &dataset.default_job()).map_err(Error::plain)
    }

    /// [`train`](Self::train) in a job's context.
    pub fn train_in(dataset: &Dataset, options: &TrainOptions, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let (recipe, tokenizer, job) = (&Recipe::new(options, job)?, &options.tokenizer, job);
            if recipe.calibrate || recipe.resamples() {
                let examples = Examples::read(dataset, options.multi_label, job)?;
                let rows = examples.all();
                rows.classes.review(dataset, options, job)?;
                return Trainer {
                    recipe,
                    tokenizer,
                    columns: &examples.columns,
                    seed: options.seed,
                }
                .on_rows(&rows, job);
            }
            let request = training_request(None, options.multi_label);
            let (counts, columns) =
                Counts::of_dataset(dataset, request, &Featurizer::new(recipe)?, tokenizer, job)?;
            counts.classes.review(dataset, options, job)?;
            Trainer {
                recipe,
                tokenizer,
                columns: &columns,
                seed: options.seed,
            }
            .on_counts(&counts, None)
        })
    }
}

pub(super) struct Trainer<'a> {
    pub recipe: &'a Recipe,
    pub tokenizer: &'a Tokenizer,
    pub columns: &'a Columns,
    pub seed: u64,
}

impl Trainer<'_> {
    /// A container that lacks only the features.
    fn container(&self, classes: &Classes, calibration: Option<&Calibration>) -> Container {
        let mut container = Container::new(Kind::Classifier);
        container.describe("recipe", self.recipe);
        container.describe("columns", self.columns);
        container.describe("classes", classes);
        container.describe("calibration", &calibration);
        container.add_tokenizer(self.tokenizer);
        container
    }

    pub fn on_rows(&self, rows: &Selection<'_>, job: &JobContext) -> Result<Classifier> {
        let rows = rows.resampled(self.recipe.balance, self.seed)?;
        if self.recipe.method.is_counted() {
            let counts = self.count(&rows, job)?;
            let calibration = if self.recipe.calibrate {
                self.calibrate(&rows, &counts, job)?
            } else {
                None
            };
            return self.on_counts(&counts, calibration);
        }
        let mut learner = linear::Learner::new(&rows, self.recipe, self.tokenizer, self.seed, job)?;
        let store = |learned: &linear::Learned, features: usize| {
            let mut container = self.container(&rows.classes, Some(&learned.calibration));
            learned.store(features, &mut container).map(|()| container)
        };
        let mut learned = learner.learn(job)?;
        let (mut container, kept) =
            self.largest(learned.len(), |features| store(&learned, features))?;
        if kept < learned.len() {
            // The features that remain make up for the others, and their rows grow somewhat.
            learner.keep(&learned, kept - kept / 32);
            learned = learner.learn(job)?;
            (container, _) = self.largest(learned.len(), |features| store(&learned, features))?;
        }
        Classifier::of_container(container)
    }

    pub fn count(&self, rows: &Selection<'_>, job: &JobContext) -> Result<Counts> {
        Counts::of_rows(rows, &Featurizer::new(self.recipe)?, self.tokenizer, job)
    }

    pub fn on_counts(
        &self,
        counts: &Counts,
        calibration: Option<Calibration>,
    ) -> Result<Classifier> {
        let ranked = std::cell::LazyCell::new(|| counts.by_strength());
        let store = |features: usize| {
            let mut container = self.container(&counts.classes, calibration.as_ref());
            if features < counts.features() {
                counts.only(&ranked[..features])
            } else {
                counts.clone()
            }
            .store(&mut container);
            Ok(container)
        };
        Classifier::of_container(self.largest(counts.features(), store)?.0)
    }

    /// The container with the most of `all` features that is within the size limit, and their number.
    fn largest(
        &self,
        all: usize,
        store: impl Fn(usize) -> Result<Container>,
    ) -> Result<(Container, usize)> {
        let (whole, limit) = (store(all)?, self.recipe.max_size.unwrap_or(u64::MAX));
        if limit == u64::MAX || whole.file_size() <= limit {
            return Ok((whole, all));
        }
        let (mut best, mut too_many) = ((store(all.min(1))?, 1), all);
        if best.0.file_size() > limit {
            let least = best.0.file_size();
            return Err(Error::Data(format!(
                "with one feature the model takes {least} bytes, so --max-size {limit} cannot be met"
            )));
        }
        while too_many - best.1 > 1 + best.1 / 200 {
            let features = (best.1 + too_many).min(8 * best.1) / 2;
            match store(features)? {
                container if container.file_size() <= limit => best = (container, features),
                _ => too_many = features,
            }
        }
        Ok(best)
    }

    /// Fits a count-based model's scores to rows that it has not counted.
    fn calibrate(
        &self,
        rows: &Selection<'_>,
        counts: &Counts,
        job: &JobContext,
    ) -> Result<Option<Calibration>> {
        let (classes, weights) = (&rows.classes, rows.relative_weights(self.recipe.balance));
        let link = if classes.multi_label {
            Link::Sigmoids
        } else {
            Link::Softmax
        };
        let priors: Vec<f64> = classes
            .shares()
            .map(|share| link.score_of(share).min(30.0))
            .collect();
        let mut held = HeldOut {
            classes: classes.len(),
            independent: classes.multi_label,
            rows: Vec::new(),
        };
        let mut signals: [Vec<f32>; 3] = Default::default();
        let folds = rows.held_out(self.seed, job);
        job.stage("calibrating", Some(folds.len() as u64));
        for mut fold in folds {
            fold.sort_unstable();
            let part = self.count(
                &rows.select(|row| fold.binary_search(&row).is_ok().into())?,
                job,
            )?;
            let rest = counts.minus(&part)?;
            if rest.classes.len() == 0 {
                continue;
            }
            let model = self.on_counts(&rest, None)?;
            let own: Vec<_> = classes
                .labels
                .iter()
                .map(|label| model.labels().iter().position(|other| other == label))
                .collect();
            let start = || model.predictor(PredictOptions::default());
            let (outcomes, _) = job.map(fold.iter(), start, |predictor, &row| {
                let (evidence, known) = predictor.evidence(rows.document(row));
                let base = if classes.multi_label {
                    0.0
                } else {
                    evidence.iter().copied().fold(f64::MIN, f64::max)
                };
                (
                    row,
                    known,
                    own.iter()
                        .map(|own| own.map_or(0.0, |own| (evidence[own] - base) as f32))
                        .collect::<Vec<_>>(),
                )
            })?;
            for (row, known, evidence) in outcomes.into_iter().filter(|outcome| outcome.1 > 0) {
                held.rows.push((rows.labels(row), weights[row]));
                signals[1].extend(evidence.iter().map(|own| own / (known as f32 + 1.0).sqrt()));
                signals[0].extend(evidence);
                signals[2].extend(priors.iter().map(|&prior| prior as f32));
            }
            job.advance(1);
        }
        Ok((!held.rows.is_empty()).then(|| {
            let blend = held.fit(&signals.each_ref().map(Vec::as_slice), &[0.0, 0.0, 1.0]);
            let bias = blend
                .bias
                .iter()
                .zip(&priors)
                .map(|(bias, prior)| bias + blend.weights[2] * prior)
                .collect();
            let at_least_one = self.recipe.at_least_one == Some(true);
            Calibration {
                scale: [blend.weights[0], blend.weights[1]],
                bias,
                cutoff: 0.0,
                at_least_one,
            }
        }))
    }
}

//! What counts make exact: learning more rows, forgetting rows, and adding models.

use super::data::examples::training_request;
use super::features::spelled::Featurizer;
use super::methods::counted::Counts;
use super::model::Classifier;
use super::recipe::Recipe;
use super::train::Trainer;
use crate::input::Dataset;
use crate::{Error, JobContext, Result};

impl Classifier {
    /// The very model that training on its rows and those of `dataset` gives. Only a count-based
    /// model that is not calibrated, trimmed or resampled can do this.
    pub fn with_rows(&self, dataset: &Dataset) -> Result<Self> {
        self.with_rows_in(dataset, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`with_rows`](Self::with_rows) in a job's context.
    pub fn with_rows_in(&self, dataset: &Dataset, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let (counts, recipe) = self.counts("updated")?;
            self.with_counts(
                &Counts::sum(&[counts, self.count(dataset, recipe, job)?])?,
                recipe,
            )
        })
    }

    /// Likewise without the rows of `dataset`, which must be among those that it learned.
    pub fn without_rows(&self, dataset: &Dataset) -> Result<Self> {
        self.without_rows_in(dataset, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`without_rows`](Self::without_rows) in a job's context.
    pub fn without_rows_in(&self, dataset: &Dataset, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let (counts, recipe) = self.counts("updated")?;
            let foreign = || {
                Error::Data(format!(
                    "{}: the model did not learn all of these rows, so it cannot forget them",
                    dataset.name()
                ))
            };
            let rest = counts
                .minus(&self.count(dataset, recipe, job)?)
                .map_err(|_| foreign())?;
            if rest.classes.len() == 0 {
                return Err(Error::Data(format!(
                    "{}: without these rows, nothing would be left of the model",
                    dataset.name()
                )));
            }
            self.with_counts(&rest, recipe).map_err(|error| {
                if let Error::Damaged { .. } = error {
                    foreign()
                } else {
                    error
                }
            })
        })
    }

    /// The model that training on the rows of all of `models` gives. They must have the same settings.
    pub fn merge(models: &[Self]) -> Result<Self> {
        Self::merge_in(models, &JobContext::new()).map_err(Error::plain)
    }

    /// [`merge`](Self::merge) in a job's context.
    pub fn merge_in(models: &[Self], job: &JobContext) -> Result<Self> {
        job.run(|| Self::add_models(models))
    }

    fn add_models(models: &[Self]) -> Result<Self> {
        let first = models
            .first()
            .ok_or_else(|| Error::Setting("there is no model to merge".into()))?;
        let (container, recipe) = first.own("merged")?;
        let mut parts = Vec::new();
        for model in models {
            let ((counts, own), (ours, theirs)) = (
                model.counts("merged")?,
                (first.settings(), model.settings()),
            );
            let fields = |model: &Self| {
                (
                    model.columns().categories.clone(),
                    model.columns().numbers.clone(),
                )
            };
            let difference = match ours
                .iter()
                .find(|&(name, value)| theirs.get(name).is_some_and(|own| own != value))
            {
                Some((name, value)) => format!("{name} ({}, not {value})", theirs[name]),
                None if own != recipe => "dictionaries".into(),
                None if model.tokenizer() != first.tokenizer() => {
                    format!("tokeniser ({})", model.tokenizer().flags())
                }
                None if fields(model) != fields(first) => "categories or numbers".into(),
                None => {
                    parts.push(counts);
                    continue;
                }
            };
            let problem = format!(
                "it differs from {} in its {difference}, so their counts cannot be added",
                container.name
            );
            return Err(Error::unusable(&model.own("merged")?.0.name, problem));
        }
        first.with_counts(&Counts::sum(&parts)?, recipe)
    }

    fn counts(&self, what: &str) -> Result<(Counts, &Recipe)> {
        let (container, recipe) = self.own(what)?;
        if let Some(cause) = recipe.inexactness() {
            let problem = format!(
                "this model {cause}, so it cannot be {what}; train again on all rows, or use a plain count-based model such as --method multinomial"
            );
            return Err(Error::unusable(&container.name, problem));
        }
        container.verify()?;
        Ok((Counts::load(container, self.0.classes.clone())?, recipe))
    }

    fn count(&self, dataset: &Dataset, recipe: &Recipe, job: &JobContext) -> Result<Counts> {
        let request = training_request(Some(self.columns()), self.is_multi_label());
        let (counts, _) = Counts::of_dataset(
            dataset,
            request,
            &Featurizer::new(recipe)?,
            self.tokenizer(),
            job,
        )?;
        if counts.classes.rows == 0 {
            job.warn(format!(
                "{}: there is no row with both a text and a label",
                dataset.name()
            ));
        }
        Ok(counts)
    }

    fn with_counts(&self, counts: &Counts, recipe: &Recipe) -> Result<Self> {
        let model = Trainer {
            recipe,
            tokenizer: self.tokenizer(),
            columns: self.columns(),
            seed: 0,
        }
        .on_counts(counts, None)?;
        self.remark()
            .map_or(Ok(model.clone()), |remark| model.with_remark(&remark))
    }
}

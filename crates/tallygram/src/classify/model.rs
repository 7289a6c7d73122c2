//! A finished classifier.

use std::path::Path;
use std::sync::Arc;

use super::calibrate::head::{Calibration, Head, Link};
use super::data::classes::Classes;
use super::data::examples::Document;
use super::methods::counted::{self, Counts};
use super::methods::engine::Engine;
use super::methods::fasttext::FastText;
use super::methods::finished::Finished;
use super::methods::linear::Linear;
use super::options::{Method, PredictOptions};
use super::predict::explanation::Explanation;
use super::predict::prediction::Prediction;
use super::predict::predictor::Predictor;
use super::recipe::Recipe;
use crate::error::excerpt;
use crate::input::{Columns, Dataset, Request, Role, Rows, canonical_label};
use crate::lm::{LanguageModel, ScoreOptions, Smoothing};
use crate::store::{Container, Kind, Section};
use crate::text::{Case, Splitting, Tokenizer};
use crate::{Error, JobContext, Result};

/// A trained classifier. It is immutable, cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
pub struct Classifier(pub(super) Arc<Parts>);

#[derive(Debug)]
pub(super) struct Parts {
    pub classes: Classes,
    pub columns: Columns,
    pub tokenizer: Tokenizer,
    pub head: Head,
    pub engine: Box<dyn Engine>,
    pub origin: Origin,
}

#[derive(Debug)]
pub(super) enum Origin {
    Trained(Box<(Container, Recipe)>),
    FastText(Section),
    LanguageModels(Vec<LanguageModel>),
}

impl Classifier {
    pub(crate) fn of_container(container: Container) -> Result<Self> {
        let (recipe, classes): (Recipe, Classes) = (
            container.description("recipe")?,
            container.description("classes")?,
        );
        let calibration: Option<Calibration> = container.description("calibration")?;
        let fits = calibration
            .as_ref()
            .is_none_or(|calibration| calibration.bias.len() == classes.len());
        if recipe.check().is_err() || !classes.is_sound() || !fits {
            return Err(container.damaged("its settings are inconsistent"));
        }
        let engine = match recipe.method.is_counted() {
            true => counted::engine(
                Counts::load(&container, classes.clone())?,
                &recipe,
                &container.name,
            )?,
            false => Box::new(Linear::load(&container, &recipe, &classes)?),
        };
        let (head, tokenizer, columns) = (
            Head::new(&recipe, &classes, calibration),
            container.tokenizer()?,
            container.description("columns")?,
        );
        Ok(Self(Arc::new(Parts {
            classes,
            columns,
            tokenizer,
            head,
            engine,
            origin: Origin::Trained((container, recipe).into()),
        })))
    }

    /// With `is_imitated`, the labels and the probabilities are just as fastText reports them.
    pub(crate) fn of_fasttext(bytes: Section, name: &str, is_imitated: bool) -> Result<Self> {
        let model = FastText::open(bytes.clone(), name, is_imitated)?;
        let bare = |label: &String| {
            canonical_label(label.strip_prefix("__label__").unwrap_or(label)).into_owned()
        };
        let (labels, label_rows): (_, Vec<u64>) = model
            .labels
            .iter()
            .map(|(label, rows)| {
                (
                    if is_imitated {
                        label.clone()
                    } else {
                        bare(label)
                    },
                    *rows,
                )
            })
            .unzip();
        let all = label_rows
            .iter()
            .map(|&rows| rows as f64)
            .sum::<f64>()
            .max(1.0);
        Ok(Self(Arc::new(Parts {
            head: Head::plain(
                Link::Exponential,
                label_rows.iter().map(|&rows| rows as f64 / all).collect(),
                vec![0.0; label_rows.len()],
            ),
            classes: Classes {
                labels,
                label_rows,
                ..Classes::default()
            },
            columns: Columns::default(),
            tokenizer: Tokenizer::new(Splitting::Whitespace, Case::Keep),
            engine: Box::new(model),
            origin: Origin::FastText(bytes),
        })))
    }

    /// A classifier that gives a text to the class whose model, times its prior, finds it likeliest.
    /// Each class is a label, a model and a prior; the priors are scaled to sum to 1. It cannot be saved.
    pub fn of_language_models<L: AsRef<str>>(
        classes: impl IntoIterator<Item = (L, LanguageModel, f64)>,
        options: ScoreOptions,
    ) -> Result<Self> {
        let (mut labels, mut models, mut priors) = (Vec::<String>::new(), Vec::new(), Vec::new());
        for (label, model, prior) in classes {
            let label = canonical_label(label.as_ref());
            if labels.iter().any(|other| *other == label) {
                return Err(Error::Setting(format!(
                    "the class {} is given twice",
                    excerpt(&label)
                )));
            }
            labels.push(label.into_owned());
            models.push(model);
            priors.push(prior);
        }
        let sum: f64 = priors.iter().sum();
        if !sum.is_normal() || priors.iter().any(|&prior| prior < 0.0) {
            return Err(Error::Setting(
                "there must be a class, and the priors must be 0 or more, and not all 0".into(),
            ));
        }
        priors.iter_mut().for_each(|prior| *prior /= sum);
        let bias = priors
            .iter()
            .map(|&prior| if prior > 0.0 { prior.ln() } else { -1e300 })
            .collect();
        Ok(Self(Arc::new(Parts {
            classes: Classes {
                labels,
                ..Classes::default()
            },
            columns: Columns::default(),
            tokenizer: models[0].tokenizer().clone(),
            head: Head::plain(Link::Softmax, priors, bias),
            engine: Box::new(Finished {
                models: models.clone(),
                options,
            }),
            origin: Origin::LanguageModels(models),
        })))
    }

    /// Its container and recipe, without which it cannot be `what`.
    pub(super) fn own(&self, what: &str) -> Result<&(Container, Recipe)> {
        match &self.0.origin {
            Origin::Trained(own) => Ok(own),
            _ => Err(Error::Data(format!(
                "only a classifier that tallygram trained can be {what}, and this is a {} one",
                self.format()
            ))),
        }
    }

    pub(crate) fn format(&self) -> &'static str {
        match self.0.origin {
            Origin::Trained(_) => "tallygram",
            Origin::FastText(_) => "fasttext",
            Origin::LanguageModels(_) => "composite",
        }
    }

    /// A hash of all that decides its predictions.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut parts = Container::new(Kind::Classifier);
        parts.describe("classes", &(self.labels(), &self.0.head.fitted));
        match &self.0.origin {
            Origin::Trained(own) => return own.0.fingerprint(),
            Origin::FastText(bytes) => parts.add("fasttext", bytes.clone()),
            Origin::LanguageModels(models) => parts.describe(
                "models",
                &Vec::from_iter(models.iter().map(LanguageModel::fingerprint)),
            ),
        }
        parts.fingerprint()
    }

    fn recipe(&self) -> Option<&Recipe> {
        if let Origin::Trained(own) = &self.0.origin {
            Some(&own.1)
        } else {
            None
        }
    }

    /// Writes the classifier, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_in(path, &JobContext::new()).map_err(Error::plain)
    }

    /// [`save`](Self::save) in a job's context.
    pub fn save_in(&self, path: impl AsRef<Path>, job: &JobContext) -> Result<()> {
        let path = path.as_ref();
        job.run(|| self.own("saved")?.0.save(path, job))
    }

    /// The bytes of its file: what [`save`](Self::save) writes, or a fastText model as it was opened.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if let Origin::FastText(bytes) = &self.0.origin {
            return Ok(bytes.to_vec());
        }
        self.own("saved")?.0.to_bytes()
    }

    /// The same classifier with a remark of the caller's, which is saved with it and survives updates.
    pub fn with_remark(&self, remark: &str) -> Result<Self> {
        let mut container = self.own("given a remark")?.0.clone();
        container.describe("remark", &remark);
        Self::of_container(container)
    }

    /// What [`with_remark`](Self::with_remark) gave it.
    pub fn remark(&self) -> Option<String> {
        self.own("given a remark")
            .ok()?
            .0
            .description("remark")
            .ok()
    }

    /// The prediction for a text. For many texts, use a [`Predictor`].
    pub fn predict(&self, text: &str) -> Prediction<'_> {
        self.predictor(PredictOptions::default()).predict(text)
    }

    /// What the scores of a text's two likeliest labels are made of.
    pub fn explain(&self, text: &str) -> Explanation {
        self.predictor(PredictOptions::default()).explain(text)
    }

    /// A predictor for one thread.
    pub fn predictor(&self, options: PredictOptions) -> Predictor<'_> {
        let Parts {
            classes,
            columns,
            tokenizer,
            head,
            engine,
            ..
        } = &*self.0;
        Predictor::new(classes, columns, head, engine.weigher(tokenizer), options)
    }

    /// Predicts every row of `dataset` on all threads, and hands the predictions to `consume` in
    /// order, a block at a time.
    pub fn predict_rows<'a>(
        &'a self,
        dataset: &Dataset,
        options: PredictOptions,
        consume: impl FnMut(&[Prediction<'a>]) -> Result<()> + Send,
    ) -> Result<()> {
        self.predict_rows_in(dataset, options, consume, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`predict_rows`](Self::predict_rows) in a job's context.
    pub fn predict_rows_in<'a>(
        &'a self,
        dataset: &Dataset,
        options: PredictOptions,
        mut consume: impl FnMut(&[Prediction<'a>]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        job.run(|| {
            let work = |predictor: &mut Predictor<'a>, rows: &Rows| {
                Ok((0..rows.len())
                    .map(|row| predictor.predict_document(Document::of(rows, row)))
                    .collect::<Vec<_>>())
            };
            dataset
                .read(
                    job,
                    self.request(false),
                    |_| self.predictor(options),
                    work,
                    |block| consume(&block),
                )
                .map(drop)
        })
    }

    /// [`predict_rows_in`](Self::predict_rows_in) for texts in memory, which are not copied.
    pub fn predict_texts_in<'a>(
        &'a self,
        texts: &[impl AsRef<str> + Sync],
        options: PredictOptions,
        mut consume: impl FnMut(&[Prediction<'a>]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        job.texts_in_order(
            texts,
            || self.predictor(options),
            |predictor, texts| {
                let predictions = texts.iter().map(|text| predictor.predict(text.as_ref()));
                predictions.collect::<Vec<_>>()
            },
            |predictions| consume(&predictions),
        )
    }

    /// What the classifier needs from a dataset, which may have to be `labelled`.
    pub(crate) fn request(&self, labelled: bool) -> Request<'_> {
        let roles: &[Role] = match labelled {
            true => &[Role::Text, Role::Label, Role::Category, Role::Number],
            false => &[Role::Text, Role::Category, Role::Number],
        };
        Request {
            documents: true,
            multi_label: self.is_multi_label(),
            ..Request::new(roles, Some(self.columns()))
        }
    }

    /// The labels, the commonest first.
    pub fn labels(&self) -> &[String] {
        &self.0.classes.labels
    }

    /// How many training rows had each of the [`labels`](Self::labels), after any resampling; empty
    /// if that is not known.
    pub fn label_rows(&self) -> &[u64] {
        &self.0.classes.label_rows
    }

    /// How many rows it was trained on, likewise; 0 if that is not known.
    pub fn training_rows(&self) -> u64 {
        self.0.classes.rows
    }

    /// Whether a text may get any number of labels, and not exactly one.
    pub fn is_multi_label(&self) -> bool {
        self.0.classes.multi_label
    }

    /// How it learned, if tallygram trained it.
    pub fn method(&self) -> Option<Method> {
        self.recipe().map(|recipe| recipe.method)
    }

    /// The settings that its method used, under the names of `train`'s flags.
    pub fn settings(&self) -> serde_json::Map<String, serde_json::Value> {
        let Some(recipe) = self.recipe() else {
            return Default::default();
        };
        let (is_lm, is_counted) = (
            recipe.method == Method::LanguageModel,
            recipe.method.is_counted(),
        );
        let mut settings: serde_json::Map<_, _> = serde_json::to_value(recipe)
            .and_then(serde_json::from_value)
            .unwrap_or_default();
        settings["dictionaries"] = recipe.dictionaries.keys().map(String::as_str).collect();
        settings["at_least_one"] = self.0.head.fitted.at_least_one.into();
        settings.retain(|name, _| match name.as_str() {
            "order" | "smoothing" | "boundaries" => is_lm,
            "ngrams" | "char_ngrams" | "urls" | "emails" | "dictionaries" => !is_lm,
            "alpha" => is_counted && (!is_lm || recipe.smoothing == Smoothing::AddK),
            "binary" => is_counted && !is_lm,
            "one_vs_rest" => is_counted,
            "at_least_one" => self.is_multi_label(),
            _ => true,
        });
        settings
    }

    /// How many features it knows.
    pub fn feature_count(&self) -> usize {
        self.0.engine.features()
    }

    /// Those features, the most frequent first; `None` if it keeps only their hashes, as `auto` and `svm` do.
    pub fn features(&self) -> Option<Vec<String>> {
        self.0.engine.names()
    }

    /// For each of the [`labels`](Self::labels), up to ten features that speak most for it; empty if
    /// tallygram did not train it.
    pub fn strongest_features(&self) -> Vec<Vec<String>> {
        self.0.engine.strongest()
    }

    /// The columns that it was trained on, which it looks for first in other tables.
    pub fn columns(&self) -> &Columns {
        &self.0.columns
    }

    /// How text is prepared.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.0.tokenizer
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        if let Origin::Trained(own) = &self.0.origin {
            own.0.verify()
        } else {
            Ok(())
        }
    }
}

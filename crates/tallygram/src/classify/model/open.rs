//! Puts a classifier together from what is already in memory.

use std::sync::Arc;

use super::classifier::{Classifier, ClassifierOrigin, ClassifierParts, TrainedModel};
use super::metadata::ClassifierMetadata;
use super::renames::Renames;
use crate::classify::calibrate::head::{Head, LinkFunction};
use crate::classify::calibrate::refine::Refinement;
use crate::classify::data::classes::Classes;
use crate::classify::methods::family::Family;
use crate::classify::methods::fasttext::FastTextModel;
use crate::classify::methods::finished::FinishedModels;
use crate::error::excerpt;
use crate::input::{Columns, canonical_label};
use crate::lm::{LanguageModel, ScoreOptions, UnknownWords};
use crate::store::schema::classifier::{self as schema, StoredFastText};
use crate::store::schema::held_out::StoredProfile;
use crate::store::{Container, ModelKind, Section};
use crate::text::Tokenizer;
use crate::{Error, JobContext, Result};

const FASTTEXT_LABEL_PREFIX: &str = "__label__";

/// What stands for the logarithm of a prior of 0. No evidence outweighs it, and scores stay finite.
const LN_OF_ZERO: f64 = -1e300;

impl Classifier {
    /// A model that was just trained is made in this way too, so it behaves just as its file will.
    pub(crate) fn of_container_in(container: Container, job: &JobContext) -> Result<Self> {
        let wrapped: Option<StoredFastText> = container.metadata(schema::FASTTEXT)?;
        let unadjusted = match wrapped {
            Some(_) => Self::of_wrapped_fasttext(container)?,
            None => Self::of_trained(container, job)?,
        };
        unadjusted.read_adjustments()
    }

    /// The classifier of a fastText file, in a container that can hold adjustments too.
    pub(super) fn around_fasttext(bytes: Section, tokenizer: &Tokenizer) -> Result<Self> {
        let mut container = Container::new(ModelKind::Classifier);
        container.require_version(schema::ADJUSTMENTS_VERSION);
        container.set_metadata(schema::FASTTEXT, &StoredFastText {});
        container.add_tokenizer(tokenizer);
        container.add(schema::FASTTEXT, bytes);
        Self::of_wrapped_fasttext(container)
    }

    fn of_wrapped_fasttext(container: Container) -> Result<Self> {
        let bytes = container.section(schema::FASTTEXT)?;
        let model = Self::of_fasttext(bytes, &container.name, container.tokenizer()?, false)?;
        Ok(model.with_container(container))
    }

    fn of_trained(container: Container, job: &JobContext) -> Result<Self> {
        let ClassifierMetadata {
            settings,
            columns,
            classes,
            calibration,
        } = ClassifierMetadata::read(&container)?;
        let family = Family::of(settings.method);
        let engine = family.load(&container, &settings, &classes, job)?;
        let refinement = Refinement::load(&container, &settings, &classes)?;
        let profile: Option<StoredProfile> = container.metadata(StoredProfile::KEY)?;
        let counted_classes = profile
            .as_ref()
            .map_or(0, |profile| profile.likeliest.len());
        if counted_classes != 0 && counted_classes != classes.len() {
            return Err(container.damaged("its profile does not fit its labels"));
        }
        let head = match calibration {
            Some(calibration) => Head::calibrated(&settings, &classes, calibration),
            None => Head::uncalibrated(&settings, &classes, family.has_prior()),
        };
        Ok(Self::of_parts(ClassifierParts {
            classes,
            columns,
            tokenizer: container.tokenizer()?,
            head,
            refinement,
            profile,
            engine,
            origin: ClassifierOrigin::Trained(Box::new(TrainedModel {
                container,
                settings,
            })),
            min_probability: None,
            renames: Renames::default(),
            relabelling: None,
        }))
    }

    /// With `is_imitated`, the labels and the probabilities are just as fastText reports them.
    pub(crate) fn of_fasttext(
        bytes: Section,
        name: &str,
        tokenizer: Tokenizer,
        is_imitated: bool,
    ) -> Result<Self> {
        let model = FastTextModel::open(bytes.clone(), name, is_imitated)?;
        let mut classes = Classes::default();
        for (label, rows) in &model.labels {
            if is_imitated {
                classes.labels.push(label.clone());
            } else {
                let bare = label.strip_prefix(FASTTEXT_LABEL_PREFIX).unwrap_or(label);
                classes.labels.push(canonical_label(bare).into_owned());
            }
            classes.label_rows.push(*rows);
        }
        let label_rows = classes.label_rows.iter().map(|&rows| rows as f64);
        let all_rows = label_rows.clone().sum::<f64>().max(1.0);
        let priors = label_rows.map(|rows| rows / all_rows).collect();
        let head = Head::plain(LinkFunction::Exponential, priors, vec![0.0; classes.len()]);
        Ok(Self::of_parts(ClassifierParts {
            classes,
            columns: Columns::default(),
            tokenizer,
            head,
            refinement: None,
            profile: None,
            engine: Arc::new(model),
            origin: ClassifierOrigin::FastText(bytes),
            min_probability: None,
            renames: Renames::default(),
            relabelling: None,
        }))
    }

    /// A classifier that gives a text to the class whose model, times its prior, finds it likeliest.
    /// Each class is a label, a model and a prior; the priors are scaled to sum to 1. It cannot be saved.
    pub fn of_language_models<L: AsRef<str>>(
        classes: impl IntoIterator<Item = (L, LanguageModel, f64)>,
        options: ScoreOptions,
    ) -> Result<Self> {
        let mut labels = Vec::new();
        let mut models = Vec::new();
        let mut priors = Vec::new();
        for (label, model, prior) in classes {
            let label = canonical_label(label.as_ref()).into_owned();
            if labels.contains(&label) {
                let problem = format!("the class {} is given twice", excerpt(&label));
                return Err(Error::Setting(problem));
            }
            labels.push(label);
            models.push(model);
            priors.push(prior);
        }
        let head = head_of_priors(priors)?;
        let engine = FinishedModels {
            models: models.clone(),
            options,
            unknown_words: UnknownWords::default(),
        };
        Ok(Self::of_parts(ClassifierParts {
            classes: Classes {
                labels,
                ..Classes::default()
            },
            columns: Columns::default(),
            tokenizer: models[0].tokenizer().clone(),
            head,
            refinement: None,
            profile: None,
            engine: Arc::new(engine),
            origin: ClassifierOrigin::LanguageModels(models),
            min_probability: None,
            renames: Renames::default(),
            relabelling: None,
        }))
    }
}

/// The head for priors that the user gave, which need not sum to 1.
fn head_of_priors(mut priors: Vec<f64>) -> Result<Head> {
    let sum: f64 = priors.iter().sum();
    if !sum.is_normal() || priors.iter().any(|&prior| prior < 0.0) {
        return Err(Error::Setting(
            "there must be a class, and the priors must be 0 or more, and not all 0".into(),
        ));
    }
    let mut bias = Vec::new();
    for prior in &mut priors {
        *prior /= sum;
        bias.push(if *prior > 0.0 { prior.ln() } else { LN_OF_ZERO });
    }
    Ok(Head::plain(LinkFunction::Softmax, priors, bias))
}

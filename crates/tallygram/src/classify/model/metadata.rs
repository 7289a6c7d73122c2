//! What every method's container says of the classifier, to and from the stored schema.

use std::sync::Arc;

use super::classifier::{Classifier, ClassifierOrigin};
use crate::classify::calibrate::head::Calibration;
use crate::classify::data::classes::Classes;
use crate::classify::methods::family::Family;
use crate::classify::settings::ClassifierSettings;
use crate::input::Columns;
use crate::lm::LanguageModel;
use crate::store::schema::classifier::{
    self as schema, StoredAdjustments, StoredCalibration, StoredClasses, StoredColumns,
    StoredRemark,
};
use crate::store::{Container, ModelKind};
use crate::text::Tokenizer;
use crate::{Error, Result};

/// A container that lacks only what the method stores.
pub(crate) fn new_container(
    settings: &ClassifierSettings,
    columns: &Columns,
    classes: &Classes,
    calibration: Option<&Calibration>,
    tokenizer: &Tokenizer,
) -> Container {
    let mut container = Container::new(ModelKind::Classifier);
    container.set_metadata(schema::SETTINGS, settings);
    if settings.none_label.is_some() {
        container.require_version(schema::NONE_LABEL_VERSION);
    }
    let columns = StoredColumns::from(columns.clone());
    container.set_metadata(schema::COLUMNS, &columns);
    container.require_version(columns.version());
    container.set_metadata(schema::CLASSES, &StoredClasses::from(classes.clone()));
    container.set_metadata(
        schema::CALIBRATION,
        &calibration.cloned().map(StoredCalibration::from),
    );
    container.add_tokenizer(tokenizer);
    container
}

/// What [`new_container`] stored, apart from the tokeniser.
pub(super) struct ClassifierMetadata {
    pub settings: ClassifierSettings,
    pub columns: Columns,
    pub classes: Classes,
    pub calibration: Option<Calibration>,
}

impl ClassifierMetadata {
    pub fn read(container: &Container) -> Result<Self> {
        let settings = container.metadata(schema::SETTINGS)?;
        let classes: StoredClasses = container.metadata(schema::CLASSES)?;
        let calibration: Option<StoredCalibration> = container.metadata(schema::CALIBRATION)?;
        let columns: StoredColumns = container.metadata(schema::COLUMNS)?;
        let metadata = Self {
            settings,
            columns: columns.into(),
            classes: classes.into(),
            calibration: calibration.map(Calibration::from),
        };
        if !metadata.is_sound() {
            return Err(container.damaged("its settings are inconsistent"));
        }
        Ok(metadata)
    }

    fn is_sound(&self) -> bool {
        let family = Family::of(self.settings.method);
        let fits_classes = |calibration: &Calibration| calibration.bias.len() == self.classes.len();
        family.check(&self.settings).is_ok()
            && self.classes.is_sound()
            && self.calibration.as_ref().is_none_or(fits_classes)
    }
}

impl Classifier {
    /// The same classifier with a remark of the caller's, which is saved with it and survives updates.
    pub fn with_remark(&self, remark: &str) -> Result<Self> {
        let mut container = self
            .container_to_be("given a remark")
            .map_err(Error::plain)?
            .clone();
        let text = remark.to_owned();
        container.set_metadata(schema::REMARK, &StoredRemark { text });
        Ok(self.with_container(container))
    }

    /// What [`with_remark`](Self::with_remark) gave it.
    pub fn remark(&self) -> Option<String> {
        let remark: StoredRemark = self.container()?.metadata(schema::REMARK).ok()?;
        Some(remark.text)
    }

    /// Makes it follow the adjustments that its container has.
    pub(super) fn read_adjustments(mut self) -> Result<Self> {
        let container = self.container_to_be("adjusted")?;
        let stored: Option<StoredAdjustments> = container.metadata(schema::ADJUSTMENTS)?;
        let stored = stored.unwrap_or_default();
        if stored
            .min_probability
            .is_some_and(|least| !(0.0..=1.0).contains(&least))
        {
            return Err(container.damaged("its threshold is no probability"));
        }
        let parts = Arc::make_mut(&mut self.parts);
        parts.min_probability = stored.min_probability;
        parts.renames.steps = stored.renames;
        if !parts.renames.steps.is_empty() || parts.none_label().is_some() {
            parts.relabel(|_| true);
        }
        Ok(self)
    }

    /// A hash of its content, in 16 hexadecimal digits, which no renaming or compressing of its file
    /// changes. For a fastText file, finding it takes a pass over all its bytes.
    pub fn id(&self) -> String {
        format!("{:016x}", self.fingerprint())
    }

    /// How many different [unlabelled](crate::input::Dataset::with_unlabelled) texts it learned from.
    pub fn unlabelled_rows(&self) -> u64 {
        let container = self.trained().map(|trained| &trained.container);
        let stored =
            container.and_then(|container| container.metadata(schema::UNLABELLED_ROWS).ok());
        stored.unwrap_or(0)
    }

    /// A hash of all that decides its predictions.
    pub(crate) fn fingerprint(&self) -> u64 {
        if let Some(container) = self.container()
            && !self.is_restricted()
        {
            return container.fingerprint();
        }
        // Any other gets a container that exists only to be hashed.
        let mut stand_in = Container::new(ModelKind::Classifier);
        let calibration = StoredCalibration::from(self.parts.head.calibration.clone());
        stand_in.set_metadata("classes", &(self.labels(), calibration));
        match &self.parts.origin {
            ClassifierOrigin::Trained(_) | ClassifierOrigin::WrappedFastText(_) => {
                stand_in.set_metadata("whole", &self.container().map(Container::fingerprint));
            }
            ClassifierOrigin::FastText(bytes) => {
                stand_in.add("fasttext", bytes.clone());
                // The default is left out, so that runs of any release can be resumed.
                if *self.tokenizer() != crate::lm::default_tokenizer() {
                    stand_in.add_tokenizer(self.tokenizer());
                }
            }
            ClassifierOrigin::LanguageModels(models) => {
                let fingerprints: Vec<u64> =
                    models.iter().map(LanguageModel::fingerprint).collect();
                stand_in.set_metadata("models", &fingerprints);
            }
        }
        stand_in.fingerprint()
    }
}

impl From<Classes> for StoredClasses {
    fn from(classes: Classes) -> Self {
        Self {
            labels: classes.labels,
            label_rows: classes.label_rows,
            label_weights: classes.label_weights,
            rows: classes.rows,
            weight: classes.weight,
            multi_label: classes.multi_label,
        }
    }
}

impl From<StoredClasses> for Classes {
    fn from(stored: StoredClasses) -> Self {
        Self {
            labels: stored.labels,
            label_rows: stored.label_rows,
            label_weights: stored.label_weights,
            rows: stored.rows,
            weight: stored.weight,
            multi_label: stored.multi_label,
        }
    }
}

impl From<Calibration> for StoredCalibration {
    fn from(calibration: Calibration) -> Self {
        Self {
            scale: calibration.scale,
            bias: calibration.bias,
            cutoff: calibration.cutoff,
            at_least_one: calibration.at_least_one,
        }
    }
}

impl From<StoredCalibration> for Calibration {
    fn from(stored: StoredCalibration) -> Self {
        Self {
            scale: stored.scale,
            bias: stored.bias,
            cutoff: stored.cutoff,
            at_least_one: stored.at_least_one,
        }
    }
}

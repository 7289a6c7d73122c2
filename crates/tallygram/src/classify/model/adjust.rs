//! What can be changed in a finished classifier: its threshold, its labels and its note.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::classifier::{Classifier, ClassifierOrigin, ClassifierParts};
use super::renames::Renames;
use crate::error::{excerpt, some_of};
use crate::input::{LABEL_PREFIX, canonical_label};
use crate::store::schema::classifier::{self as schema, StoredAdjustments};
use crate::{Error, ErrorKind, Result, Setting};

/// The most labels that a message lists.
const LABELS_SHOWN: usize = 300;

/// What [`Classifier::adjust`] changes. The default is nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AdjustOptions {
    /// The default of [`PredictOptions::min_probability`](crate::classify::PredictOptions::min_probability)
    /// from now on. [`Threshold`](crate::evaluate::Threshold) finds one for a precision.
    pub min_probability: Option<f64>,
    /// Whether to remove the threshold that the model has.
    pub no_min_probability: bool,
    /// Pairs of a label and its new name, which all take effect together. Labels with one name are
    /// merged: their probabilities add, or if a text may have several labels, the larger stands.
    pub rename: Vec<(String, String)>,
    /// Text for people, such as what the model was trained on. An empty one removes the note.
    pub note: Option<String>,
}

impl Classifier {
    /// The same classifier with these changes, which are saved with it and survive updates. A
    /// fastText model becomes one of tallygram's own format, which holds the whole of its file.
    ///
    /// ```
    /// use tallygram::classify::{AdjustOptions, Classifier, Method, TrainOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let rows = Dataset::from_labelled([("red fox", "fox"), ("red hen", "hen"), ("tall oak", "tree")]);
    /// let mut training = TrainOptions::default();
    /// training.method = Method::Multinomial;
    /// let mut options = AdjustOptions::default();
    /// options.rename = vec![("fox".into(), "animal".into()), ("hen".into(), "animal".into())];
    /// options.min_probability = Some(0.7);
    /// let classifier = Classifier::train(&rows, &training)?.adjust(&options)?;
    /// assert_eq!(classifier.predict("red").label(), Some("animal"));
    /// assert_eq!(classifier.predict("oak").label(), None);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn adjust(&self, options: &AdjustOptions) -> Result<Self> {
        let model = self.in_container()?;
        let mut min_probability = model.min_probability();
        if options.no_min_probability {
            min_probability = None;
        }
        if let Some(given) = options.min_probability {
            if !(0.0..=1.0).contains(&given) {
                let setting = Setting::MinProbability;
                return Err(Error::Setting(format!(
                    "{setting} must be from 0 to 1, not {given}"
                )));
            }
            min_probability = Some(given);
        }
        let mut renames = model.renames().clone();
        let step = model.renaming_step(&options.rename)?;
        if !step.is_empty() {
            renames.steps.push(step);
        }
        let note = options.note.clone().or_else(|| model.note());
        model.with_adjustments(min_probability, renames, note)
    }

    /// The same classifier, but choosing among these labels alone, which become its
    /// [`labels`](Self::labels). Where a text has one label, their probabilities are scaled to sum to 1,
    /// less what a [none-label](Self::none_label) has.
    /// It is for predicting, and cannot be saved.
    pub fn only(&self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut wanted = HashSet::new();
        for name in labels {
            wanted.insert(self.labels()[self.find_label(name.as_ref())?].as_str());
        }
        if wanted.is_empty() {
            return Err(Error::Setting(format!("{} needs a label", Setting::Only)));
        }
        let mut parts = ClassifierParts::clone(&self.parts);
        parts.relabel(|label| wanted.contains(label));
        Ok(Self::of_parts(parts))
    }

    /// The text that [`AdjustOptions::note`] gave it.
    pub fn note(&self) -> Option<String> {
        self.container()?.note()
    }

    /// The place among its labels of the one that a user calls `name`, perhaps with fastText's prefix.
    pub(crate) fn find_label(&self, name: &str) -> Result<usize> {
        let known = self.labels();
        let spellings = [name, without_prefix(name)].map(canonical_label);
        for wanted in &spellings {
            if let Some(position) = known.iter().position(|label| label == wanted) {
                return Ok(position);
            }
        }
        let new_name = self.current_name(&spellings[1]);
        let advice = if self.none_label() == Some(&*spellings[1]) {
            "that is its none-label, which it never gives".to_owned()
        } else if new_name == spellings[1] {
            let mut sorted = known.to_vec();
            sorted.sort();
            format!("its labels are {}", some_of(sorted, LABELS_SHOWN))
        } else {
            format!("that was renamed to {}", excerpt(new_name))
        };
        let problem = format!("the model has no label {}; {advice}", excerpt(name));
        Err(Error::refused(ErrorKind::Mismatch, problem))
    }

    /// The learned class for which a row with the label `name` counts. Of merged ones, that is the one
    /// that had this name, or else the commonest.
    pub(in crate::classify) fn class_name<'a>(&'a self, name: &'a str) -> &'a str {
        let Some(relabelling) = &self.parts.relabelling else {
            return name;
        };
        let current = self.current_name(name);
        let Some(label) = self.labels().iter().position(|label| label == current) else {
            return current;
        };
        let learned = &self.parts.classes.labels;
        let members = &relabelling.merging.members[label];
        let namesake = members.iter().find(|&&class| learned[class] == name);
        &learned[*namesake.unwrap_or(&members[0])]
    }

    /// This classifier with the threshold, the renamings and the note of `other`.
    pub(in crate::classify) fn adjusted_like(&self, other: &Self) -> Result<Self> {
        self.with_adjustments(
            other.min_probability(),
            other.renames().clone(),
            other.note(),
        )
    }

    fn renaming_step(&self, pairs: &[(String, String)]) -> Result<BTreeMap<String, String>> {
        let mut step = BTreeMap::new();
        for (old_name, new_name) in pairs {
            let label = &self.labels()[self.find_label(old_name)?];
            let new_name = canonical_label(without_prefix(new_name)).into_owned();
            let refuse = |problem: &str| {
                Error::Setting(format!(
                    "{} gives {} {problem}",
                    Setting::Rename,
                    excerpt(label)
                ))
            };
            if new_name.is_empty() {
                return Err(refuse("an empty name"));
            }
            if *step
                .entry(label.clone())
                .or_insert_with(|| new_name.clone())
                != new_name
            {
                return Err(refuse("two new names"));
            }
        }
        step.retain(|old_name, new_name| old_name != new_name);
        Ok(step)
    }

    fn with_adjustments(
        &self,
        min_probability: Option<f64>,
        renames: Renames,
        note: Option<String>,
    ) -> Result<Self> {
        let mut container = self.container_to_be("adjusted")?.clone();
        container.remove_metadata(schema::ADJUSTMENTS);
        if min_probability.is_some() || !renames.steps.is_empty() {
            let stored = StoredAdjustments {
                min_probability,
                renames: renames.steps,
            };
            container.set_metadata(schema::ADJUSTMENTS, &stored);
            container.require_version(schema::ADJUSTMENTS_VERSION);
        }
        container.set_note(&note.unwrap_or_default());
        self.with_container(container).read_adjustments()
    }

    /// Itself, or for a fastText file, a classifier whose container holds that.
    fn in_container(&self) -> Result<Self> {
        match &self.parts.origin {
            ClassifierOrigin::FastText(bytes) if !self.is_restricted() => {
                Self::around_fasttext(bytes.clone(), self.tokenizer())
            }
            _ => self.container_to_be("adjusted").map(|_| self.clone()),
        }
    }
}

fn without_prefix(name: &str) -> &str {
    name.trim().strip_prefix(LABEL_PREFIX).unwrap_or(name)
}

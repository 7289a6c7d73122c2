//! The steps that a model has, in their order.

use super::curve::Curve;
use super::familiarity::{self, WordCounts};
use super::gate;
use super::rows::HeldOutScores;
use crate::classify::calibrate::head::Calibration;
use crate::classify::data::classes::Classes;
use crate::classify::options::Prior;
use crate::classify::settings::ClassifierSettings;
use crate::store::Container;
use crate::store::schema::held_out::{StoredGate, StoredRefinement};
use crate::{JobContext, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Refinement {
    least_familiarity: Option<f64>,
    /// With the none-label's class.
    gate: Option<(StoredGate, usize)>,
    curve: Option<Curve>,
}

impl Refinement {
    /// For a classifier that gives one label. Unless it `may_shrink`, it has only what a none-label needs.
    pub fn of_one_label(
        held_out: &HeldOutScores<'_>,
        none_class: Option<usize>,
        may_shrink: bool,
        job: &JobContext,
    ) -> Result<Self> {
        let mut refinement = Self::default();
        if may_shrink {
            refinement.least_familiarity = familiarity::least_familiarity(&held_out.words);
        }
        if let Some(none_class) = none_class {
            let prepare = |scores: &mut [f64], words| refinement.apply(scores, words);
            let gate = gate::fit(held_out, none_class, prepare, job)?;
            refinement.gate = gate.map(|gate| (gate, none_class));
        }
        Ok(refinement)
    }

    /// For a multi-label classifier, the cut-off of whose `calibration` it moves to fit.
    pub fn of_several_labels(
        held_out: &HeldOutScores<'_>,
        settings: &ClassifierSettings,
        classes: &Classes,
        calibration: &mut Calibration,
        job: &JobContext,
    ) -> Result<Self> {
        let mut refinement = Self::default();
        // A curve would put back the priors that the user has taken out.
        if settings.prior == Prior::Empirical
            && let Some((curve, new_cutoff)) =
                Curve::fit(held_out, classes, calibration.at_least_one, job)?
        {
            refinement.curve = Some(curve);
            calibration.cutoff = new_cutoff;
        }
        Ok(refinement)
    }

    /// Takes a score for each class, of a text that has these `words`.
    pub fn apply(&self, scores: &mut [f64], words: WordCounts) {
        if let Some(least) = self.least_familiarity {
            familiarity::shrink(scores, words, least);
        }
        if let Some((gate, none_class)) = &self.gate {
            gate::apply(gate, scores, *none_class, words);
        }
        if let Some(curve) = &self.curve {
            curve.apply(scores);
        }
    }

    /// By how much the none-label's score must pass all others to be the answer.
    pub fn none_lead(&self) -> f64 {
        self.gate.as_ref().map_or(0.0, |(gate, _)| gate.lead)
    }

    /// Stores nothing if it has no step.
    pub fn store(&self, container: &mut Container) {
        let stored = StoredRefinement {
            least_familiarity: self.least_familiarity,
            gate: self.gate.as_ref().map(|(gate, _)| gate.clone()),
            curve: self.curve.as_ref().map(|curve| curve.stored.clone()),
        };
        if stored != StoredRefinement::default() {
            container.set_metadata(StoredRefinement::KEY, &stored);
            container.require_version(StoredRefinement::VERSION);
        }
    }

    pub fn load(
        container: &Container,
        settings: &ClassifierSettings,
        classes: &Classes,
    ) -> Result<Option<Self>> {
        let Some::<StoredRefinement>(stored) = container.metadata(StoredRefinement::KEY)? else {
            return Ok(None);
        };
        let none_class = classes.none_class(settings.none_label.as_deref());
        if stored.gate.is_some() && none_class.is_none() {
            return Err(container.damaged("it has a gate, but no none-label"));
        }
        Ok(Some(Self {
            least_familiarity: stored.least_familiarity,
            gate: stored.gate.zip(none_class),
            curve: stored.curve.map(|curve| Curve::new(curve, classes)),
        }))
    }
}

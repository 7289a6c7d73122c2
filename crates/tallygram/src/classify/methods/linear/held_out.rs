//! What the held-out rows teach a linear model once its blend is chosen.

use crate::classify::calibrate::head::{Calibration, Head};
use crate::classify::calibrate::refine::{HeldOutScores, Refinement};
use crate::classify::data::classes::Classes;
use crate::classify::drift::RowFigures;
use crate::classify::settings::ClassifierSettings;
use crate::store::Container;
use crate::store::schema::held_out::StoredProfile;
use crate::{JobContext, Result};

/// The default is that of a model with too few rows to hold any out.
#[derive(Default)]
pub(super) struct HeldOutLessons {
    refinement: Refinement,
    profile: Option<StoredProfile>,
}

impl HeldOutLessons {
    /// Moves the cut-off of `calibration` to fit them. The scores of unfamiliar texts are shrunk only
    /// if the model `may_shrink` them.
    pub fn new(
        mut held_out: HeldOutScores<'_>,
        settings: &ClassifierSettings,
        classes: &Classes,
        may_shrink: bool,
        calibration: &mut Calibration,
        job: &JobContext,
    ) -> Result<Self> {
        if held_out.scores.is_empty() {
            return Ok(Self::default());
        }
        let head = Head::calibrated(settings, classes, calibration.clone());
        // The head takes the priors out of the biases if they are to be uniform.
        for scores in held_out.scores.chunks_mut(classes.len()) {
            let biases = head.calibration.bias.iter().zip(&calibration.bias);
            for (score, (used, fitted)) in scores.iter_mut().zip(biases) {
                *score += (used - fitted) as f32;
            }
        }
        let none_class = classes.none_class(settings.none_label.as_deref());
        let refinement = if classes.multi_label {
            Refinement::of_several_labels(&held_out, settings, classes, calibration, job)?
        } else {
            Refinement::of_one_label(&held_out, none_class, may_shrink, job)?
        };

        let mut figures = RowFigures::new(classes.len());
        let mut probabilities = Vec::new();
        held_out.for_each_row(|row, scores| {
            let words = held_out.words[row];
            refinement.apply(scores, words);
            let best = likeliest_label(scores, none_class);
            let probability = if classes.multi_label {
                head.link.apply(&scores[best..=best], &mut probabilities);
                probabilities[0]
            } else {
                head.link.apply(scores, &mut probabilities);
                probabilities[best]
            };
            figures.add(words, best, probability);
        });
        let mut profile = figures.into_profile();
        if settings.resamples() {
            profile.likeliest.clear();
        }
        Ok(Self {
            refinement,
            profile: Some(profile),
        })
    }

    pub fn store(&self, container: &mut Container) {
        self.refinement.store(container);
        if let Some(profile) = &self.profile {
            container.set_metadata(StoredProfile::KEY, profile);
        }
    }
}

/// The first class with the highest score, apart from the none-label's.
fn likeliest_label(scores: &[f64], none_class: Option<usize>) -> usize {
    let mut best = 0;
    let mut best_score = f64::NEG_INFINITY;
    for (class, &score) in scores.iter().enumerate() {
        if score > best_score && Some(class) != none_class {
            best = class;
            best_score = score;
        }
    }
    best
}

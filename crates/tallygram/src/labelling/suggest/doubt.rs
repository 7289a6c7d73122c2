//! What a classifier of the labels so far makes of the texts that have none.

use crate::classify::{Classifier, PredictOptions, Prediction};
use crate::labelling::labels::{LabelledRows, RowLabels};
use crate::{JobContext, Result};

/// Doubt is raised to this power, so that the texts that are most in doubt count for nearly all.
const DOUBT_POWER: i32 = 4;

/// With several labels to a row, the one that is most in doubt is sought among so many.
const LABELS_COMPARED: usize = 10;

#[derive(Clone)]
pub(super) struct Guess {
    pub labels: Option<RowLabels>,
    /// From 0 to 1.
    pub doubt: f32,
}

/// A guess for each of `texts`. Until there are different labels, all are wholly in doubt.
pub(super) fn guess(
    texts: &[&str],
    labelled: &LabelledRows<'_>,
    seed: u64,
    job: &JobContext,
) -> Result<Vec<Guess>> {
    if !labelled.has_different_labels() || texts.is_empty() {
        let unknown = Guess {
            labels: None,
            doubt: 1.0,
        };
        return Ok(vec![unknown; texts.len()]);
    }
    let job = &job.progress_only();
    let training = labelled.train_options(seed);
    let classifier = Classifier::train_in(&labelled.as_dataset(), &training, job)?;
    let options = PredictOptions {
        top: if labelled.is_multi_label {
            LABELS_COMPARED
        } else {
            2
        },
        ..PredictOptions::default()
    };
    let mut guesses = Vec::with_capacity(texts.len());
    let keep = |predictions: &[Prediction<'_>]| {
        for prediction in predictions {
            let chosen = prediction.chosen().iter();
            let classes: Vec<u32> = chosen.map(|label| label.index as u32).collect();
            guesses.push(Guess {
                labels: (!classes.is_empty()).then(|| labelled.labels_of(&classes)),
                doubt: doubt_of(prediction, labelled.is_multi_label).powi(DOUBT_POWER) as f32,
            });
        }
        Ok(())
    };
    classifier.predict_texts_in(texts, options, keep, job)?;
    Ok(guesses)
}

/// 1 less the margin between the two likeliest labels. Where each label is a choice of its own, it is
/// the narrowest margin between a label and its absence, or the chance that not even the likeliest fits.
fn doubt_of(prediction: &Prediction<'_>, is_multi_label: bool) -> f64 {
    let top = prediction.top();
    if !is_multi_label {
        return 1.0 - (top[0].probability - top[1].probability);
    }
    let margins = top
        .iter()
        .map(|label| (2.0 * label.probability - 1.0).abs());
    1.0 - margins.fold(top[0].probability, f64::min)
}

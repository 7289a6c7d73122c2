//! Turns raw scores into probabilities, by fitting a *blend* to rows that were held out of training.
//!
//! A *signal* is one raw score for each row and class, such as an SVM's margins, laid out row after
//! row. A blend is a weight for each signal, none negative, and a bias for each class. `labels` holds
//! the rows' truth and judges scores by it, `loss` gives a blend's log loss with its derivatives,
//! and `newton` searches for the blend with the least loss.

mod labels;

mod loss;

mod newton;

pub(crate) use labels::{HeldOutLabels, WeightedLabels};
pub(crate) use newton::Blend;

// TEMPORARY: use HeldOutLabels, whose `fit` takes the job and can be cancelled
pub(crate) struct HeldOut<'a> {
    pub classes: usize,
    pub independent: bool,
    pub rows: Vec<(&'a [u32], f32)>,
}

impl HeldOut<'_> {
    pub fn fit(&self, signals: &[&[f32]], start: &[f64]) -> Blend {
        let rows = self.rows.iter();
        let rows = rows.map(|&(labels, weight)| WeightedLabels { labels, weight });
        let held_out = HeldOutLabels {
            classes: self.classes,
            is_multi_label: self.independent,
            rows: rows.collect(),
        };
        let blend = held_out.fit(signals, start, &crate::JobContext::new());
        blend.expect("nothing can cancel this job")
    }
}

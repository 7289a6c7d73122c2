//! From the classes that a model learned to the labels that it gives, where those differ.

use crate::classify::calibrate::head::LinkFunction;

/// Which classes make up each label.
#[derive(Clone, Debug)]
pub(crate) struct Merging {
    /// For each label its classes, at least one.
    pub members: Vec<Vec<usize>>,
    /// The classes of the none-label. They keep their probability, and belong to no label.
    pub none_classes: Vec<usize>,
    /// Whether a text is of just one class, so that probabilities add. Otherwise the larger stands.
    pub are_exclusive: bool,
    /// Whether some other class belongs to no label. Exclusive labels then share its probability.
    pub is_partial: bool,
}

/// A [`Merging`] with one thread's buffers.
pub(super) struct Merger<'a> {
    merging: &'a Merging,
    /// Of the latest document, for each class.
    class_scores: Vec<f64>,
    class_probabilities: Vec<f64>,
}

impl<'a> Merger<'a> {
    pub fn new(merging: &'a Merging) -> Self {
        Self {
            merging,
            class_scores: Vec::new(),
            class_probabilities: Vec::new(),
        }
    }

    /// Replaces the classes' scores and probabilities by the labels'.
    pub fn merge(
        &mut self,
        link: LinkFunction,
        scores: &mut Vec<f64>,
        probabilities: &mut Vec<f64>,
    ) {
        std::mem::swap(scores, &mut self.class_scores);
        std::mem::swap(probabilities, &mut self.class_probabilities);
        scores.clear();
        probabilities.clear();
        for (label, members) in self.merging.members.iter().enumerate() {
            let (best, best_score) = self.best_class(label);
            if !self.merging.are_exclusive {
                scores.push(best_score);
                probabilities.push(self.class_probabilities[best]);
                continue;
            }
            // Weights are taken relative to the best, since the probabilities may all have rounded to 0.
            let best_ln_weight = link.ln_weight(best_score);
            let mut weight_of_rest = 0.0;
            let mut probability = self.class_probabilities[best];
            for &class in members.iter().filter(|&&class| class != best) {
                weight_of_rest += (link.ln_weight(self.class_scores[class]) - best_ln_weight).exp();
                probability += self.class_probabilities[class];
            }
            scores.push(best_ln_weight + f64::ln_1p(weight_of_rest));
            probabilities.push(probability.min(1.0));
        }
        if self.merging.are_exclusive && self.merging.is_partial {
            LinkFunction::Softmax.apply(scores, probabilities);
            let none_classes = self.merging.none_classes.iter();
            let of_none: f64 = none_classes
                .map(|&class| self.class_probabilities[class])
                .sum();
            for probability in probabilities {
                *probability *= (1.0 - of_none).max(0.0);
            }
        }
    }

    /// Whether in the latest document the none-label's score passes all others by more than `lead`.
    pub fn is_none_ahead(&self, lead: f64) -> bool {
        let none_classes = &self.merging.none_classes;
        let is_ahead = |&none_class: &usize| {
            let bar = self.class_scores[none_class] - lead;
            let mut scores = self.class_scores.iter().enumerate();
            scores.all(|(class, &score)| score < bar || none_classes.contains(&class))
        };
        none_classes.iter().any(is_ahead)
    }

    /// The class of a label's that has the best score in the latest document, and that score.
    pub fn best_class(&self, label: usize) -> (usize, f64) {
        let members = &self.merging.members[label];
        let mut best = members[0];
        for &class in &members[1..] {
            if self.class_scores[class] > self.class_scores[best] {
                best = class;
            }
        }
        (best, self.class_scores[best])
    }
}

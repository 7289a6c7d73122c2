//! The most confident mistakes, and the words that caused them.

use hashbrown::HashMap;

use super::figures::Mistake;
use crate::classify::{Classifier, Document, PredictOptions, Prediction, Predictor};
use crate::text::stands_alone;
use crate::{JobContext, Result};

/// How many characters of a text are shown.
const SHOWN_CHARS: usize = 1200;

/// A copy of a [`Document`].
#[derive(Default)]
pub(super) struct OwnedDocument {
    pub text: String,
    pub fields: String,
}

impl OwnedDocument {
    pub fn borrowed(&self) -> Document<'_> {
        Document {
            text: &self.text,
            fields: &self.fields,
        }
    }
}

/// The most confident mistakes so far, the worst first.
pub(super) struct WorstMistakes {
    most: usize,
    kept: Vec<KeptMistake>,
}

struct KeptMistake {
    mistake: Mistake,
    /// As much of the document as is shown, until its words have been weighed.
    unweighed: Option<OwnedDocument>,
}

impl WorstMistakes {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            kept: Vec::new(),
        }
    }

    /// Keeps a row if it is a mistake, and among the worst.
    pub fn add(&mut self, document: Document<'_>, truth: &[String], prediction: &Prediction<'_>) {
        let best = prediction.best();
        let is_as_confident = |kept: &KeptMistake| kept.mistake.probability >= best.probability;
        let rank = self.kept.partition_point(is_as_confident);
        let has_declined = prediction.chosen().is_empty();
        if rank >= self.most || has_declined || truth.iter().any(|label| label == best.label) {
            return;
        }
        let mistake = Mistake {
            truth: truth.to_vec(),
            predicted: best.label.to_owned(),
            probability: best.probability,
            pieces: Vec::new(),
        };
        let unweighed = Some(OwnedDocument {
            text: shown_part(document.text),
            fields: document.fields.to_owned(),
        });
        self.kept.insert(rank, KeptMistake { mistake, unweighed });
        self.kept.truncate(self.most);
    }

    /// Weighs the words of the mistakes that were added since the last call, which `classifier` made.
    pub fn weigh_words(&mut self, classifier: &Classifier, job: &JobContext) -> Result<()> {
        let mut predictor = classifier.predictor(PredictOptions::default());
        let number_of =
            |label: &String| classifier.labels().iter().position(|other| other == label);
        for KeptMistake { mistake, unweighed } in &mut self.kept {
            let Some(document) = unweighed.take() else {
                continue;
            };
            job.check_cancelled()?;
            let weigher = WordWeigher {
                pieces: split_into_pieces(&document.text),
                fields: &document.fields,
                wrong_label: number_of(&mistake.predicted).unwrap_or(0),
                true_label: mistake.truth.iter().find_map(number_of),
            };
            mistake.pieces = weigher.weigh(&mut predictor);
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<Mistake> {
        self.kept.into_iter().map(|kept| kept.mistake).collect()
    }
}

pub(super) fn shown_part(text: &str) -> String {
    let mut shown: String = text.chars().take(SHOWN_CHARS).collect();
    if shown.len() < text.len() {
        shown.push('…');
    }
    shown
}

/// The words of `text`, and what lies between them.
fn split_into_pieces(text: &str) -> Vec<String> {
    let joins = |&a: &char, &b: &char| {
        !stands_alone(a) && !stands_alone(b) && a.is_whitespace() == b.is_whitespace()
    };
    let chars: Vec<char> = text.chars().collect();
    chars.chunk_by(joins).map(String::from_iter).collect()
}

/// Weighs each word of one mistake by scoring the text without it, which works for every method.
struct WordWeigher<'a> {
    pieces: Vec<String>,
    fields: &'a str,
    wrong_label: usize,
    /// `None` if the classifier knows none of the true labels.
    true_label: Option<usize>,
}

impl WordWeigher<'_> {
    /// The value of [`Mistake::pieces`].
    fn weigh(&self, predictor: &mut Predictor<'_>) -> Vec<(String, f64)> {
        // No piece is empty, so this leaves out nothing.
        let whole_lead = self.lead_without("", predictor);
        let mut effects = HashMap::new();
        let mut weighed = Vec::new();
        for piece in &self.pieces {
            let effect = if piece.trim().is_empty() {
                0.0
            } else {
                let known = effects.entry(piece.to_lowercase());
                *known.or_insert_with_key(|word| whole_lead - self.lead_without(word, predictor))
            };
            weighed.push((piece.clone(), effect));
        }
        weighed
    }

    /// The wrong label's score less the true one's, with a space for every occurrence of `word`,
    /// which is in lower case.
    fn lead_without(&self, word: &str, predictor: &mut Predictor<'_>) -> f64 {
        let mut text = String::new();
        for piece in &self.pieces {
            if piece.to_lowercase() == word {
                text.push(' ');
            } else {
                text.push_str(piece);
            }
        }
        let (scores, _) = predictor.scores(Document {
            text: &text,
            fields: self.fields,
        });
        match self.true_label {
            Some(true_label) => scores[self.wrong_label] - scores[true_label],
            None => scores[self.wrong_label],
        }
    }
}

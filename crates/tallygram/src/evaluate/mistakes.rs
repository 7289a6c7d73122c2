//! The most confident mistakes, and the words that caused them.

use hashbrown::HashMap;

use crate::classify::{Classifier, Document, PredictOptions, Prediction};
use crate::text::stands_alone;

/// How many characters of a text are shown.
const SHOWN: usize = 1200;

/// A row whose likeliest label is none of its true ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mistake {
    /// The true labels.
    pub truth: Vec<String>,
    /// The likeliest label.
    pub predicted: String,
    /// Its probability.
    pub probability: f64,
    /// The start of the text, in pieces. Each has how much the wrong label's lead over the true one
    /// would shrink without that word, as a natural logarithm.
    pub pieces: Vec<(String, f64)>,
}

/// The most confident so far. Each still has its document until its words are weighed.
pub(super) struct Mistakes {
    most: usize,
    worst: Vec<(Mistake, Option<[String; 2]>)>,
}

impl Mistakes {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            worst: Vec::new(),
        }
    }

    pub fn add(&mut self, document: Document<'_>, truth: &[String], prediction: &Prediction<'_>) {
        let best = prediction.best();
        let rank = self
            .worst
            .partition_point(|(other, _)| other.probability >= best.probability);
        if rank < self.most
            && !prediction.chosen().is_empty()
            && truth.iter().all(|label| label != best.label)
        {
            let mistake = Mistake {
                truth: truth.to_vec(),
                predicted: best.label.to_owned(),
                probability: best.probability,
                pieces: Vec::new(),
            };
            let mut text: String = document.text.chars().take(SHOWN).collect();
            text.extend((text.len() < document.text.len()).then_some('…'));
            self.worst
                .insert(rank, (mistake, Some([text, document.fields.to_owned()])));
            self.worst.truncate(self.most);
        }
    }

    /// Weighs the words of the mistakes that were added since the last call, which `classifier` made.
    pub fn weigh(&mut self, classifier: &Classifier) {
        let mut predictor = classifier.predictor(PredictOptions::default());
        for (mistake, document) in &mut self.worst {
            let Some([text, fields]) = document.take() else {
                continue;
            };
            let number =
                |label: &String| classifier.labels().iter().position(|other| other == label);
            let (wrong, truth) = (
                number(&mistake.predicted).unwrap_or(0),
                mistake.truth.iter().find_map(number),
            );
            let pieces = pieces(&text);
            let mut lead_without = |word: &str| {
                let text: String = pieces
                    .iter()
                    .map(|piece| {
                        if piece.to_lowercase() == word {
                            " "
                        } else {
                            piece
                        }
                    })
                    .collect();
                let (scores, _) = predictor.scores(Document {
                    text: &text,
                    fields: &fields,
                });
                scores[wrong] - truth.map_or(0.0, |truth| scores[truth])
            };
            let (lead, mut effects) = (lead_without(""), HashMap::new());
            let mut effect = |piece: &str| {
                *effects
                    .entry(piece.to_lowercase())
                    .or_insert_with_key(|word| lead - lead_without(word))
            };
            mistake.pieces = pieces
                .iter()
                .map(|piece| {
                    (
                        piece.clone(),
                        if piece.trim().is_empty() {
                            0.0
                        } else {
                            effect(piece)
                        },
                    )
                })
                .collect();
        }
    }

    pub fn finish(self) -> Vec<Mistake> {
        self.worst.into_iter().map(|(mistake, _)| mistake).collect()
    }
}

/// The words of `text`, and what lies between them.
fn pieces(text: &str) -> Vec<String> {
    let joins = |a: &char, b: &char| {
        !stands_alone(*a) && !stands_alone(*b) && a.is_whitespace() == b.is_whitespace()
    };
    text.chars()
        .collect::<Vec<_>>()
        .chunk_by(joins)
        .map(String::from_iter)
        .collect()
}

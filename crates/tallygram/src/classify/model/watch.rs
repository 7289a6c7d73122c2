//! Predicts a batch on several threads, and says at its end whether its texts have changed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Mutex;

use xxhash_rust::xxh3::xxh3_64;

use super::classifier::Classifier;
use crate::JobContext;
use crate::classify::data::document::Document;
use crate::classify::drift::{Departures, LabelShare, RowFigures};
use crate::classify::options::PredictOptions;
use crate::classify::predict::prediction::Prediction;
use crate::classify::predict::predictor::Predictor;
use crate::error::excerpt;
use crate::machine::lock;
use crate::store::schema::held_out::StoredProfile;

/// New words are counted in a sample of so many texts, each cut to so many bytes.
const SAMPLED_TEXTS: usize = 500;
const SAMPLED_BYTES: usize = 1000;
const WORDS_LISTED: usize = 8;

/// What all threads have seen of one batch.
pub(crate) struct BatchWatch<'a> {
    classifier: &'a Classifier,
    seen: Mutex<SeenRows>,
}

struct SeenRows {
    figures: RowFigures,
    /// Of the texts with more unknown words than usual, those with the lowest hashes. That is a fair
    /// sample, and the same however the rows are dealt to threads.
    sample: BTreeMap<u64, String>,
}

/// One thread's predictor, which hands in what it has seen when it is dropped.
pub(crate) struct WatchedPredictor<'w, 'a> {
    predictor: Predictor<'a>,
    watch: &'w BatchWatch<'a>,
    /// Absent if the model has no profile.
    usual: Option<&'a StoredProfile>,
    seen: SeenRows,
}

impl SeenRows {
    fn new(classifier: &Classifier) -> Self {
        let labels = classifier.parts.profile.as_ref();
        Self {
            figures: RowFigures::new(labels.map_or(0, |_| classifier.labels().len())),
            sample: BTreeMap::new(),
        }
    }

    fn offer(&mut self, text: &str) {
        let mut start = &text[..text.floor_char_boundary(SAMPLED_BYTES)];
        if start.len() < text.len() {
            // Half of a word would pass for a new one.
            start = start.rsplit_once(' ').map_or(start, |(whole, _)| whole);
        }
        let hash = xxh3_64(start.as_bytes());
        let highest = self.sample.last_key_value();
        if self.sample.len() < SAMPLED_TEXTS || highest.is_some_and(|(&last, _)| hash < last) {
            self.sample.insert(hash, start.to_owned());
            self.trim_sample();
        }
    }

    fn trim_sample(&mut self) {
        while self.sample.len() > SAMPLED_TEXTS {
            self.sample.pop_last();
        }
    }
}

impl<'a> WatchedPredictor<'_, 'a> {
    pub fn predict(&mut self, document: Document<'_>) -> Prediction<'a> {
        let prediction = self.predictor.predict_document(document);
        if let Some(usual) = self.usual {
            let words = self.predictor.word_counts();
            let best = prediction.best();
            self.seen.figures.add(words, best.index, best.probability);
            if words.unknown_share() > usual.unknown.mean {
                self.seen.offer(document.text);
            }
        }
        prediction
    }
}

impl Drop for WatchedPredictor<'_, '_> {
    fn drop(&mut self) {
        let mut all = lock(&self.watch.seen);
        all.figures.merge(&self.seen.figures);
        all.sample.append(&mut self.seen.sample);
        all.trim_sample();
    }
}

impl<'a> BatchWatch<'a> {
    pub fn new(classifier: &'a Classifier) -> Self {
        Self {
            classifier,
            seen: Mutex::new(SeenRows::new(classifier)),
        }
    }

    pub fn predictor(&self, options: PredictOptions) -> WatchedPredictor<'_, 'a> {
        WatchedPredictor {
            predictor: self.classifier.predictor(options),
            watch: self,
            usual: self.classifier.parts.profile.as_ref(),
            seen: SeenRows::new(self.classifier),
        }
    }

    /// Ends the job, with whatever there is to say of its rows as a whole.
    pub fn report(self, job: &JobContext) {
        self.classifier.report(job);
        let Some(usual) = &self.classifier.parts.profile else {
            return;
        };
        let seen = lock(&self.seen);
        let batch = &seen.figures.clone().into_profile();
        let departures = Departures { usual, batch };
        let mut phrases = departures.list(&self.label_shares(usual, batch));
        if phrases.is_empty() {
            return;
        }
        let words = self.commonest_new_words(&seen.sample);
        if !words.is_empty() {
            phrases.push(format!("the commonest new words are {}", words.join(", ")));
        }
        job.note(format!(
            "these {} texts differ from those that the model was trained on: {}",
            batch.rows,
            phrases.join("; ")
        ));
    }

    /// None if only some of the labels may be chosen, which gives those larger shares.
    fn label_shares(&self, usual: &StoredProfile, batch: &StoredProfile) -> Vec<LabelShare<'a>> {
        let classifier = self.classifier;
        if usual.likeliest.is_empty() || classifier.is_restricted() {
            return Vec::new();
        }
        let rows_of = |class: &usize| usual.likeliest[*class];
        let mut shares = Vec::new();
        for (index, label) in classifier.labels().iter().enumerate() {
            let usual_rows = match &classifier.parts.relabelling {
                Some(relabelling) => relabelling.merging.members[index]
                    .iter()
                    .map(rows_of)
                    .fold(0, u64::saturating_add),
                None => rows_of(&index),
            };
            shares.push(LabelShare {
                label,
                usual_rows,
                batch_rows: batch.likeliest[index],
            });
        }
        shares
    }

    /// Those that several texts have, in quotes.
    fn commonest_new_words(&self, sample: &BTreeMap<u64, String>) -> Vec<String> {
        let parts = &self.classifier.parts;
        let mut weigher = parts.engine.weigher(&parts.tokenizer);
        let mut texts_with = BTreeMap::<String, usize>::new();
        for text in sample.values() {
            for word in weigher.unknown_words(text) {
                *texts_with.entry(word).or_default() += 1;
            }
        }
        let mut words = Vec::from_iter(texts_with);
        words.retain(|(word, texts)| *texts > 1 && word.contains(char::is_alphabetic));
        words.sort_by_key(|&(_, texts)| Reverse(texts));
        let listed = words.iter().take(WORDS_LISTED);
        listed.map(|(word, _)| excerpt(word)).collect()
    }
}

//! What `lm` does with the options, and what it counts.

use crate::classify::data::classes::UNIT;
use crate::classify::data::document::Document;
use crate::classify::features::spelled::FeatureBuffers;
use crate::classify::methods::counts::CountingRule;
use crate::classify::settings::{ClassifierSettings, Lengths, SettingRules};
use crate::input::Columns;
use crate::lm::Smoothing;
use crate::text::{BEGIN, END, MARKERS, Tokenizer};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

pub(crate) fn rules(smoothing: Smoothing) -> SettingRules {
    let mut used = vec![Setting::Order, Setting::Smoothing, Setting::NoBoundaries];
    if smoothing == Smoothing::AddK {
        used.push(Setting::Alpha);
    }
    SettingRules {
        used,
        // These two are stored, but have no effect.
        default_ngrams: Lengths::UNIGRAMS,
        default_char_ngrams: Lengths::NONE,
        is_always_binary: false,
        is_always_calibrated: false,
        offers_one_vs_rest: true,
    }
}

pub(crate) fn check(settings: &ClassifierSettings) -> Result<()> {
    if settings.max_size.is_none() {
        return Ok(());
    }
    Err(Error::Setting(format!(
        "{} lm cannot drop counts to meet {}; lower {}, or choose another method",
        Setting::Method,
        Setting::MaxSize,
        Setting::Order,
    )))
}

/// Counts a row's windows: each token, and each line's end, with as much of its history as the order
/// allows. The counts of all lower orders follow from these.
pub(crate) struct Windows {
    order: usize,
    boundaries: bool,
}

impl Windows {
    pub fn new(settings: &ClassifierSettings) -> Self {
        Self {
            order: settings.order,
            boundaries: settings.boundaries,
        }
    }
}

impl CountingRule for Windows {
    fn list_features(
        &self,
        document: Document<'_>,
        weight: u64,
        tokenizer: &Tokenizer,
        buffers: &mut FeatureBuffers,
    ) -> Result<()> {
        if !weight.is_multiple_of(UNIT) {
            let problem = format!(
                "{} lm counts whole sentences, so its weights must be whole numbers",
                Setting::Method
            );
            return Err(Error::refused(ErrorKind::Mismatch, problem));
        }
        let sentences = &mut buffers.sentences;
        sentences.clear();
        sentences.add(document.text, tokenizer, false);
        buffers.features.clear();

        let mut words: Vec<&[u8]> = Vec::new();
        for span in sentences.spans() {
            words.clear();
            if self.boundaries {
                words.push(MARKERS[BEGIN as usize].as_bytes());
            }
            let first_predicted = words.len();
            let tokens = span.map(|token| sentences.tokens.get(token));
            words.extend(tokens.filter(|token| !is_marker(token)));
            words.push(MARKERS[END as usize].as_bytes());
            for last in first_predicted..words.len() {
                let first = (last + 1).saturating_sub(self.order);
                buffers
                    .features
                    .push_joined(words[first..=last].iter().copied());
            }
        }
        Ok(())
    }

    fn is_binary(&self) -> bool {
        false
    }

    fn review_columns(&self, columns: &Columns, job: &JobContext) {
        if !columns.categories.is_empty() || !columns.numbers.is_empty() {
            job.warn(format!(
                "this method, lm, has no use for {} or {}",
                Setting::Category,
                Setting::Number
            ));
        }
    }
}

fn is_marker(token: &[u8]) -> bool {
    MARKERS.iter().any(|marker| marker.as_bytes() == token)
}

//! What naive Bayes does with the options, and what it counts.

use super::variant::BayesVariant;
use crate::classify::data::document::Document;
use crate::classify::features::spelled::{FeatureBuffers, Featurizer};
use crate::classify::methods::counts::CountingRule;
use crate::classify::settings::{ClassifierSettings, Lengths, SettingRules};
use crate::text::Tokenizer;
use crate::{Result, Setting};

pub(crate) fn rules(variant: &BayesVariant) -> SettingRules {
    SettingRules {
        used: vec![
            Setting::Alpha,
            Setting::Binary,
            Setting::Ngrams,
            Setting::CharNgrams,
            Setting::Feature,
            Setting::Dictionary,
        ],
        default_ngrams: Lengths::UNIGRAMS,
        default_char_ngrams: Lengths::NONE,
        is_always_binary: variant.absence.is_some(),
        is_always_calibrated: false,
        offers_one_vs_rest: true,
    }
}

pub(crate) fn counting_rule(settings: &ClassifierSettings) -> Result<BagOfFeatures> {
    Ok(BagOfFeatures {
        featurizer: Featurizer::new(settings)?,
        is_binary: settings.binary,
    })
}

/// Counts a row's features without regard to their order.
pub(crate) struct BagOfFeatures {
    featurizer: Featurizer,
    is_binary: bool,
}

impl CountingRule for BagOfFeatures {
    fn list_features(
        &self,
        document: Document<'_>,
        _weight: u64,
        tokenizer: &Tokenizer,
        buffers: &mut FeatureBuffers,
    ) -> Result<()> {
        self.featurizer.extract(document, tokenizer, buffers);
        Ok(())
    }

    fn is_binary(&self) -> bool {
        self.is_binary
    }
}

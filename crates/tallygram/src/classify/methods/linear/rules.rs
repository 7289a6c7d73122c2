//! What `auto` and `svm` do with the options.

use crate::Setting;
use crate::classify::settings::{Lengths, SettingRules};

pub(crate) fn rules() -> SettingRules {
    SettingRules {
        used: vec![
            Setting::Ngrams,
            Setting::CharNgrams,
            Setting::Feature,
            Setting::Dictionary,
        ],
        default_ngrams: Lengths::new(1, 2),
        default_char_ngrams: Lengths::new(2, 5),
        is_always_binary: false,
        is_always_calibrated: true,
        // There is always one SVM for each class.
        offers_one_vs_rest: false,
    }
}

//! The settings that a model is trained with: the user's options, as its method takes them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::de::value::Error as UnknownName;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::options::{Balance, Feature, Method, Prior, TrainOptions};
use crate::input::{LABEL_PREFIX, canonical_label};
use crate::lm::{self, Smoothing};
use crate::store::schema::classifier::StoredSettings;
use crate::text::{Tokenizer, Tokens};
use crate::{Error, ErrorKind, Result, Setting};

const LONGEST_NGRAM: usize = 10;

/// The lengths of the n-grams that are features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lengths {
    shortest: usize,
    longest: usize,
}

impl Lengths {
    pub const NONE: Self = Self::new(0, 0);
    pub const UNIGRAMS: Self = Self::new(1, 1);

    pub const fn new(shortest: usize, longest: usize) -> Self {
        Self { shortest, longest }
    }

    pub fn shortest(self) -> usize {
        self.shortest
    }

    pub fn longest(self) -> usize {
        self.longest
    }

    fn given_or(given: Option<RangeInclusive<usize>>, default: Self) -> Self {
        match given {
            Some(range) => Self::new(*range.start(), *range.end()),
            None => default,
        }
    }

    pub fn has(self, length: usize) -> bool {
        (self.shortest()..=self.longest()).contains(&length)
    }

    fn is_sound(self) -> bool {
        self == Self::NONE
            || (self.shortest() > 0 && self.has(self.longest()) && self.longest() <= LONGEST_NGRAM)
    }
}

/// What a method does with the options. Each method states its rules in its folder.
pub(crate) struct SettingRules {
    /// The settings that it uses, of those that not every method does: `Alpha`, `Binary`, `Ngrams`,
    /// `CharNgrams`, `Feature`, `Dictionary`, `Order`, `Smoothing` and `NoBoundaries`.
    pub used: Vec<Setting>,
    pub default_ngrams: Lengths,
    pub default_char_ngrams: Lengths,
    /// Whether it counts a feature at most once in a text, whatever the options say.
    pub is_always_binary: bool,
    /// Whether it fits its probabilities to held-out rows, likewise.
    pub is_always_calibrated: bool,
    /// Whether a binary classifier for each class is something that the user may choose.
    pub offers_one_vs_rest: bool,
}

impl SettingRules {
    fn uses(&self, setting: Setting) -> bool {
        self.used.contains(&setting)
    }

    /// Puts back the default of each option that the method has no use for, so that the option does
    /// not make a different file. Returns the settings that this changed.
    pub fn reset_unused(&self, options: &mut TrainOptions) -> Vec<Setting> {
        let defaults = TrainOptions::default();
        let mut changed = Vec::new();
        macro_rules! reset {
            ($field:ident, $setting:expr) => {
                if !self.uses($setting) && options.$field != defaults.$field {
                    options.$field = defaults.$field;
                    changed.push($setting);
                }
            };
        }
        reset!(features, Setting::Feature);
        reset!(alpha, Setting::Alpha);
        reset!(ngrams, Setting::Ngrams);
        reset!(char_ngrams, Setting::CharNgrams);
        reset!(binary, Setting::Binary);
        reset!(dictionaries, Setting::Dictionary);
        reset!(order, Setting::Order);
        reset!(smoothing, Setting::Smoothing);
        reset!(boundaries, Setting::NoBoundaries);
        changed
    }

    /// Whether the stored setting with this key matters to the method.
    fn uses_key(&self, key: &str) -> bool {
        match key {
            "urls" | "emails" => self.uses(Setting::Feature),
            "alpha" => self.uses(Setting::Alpha),
            "ngrams" => self.uses(Setting::Ngrams),
            "char_ngrams" => self.uses(Setting::CharNgrams),
            "binary" => self.uses(Setting::Binary),
            "dictionaries" => self.uses(Setting::Dictionary),
            "order" => self.uses(Setting::Order),
            "smoothing" => self.uses(Setting::Smoothing),
            "boundaries" => self.uses(Setting::NoBoundaries),
            "one_vs_rest" => self.offers_one_vs_rest,
            _ => true,
        }
    }
}

/// The fields are those of [`TrainOptions`], with the method's defaults filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "StoredSettings", try_from = "StoredSettings")]
pub(crate) struct ClassifierSettings {
    pub method: Method,
    pub alpha: f64,
    pub ngrams: Lengths,
    pub char_ngrams: Lengths,
    pub binary: bool,
    pub prior: Prior,
    pub one_vs_rest: bool,
    pub at_least_one: Option<bool>,
    /// Spelled as labels are.
    pub none_label: Option<String>,
    pub balance: Balance,
    pub urls: bool,
    pub emails: bool,
    /// Each entry is its tokens with spaces between them.
    pub dictionaries: BTreeMap<String, Vec<String>>,
    pub calibrate: bool,
    pub max_size: Option<u64>,
    pub order: usize,
    pub smoothing: Smoothing,
    pub boundaries: bool,
}

impl ClassifierSettings {
    /// Nothing is checked yet, and the dictionaries are still as the user wrote them.
    pub fn new(options: TrainOptions, rules: &SettingRules) -> Self {
        Self {
            method: options.method,
            alpha: options.alpha,
            ngrams: Lengths::given_or(options.ngrams, rules.default_ngrams),
            char_ngrams: Lengths::given_or(options.char_ngrams, rules.default_char_ngrams),
            binary: options.binary || rules.is_always_binary,
            prior: options.prior,
            one_vs_rest: options.one_vs_rest && rules.offers_one_vs_rest,
            at_least_one: options.at_least_one,
            none_label: options.none_label.as_deref().map(spelled_as_label),
            balance: options.balance,
            urls: options.features.contains(&Feature::Urls),
            emails: options.features.contains(&Feature::Emails),
            dictionaries: options.dictionaries,
            calibrate: options.calibrate || rules.is_always_calibrated,
            max_size: options.max_size,
            order: options.order,
            smoothing: options.smoothing,
            boundaries: options.boundaries,
        }
    }

    /// Splits the dictionaries' entries as the texts will be split, and drops blanks and repeats.
    pub fn tokenize_dictionaries(&mut self, tokenizer: &Tokenizer) -> Result<()> {
        for (name, entries) in &mut self.dictionaries {
            for entry in entries.iter_mut() {
                let mut tokens = Tokens::default();
                // Further cells, such as a score, are no part of the phrase.
                let phrase = entry.trim().split('\t').next().unwrap_or_default();
                tokenizer.append(phrase.trim(), &mut tokens);
                let spaced = tokens.searchable();
                *entry = String::from_utf8_lossy(&spaced)
                    .trim_matches(' ')
                    .to_owned();
            }
            entries.retain(|entry| !entry.is_empty());
            entries.sort_unstable();
            entries.dedup();
            if entries.is_empty() {
                let problem =
                    format!("the dictionary {name:?} has no words; list them, one on each line");
                return Err(Error::refused(ErrorKind::NoData, problem));
            }
        }
        Ok(())
    }

    pub fn check_lengths(&self) -> Result<()> {
        if self.ngrams.is_sound() && self.char_ngrams.is_sound() {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "the lengths of n-grams must be from 1 to {LONGEST_NGRAM}, as in 1-2, or 0 for none"
        )))
    }

    /// Checks alpha, the order and the smoothing, whose limits are those of a language model.
    pub fn check_smoothing(&self) -> Result<()> {
        let options = lm::TrainOptions {
            order: self.order,
            smoothing: self.smoothing,
            boundaries: self.boundaries,
            alpha: self.alpha,
            ..Default::default()
        };
        options.check()
    }

    pub fn resamples(&self) -> bool {
        matches!(self.balance, Balance::Undersample | Balance::Oversample)
    }

    pub fn has_uniform_priors(&self) -> bool {
        self.prior == Prior::Uniform || self.balance == Balance::Weights
    }

    /// The settings that the method uses, by their stored keys. Dictionaries are only named.
    pub fn to_json(&self, rules: &SettingRules) -> Map<String, Value> {
        let Ok(Value::Object(mut settings)) = serde_json::to_value(self) else {
            unreachable!("a struct with only string keys is a JSON object")
        };
        settings["dictionaries"] = self.dictionaries.keys().map(String::as_str).collect();
        settings.retain(|key, _| rules.uses_key(key));
        settings
    }
}

impl From<ClassifierSettings> for StoredSettings {
    fn from(settings: ClassifierSettings) -> Self {
        Self {
            method: settings.method.to_string(),
            alpha: settings.alpha,
            ngrams: [settings.ngrams.shortest(), settings.ngrams.longest()],
            char_ngrams: [
                settings.char_ngrams.shortest(),
                settings.char_ngrams.longest(),
            ],
            binary: settings.binary,
            prior: settings.prior.to_string(),
            one_vs_rest: settings.one_vs_rest,
            at_least_one: settings.at_least_one,
            none_label: settings.none_label,
            balance: settings.balance.to_string(),
            urls: settings.urls,
            emails: settings.emails,
            dictionaries: settings.dictionaries,
            calibrate: settings.calibrate,
            max_size: settings.max_size,
            order: settings.order,
            smoothing: settings.smoothing.to_string(),
            boundaries: settings.boundaries,
        }
    }
}

impl TryFrom<StoredSettings> for ClassifierSettings {
    type Error = UnknownName;

    fn try_from(stored: StoredSettings) -> Result<Self, UnknownName> {
        let lengths = |[shortest, longest]: [usize; 2]| Lengths::new(shortest, longest);
        Ok(Self {
            method: variant_named(stored.method)?,
            alpha: stored.alpha,
            ngrams: lengths(stored.ngrams),
            char_ngrams: lengths(stored.char_ngrams),
            binary: stored.binary,
            prior: variant_named(stored.prior)?,
            one_vs_rest: stored.one_vs_rest,
            at_least_one: stored.at_least_one,
            none_label: stored.none_label,
            balance: variant_named(stored.balance)?,
            urls: stored.urls,
            emails: stored.emails,
            dictionaries: stored.dictionaries,
            calibrate: stored.calibrate,
            max_size: stored.max_size,
            order: stored.order,
            smoothing: variant_named(stored.smoothing)?,
            boundaries: stored.boundaries,
        })
    }
}

/// The label that a user means by `name`, which may have fastText's prefix.
pub(crate) fn spelled_as_label(name: &str) -> String {
    let bare = name.trim().strip_prefix(LABEL_PREFIX).unwrap_or(name);
    canonical_label(bare).into_owned()
}

fn variant_named<T: DeserializeOwned>(name: String) -> Result<T, UnknownName> {
    T::deserialize(name.into_deserializer())
}

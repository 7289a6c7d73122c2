//! The settings in the library's messages, which it names as flags, as Python's keywords.

use tallygram::{Setting, spell_settings};

/// Says which of the keywords that only some functions take are there for the function that was called.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    pub takes_text: bool,
    pub takes_encoding: bool,
}

/// What a keyword's value looks like.
enum ValueType {
    /// A flag without a value is `True`.
    Switch,
    /// A number, or a string such as `'1-2'` or `'500M'`.
    Number,
    /// Numbers in a list.
    List,
    String,
}

impl Spelling {
    pub fn respell(self, message: &str) -> String {
        spell_settings(message, |setting, value| match self.value_type(setting) {
            Some(value_type) => as_keyword(setting, value, value_type),
            None => as_flag(setting, value),
        })
    }

    /// `None` if Python has no keyword for the setting.
    fn value_type(self, setting: Setting) -> Option<ValueType> {
        use Setting::*;
        match setting {
            AllowUniqueLabels | Binary | Calibrate | MultiLabel | NoBoundaries => {
                Some(ValueType::Switch)
            }
            Alpha | CharNgrams | MaxSize | Memory | Ngrams | Order => Some(ValueType::Number),
            Prune => Some(ValueType::List),
            AtLeastOne | Balance | Case | Category | Dictionary | Feature | Label
            | LabelSeparator | Method | Normalize | Number | Smoothing | TempDir | Tokenizer
            | Vocabulary | Weight => Some(ValueType::String),
            Text if self.takes_text => Some(ValueType::String),
            Encoding if self.takes_encoding => Some(ValueType::String),
            _ => None,
        }
    }
}

fn as_keyword(setting: Setting, value: Option<&str>, value_type: ValueType) -> String {
    let keyword = setting.name().replace('-', "_");
    match (value_type, value) {
        (ValueType::Switch, _) => format!("{keyword}=True"),
        (_, None) => format!("{keyword}="),
        (ValueType::List, Some(numbers)) => format!("{keyword}=[{numbers}]"),
        (ValueType::Number, Some(number)) if number.parse::<f64>().is_ok() => {
            format!("{keyword}={number}")
        }
        (_, Some(text)) => format!("{keyword}='{}'", text.replace('\'', "\\'")),
    }
}

fn as_flag(setting: Setting, value: Option<&str>) -> String {
    let is_word =
        |value: &str| !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || c == '-');
    match value {
        None => setting.to_string(),
        Some(word) if is_word(word) => format!("{setting} {word}"),
        Some(text) => format!("{setting} '{text}'"),
    }
}

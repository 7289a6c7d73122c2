//! Keyword arguments as the library's settings. One that is missing or `None` keeps its default.

use std::path::PathBuf;
use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tallygram::input::{Dataset, ReadOptions, read_list};
use tallygram::{Error, OpenOptions, Splitting, classify, lm};

use crate::errors::{Raise, SettingError};

#[derive(FromPyObject)]
#[pyo3(transparent)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

/// Words, or a file that lists them.
#[derive(FromPyObject)]
enum Words {
    File(PathBuf),
    Listed(Vec<String>),
}

impl Words {
    fn read(self) -> PyResult<Vec<String>> {
        match self {
            Self::File(path) => read_list(path).raise(),
            Self::Listed(words) => Ok(words),
        }
    }
}

/// Sets each field to the keyword of its name, read by that method.
macro_rules! set {
    ($options:expr, $keywords:expr, $method:ident: $($field:ident),+) => {
        $(if let Some(value) = $keywords.$method(stringify!($field))? {
            $options.$field = value;
        })+
    };
}

impl<'py> Keywords<'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let value = self.0.get_item(name)?.filter(|value| !value.is_none());
        value
            .map(|value| {
                value
                    .extract()
                    .map_err(|_| SettingError::new_err(format!("{name} cannot be {value:?}")))
            })
            .transpose()
    }

    pub fn named<T: FromStr<Err = Error>>(&self, name: &str) -> PyResult<Option<T>> {
        self.get::<String>(name)?
            .map(|name| name.parse())
            .transpose()
            .raise()
    }

    fn size(&self, name: &str) -> PyResult<Option<u64>> {
        let Some(value) = self.get::<Bound<'py, PyAny>>(name)? else {
            return Ok(None);
        };
        tallygram_cli::parse_size(&value.to_string())
            .map(Some)
            .map_err(|problem| SettingError::new_err(format!("{name}: {problem}")))
    }

    pub fn opening(&self) -> PyResult<OpenOptions> {
        let mut options = OpenOptions::default();
        options.splitting = self
            .get::<PathBuf>("tokenizer")?
            .map(|name| Splitting::named(&name.to_string_lossy()))
            .transpose()
            .raise()?;
        options.case = self.named("case")?;
        options.normalization = self.named("normalize")?;
        set!(options, self, get: imitate_fasttext, encoding);
        Ok(options)
    }

    pub fn dataset(&self, path: PathBuf) -> PyResult<Dataset> {
        let mut options = ReadOptions::default();
        options.format = self.named("format")?;
        set!(options, self, get: encoding);
        set!(options.columns, self, get: text, label, label_separator, weight, categories, numbers);
        Dataset::open([path], options).raise()
    }

    pub fn classifying(&self) -> PyResult<classify::TrainOptions> {
        let mut options = classify::TrainOptions::default();
        set!(options, self, named: method, prior, balance, smoothing);
        set!(options, self, get: alpha, binary, one_vs_rest, multi_label, at_least_one, calibrate, order, boundaries, allow_unique_labels, seed);
        options.tokenizer = self.opening()?.applied_to(&options.tokenizer);
        options.ngrams = self.get("ngrams")?.map(|(low, high)| low..=high);
        options.char_ngrams = self.get("char_ngrams")?.map(|(low, high)| low..=high);
        options.max_size = self.size("max_size")?;
        for name in self.get::<Vec<String>>("feature")?.unwrap_or_default() {
            options.features.push(name.parse().raise()?);
        }
        for (name, words) in self
            .get::<Vec<(String, Words)>>("dictionary")?
            .unwrap_or_default()
        {
            options.dictionaries.insert(name, words.read()?);
        }
        Ok(options)
    }

    pub fn modelling(&self) -> PyResult<lm::TrainOptions> {
        let mut options = lm::TrainOptions::default();
        set!(options, self, named: smoothing);
        set!(options, self, get: order, alpha, boundaries, keep_blank_lines, prune, temp_dir, compact);
        options.tokenizer = self.opening()?.applied_to(&options.tokenizer);
        options.vocabulary = self.get("vocabulary")?.map(Words::read).transpose()?;
        options.memory = self.size("memory")?;
        Ok(options)
    }

    pub fn generating(&self) -> PyResult<lm::GenerateOptions> {
        let mut options = lm::GenerateOptions::default();
        set!(options, self, get: prompt, temperature, top_k, top_p, max_tokens, seed);
        Ok(options)
    }
}

//! Keyword arguments as the library's settings. One that is missing or `None` keeps its default.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tallygram::input::{ReadOptions, read_list};
use tallygram::{Error, OpenOptions, Splitting, classify, lm};

use crate::errors::{Raise, SettingError};
use crate::runner::Runner;
use crate::spelling::Spelling;

#[derive(FromPyObject)]
#[pyo3(transparent)]
pub struct Keywords<'py> {
    given: Bound<'py, PyDict>,
}

/// Words, or a file that lists them.
#[derive(FromPyObject)]
enum WordList {
    File(PathBuf),
    Words(Vec<String>),
}

impl WordList {
    fn read(self) -> PyResult<Vec<String>> {
        match self {
            Self::File(path) => read_list(path).raise(),
            Self::Words(words) => Ok(words),
        }
    }
}

/// Sets each field of `$options` to the keyword of the same name, as `$keywords.$method` reads it.
macro_rules! set_fields {
    ($options:expr, $keywords:ident.$method:ident, [$($field:ident),+]) => {
        $(if let Some(value) = $keywords.$method(stringify!($field))? {
            $options.$field = value;
        })+
    };
}

impl<'py> Keywords<'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.given.get_item(name)? else {
            return Ok(None);
        };
        if value.is_none() {
            return Ok(None);
        }
        match value.extract() {
            Ok(extracted) => Ok(Some(extracted)),
            Err(_) => Err(SettingError::new_err(format!("{name} cannot be {value:?}"))),
        }
    }

    /// One of the library's named enums.
    pub fn choice<T: FromStr<Err = Error>>(&self, name: &str) -> PyResult<Option<T>> {
        match self.get::<String>(name)? {
            Some(chosen) => chosen.parse().map(Some).raise(),
            None => Ok(None),
        }
    }

    /// Bytes, as a number or as in `"500M"`.
    fn size(&self, name: &str) -> PyResult<Option<u64>> {
        let Some(value) = self.get::<Bound<'py, PyAny>>(name)? else {
            return Ok(None);
        };
        match tallygram_cli::parse_size(&value.to_string()) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(problem) => Err(SettingError::new_err(format!("{name}: {problem}"))),
        }
    }

    fn range(&self, name: &str) -> PyResult<Option<RangeInclusive<usize>>> {
        Ok(self.get(name)?.map(|(low, high)| low..=high))
    }

    /// Python's functions pass every keyword that they take, even as `None`, so that those here are
    /// the ones that a message may advise.
    pub fn runner(&self) -> PyResult<Runner> {
        Ok(Runner {
            threads: self.get("threads")?,
            spelling: Spelling {
                takes_text: self.given.contains("text")?,
                takes_encoding: self.given.contains("encoding")?,
            },
        })
    }

    pub fn open_options(&self) -> PyResult<OpenOptions> {
        let mut options = OpenOptions::default();
        if let Some(name) = self.get::<PathBuf>("tokenizer")? {
            options.splitting = Some(Splitting::named(&name.to_string_lossy()).raise()?);
        }
        options.case = self.choice("case")?;
        options.normalization = self.choice("normalize")?;
        set_fields!(options, self.get, [imitate_fasttext, encoding]);
        Ok(options)
    }

    pub fn read_options(&self) -> PyResult<ReadOptions> {
        let mut options = ReadOptions::default();
        options.format = self.choice("format")?;
        set_fields!(options, self.get, [encoding]);
        set_fields!(options.columns, self.get, [text, label, label_separator]);
        set_fields!(options.columns, self.get, [weight, categories, numbers]);
        Ok(options)
    }

    pub fn classifier_options(&self) -> PyResult<classify::TrainOptions> {
        let mut options = classify::TrainOptions::default();
        set_fields!(options, self.choice, [method, prior, balance, smoothing]);
        set_fields!(options, self.get, [alpha, binary, one_vs_rest, multi_label]);
        set_fields!(options, self.get, [at_least_one, calibrate, order]);
        set_fields!(options, self.get, [boundaries, allow_unique_labels, seed]);
        options.tokenizer = self.open_options()?.applied_to(&options.tokenizer);
        options.ngrams = self.range("ngrams")?;
        options.char_ngrams = self.range("char_ngrams")?;
        options.max_size = self.size("max_size")?;
        let features: Vec<String> = self.get("feature")?.unwrap_or_default();
        for name in features {
            options.features.push(name.parse().raise()?);
        }
        let dictionaries: Vec<(String, WordList)> = self.get("dictionary")?.unwrap_or_default();
        for (name, words) in dictionaries {
            options.dictionaries.insert(name, words.read()?);
        }
        Ok(options)
    }

    pub fn language_model_options(&self) -> PyResult<lm::TrainOptions> {
        let mut options = lm::TrainOptions::default();
        set_fields!(options, self.choice, [smoothing]);
        set_fields!(options, self.get, [order, alpha, boundaries]);
        set_fields!(
            options,
            self.get,
            [keep_blank_lines, prune, temp_dir, compact]
        );
        options.tokenizer = self.open_options()?.applied_to(&options.tokenizer);
        if let Some(words) = self.get::<WordList>("vocabulary")? {
            options.vocabulary = Some(words.read()?);
        }
        options.memory = self.size("memory")?;
        Ok(options)
    }

    pub fn generate_options(&self) -> PyResult<lm::GenerateOptions> {
        let mut options = lm::GenerateOptions::default();
        set_fields!(options, self.get, [prompt, temperature, top_k, top_p]);
        set_fields!(options, self.get, [max_tokens, seed]);
        Ok(options)
    }
}

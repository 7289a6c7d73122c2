//! Keyword arguments as the library's settings. One that is missing or `None` keeps its default.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tallygram::input::{ReadOptions, read_list};
use tallygram::{Alphabet, Error, OpenOptions, Splitting, classify, lm};
use tallygram_cli::{parse_character, parse_quote, parse_size};

use crate::errors::{Raise, SettingError};
use crate::runner::Runner;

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

    /// A value that is written as for the command's flag, which `parse` reads.
    fn parsed<T>(&self, name: &str, parse: fn(&str) -> Result<T, String>) -> PyResult<Option<T>> {
        let Some(value) = self.get::<Bound<'py, PyAny>>(name)? else {
            return Ok(None);
        };
        match parse(&value.to_string()) {
            Ok(parsed) => Ok(Some(parsed)),
            Err(problem) => Err(SettingError::new_err(format!("{name}: {problem}"))),
        }
    }

    fn range(&self, name: &str) -> PyResult<Option<RangeInclusive<usize>>> {
        Ok(self.get(name)?.map(|(low, high)| low..=high))
    }

    pub fn runner(&self) -> PyResult<Runner> {
        Ok(Runner {
            threads: self.get("threads")?,
            memory: self.memory()?,
            temp_dir: self.get("temp_dir")?,
        })
    }

    pub fn memory(&self) -> PyResult<Option<u64>> {
        self.parsed("memory", parse_size)
    }

    pub fn max_size(&self) -> PyResult<Option<u64>> {
        self.parsed("max_size", parse_size)
    }

    /// That of the file that `max_size` is for.
    pub fn output_format(&self) -> PyResult<lm::OutputFormat> {
        Ok(self.choice("to")?.unwrap_or(lm::OutputFormat::Native))
    }

    pub fn open_options(&self) -> PyResult<OpenOptions> {
        let mut options = OpenOptions::default();
        if let Some(name) = self.get::<PathBuf>("tokenizer")? {
            options.splitting = Some(Splitting::named(&name.to_string_lossy()).raise()?);
        }
        options.case = self.choice("case")?;
        options.normalization = self.choice("normalize")?;
        options.split_sentences = self.get("split_sentences")?.unwrap_or_default();
        if let Some(labels) = self.get::<Vec<String>>("alphabet")? {
            options.alphabet = Some(Alphabet::new(labels).raise()?);
        }
        options.load = self.choice("load")?;
        set_fields!(options, self.get, [imitate_fasttext, encoding]);
        Ok(options)
    }

    pub fn read_options(&self) -> PyResult<ReadOptions> {
        let mut options = ReadOptions::default();
        options.format = self.choice("format")?;
        options.separator = self.parsed("separator", parse_character)?;
        options.quote = self.parsed("quote", parse_quote)?.unwrap_or_default();
        set_fields!(options, self.get, [encoding, header, sheet, skip_bad_rows]);
        set_fields!(options.columns, self.get, [text, label_separator]);
        options
            .columns
            .set_labels(self.get("label")?.unwrap_or_default());
        set_fields!(options.columns, self.get, [weight, categories, numbers]);
        Ok(options)
    }

    pub fn classifier_options(&self) -> PyResult<classify::TrainOptions> {
        let mut options = classify::TrainOptions::default();
        set_fields!(options, self.choice, [method, prior, balance, smoothing]);
        set_fields!(options, self.get, [alpha, binary, one_vs_rest, multi_label]);
        set_fields!(options, self.get, [at_least_one, calibrate, order]);
        set_fields!(options, self.get, [use_label_names]);
        set_fields!(options, self.get, [boundaries, allow_unique_labels, seed]);
        options.tokenizer = self.open_options()?.applied_to(&options.tokenizer);
        set_fields!(options, self.get, [none_label, is_partial]);
        options.ngrams = self.range("ngrams")?;
        options.char_ngrams = self.range("char_ngrams")?;
        options.max_size = self.max_size()?;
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
        options.max_vocabulary = self.get("max_vocabulary")?;
        set_fields!(options, self.choice, [unknown]);
        options.max_ngrams = self.get("max_ngrams")?;
        options.max_size = self.max_size()?;
        options.format = self.output_format()?;
        set_fields!(options, self.get, [counts, weight]);
        options.memory = self.memory()?;
        Ok(options)
    }

    pub fn generate_options(&self) -> PyResult<lm::GenerateOptions> {
        let mut options = lm::GenerateOptions::default();
        set_fields!(options, self.get, [temperature, top_k, top_p]);
        set_fields!(options, self.get, [max_tokens, seed]);
        Ok(options)
    }
}
